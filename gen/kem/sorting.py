"""The comparators of each pass of sort.c.j2."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from .schemes import ceiling

Comparator = tuple[int, int]  # the least of the two goes to the first

_COLUMNS = 4
_BLOCKS = 16  # in a column: a pass across them takes half of the registers
_MERGES = (2, 4, 8, 16)


@dataclass(frozen=True)
class Pass:
    places: tuple[str, ...]  # the C address of each register's row
    comparators: tuple[Comparator, ...]


@dataclass(frozen=True)
class Sorting:
    count: int
    block: int  # rows
    sort_block: Pass
    finish_block: Pass
    merges: dict[int, Pass]  # by the number of blocks
    split_column: Pass
    blocks = _BLOCKS

    @property
    def size(self) -> int:
        """With padding."""
        return _COLUMNS * _BLOCKS * self.block


def sorting(count: int) -> Sorting:
    least = ceiling(count, _COLUMNS * _BLOCKS)
    # An odd block has no cheap bitonic sorter, so one more row may cost less.
    block = min((least, least + 1), key=lambda rows: len(bitonic_sorter(rows)) + 2 * rows)
    rows = tuple(f"up + {_COLUMNS * row}" for row in range(block))
    return Sorting(
        count,
        block,
        sort_block=Pass(rows, sorter(block)),
        finish_block=Pass(rows, bitonic_sorter(block)),
        merges={size: _merge(size) for size in _MERGES},
        split_column=Pass(_across("up", range(_BLOCKS)), bitonic_sorter(_BLOCKS)),
    )


def sorter(size: int) -> tuple[Comparator, ...]:
    """Batcher's merge exchange: Algorithm 5.2.2M in Knuth's volume 3."""
    powers = [2**k for k in reversed(range((size - 1).bit_length()))]
    return tuple(
        (i, i + distance)
        for p in powers
        for distance, bit in [(p, 0), *((q - p, p) for q in powers if q > p)]
        for i in range(size - distance)
        if i & p == bit
    )


def bitonic_sorter(size: int) -> tuple[Comparator, ...]:
    """Sorts any rotation of a sequence that rises and then falls."""
    if size % 2:
        return tuple(_that_ever_exchange(sorter(size), list(_bitonic_bits(size))))
    half = size // 2
    return (*((i, i + half) for i in range(half)), *_on_both_halves(half))


def _on_both_halves(half: int) -> Iterator[Comparator]:
    """In turns, so that neighbouring comparators do not wait for each other."""
    for a, b in bitonic_sorter(half):
        yield from ((a, b), (a + half, b + half))


def _merge(size: int) -> Pass:
    """The upper half is read backwards, which makes two sorted halves one bitonic sequence."""
    half = size // 2
    places = _across("up", range(half)) + _across("down", range(half, size))
    return Pass(places, (*((i, size - 1 - i) for i in range(half)), *_on_both_halves(half)))


def _across(pointer: str, blocks: Iterable[int]) -> tuple[str, ...]:
    return tuple(f"{pointer} + {block} * BLOCK" for block in blocks)


def _bitonic_bits(size: int) -> Iterator[list[bool]]:
    for start in range(size):
        for ones in range(size):
            yield [(i - start) % size < ones for i in range(size)]


def _that_ever_exchange(
    comparators: Iterable[Comparator], inputs: Sequence[list[bool]]
) -> Iterator[Comparator]:
    """By the 0-1 principle, the others do nothing for any numbers."""
    for a, b in comparators:
        unordered = [bits for bits in inputs if bits[a] > bits[b]]
        for bits in unordered:
            bits[a], bits[b] = bits[b], bits[a]
        if unordered:
            yield a, b
