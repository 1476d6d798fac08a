"""For a power of two: shows that a lane's low bits are affine in each operand."""

from collections.abc import Mapping

from .forms import NOT_BILINEAR, Atom
from .graph import AND, CONSTANT, FLOOR, PRODUCT, SUM, Cone, Unproved, unusable

MOST = 16


def analyse_wrapping(cone: Cone, variables: Mapping[int, Atom]) -> tuple[list[int], list[int]]:
    """Each node is congruent to a polynomial modulo 2^precision, if every shift drops only zeros.

    Returns the precision of each target, and those shifts.
    """
    nodes, constants = cone.graph.nodes, cone.graph.constants
    degrees, precisions = bytearray(len(nodes)), bytearray([MOST]) * len(nodes)
    shifts = []
    for node in cone.order:
        kind, bits, a, b, c, k, s = nodes[node]
        if node in variables:
            degrees[node] = variables[node].degree
            continue
        if kind in (SUM, PRODUCT):
            if degrees[b] & degrees[c]:
                raise Unproved(node, NOT_BILINEAR)
            precision = min(precisions[a], min(precisions[b], precisions[c]) + _twos(k))
        elif kind == AND and b in constants:
            precision = min(precisions[a], _twos(~constants[b]))
        elif kind == FLOOR and a in constants and k == 1:
            precision = precisions[b] - s
            shifts.append(node)
        else:
            precision = MOST * (kind == CONSTANT)
        if precision <= 0:
            raise unusable(node, kind)
        precisions[node] = min(precision, bits)
        degrees[node] = degrees[a] | degrees[b] | degrees[c]
    return [precisions[target] for target in cone.targets], shifts


def _twos(value: int) -> int:
    return (value & -value).bit_length() - 1 if value else MOST
