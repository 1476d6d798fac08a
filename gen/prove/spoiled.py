"""For a power of two: follows the bits that shifts and masks spoil, since those may cancel later.

Each node is a polynomial plus a sum of errors, modulo 2^16. An error is any integer at all, and the
node that brings it in stands for it.
"""

from collections.abc import Iterable, Mapping

from . import work
from .graph import AND, FLOOR, PRODUCT, SUM, LaneGraph

MOST = 16

Errors = dict[int, int]  # the coefficient of each, which is not zero


def precisions_with_errors(graph: LaneGraph, nodes: Iterable[int]) -> dict[int, int]:
    """For these nodes, in order. All others are polynomials. Shifts must drop only zeros."""
    errors: dict[int, Errors] = {}
    for node in nodes:
        kind, bits, a, b, c, k, s = graph.nodes[node]
        first, second = errors.get(a, {}), errors.get(b, {})
        work.spend(work.NODE + work.TERM * (len(first) + len(second)))
        found: Errors = {}
        own = 0  # the lowest bit that this node spoils
        if kind == SUM:
            found = {e: first.get(e, 0) + k * second.get(e, 0) for e in first | second}
            own = MOST
        elif kind == PRODUCT:
            found, own = first, _precision(second | {-1: 1 << _precision(errors.get(c, {}))})
        elif kind == AND and b in graph.constants:
            found, own = first, _precision({b: ~graph.constants[b]})
        elif kind == FLOOR and a in graph.constants and k == 1 and _precision(second) >= s:
            found, own = {e: n >> s for e, n in second.items()}, MOST - s
        found = found | {node: 1 << min(own, bits)}
        errors[node] = {e: n % (1 << MOST) for e, n in found.items() if n % (1 << MOST)}
    return {node: _precision(each) for node, each in errors.items()}


def _precision(errors: Mapping[int, int]) -> int:
    return min([MOST, *((n & -n).bit_length() - 1 for n in errors.values() if n)])
