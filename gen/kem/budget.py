"""Fits a KEM to its limits on code and on stack, by which kernels it has and how each is built."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any, NamedTuple

from ..cache import remembered
from ..canonical import kernel_content
from ..emit.generated import Generated
from ..errors import Error
from ..lower import TooDeep, Unfit, lower
from ..plan import plan
from ..spec.model import Kernel, Spec, Variant
from ..targets import target_named
from ..targets.target import KemVectors, Target
from ..workers import in_parallel
from .kernels import ring_spec
from .schemes import Scheme
from .stack import stack_above

_SPARE = 256  # bytes: room for what full effort may add to a kernel, and the least step of a search
_SHRINKING = 0.8  # from one size of a kernel to the next that is tried
_PER_COEFFICIENT = 6  # bytes by which unrolled loops and tables grow with the degree
_MAIN_WEIGHT = 3  # every operation multiplies, and only one takes jumps


class Limits(NamedTuple):
    code: int | None = None
    stack: int | None = None


class _Build(NamedTuple):
    """One way to build a kernel."""

    max_code: int | None
    size: int
    cycles: int


class _Unmet(Exception):
    """An option, what is bounded, and the least that was reached."""


def within_limits(
    scheme: Scheme, spec: Spec, limits: Limits, targets: Sequence[str], around: KemVectors
) -> tuple[Scheme, Spec]:
    """The scheme with as many of its kernels as fit on every target, and the spec of those."""
    if limits == Limits():
        return scheme, ring_spec(scheme, spec)
    *richer, leanest = scheme.with_fewer_kernels()
    try:  # the leanest first, so that a refusal comes soon
        last = _fitted(leanest, spec, limits, targets, around)
    except _Unmet as unmet:
        option, what, least = unmet.args
        allowed = f"--max-{option} allows {getattr(limits, option):,}"
        cause = f"{what} {least:,} bytes of {option}, and {allowed}"
        raise Error(cause, f"Raise it to {least}.") from None
    for way in richer:
        try:
            return way, _fitted(way, spec, limits, targets, around)
        except (_Unmet, Unfit):  # a further kernel may not keep to the spec's own limit
            continue
    return leanest, last


def _fitted(
    scheme: Scheme, spec: Spec, limits: Limits, targets: Sequence[str], around: KemVectors
) -> Spec:
    wanted = ring_spec(scheme, spec)
    names = [kernel.contract.name for kernel in wanted.kernels]
    above, alone = stack_above(scheme, around, names)
    kernels = [
        kernel.within_stack(limits.stack and max(1, limits.stack - above[name]))
        for kernel, name in zip(wanted.kernels, names, strict=True)
    ]
    variants: list[list[Variant]] = [[] for _ in kernels]
    for target in targets:
        own, machine = [kernel.on(target) for kernel in kernels], target_named(target)
        found = in_parallel([partial(_builds, spec, each, machine, limits) for each in own])
        depths = (above[name] + depth for name, (_, depth) in zip(names, found, strict=True))
        if limits.stack and (least := max(alone, *depths)) > limits.stack:
            raise _Unmet("stack", f"for {target}, this KEM needs", least)
        chosen = _chosen(scheme, machine, [builds for builds, _ in found], limits.code)
        for kernel, build, listed in zip(own, chosen, variants, strict=True):
            listed.append(Variant(target, kernel.chain, build.max_code, kernel.place))
    pairs = zip(kernels, variants, strict=True)
    return replace(wanted, kernels=tuple(replace(k, variants=tuple(v)) for k, v in pairs))


def other_code(scheme: Scheme, vectors: KemVectors) -> int:
    """What counts against a limit beside the kernels."""
    if not vectors.other_code:
        return 0
    return vectors.other_code[scheme.family] + _PER_COEFFICIENT * scheme.n


def check_flash(scheme: Scheme, ring: Generated, limit: int | None) -> None:
    """The choice was made on quick builds, and a full one may have longer tables."""
    target = target_named(ring.target)
    if not (limit and (other := other_code(scheme, target.kem))):
        return
    programs, unit = [each.program for each in ring.kernels], target.backend.instruction_bytes
    kernels = sum(unit * target.code_size(each) + target.table_bytes(each) for each in programs)
    if other + kernels > limit:
        cause = f"this KEM came to {other + kernels:,} bytes, and --max-code allows {limit:,}"
        raise Error(cause, "Raise it, or use --effort quick.")


def _chosen(
    scheme: Scheme, target: Target[Any], builds: Sequence[Sequence[_Build]], total: int | None
) -> Sequence[_Build]:
    """One for each kernel, so that together they fit and are slowed down least."""
    other = other_code(scheme, target.kem)
    least = other + sum(min(each.size for each in ways) for ways in builds)
    if total and least > total:
        what = "this KEM needs" if other else "the kernels of this KEM need"
        raise _Unmet("code", f"for {target.name}, {what}", least)
    weights = [_MAIN_WEIGHT if at < len(scheme.contracts) else 1 for at in range(len(builds))]

    def slowdown(choice: Sequence[_Build]) -> float:
        rows = zip(weights, choice, builds, strict=True)
        return sum(weight * build.cycles / ways[0].cycles for weight, build, ways in rows)

    fitting = (c for c in product(*builds) if not total or other + sum(b.size for b in c) <= total)
    return min(fitting, key=slowdown)


def _builds(
    spec: Spec, kernel: Kernel, target: Target[Any], limits: Limits
) -> tuple[list[_Build], int]:
    """From the usual one to the smallest, if code is limited. With none, the least stack."""
    key = repr((spec.ring, kernel_content(kernel), target.name, bool(limits.code)))
    search = partial(_search, spec, kernel, target, bool(limits.code))
    builds, depth = remembered("sizes", key, search)
    return builds, depth


def _search(
    spec: Spec, kernel: Kernel, target: Target[Any], shrinks: bool
) -> tuple[list[_Build], int]:
    tree, unit = plan(spec.ring, kernel), target.backend.instruction_bytes
    builds: list[_Build] = []
    limit, is_last, fitted = kernel.max_code, not shrinks, 0
    while True:
        try:
            limited = replace(kernel, max_code=limit)
            lowered = lower(tree, limited, target.backend, 0, stack_of=target.stack_of)
        except TooDeep as unfit:
            return builds, 0 if builds else unfit.size or 0
        except Unfit as unfit:
            if not builds:
                raise
            # That limit was too low, so the one that it asks for is the last to try.
            limit = max(unfit.size or 0, limit or 0) + _SPARE
            if is_last or limit >= fitted:
                return builds, 0
            is_last = True
            continue
        (program,) = target.schedule([lowered], "quick")
        code, cycles = unit * target.code_size(program), target.prices.estimate(program).cycles
        size = min(code + _SPARE, max(code, limit or code + _SPARE))
        build = _Build(limit, size + target.table_bytes(program), cycles)
        if builds and build.size >= builds[-1].size:  # tighter loops need longer tables
            return builds, 0
        if not builds or target.backend.overruns or code <= (limit or code):
            builds.append(build)  # any other would be lowered again, to another size
        if is_last:
            return builds, 0
        fitted, limit = code, int(min(code, limit or code) * _SHRINKING)
