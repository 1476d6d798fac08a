"""Rough cycles for the steps of a chain, from the operations in their own circuits.

They only choose which chains are worth lowering, and no figure from here is ever shown.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count
from typing import NamedTuple

from sympy import isprime

from ..algebra.graph import Graph, Kind, Signed, needed_for
from ..algebra.problems import Problem, Quotient, Toeplitz, binomial
from ..algebra.strip import Strip
from ..machine import LANE_BITS, LANES
from ..transforms.base import Transform

TWIDDLE = 6  # cycles, for a vector times a constant modulo a prime
TRIP = 1.6  # for a vector that is stored and loaded again
_REDUCTIONS = 3.4  # cycles for each addition, if q were to fill the lane


class Counts(NamedTuple):
    """Vector operations of both ways forward and the way back, on blocks of one vector."""

    additions: int  # and shifts
    multiples: int  # by other constants than powers of two
    sums: int  # of multiples, each of which is reduced once


@dataclass(frozen=True)
class Lanes:
    """The arithmetic that a chain works in."""

    q: int
    count: int = LANES

    @property
    def odd(self) -> bool:
        return self.q % 2 == 1

    @property
    def spare_bits(self) -> int:
        """For an odd q, none are lost."""
        return 0 if self.odd else LANE_BITS + 1 - self.q.bit_length()

    def vectors(self, coefficients: int) -> int:
        return -(-coefficients // self.count)

    def cycles(self, counts: Counts, fused: bool) -> float:
        """Next to the base products, most additions hide behind their multiplications."""
        busy, others = 2.0 * counts.multiples, counts.additions
        if self.odd:
            fullness = self.q / (1 << LANES * LANE_BITS // self.count - 1)
            busy += 4 * counts.sums + _REDUCTIONS * fullness * others
        return busy + others / 5 if fused else max(busy + others / 10, (busy + others) / 2)

    def schoolbook(self, rows: float, blocks: float) -> float:
        """For so many vectors of results, from so many Toeplitz blocks of one vector."""
        return 1.5 * self.count * blocks + 5 * rows if self.odd else 2 * self.count * blocks


@cache
def split_counts(split: Transform, ways: int) -> Counts:
    return _counts(Toeplitz(1 << LANE_BITS, ways), [split], 2 * ways)


@cache
def fourier_counts(layers: tuple[Transform, ...], length: int) -> Counts:
    """They hardly depend on q, so any prime that has the roots will do."""
    q = next(p for p in count((length << LANE_BITS) + 1, length) if isprime(p))
    return _counts(Quotient(q, binomial(length, 1, q)), layers, length)


def _counts(problem: Problem, layers: Sequence[Transform], left: int) -> Counts:
    graph = Graph(problem.q, lanes=1)
    ends: list[Strip] = []

    def unknown(length: int) -> Strip:
        return Strip.of(graph, (Signed(graph.fresh(Kind.BLANK)) for _ in range(length)), length)

    def product(problem: Problem, depth: int, a: Strip, b: Strip) -> Strip:
        if depth == len(layers):
            ends.extend((a, b))
            return unknown(problem.size)
        split = layers[depth].split(problem)
        pairs = zip(split.children, split.forward(a, b), strict=True)
        return split.backward([product(child, depth + 1, *operands) for child, operands in pairs])

    ends.append(product(problem, 0, unknown(left), unknown(problem.size)))
    needed = needed_for(vector.node for strip in ends for vector in strip.vectors if vector)
    scaled = {node for node in needed if node.kind is Kind.SCALE}
    sums = multiples = {node for node in scaled if abs(node.constant).bit_count() > 1}
    additions = len(scaled - multiples)
    for node in graph.nodes:
        if node in needed and node.kind in (Kind.ADD, Kind.SUB):
            if sums.issuperset(node.args):  # then the multiplier accumulates it
                sums = sums - set(node.args) | {node}
            else:
                additions += 1
    return Counts(additions, len(multiples), len(sums))
