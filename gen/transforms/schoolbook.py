"""Multiply every coefficient by every other. Each chain ends with this."""

from dataclasses import replace

from ..algebra.folding import folding
from ..algebra.matrices import toeplitz_matrix
from ..algebra.problems import FullProduct, Problem, Quotient, Split, Toeplitz
from .base import Transform

_DIRECT = frozenset({0})


class Schoolbook(Transform):
    name = "schoolbook"

    def __str__(self) -> str:
        return "schoolbook"

    def split(self, problem: Problem) -> Split:
        if isinstance(problem, FullProduct):
            return _banded(problem)
        if isinstance(problem, Quotient) and problem.twist is None:
            fold, whole = folding(problem), _banded(FullProduct(problem.q, problem.size))
            return replace(whole, backward=lambda products: fold(whole.backward(products)))
        matrix = toeplitz_matrix(problem)
        return Split(
            (Toeplitz(problem.q, problem.size),),
            lambda a, b: [(matrix(a), b)],
            lambda products: products[0],
            direct=_DIRECT,
        )


def _banded(problem: FullProduct) -> Split:
    """A Toeplitz product of twice the size. Its blocks of zeros cost nothing."""
    full = 2 * problem.size
    return Split(
        (Toeplitz(problem.q, full),),
        lambda a, b: [(a.padded(2 * full, before=full), b.padded(full))],
        lambda products: products[0],
        direct=_DIRECT,
    )
