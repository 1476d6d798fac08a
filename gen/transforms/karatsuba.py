"""Halve a Toeplitz product with three multiplications (Karatsuba, 1962). It loses no bits."""

from fractions import Fraction

from ..algebra.bilinear import factor_of
from ..algebra.problems import Problem, Split
from ..algebra.transposed import split_by_formula
from .base import Transform


class Karatsuba(Transform):
    name = "karatsuba"

    def __str__(self) -> str:
        return "karatsuba"

    def split(self, problem: Problem) -> Split:
        # The product that both halves need comes first, so that the others can add to it.
        return split_by_formula(problem, tuple(map(factor_of, (Fraction(1), Fraction(0), None))))
