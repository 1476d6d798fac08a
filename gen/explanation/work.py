"""What a stage asks of the core, counted in the scheduled program at the scheduler's prices."""

from collections import Counter
from dataclasses import dataclass
from math import ceil

from ..machine import Op, Stage
from ..schedule.graph import CORE, cost

PIPES = {"V0": "mul, add", "V1": "shift, add", "L": "load", "S": "store"}
KINDS = ("mul", "simple", "shift", "load", "store")


@dataclass(frozen=True)
class Work:
    operations: dict[str, int]  # vector instructions that run, for each of KINDS
    busy: dict[str, int]  # cycles, for each of PIPES
    cycles: int  # if nothing ever waited for a result

    def __add__(self, other: "Work") -> "Work":
        return Work(
            {kind: self.operations[kind] + other.operations[kind] for kind in KINDS},
            {pipe: self.busy[pipe] + other.busy[pipe] for pipe in PIPES},
            self.cycles + other.cycles,
        )


def work(stage: Stage) -> Work:
    runs = Counter(each.op for each in stage.setup)
    for each in stage.body:
        runs[each.op] += stage.rounds
    operations = {
        kind: sum(count for op, count in runs.items() if op.unit.startswith(kind)) for kind in KINDS
    }
    busy = _busy(runs)
    dispatch = ceil(runs.total() / CORE.width)
    stall = (CORE.memory_stall_tenths * (operations["load"] + operations["store"]) + 5) // 10
    return Work(operations, busy, max(dispatch, *busy.values()) + stall)


def _busy(runs: Counter[Op]) -> dict[str, int]:
    """Instructions with a choice of pipes come last, and take the one with less to do."""
    busy = dict.fromkeys(PIPES, 0)
    for price in sorted(map(cost, runs.elements()), key=lambda price: len(price.pipes)):
        busy[min(price.pipes, key=busy.__getitem__)] += price.busy
    return busy
