"""The end of a kernel, which turns a multiple of the product into the result. It is a function of
one lane, and is tried on every value of that. A wide lane is first followed to a narrow one.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from . import work
from .cone import Cone, behind
from .evaluate import Integers, as_type, evaluate
from .forms import LEFT, Atom
from .graph import Interval, LaneGraph, Unproved
from .identity import Claim, Multiple
from .nodes import Node
from .ordinary import analyse_ordinary

MAX_CASES, BATCH = 1 << 29, 1 << 14
NARROW = 1 << 17  # values of a lane, which take less time to try than to reason about
_LONGEST = 512  # nodes that are worth that. A reduction with its corrections has about 100.

Shape = tuple[tuple[int, ...], ...]


class _Ending(NamedTuple):
    """The lane is within `reach`, and holds that multiple of P."""

    nodes: list[int]  # up to the output
    lane: int
    held: Multiple
    reach: Interval


def check_endings(
    claim: Claim,
    graph: LaneGraph,
    outputs: Sequence[int],
    lanes: Sequence[int],
    multiples: Sequence[Multiple],
    ranges: Sequence[Interval],
) -> dict[int, Interval]:
    """Shows each output right, given that its lane is in range and holds that multiple of P.

    Returns the bounds of the nodes from lane to output, with outputs as C reads them.
    """
    alike: dict[tuple[Multiple, Shape], list[tuple[list[int], int, Interval]]] = {}
    for output, lane, held, reach in zip(outputs, lanes, multiples, ranges, strict=True):
        ending = behind(graph, output, {lane})
        alike.setdefault((held, _shape(ending, lane)), []).append((list(ending), lane, reach))
    jobs = []
    for (held, _), group in alike.items():
        lows, highs = zip(*(reach for _, _, reach in group), strict=True)
        jobs.append(_narrowed(graph, _Ending(*group[0][:2], held, (min(lows), max(highs)))))
    work.spend(sum(_cost(claim, job) for job in jobs), BATCH * max(len(s) for _, s in alike))
    bounds: dict[int, Interval] = {}
    for job, group in zip(jobs, alike.values(), strict=True):
        found = _tabulate(claim, graph, job)
        for nodes, _, _ in group:
            twins = zip(nodes, group[0][0], strict=True)
            bounds |= {node: found[twin] for node, twin in twins if twin in found}
    return bounds


def _narrowed(graph: LaneGraph, ending: _Ending) -> _Ending:
    """From the first narrow node that is affine in the lane, and that the output passes through."""
    nodes, lane, (scale, offset, modulus), (low, high) = ending
    if high - low < NARROW or modulus % 2 == 0 or len(nodes) > _LONGEST:
        return ending
    leaves = {lane: {Atom(low, high, LEFT): 1}}
    for node, reach in analyse_ordinary(Cone(graph, nodes, leaves), leaves, modulus).items():
        if isinstance(reach, Unproved) or reach[1] - reach[0] >= NARROW:
            continue
        if lane not in (rest := behind(graph, nodes[-1], {lane, node})):
            two = evaluate(Cone(graph, [node], [lane]), {lane: np.array([low, low + 1])}, 2)
            first, second = two[0].tolist()
            k = second - first
            held = Multiple(k * scale % modulus, (first + k * (offset - low)) % modulus, modulus)
            return _Ending(list(rest), node, held, reach)
    return ending


def _shape(ending: Mapping[int, Node], lane: int) -> Shape:
    """Equal for two endings only if they are the same function of their lanes, node by node."""
    number = {node: position for position, node in enumerate(ending)}
    return tuple(
        (bits,) if node == lane else (kind, bits, number[a], number[b], number[c], k, s)
        for node, (kind, bits, a, b, c, k, s) in ending.items()
    )


def _cost(claim: Claim, ending: _Ending) -> int:
    """Of `_tabulate`, which refuses more than MAX_CASES by itself."""
    nodes, lane, held, reach = ending
    cases = len(claim.products(lane, held)) * ((reach[1] - reach[0]) // held.modulus + 1)
    return (cases + work.NODE) * len(nodes) if cases <= MAX_CASES else 0


def _tabulate(claim: Claim, graph: LaneGraph, ending: _Ending) -> dict[int, Interval]:
    """Tries one ending on every possible value of its lane, and bounds each of its nodes."""
    nodes, lane = ending.nodes, ending.lane
    result, q, output = claim.contract.result, claim.contract.ring.q, nodes[-1]
    steps, ends = Cone(graph, nodes, [lane]), []
    for values, products in _cases(claim, ending):
        tables = evaluate(steps, {lane: values}, len(values))
        got = tables[-1] = as_type(tables[-1], result.ctype)
        wrong = ((got - products) % q != 0) | (got < result.low) | (got > result.high)
        if wrong.any():
            at = wrong.argmax()
            raise Unproved(
                output,
                f"a lane of {values[at]} ends as {got[at]}, and the result must be"
                f" {products[at] % q} modulo {q} and within {result.low}..{result.high}",
            )
        ends += [tables.min(axis=1), tables.max(axis=1)]
    reaches = zip(np.min(ends, axis=0).tolist(), np.max(ends, axis=0).tolist(), strict=True)
    return dict(zip(nodes, reaches, strict=True))


def _cases(claim: Claim, ending: _Ending) -> Iterator[tuple[Integers, Integers]]:
    """Batches of each value within `reach` that is the multiple of a possible P, and of that P."""
    _, lane, held, reach = ending
    (scale, offset, modulus), every = held, claim.products(lane, held)
    turns = (reach[1] - reach[0]) // modulus + 1
    if len(every) * turns > MAX_CASES:
        raise Unproved(lane, f"a lane of {reach[0]}..{reach[1]} has too many values to try")
    for start in range(every.start, every.stop, BATCH):
        products = np.arange(start, min(start + BATCH, every.stop))
        least = (scale * products + offset - reach[0]) % modulus + reach[0]
        stride = BATCH // len(products)
        for first in range(0, turns, stride):
            values = least + modulus * np.arange(first, min(first + stride, turns))[:, None]
            if (within := values <= reach[1]).any():
                yield values[within], np.broadcast_to(products, values.shape)[within]
