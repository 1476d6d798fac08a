"""The two ends of a kernel, which are functions of one lane.

At the start a kernel that multiplies over the integers may centre each coefficient modulo q. At
the end every kernel turns a multiple of the product into its representative in the output range.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from . import work
from .cone import Cone, behind
from .evaluate import Integers, evaluate
from .forms import JUNK, LEFT, RIGHT, Atom
from .graph import CONSTANT, INPUT, SUM, ZERO, Interval, LaneGraph
from .identity import Claim
from .nodes import Indices


def find_roots(cone: Cone, bits: int) -> Indices:
    """For each node, the earliest lane of at most `bits` of which it is a function, or itself."""
    columns = cone.columns
    roots = np.arange(len(columns.kind))
    origins = np.where(columns.kind == CONSTANT, ZERO, roots)  # a constant has none
    for level in cone.levels:
        operands = origins[np.array([level.a, level.b, level.c])]
        root = operands.max(axis=0)
        alone = ((operands == root) | (operands == ZERO)).all(axis=0)
        found = alone & (root != ZERO) & (columns.bits[root] <= bits)
        origins[level.nodes[found]] = root[found]
    return np.where(origins == ZERO, roots, origins)


def find_lane(claim: Claim, graph: LaneGraph, output: int, root: int) -> int:
    """A lane of which the output is a function, and which should hold a multiple of the product.

    A long lane has too many values to try until its last reduction modulo the large prime.
    """
    if not claim.switched:
        return root
    ending = behind(graph, output, {root})
    multiples = (n for n, x in ending.items() if x[0] == SUM and abs(x[5]) == claim.working)
    last = max(multiples, default=root)
    later = (n for n in ending if n >= last)
    return next(n for n in later if n == root or root not in behind(graph, output, {root, n}))


def find_variables(
    claim: Claim, cone: Cone, roots: Indices
) -> tuple[dict[int, Atom], dict[int, Interval]]:
    """The nodes that hold a lifted coefficient, and the bounds of all that were tried."""
    nodes, inputs = cone.graph.nodes, cone.of_kind(INPUT)
    variables = {node: Atom(0, 0, JUNK) for node in claim.junk}
    bounds: dict[int, Interval] = {}
    for side, argument in enumerate((claim.contract.left, claim.contract.right)):
        raw = np.arange(argument.low, argument.high + 1)
        lifted, degree = claim.lift(argument, raw), (LEFT, RIGHT)[side]
        reach = int(lifted.min()), int(lifted.max())
        atoms = {node: Atom(*reach, degree) for node in inputs if nodes[node][6] == side}
        if atoms and (lifted != raw).any():
            functions = np.flatnonzero(np.isin(roots, list(atoms)))
            sources = dict(zip(functions.tolist(), roots[functions].tolist(), strict=True))
            twins = _twins(cone.graph, sources)
            tried = Cone(cone.graph, sorted(set(twins.values())))
            work.spend(len(tried.order) * len(raw), len(tried.order) * len(raw))
            tables = evaluate(tried, dict.fromkeys(atoms, raw), len(raw))
            matches = dict(zip(tried.targets, (tables == lifted).all(axis=1), strict=True))
            reaches = bounds_of(tried.targets, tables)
            variables |= {node: atoms[sources[node]] for node in sources if matches[twins[node]]}
            bounds |= {node: reaches[twins[node]] for node in sources}
        else:
            variables |= atoms
        if claim.working == claim.contract.ring.q == 3:  # a coefficient is as good as its lift
            variables |= {node: Atom(argument.low, argument.high, degree) for node in atoms}
    return variables, bounds


def _twins(graph: LaneGraph, sources: Mapping[int, int]) -> dict[int, int]:
    """For each function of a coefficient, the first node that does the same to some coefficient."""
    first: dict[tuple[int, ...], int] = {}
    twins: dict[int, int] = {}
    for node in sorted(sources):
        kind, bits, a, b, c, k, s = graph.nodes[node]
        steps = () if kind == INPUT else (kind, bits, *(twins.get(x, x) for x in (a, b, c)), k, s)
        twins[node] = first.setdefault(steps, node)
    return twins


def bounds_of(nodes: Sequence[int], tables: Integers) -> dict[int, Interval]:
    ends = zip(tables.min(axis=1).tolist(), tables.max(axis=1).tolist(), strict=True)
    return dict(zip(nodes, ends, strict=True))
