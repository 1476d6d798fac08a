"""The way through the compiler, from a spec to the text of its files."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

from .contract import Contract
from .emit import ProvedKernel, render
from .errors import ProofError
from .lower import check_size, lower
from .machine import Program
from .plan import Plan, plan
from .prove import prove
from .schedule import schedule
from .spec.model import Spec, Target

Effort = Literal["quick", "full"]


@dataclass(frozen=True)
class Generated:
    """The output for one spec, proved and not yet written."""

    spec: Spec
    prefix: str
    target: Target
    programs: tuple[tuple[Contract, Program], ...]
    files: dict[str, str]  # NAME.c, NAME.h and NAME.json
    plans: tuple[Plan, ...] = ()
    kernels: tuple[ProvedKernel, ...] = ()


@contextmanager
def _without_collection() -> Iterator[None]:
    """The graphs have no cycles, and looking for some would double the time of a build."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


@_without_collection()
def generate(
    spec: Spec, *, target: Target | None = None, prefix: str | None = None, effort: Effort = "full"
) -> Generated:
    target, prefix = target or spec.target, prefix or spec.name
    plans = [plan(spec.ring, kernel) for kernel in spec.kernels]
    sweeps = 0 if effort == "quick" else 2
    lowered = [
        lower(tree, kernel, sweeps) for tree, kernel in zip(plans, spec.kernels, strict=True)
    ]
    # The search fits an order to one core's pipes, which portable code has no use for.
    programs = schedule(lowered, "quick" if target == "portable" else effort)
    proved = []
    for kernel, tree, program in zip(spec.kernels, plans, programs, strict=True):
        check_size(program, kernel)
        try:
            certificate = prove(kernel.contract, program)
        except ProofError as error:
            raise ProofError(error.cause, error.remedy, kernel.place) from None
        proved.append(ProvedKernel(kernel.contract, program, tree.outline(), certificate))
    pairs = tuple((kernel.contract, kernel.program) for kernel in proved)
    files = render(spec, target, prefix, proved)
    return Generated(spec, prefix, target, pairs, files, tuple(plans), tuple(proved))
