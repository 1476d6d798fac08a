"""Roots and factorisations modulo q, found and checked by SymPy."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations

from sympy import GF, ZZ, n_order, nthroot_mod, primefactors, primitive_root, ring
from sympy.polys.galoistools import gf_from_dict, gf_gcd, gf_gcdex, gf_mul, gf_to_dict

from ..polynomial import Polynomial, centred
from .problems import Inapplicable


def need_field(q: int) -> None:
    if q % 2 == 0:
        raise Inapplicable(
            f"it splits a modulus into coprime factors, which needs an odd prime q, not {q}",
            "Modulo a power of two, use toeplitz and then toom or karatsuba.",
        )


@cache
def root_of_unity(order: int, q: int, given: int | None = None) -> int:
    """A root of exactly that order: the given one, or else one that is derived."""
    need_field(q)
    if (q - 1) % order:
        primes = ", ".join(map(str, primefactors(q - 1)))
        raise Inapplicable(
            f"it needs a root of unity of order {order} modulo {q}, "
            f"but {order} does not divide q - 1 = {q - 1}",
            f"Choose a divisor of {q - 1}. Its primes are {primes}.",
        )
    derived = centred(pow(int(primitive_root(q)), (q - 1) // order, q), q)
    if given is None:
        return derived
    found = int(n_order(given % q, q)) if given % q else 0
    if found != order:
        has = f"has order {found}" if found else "is zero"
        raise Inapplicable(
            f"the root {given} {has} modulo {q}, and one of order {order} is needed",
            f"Write {derived}, or leave the root out.",
        )
    return given


@cache
def roots(value: int, degree: int, q: int) -> tuple[int, ...]:
    """The nonzero solutions of r^degree = value, smallest first."""
    found = nthroot_mod(value % q, degree, q, all_roots=True) or []
    return tuple(sorted((centred(int(r), q) for r in found if r), key=lambda r: (abs(r), -r)))


def check_factors(whole: Polynomial, factors: Sequence[Polynomial], q: int) -> None:
    """The Chinese remainder theorem's conditions: a factorisation, into coprime factors."""
    dense = [gf_from_dict(dict(factor.terms), q, ZZ) for factor in factors]
    product = [ZZ(1)]
    for factor in dense:
        product = gf_mul(product, factor, q, ZZ)
    if product != gf_from_dict(dict(whole.terms), q, ZZ):
        spelt = "".join(f"({factor.spell('y')})" for factor in factors)
        raise Inapplicable(
            f"{spelt} is not {whole.spell('y')} modulo {q}", "Check the step's constants."
        )
    for (f, a), (g, b) in combinations(zip(factors, dense, strict=True), 2):
        if len(gf_gcd(a, b, q, ZZ)) > 1:
            raise _not_coprime(f.spell("y"), g.spell("y"), q)


def product_of(f: Polynomial, g: Polynomial, q: int) -> Polynomial:
    sparse, _ = ring("x", GF(q))
    a, b = (sparse({(e,): c for e, c in factor.terms}) for factor in (f, g))
    return Polynomial.of({e: int(c) for (e,), c in (a * b).items()}).modulo(q)


def inverse_of(f: Polynomial, modulus: Polynomial, q: int) -> Polynomial:
    inverse, _, common = gf_gcdex(
        *(gf_from_dict(dict(p.terms), q, ZZ) for p in (f, modulus)), q, ZZ
    )
    if len(common) > 1:
        raise _not_coprime(str(f), str(modulus), q)
    return Polynomial.of({e: int(c) for e, c in gf_to_dict(inverse, q).items()})


def _not_coprime(f: str, g: str, q: int) -> Inapplicable:
    return Inapplicable(
        f"the factors {f} and {g} are not coprime modulo {q}",
        "Choose a step whose factors have no root in common.",
    )
