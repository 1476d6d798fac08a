"""From a plan to a machine program. Every decision about the machine is made here."""

from collections.abc import Sequence

from ..algebra.graph import TooLarge
from ..contract import Contract, Ring
from ..errors import SpecError
from ..expand import Expansion, expand
from ..machine import LANES, Program
from ..plan import Plan, plan
from ..spec.model import Kernel
from .cuts import Cuts, body
from .layout import slots
from .modulus import Modulus
from .reductions import reduced
from .select import Selector, arguments
from .tasks import Loop, Tasks

# The contract allows 24 KiB of code. The rest is for spills, pointers and calls.
MAX_INSTRUCTIONS = 5700


def lower_kernel(ring: Ring, kernel: Kernel) -> Program:
    return lower(plan(ring, kernel), kernel)


def lower(tree: Plan, kernel: Kernel, sweeps: int = 2) -> Program:
    contract, modulus = kernel.contract, Modulus(tree.problem.q)
    too_large = SpecError(
        f"this chain leaves {contract.kind} more than the 24 KiB of code that a kernel may have",
        f"Use smaller radices and base products, and keep blocks a multiple of {LANES} long.",
        kernel.place,
    )
    try:
        expansion = expand(tree, contract)
    except TooLarge:
        raise too_large from None
    # Sizes are only estimates until the bounds are known, so some slack is allowed at first.
    budget = MAX_INSTRUCTIONS * 5 // 4
    for option in reversed(Cuts(Tasks(expansion, contract), modulus, budget).options):
        if option.size <= budget:
            draft = _program(option.loops(room=0), expansion, contract, modulus, sweeps=0)
            room = MAX_INSTRUCTIONS - sum(len(stage.setup + stage.body) for stage in draft.stages)
            if room >= 0:
                return _program(option.loops(room), expansion, contract, modulus, sweeps)
            budget = option.size + room // 4
    raise too_large


def _program(
    loops: Sequence[Loop], expansion: Expansion, contract: Contract, modulus: Modulus, sweeps: int
) -> Program:
    bodies = [body(loop, modulus) for loop in loops]
    if modulus.odd:
        ranges = {array: (a.low, a.high) for array, a in arguments(contract).items()}
        bodies = reduced(bodies, modulus, ranges, sweeps)
    layout = slots(bodies)
    selector = Selector(contract, modulus, expansion.scale, layout)
    stages = []
    for number, terms in enumerate(bodies, 1):
        first = loops[number - 1].phases.start
        steps = sorted({t.nodes[0].phase // 2 for t in terms if t.nodes[0].phase >= first})
        middle = len(expansion.steps) // 2 - 1
        job = "split" if steps[-1] < middle else "multiply" if steps[0] <= middle else "join"
        notes = tuple(expansion.steps[step] for step in steps)
        stages.append(selector.stage(f"{job}{number}", notes, terms))
    return Program(modulus.q, LANES * (max(layout.values(), default=0) + 1), tuple(stages))
