"""Bounds a sum of rounded quotients of one integer, whose errors are not independent."""

from functools import lru_cache

import numpy as np

from . import pieces, work
from .graph import Interval

MAX_TABLE = 1 << 16

Formula = tuple[int, int, int]  # k, e and s in (k x + e) >> s
Terms = tuple[tuple[int, Formula], ...]  # each with its factor


@lru_cache(maxsize=1 << 14)  # the lanes of a vector mostly have the same bounds
def hull_of_floors(slope: int, terms: Terms, low: int, high: int) -> Interval:
    """Of slope x and the terms, for x in low..high. Signs and their like part the range first."""
    x = pieces.identity(low, high)
    total, others = pieces.scaled(x, slope), []
    for n, (k, e, s) in terms:
        if steps := pieces.shifted(pieces.scaled(x, k, e), s):
            total = pieces.added(total, n, steps)
        else:
            others.append((n, (k, e, s)))
    bound = _by_trying if len(others) > 1 and high - low < MAX_TABLE else _by_errors
    lows, highs = zip(*(bound(piece, tuple(others)) for piece in total), strict=True)
    return min(lows), max(highs)


def _by_trying(piece: pieces.Piece, terms: Terms) -> Interval:
    size = max(-piece.first, piece.last, 1)
    largest = abs(piece.slope) * size + sum(
        abs(n) * (abs(k) * size + abs(e)) for n, (k, e, _) in terms
    )
    fits = largest < 1 << 62 and all(s < 63 for _, (_, _, s) in terms)
    work.spend((4 if fits else 2 * work.TERM) * len(terms) * (piece.last - piece.first))
    x = np.arange(piece.last - piece.first + 1).astype(np.int64 if fits else object) + piece.first
    total = piece.slope * x + sum(n * (k * x + e >> s) for n, (k, e, s) in terms)
    return int(total.min()) + piece.offset, int(total.max()) + piece.offset


def _by_errors(piece: pieces.Piece, terms: Terms) -> Interval:
    """2^s times a quotient is k x + e - d, where 0 <= d < 2^s."""
    scale = max((s for _, (_, _, s) in terms), default=0)
    slope, low, high = piece.slope << scale, 0, 0
    for n, (k, e, s) in terms:
        weight = n << scale - s
        ends = weight * e, weight * (e + 1 - (1 << s))
        slope, low, high = slope + weight * k, low + min(ends), high + max(ends)
    ends = slope * piece.first, slope * piece.last
    return piece.offset - (-low - min(ends) >> scale), piece.offset + (high + max(ends) >> scale)
