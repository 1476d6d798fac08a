"""From a plan to a machine program. Every decision about the machine is made here."""

from collections.abc import Iterator

from ..algebra.graph import TooLarge
from ..contract import Contract
from ..errors import SpecError
from ..expand import expand
from ..machine import LANE_BITS, LANES, Program
from ..plan import Plan
from ..spec.model import Kernel
from .cuts import Cuts
from .draft import Draft
from .modulus import Modulus
from .tasks import Tasks

MAX_INSTRUCTIONS = 24 * 1024 // 4
_MARGIN = 50  # for what the search and the scheduler may add to a draft


def lower(tree: Plan, kernel: Kernel, sweeps: int = 2, most: int = MAX_INSTRUCTIONS) -> Program:
    """The fastest program that fits, with so many sweeps of the search for where to reduce."""
    # Sizes are only estimates until the bounds are known, so some slack is allowed at first.
    budget = most * 9 // 8
    try:
        drafts = sorted(_drafts(tree, kernel.contract, budget), key=lambda d: d.option.tenths)
    except TooLarge:
        raise _too_large(kernel) from None
    for draft in drafts:
        if draft.option.size <= budget:
            room = most - _MARGIN - draft.size(eager=True)
            if room >= 0:
                return draft.filled(room, most, sweeps, eager=True)
            # Where accesses are irregular, each takes a pointer, and unrolling costs far more.
            if (bare := most - _MARGIN - draft.size(eager=False)) > most // 4:
                return draft.filled(bare // 2, most, sweeps, eager=False)
            budget = draft.option.size + max(room // 4, -draft.option.size // 8)
    for draft in sorted(drafts, key=lambda draft: draft.option.size)[:1]:
        if (room := most - _MARGIN - draft.size(eager=False)) >= 0:
            return draft.filled(room, most, sweeps, eager=False)
    raise _too_large(kernel)


def _drafts(tree: Plan, contract: Contract, budget: int) -> Iterator[Draft]:
    """While even the smallest leaves little room, one more step has its instances made alike."""
    even: frozenset[int] = frozenset()
    while True:
        smallest = budget
        for expansion in expand(tree, contract, even):
            modulus = Modulus(tree.working_modulus, LANES * LANE_BITS // expansion.lanes)
            cuts = Cuts(Tasks(expansion, contract), modulus, budget)
            smallest = min([smallest, *(option.size for option in cuts.options)])
            yield from (Draft(option, expansion, contract, modulus) for option in cuts.options)
        copies, step = max((size, step) for step, size in cuts.copies.items() if step not in even)
        if 3 * smallest < 2 * budget or 16 * copies < budget:
            return
        even |= {step}


def _too_large(kernel: Kernel) -> SpecError:
    return SpecError(
        f"with this chain, {kernel.contract.kind} needs more than the "
        f"{4 * MAX_INSTRUCTIONS // 1024} KiB of code that a kernel may have",
        f"Use smaller radices and base products, and keep blocks a multiple of {LANES} long.",
        kernel.place,
    )
