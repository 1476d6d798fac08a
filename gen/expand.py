"""Run a plan on symbolic operands, to get the graph of the whole product."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import lcm

from .algebra.graph import Graph, Kind, Node, Signed
from .algebra.strip import Lane, Operand, Strip
from .contract import Argument, Contract
from .machine import LANES, Array
from .plan import LANE_BITS, Plan
from .polynomial import centred

# Skipping work makes one instance unlike the others, and so costs it a copy of the code. That pays
# where the instances are few, or the skipped share is large.
_FEW_INSTANCES = 4
_LARGE_SHARE = Fraction(1, 6)


@dataclass(frozen=True)
class Expansion:
    """Step d of the plan goes forward in phases 2d and 2d + 1, and the way back mirrors that."""

    nodes: tuple[Node, ...]  # those that are needed, arguments first
    roots: frozenset[Node]  # the outputs, and what is computed only to keep instances alike
    steps: tuple[str, ...]  # what each pair of phases does
    scale: int  # the outputs hold the product times this


def expand(plan: Plan, contract: Contract) -> list[Expansion]:
    """Just what is needed. If a little more would make instances alike, then that as well."""
    return _Expander(plan).run(contract)


class _Expander:
    def __init__(self, plan: Plan) -> None:
        q = plan.problem.q
        self.plan, self.q = plan, q
        self.graph = Graph(q if q % 2 else 1 << LANE_BITS)
        self.instances = [level.total() for level in plan.levels()]
        self.depth = len(self.instances)
        self.scale = _common_scale(plan)
        self.batches: list[list[Node]] = []  # the results of one split's children, deepest first

    def run(self, contract: Contract) -> list[Expansion]:
        graph, n = self.graph, contract.ring.degree

        def operand(array: Array, argument: Argument) -> Strip:
            lifted = contract.ring.q != self.q and max(-argument.low, argument.high) > 1
            source = Operand(array, n, lifted)
            return Strip(graph, tuple((source, i) for i in range(n)))

        left, right = operand(Array.LEFT, contract.left), operand(Array.RIGHT, contract.right)
        product = self.multiply(self.plan, left, right, 0, 1)
        graph.step = 2 * self.depth + 1
        roots = []
        for start in sorted({max(0, min(at, n - LANES)) for at in range(0, n, LANES)}):
            (vector,) = product[start : start + LANES].vectors
            roots.append(graph.fresh(Kind.OUTPUT, graph.with_sign(vector, 1), constant=start))

        outline = self.plan.outline()
        steps = (
            *(f"Forward: {line}." for line in outline),
            "Base products.",
            *(f"Back: {line}." for line in reversed(outline)),
            f"Take out the scale {centred(self.scale, graph.modulus)}, and write the result.",
        )
        needed: set[Node] = set()

        def expansion() -> Expansion:
            nodes = tuple(node for node in graph.nodes if node in needed)
            return Expansion(nodes, frozenset(roots), steps, self.scale)

        _mark(needed, roots)
        lean = expansion()
        for batch in reversed(self.batches):
            unused = [node for node in batch if node not in needed]
            if len(unused) < _LARGE_SHARE * len(batch):
                roots += unused
                _mark(needed, unused)
        return [lean, expansion()] if len(roots) > len(lean.roots) else [lean]

    def multiply(self, plan: Plan, a: Strip, b: Strip, depth: int, gain: int) -> Strip:
        graph, split = self.graph, plan.split
        self.enter(depth, depth)
        lefts, rights = (self.settled(side) for side in zip(*split.forward(a, b), strict=True))
        if not split.direct:
            lefts, rights = self.evened(lefts), self.evened(rights)
        gain *= split.gain
        products = []
        for child, left, right in zip(plan.children, lefts, rights, strict=True):
            if child:
                products.append(self.multiply(child, left, right, depth + 1, gain))
            else:
                graph.step = self.depth
                products.append(left.times(right, _ratio(self.scale, gain, self.q)))
        if len(products) > 1:
            lanes = (lane for product in products for lane in product.lanes)
            self.batches.append(list(dict.fromkeys(filter(None, map(_node, lanes)))))
        self.enter(2 * self.depth - depth, depth)
        return self.settled([split.backward(products)])[0]

    def enter(self, step: int, depth: int) -> None:
        self.graph.step = step
        self.graph.instance += 1
        self.graph.specialise = self.instances[depth] <= _FEW_INSTANCES

    def settled(self, strips: Iterable[Strip]) -> list[Strip]:
        """With no sign pending on what this step computed, as it would make later steps differ."""
        graph = self.graph

        def positive(lane: Lane) -> Lane:
            match lane:
                case (Signed(node, -1) as vector, at) if node.phase > 2 * graph.step:
                    return Signed(graph.with_sign(vector, 1)), at
            return lane

        return [Strip(graph, tuple(map(positive, strip.lanes))) for strip in strips]

    def evened(self, strips: Sequence[Strip]) -> list[Strip]:
        """With the odd zero, or the odd input that came through untouched, made like the rest."""
        graph = self.graph
        lanes = [lane for strip in strips for lane in strip.lanes]
        untouched = sum(1 for lane in lanes if lane and (_node(lane) or graph.zero).phase < 0)
        blank = 0 < lanes.count(None) < _LARGE_SHARE * len(lanes)
        copy = 0 < untouched < len(lanes) / 2

        def even(vector: Signed | None) -> Signed | None:
            if vector is None:
                return Signed(graph.fresh(Kind.BLANK)) if blank else None
            if copy and vector.node.kind is Kind.INPUT:
                return Signed(graph.node(Kind.COPY if vector.sign > 0 else Kind.NEG, vector.node))
            return vector

        if not blank and not copy:
            return list(strips)
        return [Strip.of(graph, map(even, strip.vectors), len(strip)) for strip in strips]


def _node(lane: Lane) -> Node | None:
    return lane[0].node if lane and isinstance(lane[0], Signed) else None


def _mark(needed: set[Node], roots: Iterable[Node]) -> None:
    pending = list(roots)
    while pending:
        if (node := pending.pop()) not in needed:
            needed.add(node)
            pending += node.args


def _common_scale(plan: Plan) -> int:
    """Base products make up for unequal gains on their ways back. Choose what they all come to."""
    q = plan.problem.q
    sizes: Counter[int] = Counter()  # of the base products behind each gain
    level = Counter([(plan, 1)])
    while level:
        below: Counter[tuple[Plan, int]] = Counter()
        for (parent, gain), count in level.items():
            for child, problem in zip(parent.children, parent.split.children, strict=True):
                if child:
                    below[child, gain * parent.split.gain] += count
                else:
                    sizes[gain * parent.split.gain] += count * problem.size
        level = below
    if q % 2 == 0:
        return lcm(*sizes)

    def work(scale: int) -> int:  # doubling is an addition, and any other factor a product
        return sum(size * {1: 0, 2: 1}.get(_ratio(scale, g, q), 4) for g, size in sizes.items())

    return min(sorted(sizes), key=work)


def _ratio(scale: int, gain: int, q: int) -> int:
    if q % 2:
        return centred(scale * pow(gain, -1, q), q)
    return centred(scale // gain, 1 << LANE_BITS)
