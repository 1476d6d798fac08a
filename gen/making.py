"""What several commands share: from their options to kernels, KEMs, files and measurements."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from . import progress
from .collector import without_cycle_collection
from .effort import Effort
from .errors import Error
from .options import (
    ADAPTERS,
    KEM_ADAPTERS,
    StrPath,
    check_chains,
    check_size,
    names_several,
    read_bundle,
    read_options,
)
from .targets import target_named

if TYPE_CHECKING:
    from .bench.report import Benchmark, KernelCost
    from .bench.subject import Subject
    from .bench.timing import Here
    from .bundle import Bundle
    from .emit.generated import Generated
    from .emit.stamp import Stamp
    from .kem.benchmark import KemBenchmark
    from .kem.folder import Kem
    from .kem.schemes import Scheme
    from .spec.model import Spec


def generate_all(
    specs: list[Spec], target: str | None, prefix: str | None, effort: Effort
) -> list[Generated]:
    target, prefix = read_options(target, prefix, effort)

    from .pipeline import generate

    check_chains(specs, target)
    results = []
    for spec in specs:
        progress.begin(f"Building and proving {spec.name}")
        results.append(generate(spec, target=target, prefix=prefix, effort=effort))
    return results


def generate_one(path: StrPath, target: str | None, effort: Effort) -> Generated:
    from .spec import load

    return generate_all([load(path)], target, None, effort)[0]


class KemRequest(NamedTuple):
    scheme: str
    spec: StrPath | None = None
    target: str | None = None
    prefix: str | None = None
    effort: Effort = "full"
    adapter: str | None = None
    single_file: bool = False
    max_code: int | None = None
    max_stack: int | None = None


def kem_of(request: KemRequest) -> tuple[Kem, Stamp]:
    """For one target or several."""
    host, effort = request.adapter, request.effort
    if host is not None and host not in KEM_ADAPTERS:
        raise Error(f"unknown adapter {host!r}", f"Choose from: {', '.join(KEM_ADAPTERS)}.")
    if host and request.single_file:
        raise Error(f"the code for {host} is in one file already", "Leave out --single-file.")
    check_size("code", request.max_code)
    check_size("stack", request.max_stack)
    wanted = request.target or ("all" if host else None)
    several = wanted if names_several(wanted) else None
    target, prefix = read_options(None if several else wanted, request.prefix, effort)
    scheme, spec = scheme_with_spec(request.scheme, request.spec)

    from .kem.bundled import bundled_kem
    from .kem.folder import stamp_of, whole_kem
    from .kem.packages import host_prefix

    bundle = read_bundle(several, spec.target) if several else None
    stamp = replace(
        stamp_of(scheme, spec, bundle.word if bundle else target or spec.target, prefix, effort),
        adapter=host,
        single_file=request.single_file,
        max_code=request.max_code,
        max_stack=request.max_stack,
    )
    names = host_prefix(host, scheme, prefix) if host else prefix or scheme.name
    progress.begin(f"Building and proving the multipliers of {scheme.name}")
    if bundle:
        return bundled_kem(scheme, spec, bundle, names, stamp), stamp
    return whole_kem(scheme, spec, names, stamp), stamp


def kem_files(request: KemRequest) -> dict[str, str]:
    """In the form that was asked for."""
    made = kem_of(request)
    from .kem.packages import packaged

    return packaged(*made)


def kem_in(folder: Path, request: KemRequest) -> tuple[dict[Path, bytes], list[Path]]:
    """The files that belong there, and those of an earlier run that no longer do."""
    from .kem.earlier import left_over, users_own

    files = {folder / name: text.encode() for name, text in kem_files(request).items()}
    for path in users_own(folder):
        if files.pop(path, None):
            progress.log.warning("%s is not from ntrugen, so it is left as it is", path)
    return files, left_over(folder, request.scheme, files)


def scheme_with_spec(name: str, spec: StrPath | None) -> tuple[Scheme, Spec]:
    from .kem.schemes import scheme_named
    from .spec.files import bundled, load

    scheme = scheme_named(name)
    return scheme, load(bundled()[scheme.spec] if spec is None else spec)


@without_cycle_collection()
def files_of(
    specs: list[Spec],
    folder: Path,
    target: str | None,
    prefix: str | None,
    effort: Effort,
    host: str | None,
) -> dict[Path, bytes]:
    from .cache import Entry

    several = target if names_several(target) else None
    target, prefix = read_options(None if several else target, prefix, effort)
    bundles = {spec.name: read_bundle(several, spec.target) for spec in specs} if several else {}
    target = next((each.word for each in bundles.values()), target)
    if prefix and len(specs) > 1:
        cause = f"one prefix would give the functions of {len(specs)} specs the same names"
        raise Error(cause, "Build one spec at a time, or leave the prefix out.")
    wrappers: dict[str, str] = {}
    if host is not None:
        from .kem.adapters import wrappers_for

        if host not in ADAPTERS:
            raise Error(f"unknown adapter {host!r}", f"Choose from: {', '.join(ADAPTERS)}.")
        wrappers = wrappers_for(host, specs, prefix, target, effort)
    # Finished files are kept too, since loading the compiler takes longer than all the rest.
    entries: dict[str, Entry[dict[str, str]]] = {
        spec.name: Entry("files", repr((spec, target or spec.target, prefix, effort, host)))
        for spec in specs
    }
    known = {name: files for name, entry in entries.items() if (files := entry.read())}
    if missing := [spec for spec in specs if spec.name not in known]:
        if bundles:
            made = _bundled(missing, bundles, prefix, effort)
        else:
            made = [each.files for each in generate_all(missing, target, prefix, effort)]
        for spec, files in zip(missing, made, strict=True):
            entries[spec.name].write(files)
            known[spec.name] = files
    texts = [*(known[spec.name] for spec in specs), wrappers]
    return {folder / name: text.encode() for each in texts for name, text in each.items()}


def _bundled(
    specs: list[Spec], bundles: dict[str, Bundle], prefix: str | None, effort: Effort
) -> list[dict[str, str]]:
    from .bundle import bundled_kernels

    for spec in specs:
        for target in bundles[spec.name].targets:
            check_chains([spec], target)
    results = []
    for spec in specs:
        progress.begin(f"Building and proving {spec.name}")
        results.append(bundled_kernels(spec, bundles[spec.name], prefix, effort))
    return results


def modelled(generated: Generated) -> Benchmark[KernelCost]:
    progress.begin(f"Compiling and modelling {generated.spec.name}")
    return target_named(generated.target).benchmark(generated)


def modelled_kem(request: KemRequest) -> tuple[Kem, KemBenchmark]:
    from .kem.benchmark import measure_kem, unmodelled
    from .toolchain.tools import require_packages

    target = read_options(request.target, None, request.effort)[0]
    target = target or scheme_with_spec(request.scheme, request.spec)[1].target
    if has_model := target_named(target).is_modelled:
        require_packages("the benchmark runs in an emulator", "unicorn", "capstone", "elftools")
    kem, _ = kem_of(request)
    return kem, measure_kem(kem) if has_model else unmodelled(kem)


def timed(subject: Subject, target: str) -> Here:
    from .bench.timing import time_here

    hosts = target_named(target).hosts
    if hosts and hosts.include_this():
        progress.begin("Timing it on this machine")
    return time_here(subject, hosts)
