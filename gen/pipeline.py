"""The way through the compiler, from a spec to the text of its files."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

from .contract import Contract
from .emit import ProvedKernel, render
from .errors import ProofError
from .lower import lower
from .lower.neon import Neon
from .lower.neon.costs import code_size
from .machine import Program
from .plan import Plan, plan
from .prove import prove
from .schedule import schedule
from .spec.model import Kernel, Spec, Target

Effort = Literal["quick", "full"]

_STEP_BACK = 100  # instructions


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
    programs = _fitted(plans, spec.kernels, target, effort)
    proved = []
    for kernel, tree, program in zip(spec.kernels, plans, programs, strict=True):
        try:
            certificate = prove(kernel.contract, program)
        except ProofError as error:
            raise ProofError(error.cause, error.remedy, kernel.place) from None
        proved.append(ProvedKernel(kernel.contract, program, tree.outline(), certificate))
    pairs = tuple((kernel.contract, kernel.program) for kernel in proved)
    files = render(spec, target, prefix, proved)
    return Generated(spec, prefix, target, pairs, files, tuple(plans), tuple(proved))


@_without_collection()
def drafted(spec: Spec) -> list[Program]:
    """At quick effort and not proved: only to see what the kernels would cost."""
    plans = [plan(spec.ring, kernel) for kernel in spec.kernels]
    return _fitted(plans, spec.kernels, spec.target, "quick")


def _fitted(
    plans: Sequence[Plan], kernels: Sequence[Kernel], target: Target, effort: Effort
) -> list[Program]:
    """Lowered and scheduled. If spills take a kernel past the limit, it is made again, smaller."""
    sweeps = 0 if effort == "quick" else 2
    limits = dict.fromkeys(range(len(kernels)), Neon.most)
    programs: dict[int, Program] = {}
    while limits:
        lowered = [lower(plans[i], kernels[i], Neon(), sweeps, most) for i, most in limits.items()]
        # The search fits an order to one core's pipes, which portable code has no use for.
        scheduled = schedule(lowered, "quick" if target == "portable" else effort)
        programs |= zip(limits, scheduled, strict=True)
        excess = {i: code_size(programs[i]) - Neon.most for i in limits}
        limits = {i: limits[i] - over - _STEP_BACK for i, over in excess.items() if over > 0}
    return list(programs.values())
