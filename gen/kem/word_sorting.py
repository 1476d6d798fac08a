"""The sorting network for a core that has one number in a register."""

from collections.abc import Iterator
from dataclasses import dataclass

from .sorting import Comparator, bitonic_sorter, merger, sorter

_LAYERS = 3  # in a pass, whose eight numbers are all that the registers hold


@dataclass(frozen=True)
class WordPass:
    """In each run of `span` numbers, it orders those that are `stride` apart."""

    span: int
    stride: int
    comparators: tuple[Comparator, ...]
    flips: bool = False  # the upper half is read backwards

    @property
    def places(self) -> list[tuple[bool, int]]:
        """For each number, whether it is of such a half, and its distance from the first there."""
        first_down = self.span // 2 if self.flips else self.span
        return [(at >= first_down, at % first_down) for at in range(0, self.span, self.stride)]


@dataclass(frozen=True)
class WordSorting:
    count: int
    block: int
    size: int  # with padding: the block times a power of two

    @classmethod
    def of(cls, count: int, room: int) -> "WordSorting":
        blocks = range((1 << _LAYERS - 1) + 1, (1 << _LAYERS) + 1)
        size, block = min((n << ((room - 1) // n).bit_length(), n) for n in blocks)
        return cls(count, block, size)

    @property
    def passes(self) -> Iterator[WordPass]:
        yield WordPass(self.block, 1, sorter(self.block))
        for level in range(1, (self.size // self.block).bit_length()):
            span = self.block << level
            for left in range(level, 0, -_LAYERS):
                count, first = 1 << min(left, _LAYERS), left == level
                yield WordPass(
                    span, span // count, (merger if first else bitonic_sorter)(count), first
                )
                span //= count
            yield WordPass(self.block, 1, bitonic_sorter(self.block))
