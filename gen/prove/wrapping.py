"""For a power of two: shows that a lane is affine in each operand modulo 2^16."""

from collections.abc import Mapping

from .forms import NOT_BILINEAR, Atom
from .graph import CONSTANT, PRODUCT, SUM, Cone, Unproved, unusable


def analyse_wrapping(cone: Cone, variables: Mapping[int, Atom]) -> None:
    """Sums and products of 16 bits or more are exact modulo 2^16, so only degrees matter."""
    nodes = cone.graph.nodes
    degrees = bytearray(len(nodes))
    for node in cone.order:
        kind, bits, a, b, c, _, _ = nodes[node]
        if node in variables:
            degrees[node] = variables[node].degree
        elif kind not in (CONSTANT, SUM, PRODUCT):
            raise unusable(node, kind)
        elif bits < 16:
            raise Unproved(node, f"a lane keeps {bits} bits, and all 16 are needed")
        elif degrees[b] & degrees[c]:
            raise Unproved(node, NOT_BILINEAR)
        else:
            degrees[node] = degrees[a] | degrees[b] | degrees[c]
