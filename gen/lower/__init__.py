"""From a plan to a machine program. Every decision about the machine is made here."""

from collections.abc import Iterator
from typing import Any

from ..algebra.graph import TooLarge
from ..contract import Contract
from ..errors import SpecError
from ..expand import expand
from ..plan import Plan
from ..spec.model import Kernel
from .backend import Backend, P
from .cuts import Cuts
from .draft import Draft
from .tasks import Tasks

_MARGIN = 50  # for what the search and the scheduler may add to a draft


def lower(tree: Plan, kernel: Kernel, backend: Backend[P], sweeps: int, most: int = 0) -> P:
    """The fastest program that fits, with so many sweeps of the search for where to reduce.

    It has at most `most` instructions, or else as many as the back end allows.
    """
    most = most or backend.most
    # Sizes are only estimates until the bounds are known, so some slack is allowed at first.
    budget = most * 9 // 8
    try:
        drafts = list(_drafts(tree, kernel.contract, backend, budget))
    except TooLarge:
        raise _too_large(kernel, backend) from None
    for draft in sorted(drafts, key=lambda draft: draft.price):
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
    raise _too_large(kernel, backend)


def _drafts(tree: Plan, contract: Contract, backend: Backend[P], budget: int) -> Iterator[Draft[P]]:
    """While even the smallest leaves little room, one more step has its instances made alike."""
    even: frozenset[int] = frozenset()
    while True:
        smallest = budget
        for expansion in expand(tree, contract, backend.register_bits, not backend.scalar, even):
            modulus = backend.modulus(
                tree.working_modulus, backend.register_bits // expansion.lanes
            )
            cuts = Cuts(Tasks(expansion, contract, backend.scalar), backend, modulus, budget)
            for option in cuts.options:
                smallest = min(smallest, option.size)
                yield Draft(backend, option, expansion, contract, modulus)
        copies, step = max((size, step) for step, size in cuts.copies.items() if step not in even)
        if 3 * smallest < 2 * budget or 16 * copies < budget:
            return
        even |= {step}


def _too_large(kernel: Kernel, backend: Backend[Any]) -> SpecError:
    return SpecError(
        f"with this chain, {kernel.contract.kind} needs more than the "
        f"{4 * backend.most // 1024} KiB of code that a kernel may have",
        "Use smaller radices and base products, and keep blocks a multiple of "
        f"{backend.register_bits // 16} long.",
        kernel.place,
    )
