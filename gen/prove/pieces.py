"""Functions of one integer that are affine on each of a few intervals, as corrections are."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from .graph import Interval

MOST = 32  # pieces. Each correction may double them.
_REMEMBERED = 1 << 12  # results. The lanes of a vector mostly have the same bounds.


class Piece(NamedTuple):
    """slope x + offset, for x from `first` to `last`."""

    first: int
    last: int
    slope: int
    offset: int

    def at(self, x: int) -> int:
        return self.slope * x + self.offset

    @property
    def constant(self) -> int | None:
        return None if self.slope and self.first < self.last else self.at(self.first)


Pieces = tuple[Piece, ...]  # in order, with no gap


def identity(low: int, high: int) -> Pieces:
    return (Piece(low, high, 1, 0),)


@lru_cache(maxsize=_REMEMBERED)
def scaled(f: Pieces, k: int, e: int = 0) -> Pieces:
    """k f + e."""
    return tuple(Piece(p.first, p.last, k * p.slope, k * p.offset + e) for p in f)


@lru_cache(maxsize=_REMEMBERED)
def added(f: Pieces, k: int, g: Pieces) -> Pieces:
    """f + k g."""
    pairs = _together(f, g)
    return _joined(Piece(*p[:2], p.slope + k * r.slope, p.offset + k * r.offset) for p, r in pairs)


@lru_cache(maxsize=_REMEMBERED)
def shifted(f: Pieces, s: int) -> Pieces | None:
    """f >> s, unless that has too many pieces."""
    found: list[Piece] = []
    for p in f:
        x, rise = p.first, abs((p.at(p.last) >> s) - (p.at(p.first) >> s))
        if len(found) + min(rise, p.last - x) >= MOST:  # each step starts one more piece
            return None
        while x <= p.last:
            value, last = p.at(x) >> s, p.last
            if p.slope:  # how far it may go before it passes a multiple of 2^s
                room = (value + 1 << s) - 1 - p.at(x) if p.slope > 0 else p.at(x) - (value << s)
                last = min(last, x + room // abs(p.slope))
            found.append(Piece(x, last, 0, value))
            x = last + 1
    return _joined(found)


def masked(f: Pieces, g: Pieces) -> Pieces | None:
    """f & g, if on each piece one is a mask or both are constants."""
    found = []
    for p, r in _together(f, g):
        a, b = p.constant, r.constant
        if a == 0 or b == -1:
            found.append(p)
        elif b == 0 or a == -1:
            found.append(r)
        elif a is not None and b is not None:
            found.append(Piece(p.first, p.last, 0, a & b))
        else:
            return None
    return _joined(found)


@lru_cache(maxsize=_REMEMBERED)
def hull(f: Pieces) -> Interval:
    ends = [p.at(x) for p in f for x in (p.first, p.last)]
    return min(ends), max(ends)


@lru_cache(maxsize=_REMEMBERED)
def is_affine(f: Pieces, q: int) -> bool:
    """Whether all the pieces are one affine function, modulo q."""
    line = max(f, key=lambda p: p.last - p.first)
    places = ((p, x) for p in f for x in (p.first, min(p.first + 1, p.last)))
    return not any((p.at(x) - line.at(x)) % q for p, x in places)


def _together(f: Pieces, g: Pieces) -> Iterator[tuple[Piece, Piece]]:
    for p in f:
        for r in g:
            if (first := max(p.first, r.first)) <= (last := min(p.last, r.last)):
                yield Piece(first, last, *p[2:]), Piece(first, last, *r[2:])


def _joined(pieces: Iterable[Piece]) -> Pieces:
    found: list[Piece] = []
    for p in pieces:
        if found and found[-1][2:] == p[2:]:
            found[-1] = found[-1]._replace(last=p.last)
        else:
            found.append(p)
    return tuple(found)
