"""What the commands do, as functions.

The compiler is imported where it is first needed, so that `--help` and a bad spec answer at once.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import making, output, progress
from .effort import Effort
from .errors import Error
from .options import ADAPTERS, StrPath, bench_choices, check_effort, limited, load_all
from .targets import DEFAULT, target_named

if TYPE_CHECKING:
    from .bench.report import Benchmark, KernelCost
    from .explain import Explanation
    from .explore.result import Exploration
    from .kem.benchmark import KemBenchmark
    from .loading import Kernels
    from .objects import ProofReport
    from .toolchain import HarnessReport

TOP = 3  # how many chains `explore` proves and ranks
_LEFT_OVER = "left over from an earlier run: delete it"


def build(
    specs: StrPath | Iterable[StrPath],
    out: StrPath = "out",
    *,
    target: str | None = None,
    prefix: str | None = None,
    effort: Effort = "full",
    adapter: str | None = None,
    max_code: int | None = None,
) -> list[Path]:
    """Write NAME.c, NAME.h and NAME.json for each spec into `out`, and return their paths.

    A spec is a file, a folder of them or the name of a bundled one. Either every spec builds and
    every file is written, or nothing changes. `target` overrides the spec's own, and may be `all`
    or a list with commas. `prefix` replaces NAME in the C names. `adapter` names a host, for which
    a wrapper is added. `max_code` is the most bytes of code for each kernel.
    """
    loaded = [limited(spec, max_code) for spec in load_all(specs)]
    folder = output.folder(out, writable=True)
    files = making.files_of(loaded, folder, target, prefix, effort, adapter)
    output.write(files, folder)
    return list(files)


def check(
    specs: StrPath | Iterable[StrPath],
    out: StrPath = "out",
    *,
    target: str | None = None,
    prefix: str | None = None,
    effort: Effort = "full",
    adapter: str | None = None,
    max_code: int | None = None,
) -> dict[Path, str]:
    """Write nothing, and return a short diff for each file that `build` would create or change."""
    loaded = [limited(spec, max_code) for spec in load_all(specs)]
    folder = output.folder(out, writable=False)
    files = making.files_of(loaded, folder, target, prefix, effort, adapter)
    from .emit.stale import with_causes

    return with_causes(output.differences(files), files, ADAPTERS)


def build_kem(
    scheme: str,
    out: StrPath,
    *,
    spec: StrPath | None = None,
    target: str | None = None,
    prefix: str | None = None,
    effort: Effort = "full",
    adapter: str | None = None,
    single_file: bool = False,
    max_code: int | None = None,
    max_stack: int | None = None,
) -> list[Path]:
    """Write a whole KEM into `out`, all of it or nothing, and return the paths of its files.

    `spec` gives other chains for the scheme's ring. `prefix` replaces SCHEME in the C names.
    `adapter` names a host that is to take the KEM as it is. `max_code` is the most bytes of code
    for its generated kernels together, or on a microcontroller for all of it. `max_stack` is the
    most for any operation.
    """
    folder = output.folder(out, writable=True)
    if not (adapter or single_file):
        output.folder(folder / "examples" / "selftest", writable=True)
    request = making.KemRequest(
        scheme, spec, target, prefix, effort, adapter, single_file, max_code, max_stack
    )
    files, left_over = making.kem_in(folder, request)
    output.write(files, folder)
    for path in left_over:
        progress.log.warning("%s is %s", path, _LEFT_OVER)
    return list(files)


def check_kem(
    scheme: str,
    out: StrPath,
    *,
    spec: StrPath | None = None,
    target: str | None = None,
    prefix: str | None = None,
    effort: Effort = "full",
    adapter: str | None = None,
    single_file: bool = False,
    max_code: int | None = None,
    max_stack: int | None = None,
) -> dict[Path, str]:
    """As `check`, for `build_kem`. It also names the files that are left from an earlier run."""
    folder = output.folder(out, writable=False)
    request = making.KemRequest(
        scheme, spec, target, prefix, effort, adapter, single_file, max_code, max_stack
    )
    files, left_over = making.kem_in(folder, request)
    from .emit.stale import with_causes

    return with_causes(output.differences(files), files, ()) | dict.fromkeys(left_over, _LEFT_OVER)


def test(spec: StrPath, *, target: str | None = None, effort: Effort = "full") -> HarnessReport:
    """Build one spec in memory and run the C harness on it. The report says whether it `passed`."""
    generated = making.generate_one(spec, target, effort)
    from .toolchain import run_harness

    return run_harness(generated, target_named(generated.target).route())


def benchmark(
    spec: StrPath, *, target: str | None = None, effort: Effort = "full"
) -> Benchmark[KernelCost]:
    """Build one spec in memory and measure it: cycles, stack and code size."""
    generated = making.generate_one(spec, target, effort)
    from .bench.subject import kernels_subject

    return making.modelled(generated).beside(
        making.timed(kernels_subject(generated), generated.target)
    )


def export_benchmark(
    specs: StrPath | Iterable[StrPath],
    out: StrPath,
    *,
    scheme: str | None = None,
    targets: str | Iterable[str] = (),
    effort: Effort = "full",
) -> list[Path]:
    """Write a folder that checks and times each spec for each target, and return its paths.

    With a `scheme` it times that KEM, by its usual chains if `specs` is empty.
    """
    from .bench.export import Exhibit, export_files
    from .bench.subject import kernels_subject
    from .kem.benchmark import kem_subject
    from .spec import load as load_spec

    chosen = bench_choices(specs, scheme, targets)
    for spec, target in chosen:
        name = target or (load_spec(spec).target if spec else DEFAULT)
        if not target_named(name).hosts:
            cause = f"code for {name} does not run under Linux or macOS"
            raise Error(cause, "Export another target, or leave out --export to model this one.")
    folder = output.folder(out, writable=True)
    exhibits = []
    for spec, target in chosen:
        if scheme is not None:
            kem, modelled = making.modelled_kem(
                making.KemRequest(scheme, spec, target, None, effort)
            )
            exhibits.append(Exhibit(kem_subject(kem), modelled.as_dict()))
        elif spec is not None:
            generated = making.generate_one(spec, target, effort)
            exhibits.append(
                Exhibit(kernels_subject(generated), making.modelled(generated).as_dict())
            )
    files = {folder / name: text.encode() for name, text in export_files(exhibits).items()}
    output.write(files, folder)
    return list(files)


def load(spec: StrPath, *, effort: Effort = "full") -> Kernels:
    """Build one spec for this machine and compile it. Its kernels are functions on NumPy arrays."""
    from .loading import load_kernels

    return load_kernels(spec, effort)


def prove_object(
    spec: StrPath | None = None,
    file: StrPath | None = None,
    *,
    ring: str | None = None,
    q: int | str | None = None,
    modulus: str | None = None,
    kernel: str | None = None,
    symbol: str | None = None,
    arguments: str | None = None,
    length: int | None = None,
    ranges: Mapping[str, str | Sequence[int]] | Iterable[str] = (),
    writes_padding: bool = False,
    in_place: bool = True,
    constant_tables: bool = False,
    cc: str | None = None,
    cflags: str | None = None,
    target: str | None = None,
    effort: Effort = "full",
) -> ProofReport:
    """Judge a spec's kernels in a compiled AArch64 file. The report has a `verdict`.

    A standard `ring`, or `q` and `modulus`, can stand for the spec. `ranges` has a pair of bounds,
    or "any", by an array's name. With no file, it builds the spec in memory and compiles that with
    `cc` and `cflags`.
    """
    from . import proving

    options = proving.Building(cc, cflags, target, effort)
    described = symbol, kernel, arguments, length
    conventions = ranges, writes_padding, in_place, constant_tables
    return proving.kernels(spec, (ring, q, modulus), file, described, conventions, options)


def prove_kem(
    scheme: str,
    file: StrPath | None = None,
    *,
    spec: StrPath | None = None,
    prefix: str | None = None,
    cc: str | None = None,
    cflags: str | None = None,
    target: str | None = None,
    effort: Effort = "full",
) -> ProofReport:
    """Judge what depends on the secrets of a KEM in a compiled AArch64 file, and its accesses.

    With no file, it builds the KEM in memory and compiles that with `cc` and `cflags`.
    """
    from . import proving

    return proving.kem(scheme, file, spec, prefix, proving.Building(cc, cflags, target, effort))


def benchmark_kem(
    scheme: str,
    *,
    spec: StrPath | None = None,
    target: str | None = None,
    effort: Effort = "full",
    max_code: int | None = None,
    max_stack: int | None = None,
) -> KemBenchmark:
    """Build a KEM in memory and measure its three operations, in the model by subroutine."""
    request = making.KemRequest(scheme, spec, target, None, effort)
    kem, modelled = making.modelled_kem(request._replace(max_code=max_code, max_stack=max_stack))
    from .kem.benchmark import kem_subject

    if not modelled.operations:
        target_named(kem.target).require_measuring()
    return modelled.beside(making.timed(kem_subject(kem), kem.target))


def explain(
    spec: StrPath,
    *,
    html: StrPath | None = None,
    target: str | None = None,
    effort: Effort = "quick",
) -> Explanation:
    """Build one spec in memory and describe it. `html` names a file to write that to as a page."""
    page = None if html is None else output.file(html)
    if page == Path(os.path.realpath(spec)):
        raise Error(f"the page would replace the spec {spec}", "Name another file for it.")
    generated = making.generate_one(spec, target, effort)
    from .explain import explain

    explanation = explain(generated, effort)
    if page:
        output.write({page: explanation.html.encode()}, page.parent)
    return explanation


def explore(
    ring: str | None = None,
    *,
    q: int | str | None = None,
    modulus: str | None = None,
    name: str | None = None,
    kernels: str | Iterable[str] = (),
    target: str | None = None,
    effort: Effort = "full",
    top: int = TOP,
    shape: str | Sequence[int] | None = None,
    max_stack: int | None = None,
    max_code: int | None = None,
    jobs: int = 1,
    save: StrPath | None = None,
    html: StrPath | None = None,
) -> Exploration:
    """Search for fast chains in a standard ring, or in the one of `q` and `modulus`.

    `save` names a file for the winners as a spec, and `html` one for a page. After Ctrl-C they get
    the best so far, and the KeyboardInterrupt has the exploration as its argument.
    """
    from .explore.request import read_request

    check_effort(effort)
    request = read_request(
        ring, q, modulus, name, kernels, target, effort, top, max_stack, max_code, jobs, shape
    )
    spec, page = (None if path is None else output.file(path) for path in (save, html))
    if spec and spec == page:
        raise Error(f"the page would replace the spec {save}", "Name another file for it.")
    from .explore.result import explore

    found = explore(request)
    if spec:
        output.write({spec: found.spec.encode()}, spec.parent)
    if page:
        output.write({page: found.html.encode()}, page.parent)
    if found.data["interrupted"]:
        raise KeyboardInterrupt(found)
    return found


def schema() -> dict[str, Any]:
    """The JSON Schema of a spec, for editors."""
    from .json_schema import spec_schema

    return spec_schema()


def bundled_specs() -> dict[str, Path]:
    """The specs that come with ntrugen: each one's name and file."""
    from .spec.files import bundled

    return bundled()
