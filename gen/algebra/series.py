"""A product in any ring as a Toeplitz product of the same size.

Modulo m, the product of a and b is m times the fractional part of (a / m) b, as series in y = 1/x.
The first n terms of that part are b times a Toeplitz matrix made of 2n - 1 terms of a / m.
"""

from dataclasses import dataclass
from math import gcd

from ..polynomial import Polynomial
from .folding import check_sums
from .problems import Quotient, Toeplitz
from .strip import Strip

_FEW_TERMS = 6  # as many as one pass over the operand should add up


@dataclass(frozen=True)
class Undivided(Toeplitz):
    """A Toeplitz product whose matrix has yet to be multiplied by these polynomials in y."""

    factors: tuple[Polynomial, ...]


def reversed_modulus(ring: Quotient) -> Polynomial:
    return Polynomial.of({ring.size - exponent: c for exponent, c in ring.modulus.terms})


def inverse_factors(ring: Quotient) -> tuple[Polynomial, ...]:
    """Short polynomials in y, whose product is the first 2n - 1 terms of x^n / m.

    Each doubles a spacing in what is left to divide by, so even a gap of 1 takes only about log n.
    """

    def times(f: Polynomial, g: Polynomial) -> Polynomial:
        terms: dict[int, int] = {}
        for i, c in f.terms:
            for j, d in g.terms:
                if i + j < 2 * ring.size - 1:
                    terms[i + j] = terms.get(i + j, 0) + c * d
        return Polynomial.of(terms).modulo(ring.q)

    factors = [Polynomial.of({0: 1})]
    left = times(factors[0], reversed_modulus(ring))
    while left.degree > 0:
        stride = gcd(*(exponent for exponent, _ in left.terms))
        conjugates = (
            Polynomial.of({e: -c if e else c for e, c in left.terms}),  # (1 + u)(1 - u)
            Polynomial.of({e: -c if e // stride % 2 else c for e, c in left.terms}),  # Graeffe's
        )
        check_sums(sum(len(f.terms) for f in (*factors, left)), "dividing by the modulus")
        factor, left = min(((f, times(left, f)) for f in conjugates), key=lambda p: len(p[1].terms))
        if (
            len((merged := times(factors[-1], factor)).terms) <= _FEW_TERMS
            or not factors[-1].degree
        ):
            factors[-1] = merged
        else:
            factors.append(factor)
    return tuple(factors)


def times_series(a: Strip, factor: Polynomial) -> Strip:
    """y moves each coefficient down by one place, and what falls below the lowest is dropped."""
    first, *rest = (a[shift:].padded(len(a)) * c for shift, c in reversed(factor.terms))
    return sum(rest, first)
