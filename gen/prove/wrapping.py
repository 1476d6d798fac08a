"""For a power of two: shows that a lane's low bits are affine in each operand."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from .cone import Cone
from .forms import NOT_BILINEAR, Atom
from .graph import AND, CONSTANT, FLOOR, PRODUCT, SUM, Unproved, unusable
from .spoiled import MOST, precisions_with_errors


def analyse_wrapping(
    cone: Cone, variables: Mapping[int, Atom], thorough: bool = False
) -> tuple[list[int], list[int]]:
    """Each node is congruent to a polynomial modulo 2^precision, if every shift drops only zeros.

    The cone's leaves are the variables. Returns the precision of each target, and those shifts.
    """
    columns, size = cone.columns, len(cone.columns.kind)
    known = columns.kind == CONSTANT
    degrees, precisions = np.zeros(size, np.uint8), np.full(size, MOST, np.int16)
    degrees[list(variables)] = [atom.degree for atom in variables.values()]
    squares, spoiled = np.zeros((2, size), bool)
    for kind, bits, nodes, a, b, c, k, s in cone.levels:
        if kind in (SUM, PRODUCT):
            squares[nodes] = degrees[b] & degrees[c]
            factors = np.minimum(precisions[b], precisions[c])
            precision = np.minimum(precisions[a], factors + _twos(k))
        elif kind == AND:
            precision = np.where(known[b], np.minimum(precisions[a], _twos(~columns.k[b])), 0)
        elif kind == FLOOR:
            precision = np.where(known[a] & (k == 1), precisions[b] - s, 0)
        else:
            precision = np.full(len(nodes), MOST * (kind == CONSTANT))
        precisions[nodes] = np.maximum(np.minimum(precision, bits), 0)
        degrees[nodes] = degrees[a] | degrees[b] | degrees[c]
        spoiled[nodes] = (precisions[nodes] < MOST) | spoiled[a] | spoiled[b] | spoiled[c]
    if thorough:
        finer = precisions_with_errors(cone.graph, np.flatnonzero(spoiled).tolist())
        precisions[list(finer)] = list(finer.values())
    if (faulty := squares | (precisions == 0)).any():
        node = int(faulty.argmax())  # the oldest, whose operands are sound
        kind = int(columns.kind[node])
        raise Unproved(node, NOT_BILINEAR) if squares[node] else unusable(node, kind)
    return precisions[cone.targets].tolist(), cone.of_kind(FLOOR)


def _twos(values: NDArray[np.int64]) -> NDArray[np.uint8]:
    """How often 2 divides each, and 64 for zero."""
    return np.bitwise_count((~values & values - 1).view(np.uint64))
