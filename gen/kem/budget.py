"""Shares one limit on code among the kernels of a KEM."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from ..cache import remembered
from ..canonical import kernel_content
from ..errors import Error
from ..lower import Unfit, code_limit, lower
from ..plan import plan
from ..spec.model import Kernel, Spec, Variant
from ..targets import target_named
from ..targets.target import Target
from ..workers import in_parallel
from .kernels import ring_spec
from .schemes import Scheme

_STEP = 256  # bytes: the least by which a limit is raised, and room for the spills of full effort

Sizes = dict[str, tuple[int, int]]  # of each kernel, by its name: the least, and the usual


def within_budget(scheme: Scheme, spec: Spec, targets: Sequence[str]) -> tuple[Scheme, Spec]:
    """The scheme with as many of its kernels as fit on every target, and the spec of those."""
    whole, total = ring_spec(scheme, spec), spec.max_code
    if total is None:
        return scheme, whole
    sizes: dict[str, Sizes] = {name: {} for name in targets}
    for way in reversed(scheme.with_fewer_kernels()):  # so that a refusal comes soon
        wanted = ring_spec(way, spec)
        more = {name: _all_sizes(wanted, target_named(name)) for name in targets}
        least, target = max((sum(low for low, _ in more[name].values()), name) for name in more)
        if least > total:
            break
        scheme, whole, sizes = way, wanted, more
    if not sizes[target]:
        cause = f"for {target}, the kernels of this KEM need {least:,} bytes of code"
        raise Error(f"{cause}, and --max-code allows {total:,}", f"Raise it to {least}.")
    shares = {name: _shares(sizes[name], total) for name in targets}
    limited = tuple(_limited(kernel, shares) for kernel in whole.kernels)
    return scheme, replace(whole, kernels=limited, max_code=None)


def _shares(sizes: Sizes, total: int) -> dict[str, int]:
    """Each kernel gets the least that it needs, and of the rest as much as it has use for."""
    least, usual = map(sum, zip(*sizes.values(), strict=True))
    return {
        name: low + (high - low) * (total - least) // max(usual - least, 1)
        for name, (low, high) in sizes.items()
    }


def _limited(kernel: Kernel, shares: dict[str, dict[str, int]]) -> Kernel:
    own = {name: kernel.on(name).within(shares[name][kernel.contract.name]) for name in shares}
    variants = (Variant(name, each.chain, each.max_code, each.place) for name, each in own.items())
    return replace(kernel, variants=tuple(variants))


def _all_sizes(spec: Spec, target: Target[Any]) -> Sizes:
    jobs = [partial(_sizes, spec, kernel.on(target.name), target) for kernel in spec.kernels]
    return dict(zip((each.contract.name for each in spec.kernels), in_parallel(jobs), strict=True))


def _sizes(spec: Spec, kernel: Kernel, target: Target[Any]) -> tuple[int, int]:
    """The least limit that it keeps, and the bytes that it takes when left alone."""
    key = repr((spec.ring, kernel_content(kernel), target.name))
    return remembered("sizes", key, partial(_search, spec, kernel, target))


def _search(spec: Spec, kernel: Kernel, target: Target[Any]) -> tuple[int, int]:
    tree, backend = plan(spec.ring, kernel), target.backend
    unit, limit = backend.instruction_bytes, _STEP
    most = unit * code_limit(kernel, backend)
    while limit < most:
        try:
            program = lower(tree, replace(kernel, max_code=limit), backend, 0)
        except Unfit as unfit:
            size = unfit.size or most
        else:
            size = unit * target.code_size(target.schedule([program], "quick")[0])
            if size <= limit:
                break
        limit = max(limit + _STEP, size)
    least = min(limit + _STEP, most)
    return least, max(least, min(most, unit * backend.wanted))
