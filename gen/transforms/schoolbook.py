"""Multiply every coefficient by every other. Each chain ends with this."""

from ..algebra.folding import folding
from ..algebra.matrices import toeplitz_matrix
from ..algebra.problems import Problem, Quotient, Split, Toeplitz
from .base import Transform


class Schoolbook(Transform):
    name = "schoolbook"

    def __str__(self) -> str:
        return "schoolbook"

    def split(self, problem: Problem) -> Split:
        n, direct = problem.size, frozenset({0})
        if isinstance(problem, Quotient) and problem.twist is None:
            fold, full = folding(problem), 2 * n
            return Split(
                (Toeplitz(problem.q, full),),
                lambda a, b: [(a.padded(2 * full, before=full), b.padded(full))],
                lambda products: fold(products[0]),
                direct=direct,
            )
        matrix = toeplitz_matrix(problem)
        return Split(
            (Toeplitz(problem.q, n),),
            lambda a, b: [(matrix(a), b)],
            lambda products: products[0],
            direct=direct,
        )
