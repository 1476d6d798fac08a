"""A product modulo x^n - c is a Toeplitz matrix times a vector, padded to a size that splits."""

from ..algebra.matrices import toeplitz_matrix
from ..algebra.problems import Inapplicable, Operands, Problem, Split, Toeplitz
from ..algebra.strip import Strip
from ..spec import Integer
from .base import Transform


class ToToeplitz(Transform):
    name = "toeplitz"
    shorthand = "size"

    size: Integer | None = None

    def __str__(self) -> str:
        return "toeplitz" if self.size is None else f"toeplitz {self.size}"

    def split(self, problem: Problem) -> Split:
        matrix, n = toeplitz_matrix(problem), problem.size
        size = n if self.size is None else self.size
        most = 2 * n + 64
        if not n <= size <= most:
            raise Inapplicable(
                f"its size is {size}, and the problem's is {n}",
                f"Choose a size from {n} to {most}.",
            )

        def forward(a: Strip, b: Strip) -> list[Operands]:
            # The new diagonals meet only zeros or unwanted rows, so repeating the old ones will do.
            diagonals = matrix(a)
            start = (n - size) % (2 * n)
            repeated = Strip.join([diagonals] * (size // n + 2))
            return [(repeated[start : start + 2 * size], b.padded(size))]

        return Split((Toeplitz(problem.q, size),), forward, lambda products: products[0][:n])
