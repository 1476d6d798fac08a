"""From a plan to a machine program. docs/lowering.md follows one ring through the passes."""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import partial
from typing import Any

from ..algebra.graph import TooLarge
from ..plan import Plan
from ..spec.model import Kernel
from .attempts import Attempts
from .backend import Backend, P
from .refusals import TooDeep, Unfit, check_products, too_many_nodes, too_much_code, too_much_stack

__all__ = ["TooDeep", "Unfit", "code_limit", "lower"]

_MARGIN = 50  # instructions, for what the search and the scheduler may add to a candidate
_SLACK = Fraction(9, 8)  # sizes are only estimates until the bounds are known, and may be too high
# A candidate that is too long when its shortest loops are unrolled is kept if it leaves this share
# of the limit free when they are not. It may then unroll into the second share of what is free.
_ROOM_WITHOUT, _CAUTION = Fraction(1, 4), Fraction(1, 2)
# Otherwise the next is smaller by this share of the excess, but by no more than the second share
# of itself. Much of an excess is pointers, which shrink faster than the estimate does.
_OF_EXCESS, _OF_SIZE = Fraction(1, 4), Fraction(1, 8)


def code_limit(kernel: Kernel, backend: Backend[Any]) -> int:
    """In instructions."""
    if not kernel.max_code:
        return backend.most
    return min(backend.most, kernel.max_code // backend.instruction_bytes)


def lower(
    tree: Plan,
    kernel: Kernel,
    backend: Backend[P],
    sweeps: int,
    most: int = 0,
    stack_of: Callable[[P], int] | None = None,
) -> P:
    """The fastest program that fits, with so many sweeps of the search for where to reduce.

    It has at most `most` instructions, or else as many as the kernel may have. `stack_of` says what
    a program takes once it is scheduled, for a kernel that limits that. Raises Unfit.
    """
    most = most or code_limit(kernel, backend)
    fit = partial(_fitted, tree, kernel, backend, sweeps, stack_of)
    try:
        return fit(most)
    except TooDeep:
        raise
    except Unfit:
        for overrun in backend.overruns if kernel.max_code else ():
            with suppress(Unfit):
                return fit(min(int(most * overrun), backend.most))
        raise


def _fitted(
    tree: Plan,
    kernel: Kernel,
    backend: Backend[P],
    sweeps: int,
    stack_of: Callable[[P], int] | None,
    most: int,
) -> P:
    if tree.packs and not backend.packs:
        raise Unfit("`pack` needs vectors, which this target lacks", "", kernel.place)
    check_products(tree, kernel)
    try:
        attempts = Attempts(tree, kernel, backend, int(most * _SLACK))
    except TooLarge as outgrown:
        raise too_many_nodes(kernel, outgrown) from None
    fastest = _fastest(attempts, kernel, backend, sweeps, most)
    if not (kernel.max_stack and stack_of) or (least := stack_of(fastest)) <= kernel.max_stack:
        return fastest
    # Other cuts keep less in memory, and loops that are not unrolled spill less.
    for candidate in sorted(attempts.candidates, key=lambda candidate: candidate.price):
        if candidate.scratch_bytes() < least and candidate.size(eager=False) <= most - _MARGIN:
            program = candidate.filled(0, most, sweeps, eager=False)
            if (least := min(least, stack_of(program))) <= kernel.max_stack:
                return program
    raise too_much_stack(kernel, least)


def _fastest(
    attempts: Attempts[P], kernel: Kernel, backend: Backend[P], sweeps: int, most: int
) -> P:
    limit = code_limit(kernel, backend)
    budget = int(most * _SLACK)
    for candidate in sorted(attempts.candidates, key=lambda candidate: candidate.price):
        if (size := candidate.option.size) <= budget:
            if (room := most - _MARGIN - candidate.size(eager=True)) >= 0:
                return candidate.filled(room, most, sweeps, eager=True)
            # Where accesses are irregular, each takes a pointer, and unrolling costs far more.
            if (bare := most - _MARGIN - candidate.size(eager=False)) > most * _ROOM_WITHOUT:
                return candidate.filled(int(bare * _CAUTION), most, sweeps, eager=False)
            budget = int(size - min(-room * _OF_EXCESS, size * _OF_SIZE))

    if not attempts.candidates:
        raise too_much_code(kernel, attempts.plainest(), limit, _MARGIN + limit - most)
    smallest = min(attempts.candidates, key=lambda candidate: candidate.option.size)
    if (room := most - _MARGIN - smallest.size(eager=False)) < 0:
        raise too_much_code(kernel, smallest, limit, _MARGIN + limit - most)
    return smallest.filled(room, most, sweeps, eager=False)
