"""The two ends of a kernel, which are functions of one lane.

At the start a kernel that multiplies over the integers may centre each coefficient modulo q. At
the end every kernel turns a multiple of the product into its representative in the output range.
"""

from collections.abc import Iterator, Mapping

import numpy as np

from . import work
from .cone import Cone, behind
from .evaluate import Integers, evaluate
from .forms import DIRTY, JUNK, LEFT, ONE, RIGHT, Atom, Form
from .graph import CONSTANT, INPUT, SUM, ZERO, Interval, LaneGraph
from .identity import Claim
from .nodes import Indices

_LARGEST_FACTOR = 2.0**40  # three of them, times 16 bits, do not wrap in 64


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
    variables = {node: Atom(0, 0, JUNK) for node in claim.junk}
    bounds: dict[int, Interval] = {}
    for inputs, degree, raw, lifted in _operands(claim, cone):
        reach = _reach(lifted)
        atoms = {node: Atom(*reach, degree) for node in inputs}
        if (lifted != raw).any():
            rows, tables = _functions(cone.graph, roots, inputs, raw)
            matches, reaches = (tables == lifted).all(axis=1), list(map(_reach, tables))
            variables |= {node: atoms[roots[node]] for node, row in rows.items() if matches[row]}
            bounds |= {node: reaches[row] for node, row in rows.items()}
        else:
            variables |= atoms
        if claim.working == claim.contract.ring.q == 3:  # a coefficient is as good as its lift
            variables |= {node: Atom(*_reach(raw), degree) for node in inputs}
    return variables, bounds


def find_parts(
    claim: Claim, cone: Cone, roots: Indices, variables: Mapping[int, Atom]
) -> dict[int, Form]:
    """Forms for the variables, and for the nodes that a compiler may add up in their place.

    A coefficient is L + q T, where L is its lift. Those nodes are affine in L and T.
    """
    q, forms = claim.contract.ring.q, dict[int, Form]()
    lifts = {int(roots[node]): atom for node, atom in variables.items()}
    for inputs, degree, raw, lifted in _operands(claim, cone):
        if claim.working == q or (lifted == raw).all():
            continue
        turns = (raw - lifted) // q
        whole, excess = _reach(lifted), _reach(turns)
        atoms = {
            node: (lifts.get(node) or Atom(*whole, degree), Atom(*excess, DIRTY), ONE)
            for node in inputs
        }
        rows, tables = _functions(cone.graph, roots, inputs, raw)
        fits = _fitted(np.array([lifted, turns, np.ones_like(raw)]), tables)
        for node, row in rows.items():
            if row in fits:
                terms = zip(atoms[roots[node]], fits[row], strict=True)
                forms[node] = {atom: c for atom, c in terms if c}
    return forms | {node: {atom: 1} for node, atom in variables.items()}


def _fitted(basis: Integers, tables: Integers) -> dict[int, list[int]]:
    """For each row that is a sum of multiples of the basis's rows, the factors."""
    guesses = np.linalg.lstsq(basis.T, tables.T, rcond=None)[0].T
    factors = np.rint(guesses.clip(-_LARGEST_FACTOR, _LARGEST_FACTOR)).astype(np.int64)
    exact = np.flatnonzero((factors @ basis == tables).all(axis=1))
    return dict(zip(exact.tolist(), factors[exact].tolist(), strict=True))


def _operands(claim: Claim, cone: Cone) -> Iterator[tuple[list[int], int, Integers, Integers]]:
    """Of each that the cone uses: its nodes, its degree, a coefficient's values and their lifts."""
    inputs = cone.of_kind(INPUT)
    for side, argument in enumerate((claim.contract.left, claim.contract.right)):
        if own := [node for node in inputs if cone.graph.nodes[node][6] == side]:
            raw = np.arange(argument.low, argument.high + 1)
            yield own, (LEFT, RIGHT)[side], raw, claim.lift(argument, raw)


def _functions(
    graph: LaneGraph, roots: Indices, inputs: list[int], raw: Integers
) -> tuple[dict[int, int], Integers]:
    """Tries each node that is a function of one of the inputs. Gives its row, and the rows."""
    twins = _twins(graph, np.flatnonzero(np.isin(roots, inputs)).tolist())
    tried = Cone(graph, sorted(set(twins.values())))
    work.spend(len(tried.order) * len(raw), len(tried.order) * len(raw))
    rows = {node: row for row, node in enumerate(tried.targets)}
    tables = evaluate(tried, dict.fromkeys(inputs, raw), len(raw))
    return {node: rows[twin] for node, twin in twins.items()}, tables


def _reach(values: Integers) -> Interval:
    return int(values.min()), int(values.max())


def _twins(graph: LaneGraph, functions: list[int]) -> dict[int, int]:
    """For each function of a coefficient, the first node that does the same to some coefficient."""
    first: dict[tuple[int, ...], int] = {}
    twins: dict[int, int] = {}
    for node in functions:
        kind, bits, a, b, c, k, s = graph.nodes[node]
        steps = () if kind == INPUT else (kind, bits, *(twins.get(x, x) for x in (a, b, c)), k, s)
        twins[node] = first.setdefault(steps, node)
    return twins
