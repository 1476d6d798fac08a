"""Between two cuts, the graph falls into independent tasks. Tasks of one shape make a loop."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass

from ..algebra.graph import Kind, Node
from ..contract import Contract
from ..expand import Expansion
from ..machine import LANES, Array

Task = tuple[Node, ...]  # the nodes that it stores


@dataclass(frozen=True, eq=False)
class Loop:
    """Matching tasks, one for each round. Whatever is from before `phases` is loaded."""

    phases: range
    rounds: tuple[Task, ...]


class Tasks:
    def __init__(self, expansion: Expansion, contract: Contract) -> None:
        self.phases = sorted({node.phase for node in expansion.nodes} - {-1})
        self._nodes = expansion.nodes
        # Operands that take other instructions to load than the scratch array does.
        self._special: dict[object, int] = {
            array: 2 * (argument.ctype == "int8_t") + 4 * (contract.ring.degree < LANES)
            for array, argument in ((Array.LEFT, contract.left), (Array.RIGHT, contract.right))
        }
        self._needed_until = {node: node.phase for node in self._nodes}
        for node in self._nodes:
            for arg in node.args:
                self._needed_until[arg] = max(self._needed_until[arg], node.phase)
        self._needed_until |= dict.fromkeys(expansion.roots, self.phases[-1] + 1)
        self.last_input = max(
            (node.phase for node in self._nodes for arg in node.args if arg.kind is Kind.INPUT),
            default=-1,
        )

    def loops(self, phases: range, share_inputs: bool) -> list[Loop]:
        """With `share_inputs`, what reads the same vector of an operand is one task."""
        first, stop = phases.start, phases.stop
        inside = [node for node in self._nodes if first <= node.phase < stop]
        shapes: dict[Hashable, int] = {}
        shape: dict[Node, int] = {}
        group: dict[Node, list[Node]] = {}
        for node in inside:
            members = group[node] = [node]
            for arg in node.args:
                if arg not in shape:
                    shape[arg] = -1 - (arg.kind is Kind.ZERO) - self._special.get(arg.detail, 0)
                    if share_inputs and arg.kind is Kind.INPUT:
                        group[arg] = [arg]
                if (other := group.get(arg, members)) is not members:
                    if len(other) > len(members):
                        members, other = other, members
                    members += other
                    for member in other:
                        group[member] = members
            factor = node.constant if node.kind is Kind.PRODUCT else 0
            key = node.kind, node.detail, factor, *[shape[arg] for arg in node.args]
            shape[node] = shapes.setdefault(key, len(shapes))

        stored: dict[int, list[Node]] = {}
        for node in inside:
            if self._needed_until[node] >= stop:
                stored.setdefault(id(group[node]), []).append(node)
        alike: dict[tuple[int, ...], list[Task]] = {}
        for nodes in stored.values():
            task = tuple(sorted(nodes, key=shape.__getitem__))
            alike.setdefault(_wiring(task, shape), []).append(task)
        return [Loop(phases, tuple(tasks)) for tasks in alike.values()]


def _wiring(task: Task, shape: Mapping[Node, int]) -> tuple[int, ...]:
    """Equal for two tasks just if they do the same, apart from addresses and constants."""
    number = {node: i for i, node in enumerate(task)}
    found, wiring = list(task), [len(task)]
    for node in found:
        wiring.append(shape[node])
        if shape[node] >= 0:
            for arg in node.args:
                if arg not in number:
                    number[arg] = len(found)
                    found.append(arg)
                wiring.append(number[arg])
    return tuple(wiring)
