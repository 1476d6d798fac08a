"""Small problems that would leave lanes empty are multiplied side by side, one to a lane.

Each is expanded on single coefficients. Those that come out alike, but for their constants, are
transposed into one set of vectors, multiplied vector by vector, and transposed back.
"""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cache

from ..algebra.graph import Block, Graph, Kind, Node, Signed, Vector, needed_for
from ..algebra.problems import Toeplitz
from ..algebra.strip import Operand, Strip
from ..machine import Array
from ..plan import Plan
from .walk import Later, Walk

_MAX_SIZE = 64


@dataclass(frozen=True)
class _Scalar:
    """A problem's whole product, on single coefficients."""

    nodes: list[Node]
    results: list[Vector]

    def wiring(self) -> Hashable:
        """Everything but the constants that may differ from lane to lane."""
        number = {node: i for i, node in enumerate(self.nodes)}
        steps = (
            (
                n.kind,
                n.detail,
                n.phase,
                n.kind is Kind.SCALE or n.constant,
                *map(number.get, n.args),
            )
            for n in self.nodes
        )
        return *steps, *(result and (number[result.node], result.sign) for result in self.results)


@dataclass
class _Request:
    scalar: _Scalar
    operands: dict[object, Strip]
    depth: int
    product: Strip | None = None

    def result(self) -> Strip:
        assert self.product is not None
        return self.product


class Across:
    def __init__(self, walk: Walk, plan: Plan) -> None:
        self._walk = walk
        self._alike: dict[Hashable, list[_Request]] = {}
        self._scalar = cache(self._expand)
        self._taken: set[tuple[int, Hashable]] = set()
        lanes = walk.graph.lanes
        for depth, level in enumerate(plan.levels()):
            counts = Counter(map(_kind, level.elements()))
            for kind, sample in {_kind(each): each for each in level}.items():
                enough = 4 * counts[kind] >= 3 * lanes and sample.problem.size <= _MAX_SIZE
                if enough and 3 * lanes * self._work(sample, lanes) > 4 * self._work(sample, 1):
                    self._taken.add((depth, kind))

    def offer(self, plan: Plan, a: Strip, b: Strip, depth: int, gain: int) -> Later | None:
        if (depth, _kind(plan)) not in self._taken:
            return None
        scalar, requests = self._scalar(plan, depth, gain)
        requests.append(_Request(scalar, {Array.LEFT: a, Array.RIGHT: b}, depth))
        return requests[-1].result

    def multiply(self) -> None:
        """Keep all the promises."""
        lanes = self._walk.graph.lanes
        for requests in self._alike.values():
            for at in range(0, len(requests), lanes):
                batch = requests[at : at + lanes]
                self._multiply(batch + batch[-1:] * (lanes - len(batch)))

    def _work(self, plan: Plan, lanes: int) -> int:
        """The operations of one step's way forward, and of its direct products."""
        graph = Graph(self._walk.graph.modulus, lanes)
        graph.specialise = False
        for number, (a, b) in enumerate(plan.split.forward(*_operands(graph, plan))):
            if number in plan.split.direct:
                a.times(b, 1)
            else:
                _ = a.vectors, b.vectors
        return sum(
            len(node.detail.columns) if isinstance(node.detail, Block) else 1
            for node in graph.nodes
            if node.kind is not Kind.ZERO and not (node.kind is Kind.ADD and node.operands == 3)
        )

    def _expand(self, plan: Plan, depth: int, gain: int) -> tuple[_Scalar, list[_Request]]:
        graph = Graph(self._walk.graph.modulus, lanes=1)
        walk = replace(self._walk, graph=graph, batches=[])
        a, b = _operands(graph, plan)
        results = walk.multiply(plan, a, b, depth, gain)().vectors
        needed = needed_for(result.node for result in results if result)
        scalar = _Scalar([node for node in graph.nodes if node in needed], results)
        return scalar, self._alike.setdefault((depth, scalar.wiring()), [])

    def _multiply(self, batch: Sequence[_Request]) -> None:
        walk, graph, first = self._walk, self._walk.graph, batch[0]
        walk.enter(first.depth, first.depth)
        coefficients = {
            array: [
                column
                for rows in zip(
                    *(request.operands[array].vectors for request in batch), strict=True
                )
                for column in _transposed(graph, rows)
            ]
            for array in first.operands
        }
        made: dict[Node, Node] = {}
        instance = graph.instance
        for nodes in zip(*(request.scalar.nodes for request in batch), strict=True):
            node = nodes[0]
            if node.kind is Kind.INPUT:
                made[node] = coefficients[node.detail][node.constant].node
            else:
                graph.step, graph.instance = node.phase // 2, instance + node.instance
                args = (made[arg] for arg in node.args)
                made[node] = graph.fresh(
                    node.kind, *args, detail=node.detail, constant=node.constant
                )
                if len({each.constant for each in nodes}) > 1:
                    made[node].per_lane = tuple(each.constant for each in nodes)

        graph.instance = max(node.instance for node in made.values())
        walk.enter(2 * walk.depth - first.depth, first.depth)
        results = [
            result and Signed(made[result.node], result.sign) for result in first.scalar.results
        ]
        chunks = (results[at : at + graph.lanes] for at in range(0, len(results), graph.lanes))
        blocks = [_transposed(graph, (chunk * graph.lanes)[: graph.lanes]) for chunk in chunks]
        for request, vectors in zip(batch, zip(*blocks, strict=True), strict=True):
            request.product = request.product or Strip.of(graph, vectors, len(results))


def _kind(plan: Plan) -> Hashable:
    children = tuple((type(child).__name__, child.size) for child in plan.split.children)
    return plan.transform, type(plan.problem).__name__, plan.problem.size, children


def _operands(graph: Graph, plan: Plan) -> list[Strip]:
    """In whole vectors, as computed ones are."""
    size = plan.problem.size
    lengths = (2 * size if isinstance(plan.problem, Toeplitz) else size), size
    strips = []
    for array, length in zip((Array.LEFT, Array.RIGHT), lengths, strict=True):
        strip = Strip.reading(graph, Operand(array, length + graph.lanes, False))[:length]
        strips.append(Strip.of(graph, strip.vectors, length))
    return strips


def _transposed(graph: Graph, rows: Sequence[Vector]) -> list[Signed]:
    """Each round of unzipping turns the bits of a coefficient's place by one."""
    nodes = [graph.with_sign(row, 1) for row in rows]
    for _ in range(len(nodes).bit_length() - 1):
        pairs = list(zip(nodes[::2], nodes[1::2], strict=True))
        nodes = [graph.node(Kind.UNZIP, *pair, detail=odd) for odd in (0, 1) for pair in pairs]
    return [Signed(node) for node in nodes]
