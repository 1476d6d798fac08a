"""The comparators of each pass of sort.c.j2."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

Comparator = tuple[int, int]  # the least of the two goes to the first

_BLOCKS = (8, 16)  # in a column. The fewer save passes, if a block still fits the registers.
_ROW_COST = 4  # in comparators of a block: its loads and stores, and its part in the other passes


@dataclass(frozen=True)
class Pass:
    places: tuple[str, ...]  # the C address of each register's row
    comparators: tuple[Comparator, ...]


@dataclass(frozen=True)
class Sorting:
    count: int
    columns: int
    blocks: int  # in a column
    block: int  # rows
    sort_block: Pass
    finish_block: Pass
    merges: dict[int, Pass]  # by the number of blocks
    split_column: Pass
    splits_as_it_merges: bool  # registers hold a row of each block, and the rows that those meet

    @property
    def size(self) -> int:
        """With padding."""
        return self.columns * self.blocks * self.block

    @property
    def column_merges(self) -> list[int]:
        return [1 << k for k in range(1, self.columns.bit_length())]


def sorting(count: int, columns: int, registers: int) -> Sorting:
    """So many registers are free for rows."""
    blocks = next((n for n in _BLOCKS if count < columns * n * registers), _BLOCKS[-1])
    least = count // (columns * blocks) + 1  # so that a whole polynomial's array fits
    # An odd factor has no cheap bitonic sorter, so more rows may cost less. Half of them meet the
    # other half when columns merge.
    even = range(least + least % 2, least + 4, 2)
    block = min(even, key=lambda rows: len(bitonic_sorter(rows)) + _ROW_COST * rows)
    rows = tuple(f"up + {columns * row}" for row in range(block))
    return Sorting(
        count,
        columns,
        blocks,
        block,
        sort_block=Pass(rows, sorter(block)),
        finish_block=Pass(rows, bitonic_sorter(block)),
        merges={1 << k: _merge(1 << k) for k in range(1, blocks.bit_length())},
        split_column=Pass(_across("up", range(blocks)), bitonic_sorter(blocks)),
        splits_as_it_merges=2 * blocks <= registers,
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


def merger(size: int) -> tuple[Comparator, ...]:
    """The upper half is read backwards, which makes two sorted halves one bitonic sequence."""
    return (*((i, size - 1 - i) for i in range(size // 2)), *_on_both_halves(size // 2))


def _merge(size: int) -> Pass:
    half = size // 2
    return Pass(_across("up", range(half)) + _across("down", range(half, size)), merger(size))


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
