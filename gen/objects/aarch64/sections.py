"""The parts of a file, and what a linker may do with them.

Everything here has an address, so that it can be named and run. In an object that address is only
one of many: the lifter knows a block's contents and its alignment, and not where it lies.
"""

from dataclasses import dataclass, field
from functools import cached_property
from math import gcd
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

PAGE = 4096  # what adrp rounds to

# Why the file does not settle what a name means. Each follows "which".
UNDEFINED = "the file does not define"
REPLACEABLE = "is weak or common, so the linker may take another file's"
INDIRECT = "is an indirect function, so its code is chosen at start-up"
REMEDIES = {
    UNDEFINED: "Join the objects with `ld -r`, or link them with `-static`.",
    REPLACEABLE: "Link with `-static`, and prove the executable.",
    INDIRECT: "Prove each function that it may choose, with --symbol.",
}


class Block(NamedTuple):
    """What a linker places in one piece."""

    name: str
    address: int
    size: int
    alignment: int
    unsettled: str | None = None  # then it has no contents


class Link(NamedTuple):
    """A relocation, to an offset from a block. With no block, the offset is the address."""

    kind: int
    block: Block | None
    offset: int

    @property
    def target(self) -> int:
        return self.offset + (self.block.address if self.block else 0)


class Symbol(NamedTuple):
    name: str
    address: int
    size: int
    is_code: bool  # a function, or a label among instructions
    is_label: bool  # it has no type
    is_local: bool
    unsettled: str | None


@dataclass
class Section:
    """Of an object, or a segment of an executable."""

    name: str
    address: int
    data: bytearray
    writable: bool = False
    executable: bool = False
    alignment: int = 1
    entry_size: int = 0  # if the linker may merge equal entries, and so move each by itself
    strings: bool = False  # whether each such entry runs on to a zero
    links: dict[int, Link] = field(default_factory=dict)  # by address
    patched: set[int] = field(default_factory=set)  # each byte that they change

    def read(self, address: int, size: int) -> bytes:
        return bytes(self.data[address - self.address : address - self.address + size])

    def block(self, address: int) -> Block:
        if not (size := self.entry_size):
            return Block(self.name, self.address, len(self.data), self.alignment)
        start = (address - self.address) // size * size
        stop = start + size
        if self.strings and start >= 0:
            ends = self._string_ends
            before = int(ends.searchsorted(start, "right"))
            start, stop = int(ends[before - 1]), int(ends[before]) if before < len(ends) else 0
        # A string that ends another may lose its own alignment.
        alignment = 1 if self.strings else gcd(self.alignment, size)
        size = max(0, min(stop, len(self.data)) - start) if start >= 0 else 0
        return Block(self.name, self.address + start, size, alignment)

    @cached_property
    def _string_ends(self) -> NDArray[np.intp]:
        """Zero, and the offset after each null character. A character is an entry."""
        size, count = self.entry_size, len(self.data) // self.entry_size
        if not count:
            return np.zeros(1, np.intp)
        characters = np.frombuffer(bytes(self.data), np.uint8, count * size).reshape(count, size)
        return np.append(0, (np.flatnonzero(~characters.any(axis=1)) + 1) * size)
