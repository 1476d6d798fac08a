"""From a plan to a machine program. Every decision about the machine is made here."""

from collections.abc import Sequence

from ..algebra.graph import Kind, TooLarge
from ..contract import Contract
from ..errors import SpecError
from ..expand import Expansion, expand
from ..machine import LANE_BITS, LANES, Program
from ..plan import Plan
from ..spec.model import Kernel
from .bounds import Range
from .costs import code_size, spills
from .cuts import Cuts, body
from .ends import arguments
from .layout import slots
from .modulus import Modulus
from .reductions import reduced
from .select import Selector
from .tasks import Loop, Tasks
from .unroll import unrolled

MAX_INSTRUCTIONS = 24 * 1024 // 4
_MARGIN = 50  # for what the search and the scheduler may add to a draft


def lower(tree: Plan, kernel: Kernel, sweeps: int = 2) -> Program:
    """The fastest program that fits, with so many sweeps of the search for where to reduce."""
    contract = kernel.contract
    try:
        expansions = expand(tree, contract)
    except TooLarge:
        raise _too_large(kernel) from None
    modulus = Modulus(tree.working_modulus, LANES * LANE_BITS // expansions[0].lanes)
    # Sizes are only estimates until the bounds are known, so some slack is allowed at first.
    budget = MAX_INSTRUCTIONS * 9 // 8
    options = [
        (option, expansion)
        for expansion in expansions
        for option in Cuts(Tasks(expansion, contract), modulus, budget).options
    ]
    for option, expansion in sorted(options, key=lambda pair: pair[0].tenths):
        if option.size <= budget:
            _, size = _program(unrolled(option.passes, 0), expansion, contract, modulus, 0)
            room = MAX_INSTRUCTIONS - _MARGIN - size
            if room >= 0:
                loops = unrolled(option.passes, room * 7 // 8)
                return _program(loops, expansion, contract, modulus, sweeps)[0]
            budget = option.size + room // 4
    raise _too_large(kernel)


def check_size(program: Program, kernel: Kernel) -> None:
    if code_size(program) > MAX_INSTRUCTIONS:
        raise _too_large(kernel)


def _too_large(kernel: Kernel) -> SpecError:
    return SpecError(
        f"with this chain, {kernel.contract.kind} needs more than the "
        f"{4 * MAX_INSTRUCTIONS // 1024} KiB of code that a kernel may have",
        f"Use smaller radices and base products, and keep blocks a multiple of {LANES} long.",
        kernel.place,
    )


def _program(
    loops: Sequence[Loop], expansion: Expansion, contract: Contract, modulus: Modulus, sweeps: int
) -> tuple[Program, int]:
    """The program, and the instructions that it is expected to come to."""
    bodies = [body(loop, modulus) for loop in loops]
    if modulus.odd:
        half = contract.ring.q // 2
        ranges: dict[object, Range] = {a: (x.low, x.high) for a, x in arguments(contract).items()}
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
        steps = sorted({t.nodes[0].phase // 2 for t in terms if t.nodes[0].phase in loop.phases})
        job = "split" if steps[-1] < middle else "multiply" if steps[0] <= middle else "join"
        notes = tuple(expansion.steps[step] for step in steps)
        stages.append(selector.stage(f"{job}{number}", notes, terms))
    program = Program(modulus.q, LANES * (max(layout.values(), default=0) + 1), tuple(stages))
    return program, code_size(program) + sum(sum(spills(terms)) for terms in bodies)
