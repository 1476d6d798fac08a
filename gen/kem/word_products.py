"""The sizes in words/mul3.c.j2."""

from typing import NamedTuple

from ..targets.target import KemVectors
from .schemes import Scheme, ceiling

# Words of one operand in a call of the inner loops. Each adds up to 16 to a byte of up to 28.
_ROWS = 10


class WordProduct(NamedTuple):
    rows: int
    block: int  # words: a quarter of an operand

    @property
    def array_bytes(self) -> int:
        """The operands, the product, and the middle product of each of the two steps."""
        return 4 * self.block * (4 + 4 + 8 + 4 + 2)


def word_product(scheme: Scheme, vectors: KemVectors) -> WordProduct | None:
    if scheme.family != "sntrup" or not vectors.loops:
        return None
    return WordProduct(_ROWS, _ROWS * ceiling(scheme.n, 16 * _ROWS))
