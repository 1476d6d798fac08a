"""The identity test: a lane that is affine in each operand is a known multiple of the product.

Their difference is bi-affine too. If it is not zero for some operands in the contract, random
ones expose it with a probability that depends only on the modulus and the operands' ranges.
"""

import secrets
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from math import gcd
from typing import NamedTuple

import numpy as np
from sympy import isprime

from ..contract import Argument, Contract
from ..errors import ProofError
from ..polynomial import Polynomial
from .cone import Cone
from .evaluate import Integers, run
from .graph import LaneGraph, Unproved
from .trace import REMEDY

SECURITY = 128  # a wrong program passes with probability at most 2^-SECURITY
WORD, LONG_WORD = 1 << 16, 1 << 32


class Multiple(NamedTuple):
    """A lane is scale P + offset, modulo the modulus."""

    scale: int
    offset: int
    modulus: int


def is_workable(q: int) -> bool:
    """Whether the checker has rules for 16-bit lanes modulo q."""
    return 1 < q <= WORD and (WORD % q == 0 or isprime(q))


class Claim:
    """That each output is a function of a lane which holds a multiple of P, modulo `working`.

    P is a coefficient of the lifted operands' product. It is known modulo q, or else it is an
    integer, from the ring over Z whose modulus has centred coefficients. That is so in `mul3`,
    and in a kernel that has switched to a large prime. `junk` is the undefined nodes that may take
    part, modulo a power of two, provided that they cancel.
    """

    def __init__(self, contract: Contract, hint: int, junk: Sequence[int] = ()) -> None:
        ring, self.contract, self.junk = contract.ring, contract, () if hint % 2 else junk
        self.switched = WORD < hint < LONG_WORD // 2 and isprime(hint)
        self.exact = contract.kind == "mul3" or self.switched
        if not (self.switched or is_workable(hint)):
            raise ProofError(f"{hint} is no prime below 2^31 and no divisor of 2^16", REMEDY)
        if hint != ring.q and not self.exact:
            raise ProofError(f"the program computes modulo {hint} and not {ring.q}", REMEDY)
        self.working, self.prime = (hint, hint) if hint % 2 else (WORD, 2)
        self.polynomial = ring.modulus.modulo(ring.q)

    @property
    def method(self) -> str:
        analysis = "bounds on linear forms" if self.working % 2 else "degrees"
        return (
            f"{analysis} modulo {self.working}, a random identity test, exhaustive final reduction"
        )

    def lift(self, argument: Argument, values: Integers) -> Integers:
        """The integers that a kernel multiplies in place of these coefficients."""
        q = self.contract.ring.q
        large = argument.ctype == "uint16_t" and argument.high > min(q // 2, 0x7FFF)
        if self.contract.kind == "mul3" or (self.switched and large):
            return (values + q // 2) % q - q // 2
        return values

    @cached_property
    def bound(self) -> int:
        """Of P over the integers. From the working modulus on, nothing depends on how large."""
        left, right = (
            int(abs(self.lift(x, np.arange(x.low, x.high + 1))).max())
            for x in (self.contract.left, self.contract.right)
        )
        return (
            left
            * right
            * self.contract.shape.columns
            * product_bound(self.polynomial, self.working)
        )

    def products(self, lane: int, multiple: Multiple) -> range:
        """Values of P that stand for all it can take, both in the lane and modulo q."""
        q, (scale, _, modulus) = self.contract.ring.q, multiple
        period = modulus // gcd(modulus, scale)
        if period % q == 0:
            return range(period)
        every = range(-self.bound, self.bound + 1) if self.exact else range(q)
        if len(every) > period:
            raise Unproved(
                lane,
                f"a lane holds {scale} P modulo {modulus}, which does not determine P modulo {q}"
                f" for P in {every[0]}..{every[-1]}",
            )
        return every

    def samples(self, argument: Argument) -> tuple[Integers, Fraction]:
        """Coefficients to draw from, and the chance that they miss a nonzero affine function.

        If it depends on some coefficient x, then whatever the others are, its zeros lie in one
        class of x modulo a divisor of the modulus. None has more than its share of these.
        """
        values = np.arange(argument.low, argument.high + 1)
        if self.exact:
            lifted, first = np.unique(self.lift(argument, values), return_index=True)
            values = values[first[lifted >= 0] if self.prime == 2 and len(first) == 3 else first]
        elif len(values) >= self.prime:
            return values[: len(values) - len(values) % self.prime], Fraction(1, self.prime)
        # Here they are distinct modulo the least prime, or are all that the operand can be.
        return values, Fraction(1, len(values)) if len(values) > 1 else Fraction(0)

    def trials(self) -> int:
        (_, left), (_, right) = map(self.samples, (self.contract.left, self.contract.right))
        miss = 1 - (1 - left) * (1 - right) / (2 if self.junk else 1)
        count = 1
        while miss**count > Fraction(1, 1 << SECURITY):
            count += 1
        return count

    def test(
        self, graph: LaneGraph, lanes: Sequence[int], moduli: Sequence[int], shifts: Sequence[int]
    ) -> list[Multiple]:
        """Finds and tests what each lane holds, modulo at most its modulus.

        It also tests that the shifts drop only zeros. The first that did not would drop a nonzero
        affine function, which is as easily caught.
        """
        contract, sizes, trials = self.contract, self.contract.sizes, self.trials()
        left, right = (
            _draw(self.samples(argument)[0], trials * n).reshape(-1, n)
            for argument, n in ((contract.left, sizes.left), (contract.right, sizes.right))
        )
        # Two fixed products, 1 and 0 times (1 + x + x^2 + ...), show the scales and the offsets
        # before chance has a say. In a matrix, the ones are in the first column.
        one, ones = np.zeros((2, sizes.left), np.int64), np.ones((2, sizes.right), np.int64)
        one[0, :: sizes.left // contract.shape.rows] = 1
        junk = {node: np.append([0, 0], _draw(np.arange(2), trials)) for node in self.junk}
        nodes, count = graph.nodes, len(lanes)
        wanted = Cone(graph, [*lanes, *(nodes[node][3] for node in shifts)])
        held = run(wanted, np.vstack([one, left]), np.vstack([ones, right]), junk)
        for node, shifted in zip(shifts, held[2:, count:].T, strict=True):
            if (shifted % (1 << nodes[node][6])).any():
                raise Unproved(node, "a shift drops bits that are not always zero")
        signs = self.lift(contract.left, one[0, :1]) * self.lift(contract.right, ones[0, :1])
        offsets = held[1, :count] % moduli
        scales = (held[0, :count] - offsets) * signs % moduli
        # Unless P is an integer, it is known only modulo q.
        known = np.array(moduli) if self.exact else np.gcd(moduli, contract.ring.q * scales)
        lifted = self.lift(contract.left, left), self.lift(contract.right, right)
        products = reference(contract, self.working, *lifted)
        wrong = ((held[2:, :count] - offsets - scales * products) % known).any(axis=0)
        if wrong.any():
            index = int(wrong.argmax())
            raise Unproved(
                lanes[index],
                f"coefficient {index} is not that of the product in {contract.ring}",
            )
        return list(map(Multiple, scales.tolist(), (offsets % known).tolist(), known.tolist()))


def _draw(values: Integers, count: int) -> Integers:
    """Uniform and independent choices, from the operating system's randomness."""
    mask = (1 << (len(values) - 1).bit_length()) - 1
    kept = np.empty(0, np.int64)
    while len(kept) < count:
        drawn = np.frombuffer(secrets.token_bytes(2 * count), np.uint16).astype(np.int64) & mask
        kept = np.concatenate([kept, drawn[drawn < len(values)]])
    return values[kept[:count]]


def reference(contract: Contract, modulus: int, left: Integers, right: Integers) -> Integers:
    """What the kernel is to compute, modulo `modulus`. Each row of these is a whole argument."""
    ring, (rows, columns), lengths = contract.ring, contract.shape, contract.lengths
    matrix = left.reshape(-1, rows, columns, lengths.left)
    vector = right.reshape(-1, 1, columns, lengths.right).repeat(rows, axis=1)
    f, g = (
        np.pad(each.reshape(-1, n), ((0, 0), (0, ring.degree - n)))
        for each, n in ((matrix, lengths.left), (vector, lengths.right))
    )
    products = ring_product(ring.modulus.modulo(ring.q), modulus, f, g)
    wanted = products[:, : lengths.result].reshape(-1, columns, lengths.result)
    sums: Integers = wanted.sum(axis=1) % modulus
    return sums.reshape(len(left), -1)


def ring_product(polynomial: Polynomial, modulus: int, left: Integers, right: Integers) -> Integers:
    """Schoolbook products in Z_modulus[x]/(polynomial), one for each row of 16 bits."""
    n = polynomial.degree
    # A sum of fewer than 2^21 products of 16 bits is exact in floating point.
    pairs = zip(left.astype(float), right.astype(float), strict=True)
    full = np.array([np.convolve(f, g) for f, g in pairs]).T.astype(np.int64, order="C") % modulus
    exponents, coefficients = _lower_terms(polynomial)
    for top in reversed(range(n, 2 * n - 1)):
        full[top - n + exponents] -= np.outer(coefficients, full[top] % modulus)
    return full[:n].T % modulus


def product_bound(polynomial: Polynomial, limit: int) -> int:
    """Bounds the coefficients of a product of ternary operands over Z, up to `limit`."""
    n = polynomial.degree
    exponents, coefficients = _lower_terms(polynomial)
    bounds = np.arange(1, n + 1)  # x^e comes from e + 1 pairs of coefficients
    power = np.eye(1, n, n - 1, dtype=np.int64)[0]
    for pairs in reversed(range(1, n)):
        top, power = power[-1], np.concatenate([[0], power[:-1]])
        power[exponents] -= top * coefficients
        bounds += pairs * abs(power)
        if bounds.max() >= limit:
            return limit
    return int(bounds.max())


def _lower_terms(monic: Polynomial) -> tuple[Integers, Integers]:
    terms = np.array(monic.terms[1:], np.int64).reshape(-1, 2)
    return terms[:, 0], terms[:, 1]
