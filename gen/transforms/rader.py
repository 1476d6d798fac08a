"""A Fourier transform of prime length p is a cyclic convolution of length p - 1 (Rader, 1968)."""

from functools import partial

from sympy import isprime, n_order, primitive_root

from ..algebra.butterflies import prime_dft
from ..algebra.dft import MAX_RADIX, split_by_dft
from ..algebra.problems import Inapplicable, Problem, Split
from ..spec import Integer
from .base import Transform


class Rader(Transform):
    name = "rader"
    shorthand = "prime"

    prime: Integer
    generator: Integer | None = None  # of the units modulo the prime
    root: Integer | None = None  # of unity modulo q

    def __str__(self) -> str:
        return f"rader {self.prime}"

    def split(self, problem: Problem) -> Split:
        p, g = self.prime, self.generator
        if not (2 < p <= MAX_RADIX and isprime(p)):
            raise Inapplicable(
                f"{p} is not an odd prime up to {MAX_RADIX}",
                "Use winograd for a prime power, and cooley_tukey for other lengths.",
            )
        if g is not None and (reached := n_order(g % p, p) if g % p else 0) != p - 1:
            raise Inapplicable(
                f"the powers of {g} reach {reached} of the {p - 1} units modulo {p}",
                f"Write a generator, such as {primitive_root(p)}, or leave it out.",
            )
        return split_by_dft(problem, p, self.root, partial(prime_dft, generator=g))
