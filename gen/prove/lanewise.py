"""The two ends of a kernel, which are functions of one lane and are tried on its every value.

At the start `mul3` reduces each coefficient modulo 3. At the end every kernel turns a multiple
of the product into its one representative in the output range.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from .evaluate import Integers, as_type, evaluate
from .forms import LEFT, RIGHT, Atom
from .graph import INPUT, Cone, Graph, Interval, Unproved
from .identity import Claim, lift

Shape = tuple[tuple[int, ...], ...]


def find_roots(cone: Cone) -> dict[int, int]:
    """For each node that is a function of one earlier lane of at most 16 bits, the earliest."""
    nodes, constants = cone.graph.nodes, cone.graph.constants
    roots: dict[int, int] = {}
    for node in cone.order:
        root = None
        for operand in nodes[node][2:5]:
            if operand not in constants:
                origin = roots.get(operand, operand)
                if root is not None and origin != root:
                    break
                root = origin
        else:
            if root is not None and nodes[root][1] <= 16:
                roots[node] = root
    return roots


def find_variables(
    claim: Claim, cone: Cone, roots: Mapping[int, int]
) -> tuple[dict[int, Atom], dict[int, Interval]]:
    """The nodes that hold a lifted coefficient, and the bounds of all that were tried."""
    contract, nodes = claim.contract, cone.graph.nodes
    arguments = contract.left, contract.right
    every = np.arange(min(x.low for x in arguments), max(x.high for x in arguments) + 1)
    raw = [every.clip(argument.low, argument.high) for argument in arguments]
    lifted = [lift(contract, values) for values in raw]
    ranges = [(int(values.min()), int(values.max())) for values in lifted]
    sides = {node: nodes[node][6] for node in cone.order if nodes[node][0] == INPUT}
    atoms = {node: Atom(*ranges[side], (LEFT, RIGHT)[side]) for node, side in sides.items()}
    if contract.kind != "mul3":
        return atoms, {}
    sources = {node: node for node in sides} | {
        n: root for n, root in roots.items() if root in sides
    }
    given = {node: raw[side] for node, side in sides.items()}
    tables = evaluate(Cone(cone.graph, sources), given, len(every))
    matches = [(tables == values).all(axis=1) for values in lifted]
    variables = {
        node: atoms[source]
        for row, (node, source) in enumerate(sources.items())
        if matches[sides[source]][row]
    }
    if claim.working == 3:  # then a coefficient is as good as its lift
        for node, side in sides.items():
            variables[node] = Atom(arguments[side].low, arguments[side].high, atoms[node].degree)
    return variables, _bounds(list(sources), tables)


def check_endings(
    claim: Claim,
    graph: Graph,
    outputs: Sequence[int],
    lanes: Sequence[int],
    scales: Sequence[int],
    ranges: Sequence[Interval],
) -> dict[int, Interval]:
    """Shows each output right, given that its lane is in range and is `scale` times the product.

    Returns the bounds of the nodes from lane to output, with outputs as C reads them.
    """
    alike: dict[tuple[int, Shape], list[tuple[Cone, int, Interval]]] = {}
    for output, lane, scale, reach in zip(outputs, lanes, scales, ranges, strict=True):
        cone = Cone(graph, [output], {lane})
        alike.setdefault((scale, _shape(cone, lane)), []).append((cone, lane, reach))
    bounds: dict[int, Interval] = {}
    for (scale, _), group in alike.items():
        lows, highs = zip(*(reach for _, _, reach in group), strict=True)
        tables = _tabulate(claim, *group[0][:2], scale, (min(lows), max(highs)))
        for cone, _, _ in group:
            bounds.update(zip(cone.order, tables, strict=True))
    return bounds


def _shape(cone: Cone, lane: int) -> Shape:
    """Equal for two cones only if they compute the same function of their lanes, node by node."""
    number = {node: position for position, node in enumerate(cone.order)}
    shape: list[tuple[int, ...]] = []
    for node in cone.order:
        kind, bits, a, b, c, k, s = cone.graph.nodes[node]
        shape.append(
            (bits,) if node == lane else (kind, bits, number[a], number[b], number[c], k, s)
        )
    return tuple(shape)


def _tabulate(claim: Claim, cone: Cone, lane: int, scale: int, reach: Interval) -> list[Interval]:
    """Tries one ending on every possible value of its lane, and bounds each of its nodes."""
    result, q, output = claim.contract.result, claim.contract.ring.q, cone.targets[0]
    meanings = claim.meanings(lane, scale)
    values = np.arange(reach[0], reach[1] + 1)
    values = values[meanings[values % len(meanings)] >= 0]
    expected = meanings[values % len(meanings)]
    tables = evaluate(Cone(cone.graph, cone.order, {lane}), {lane: values}, len(values))
    got = tables[-1] = as_type(tables[-1], result.ctype)  # the output is the newest node
    wrong = (got % q != expected) | (got < result.low) | (got > result.high)
    if wrong.any():
        at = wrong.argmax()
        raise Unproved(
            output,
            f"a lane of {values[at]} ends as {got[at]}, and the result must be"
            f" {expected[at]} modulo {q} and within {result.low}..{result.high}",
        )
    return list(_bounds(cone.order, tables).values())


def _bounds(nodes: Sequence[int], tables: Integers) -> dict[int, Interval]:
    ends = zip(tables.min(axis=1).tolist(), tables.max(axis=1).tolist(), strict=True)
    return dict(zip(nodes, ends, strict=True))
