"""One way to cut the graph into loops, and the programs that it gives, more or less unrolled."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Generic

from ..algebra.graph import NodeOp, step_of
from ..contract import Contract
from ..expand import Expansion
from ..purpose import Purpose
from .backend import Backend, Body, P, Setting, arguments
from .bounds import Range
from .cuts import Option
from .layout import slots
from .loops import Loop, Sized, Task
from .modulus import Modulus
from .purposes import purpose_of
from .reductions import Unreduced, reduced
from .terms import Term
from .unroll import unrolled

# `unrolled` counts without pointers and reductions, so it is offered only this share of the room.
_OFFERED = Fraction(7, 8)
_RETRIED = Fraction(3, 4)  # at most, of the room that gave too long a program


class Bodies:
    """The terms of each loop, made once for all the candidates of an expansion."""

    def __init__(self, backend: Backend[Any], modulus: Modulus) -> None:
        self._backend, self._modulus = backend, modulus
        self._made: dict[tuple[range, tuple[Task, ...]], Unreduced] = {}

    def of(self, loop: Loop) -> Unreduced:
        if (body := self._made.get(key := (loop.phases, loop.rounds))) is None:
            terms = self._backend.body(loop, self._modulus)
            body = self._made[key] = Unreduced(terms, self._backend, self._modulus)
        return body


@dataclass(frozen=True)
class Candidate(Generic[P]):
    backend: Backend[P]
    option: Option
    expansion: Expansion
    contract: Contract
    modulus: Modulus
    bodies: Bodies

    @property
    def price(self) -> int:
        return self.option.tenths + self.backend.size_tenths * self.option.size

    def size(self, eager: bool) -> int:
        """In instructions, with no room to unroll into."""
        return self.backend.program(*self._stages(self._loops(0, eager), sweeps=0))[1]

    def scratch_bytes(self) -> int:
        """Of the same program. Spills come on top."""
        bodies = [self.bodies.of(loop).terms for loop in self._loops(0, eager=False)]
        layout = slots(bodies, piecemeal=self.backend.slots_by_round)
        return (max(layout.values(), default=0) + 1) * self.backend.register_bits // 8

    def sized_loops(self) -> list[Sized]:
        """Those of the smallest program, each with all the instructions that it comes to."""
        bodies, setting = self._stages(loops := self._loops(0, eager=False), sweeps=0)
        sizes = (self.backend.program([body], setting)[1] for body in bodies)
        return list(zip(loops, sizes, strict=True))

    def filled(self, room: int, most: int, sweeps: int, eager: bool) -> P:
        """Unrolled into the room that is left, or into less if that comes to more than `most`."""
        room = int(room * _OFFERED)
        while True:
            bodies, setting = self._stages(loops := self._loops(room, eager), sweeps)
            purposes = (purpose_of(loop, self.modulus) for loop in loops)
            bodies = [b._replace(purpose=p) for b, p in zip(bodies, purposes, strict=True)]
            program, size = self.backend.program(bodies, setting)
            if size <= most or not room:
                return program
            room = max(0, min(int(room * _RETRIED), room - (size - most)))

    def _loops(self, room: int, eager: bool) -> list[Loop]:
        return unrolled(self.option.passes, self.backend, room, eager)

    def _stages(self, loops: Sequence[Loop], sweeps: int) -> tuple[list[Body], Setting]:
        """All that is decided before there are instructions: terms, reductions and slots."""
        contract, modulus = self.contract, self.modulus
        unreduced = [self.bodies.of(loop) for loop in loops]
        bodies: Sequence[Sequence[Term]] = [body.terms for body in unreduced]
        if modulus.odd:
            half = contract.ring.q // 2
            ranges: dict[object, Range] = {NodeOp.LIFT: (-half, half)}
            ranges |= ((array, (x.low, x.high)) for array, x in arguments(contract).items())
            bodies = reduced(unreduced, modulus, ranges, sweeps)
        scale = self.expansion.scale
        if not modulus.narrows_by_barrett:  # Montgomery has divided each base product
            scale *= pow(2, -modulus.bits, modulus.q)
        named = [self._named(*each) for each in enumerate(zip(loops, bodies, strict=True), 1)]
        layout = slots(bodies, piecemeal=self.backend.slots_by_round)
        return named, Setting(contract, modulus, scale, layout)

    def _named(self, number: int, stage: tuple[Loop, Sequence[Term]]) -> Body:
        (loop, terms), middle = stage, self.expansion.middle
        phases = {term.nodes[0].phase for term in terms}
        steps = sorted({step_of(phase) for phase in phases if phase in loop.phases})
        job = "split" if steps[-1] < middle else "multiply" if steps[0] <= middle else "join"
        return Body(f"{job}{number}", Purpose(), terms)
