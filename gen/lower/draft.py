"""One way to cut the graph into loops, and the programs that it gives, more or less unrolled."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..algebra.graph import Kind, step_of
from ..contract import Contract
from ..expand import Expansion
from ..machine import LANES, Program
from .bounds import Range
from .costs import code_size, spills
from .cuts import Option, body
from .ends import arguments
from .layout import slots
from .modulus import Modulus
from .reductions import reduced
from .select import Selector
from .tasks import Loop
from .unroll import unrolled


@dataclass(frozen=True)
class Draft:
    option: Option
    expansion: Expansion
    contract: Contract
    modulus: Modulus

    def size(self, eager: bool) -> int:
        return self._program(unrolled(self.option.passes, 0, eager), 0)[1]

    def filled(self, room: int, most: int, sweeps: int, eager: bool) -> Program:
        """Unrolled into the room that is left, or into less if that comes to more than `most`."""
        room = room * 7 // 8
        while True:
            program, size = self._program(unrolled(self.option.passes, room, eager), sweeps)
            if size <= most or not room:
                return program
            room = max(0, min(room * 3 // 4, room - (size - most)))

    def _program(self, loops: Sequence[Loop], sweeps: int) -> tuple[Program, int]:
        """The program, and the instructions that it is expected to come to."""
        expansion, contract, modulus = self.expansion, self.contract, self.modulus
        bodies = [body(loop, modulus) for loop in loops]
        if modulus.odd:
            half = contract.ring.q // 2
            ranges: dict[object, Range] = {
                a: (x.low, x.high) for a, x in arguments(contract).items()
            }
            ranges[Kind.LIFT] = -half, half
            bodies = reduced(bodies, modulus, ranges, sweeps)
        layout = slots(bodies)
        scale = expansion.scale
        if not modulus.narrows_by_barrett:  # Montgomery has divided each base product
            scale *= pow(2, -modulus.bits, modulus.q)
        selector = Selector(contract, modulus, scale, layout)
        middle = len(expansion.steps) // 2 - 1
        stages = []
        for number, (loop, terms) in enumerate(zip(loops, bodies, strict=True), 1):
            steps = sorted(
                {step_of(t.nodes[0].phase) for t in terms if t.nodes[0].phase in loop.phases}
            )
            job = "split" if steps[-1] < middle else "multiply" if steps[0] <= middle else "join"
            notes = tuple(expansion.steps[step] for step in steps)
            stages.append(selector.stage(f"{job}{number}", notes, terms))
        program = Program(modulus.q, LANES * (max(layout.values(), default=0) + 1), tuple(stages))
        return program, code_size(program) + sum(sum(spills(terms)) for terms in bodies)
