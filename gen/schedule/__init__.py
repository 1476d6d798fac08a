"""Scheduling: the same programs, ordered for the core's pipes, with registers assigned."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from typing import Literal

from ..machine import Program, Stage
from .assign import assign
from .graph import CORE, LOW_REGISTERS, REGISTERS, Graph, Room
from .listing import list_schedule
from .order import accumulating_last, with_copies, without_dead_code
from .spill import spill


def schedule(programs: Sequence[Program], effort: Literal["quick", "full"]) -> tuple[Program, ...]:
    stages = dict.fromkeys(stage for program in programs for stage in program.stages)
    done = {stage: _schedule(stage) for stage in stages}
    return tuple(replace(p, stages=tuple(done[stage] for stage in p.stages)) for p in programs)


def _schedule(stage: Stage) -> Stage:
    names = count(1 + max((each.result or 0 for each in (*stage.setup, *stage.body)), default=0))
    body = without_dead_code(stage.body, set())
    resident = {v for each in body for v in each.operands} - {each.result for each in body}
    setup = with_copies(without_dead_code(stage.setup, resident), resident, names)
    body = with_copies(accumulating_last(body), resident, names)
    room = Room(REGISTERS - len(resident), LOW_REGISTERS - len(resident))
    fitted = spill(body, Room(room.registers - 1, room.low), names)
    order, _ = list_schedule(Graph.of(fitted), room, 32)
    return assign(stage, setup, order)
