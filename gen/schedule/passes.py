"""The passes in turn: order, coarse search, spill, list-schedule, fine search and assign."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import count
from typing import Literal

from ..machine import Instruction, Program, Stage
from .assign import assign
from .cache import remembered
from .graph import LOW_REGISTERS, REGISTERS, Graph, Room
from .listing import list_schedule
from .order import accumulating_last, with_copies, without_dead_code
from .spill import spill

Code = tuple[Instruction, ...]

_COARSE_MOVES = 60  # for each instruction


@dataclass(frozen=True)
class _Loop:
    """All that a body's order depends on. Stages that differ only in their data share one."""

    body: Code
    room: Room
    rounds: int
    first_free_name: int

    @property
    def moves(self) -> int:
        """The length of the search for each instruction: longer where it pays more often."""
        return 300 + 130 * min(self.rounds, 10)


def schedule(programs: Sequence[Program], effort: Literal["quick", "full"]) -> tuple[Program, ...]:
    """Programs of the same meaning that the machine can run as they stand.

    Registers are 0..31, an operand that gives a lane is in 0..15, and an instruction that
    accumulates writes the register of its first operand.
    """
    stages = dict.fromkeys(stage for program in programs for stage in program.stages)
    parts = {stage: _prepare(stage) for stage in stages}
    loops = list(dict.fromkeys(loop for _, loop in parts.values()))
    if effort == "full":
        loops.sort(key=lambda loop: -loop.moves * len(loop.body))  # so that threads end together
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            bodies = dict(zip(loops, threads.map(_searched, loops), strict=True))
    else:
        bodies = {loop: _listed(loop, loop.body) for loop in loops}
    done = {stage: assign(stage, setup, bodies[loop]) for stage, (setup, loop) in parts.items()}
    return tuple(replace(p, stages=tuple(done[stage] for stage in p.stages)) for p in programs)


def _prepare(stage: Stage) -> tuple[Code, _Loop]:
    """The setup as it will run, and the body that is left to schedule."""
    names = count(1 + max((each.result or 0 for each in (*stage.setup, *stage.body)), default=0))
    body = without_dead_code(stage.body, set())
    resident = {value for each in body for value in each.operands} - {each.result for each in body}
    setup = with_copies(without_dead_code(stage.setup, resident), resident, names)
    body = with_copies(accumulating_last(body), resident, names)
    room = Room(REGISTERS - len(resident), LOW_REGISTERS - len(resident))
    return tuple(setup), _Loop(tuple(body), room, stage.rounds, next(names))


def _listed(loop: _Loop, body: Code) -> Code:
    room = loop.room
    fitted = spill(body, Room(room.registers - 1, room.low), count(loop.first_free_name))
    order, _ = list_schedule(Graph.of(fitted), room, 32)
    return tuple(order)


def _searched(loop: _Loop) -> Code:
    # The searches are imported late, because numba takes a second to load.
    def coarse(graph: Graph) -> list[int]:
        from .coarse import rearrange

        return rearrange(graph, loop.room, _COARSE_MOVES)

    def fine(graph: Graph) -> list[int]:
        from .fine import refine

        return refine(graph, loop.room, loop.moves)

    def reordered(body: Code, search: Callable[[Graph], list[int]]) -> Code:
        problem = repr((search.__name__, body, loop.room, loop.moves))
        return tuple(body[place] for place in remembered(problem, lambda: search(Graph.of(body))))

    return reordered(_listed(loop, reordered(loop.body, coarse)), fine)
