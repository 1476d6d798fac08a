"""The way through the compiler, from a spec to the text of its files."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Generic, NamedTuple

from . import progress
from .cache import Entry
from .canonical import kernel_content
from .collector import without_cycle_collection
from .contract import Ring
from .effort import Effort
from .emit.generated import Generated, Origin
from .emit.kernel import AnyKernel, P, Proved
from .emit.stamp import Stamp
from .errors import ProofError, SpecError
from .lower import TooDeep, Unfit, code_limit, lower
from .plan import Plan, plan
from .prove import prove
from .spec.model import Kernel, Spec
from .spec.reader import explore_command
from .targets import target_named
from .targets.target import Target
from .workers import give_way, in_parallel

_SWEEPS = {"quick": 0, "full": 2}  # of the search for where to reduce
_STEP_BACK = 100  # instructions more to give up, so that one more try is enough
_LOWERED, _SCHEDULED = 0.3, 0.8  # roughly, the share of a build's time that has passed by then


class _Job(NamedTuple):
    ring: Ring
    kernel: Kernel
    tree: Plan


@without_cycle_collection()
def generate(
    spec: Spec,
    *,
    target: str | None = None,
    prefix: str | None = None,
    effort: Effort = "full",
    part_of: Stamp | None = None,
) -> Generated:
    origin = Origin(spec, target or spec.target, prefix or spec.name, effort, part_of)
    machine = target_named(origin.target)
    jobs = _jobs(spec, origin.target)
    keys = (repr((spec.ring, kernel_content(job.kernel), machine.name, effort)) for job in jobs)
    entries: list[Entry[AnyKernel]] = [Entry("kernels", key) for key in keys]
    known = {i: kernel for i, entry in enumerate(entries) if (kernel := entry.read())}
    missing = [i for i in range(len(jobs)) if i not in known]
    built = _Builder(machine, effort).build([jobs[i] for i in missing])
    for i, kernel in zip(missing, built, strict=True):
        entries[i].write(kernel)
        known[i] = kernel
    kernels = tuple(known[i] for i in range(len(jobs)))
    for job, built_kernel in zip(jobs, kernels, strict=True):
        if job.kernel.max_code:
            _report_overrun(job.kernel, built_kernel, machine)
    files, plans = machine.render(origin, kernels), tuple(job.tree for job in jobs)
    return Generated(spec, origin.prefix, origin.target, files, plans, kernels)


def _report_overrun(kernel: Kernel, built: AnyKernel, target: Target[Any]) -> None:
    size, backend = target.code_size(built.program), target.backend
    if size > code_limit(kernel, backend):
        progress.log.warning(
            f"{kernel.contract.name} takes about {size * backend.instruction_bytes:,} bytes, since "
            f"no program for {target.name} fits its {kernel.limited_by} of {kernel.max_code:,}"
        )


@without_cycle_collection()
def unproved(spec: Spec) -> Sequence[Any]:
    """At quick effort and not proved: only to see what the kernels would cost."""
    builder = _Builder(target_named(spec.target), "quick")
    return builder.fitted(_jobs(spec, spec.target))


def _jobs(spec: Spec, target: str) -> list[_Job]:
    kernels = (kernel.on(target).within(spec.max_code) for kernel in spec.kernels)
    return [_Job(spec.ring, kernel, plan(spec.ring, kernel)) for kernel in kernels]


class _Builder(Generic[P]):
    def __init__(self, target: Target[P], effort: Effort) -> None:
        self._target, self._effort = target, effort

    def build(self, jobs: Sequence[_Job]) -> list[Proved[P]]:
        """Kernels are independent, but for a search for an order, which equal loops share."""
        if not self._target.searches(self._effort):
            return in_parallel([partial(self._alone, job) for job in jobs])
        programs = zip(jobs, self.fitted(jobs), strict=True)
        with progress.part(_SCHEDULED, 1):
            return in_parallel([partial(self._proved, *each) for each in programs])

    def fitted(self, jobs: Sequence[_Job]) -> list[P]:
        """Lowered and scheduled. One that spills take past its limit is made again, smaller."""
        target, effort = self._target, self._effort
        allowed = [code_limit(job.kernel, target.backend) for job in jobs]
        limits = dict(enumerate(allowed))
        overrun = max(target.backend.overruns, default=1)
        programs: dict[int, P] = {}
        meanwhile = target.warm_up if target.searches(effort) else lambda: None
        while limits:
            tasks = [partial(self._lowered, jobs[i], most) for i, most in limits.items()]
            with progress.part(0, _LOWERED):
                lowered = in_parallel(tasks, meanwhile)
            give_way()
            with progress.part(_LOWERED, _SCHEDULED):
                programs |= zip(limits, target.schedule(lowered, effort), strict=True)
            for i, program in zip(limits, lowered, strict=True):
                most = jobs[i].kernel.max_stack
                if most and target.prices.estimate(programs[i]).stack > most:
                    (programs[i],) = target.schedule([program], "quick")  # as lowering measured it
            excess = {i: target.code_size(programs[i]) - int(allowed[i] * overrun) for i in limits}
            limits = {
                i: max(1, limits[i] - over - _STEP_BACK) for i, over in excess.items() if over > 0
            }
        return list(programs.values())

    def _alone(self, job: _Job) -> Proved[P]:
        (program,) = self.fitted([job])
        give_way()
        return self._proved(job, program)

    def _lowered(self, job: _Job, most: int) -> P:
        target = self._target
        try:
            sweeps = _SWEEPS[self._effort]
            return lower(job.tree, job.kernel, target.backend, sweeps, most, target.stack_of)
        except TooDeep:
            raise
        except Unfit as unfit:
            contract = job.kernel.contract
            command = explore_command(job.ring, contract.kind, contract.shape)
            remedy = unfit.remedy or f"Find another chain with `{command} --target {target.name}`."
            raise SpecError(unfit.cause, remedy, unfit.place) from None

    def _proved(self, job: _Job, program: P) -> Proved[P]:
        kernel = job.kernel
        try:
            trace = self._target.trace(kernel.contract, program)
            certificate = prove(trace)
        except ProofError as error:
            raise ProofError(error.cause, error.remedy, kernel.place) from None
        chain, roots = job.tree.outline(), job.tree.roots()
        return Proved(kernel.contract, program, chain, certificate, roots)
