"""From the options of `prove` to its report: what is read, or else built and compiled."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from . import making, progress
from .effort import Effort
from .errors import Error
from .kem.schemes import OPERATIONS
from .options import StrPath, read_options
from .spec import load
from .spec.rings import read_ring
from .targets import target_named
from .toolchain.tools import require_packages

if TYPE_CHECKING:
    from .kem.schemes import Scheme
    from .objects import ProofReport
    from .objects.compiling import Compilation
    from .objects.kem import Operation


class Building(NamedTuple):
    """The options for code that is not compiled yet."""

    cc: str | None
    cflags: str | None
    target: str | None
    effort: Effort

    def refuse_for(self, file: StrPath) -> None:
        if (self.cc, self.cflags, self.target) != (None, None, None):
            remedy = "Leave out the file, or --cc, --cflags and --target."
            raise Error(f"{file} is compiled already", remedy)

    def prepared(self, usual_target: str) -> tuple[str, Compilation]:
        """Both are checked, so that a bad one does not wait for the build."""
        from .objects.compiling import Compilation

        target = read_options(self.target, None, self.effort)[0] or usual_target
        if not target_named(target).on_aarch64:
            cause = f"the code would be for {target}, and `prove` reads only AArch64 code"
            raise Error(cause, "Use `ntrugen build`, which proves the program that it prints.")
        return target, Compilation.of(self.cc, self.cflags)


def kernels(
    spec: StrPath | None,
    ring: tuple[str | None, int | str | None, str | None],
    file: StrPath | None,
    described: tuple[str | None, str | None, str | None, int | None],
    conventions: tuple[Mapping[str, str | Sequence[int]] | Iterable[str], bool, bool, bool],
    building: Building,
) -> ProofReport:
    """`ring` is as for `read_ring`, `described` as for `Request`, and so are the conventions."""
    _require_packages()
    from .objects import Request, judge_content, judge_file
    from .objects.conventions import Conventions
    from .objects.request import spec_of

    if (spec is None) == (ring == (None, None, None)):
        cause = "no ring was given" if spec is None else "the spec has its own ring"
        raise Error(cause, "Give one of these: --spec, --ring, or --q with --modulus.")
    symbol, kernel, arguments, length = described
    loaded = spec_of(read_ring(*ring), kernel, symbol) if spec is None else load(spec)
    request = Request(loaded, *described, Conventions(*conventions))
    if file is not None:
        building.refuse_for(file)
        return judge_file(file, request)
    if spec is None:
        raise Error("a ring has no chain to build", "Name a compiled file, or give --spec.")
    if (symbol, arguments, length) != (None, None, None):
        raise Error("--symbol, --arguments and --length describe a file", "Name the file.")
    request.calls()  # so that a bad option does not wait for the build
    target, compilation = building.prepared(loaded.target)
    (generated,) = making.generate_all([loaded], target, None, building.effort)
    progress.begin(f"Compiling with {compilation.compiler.name}")
    files = generated.files
    return judge_content(compilation.run(files), compilation.describe(files), request)


def kem(
    name: str, file: StrPath | None, spec: StrPath | None, prefix: str | None, building: Building
) -> ProofReport:
    _require_packages()
    from .objects.kem import judge_kem
    from .objects.request import read_file

    scheme, loaded = making.scheme_with_spec(name, spec)
    names, operations = (
        read_options(None, prefix, building.effort)[1] or name,
        operations_of(scheme),
    )
    if file is not None:
        building.refuse_for(file)
        return judge_kem(read_file(file), os.fspath(file), names, operations)
    target, compilation = building.prepared(loaded.target)
    compilation, files = compilation.with_headers()
    request = making.KemRequest(name, spec, target, prefix, building.effort, single_file=True)
    files |= making.kem_files(request)
    progress.begin(f"Compiling with {compilation.compiler.name}")
    return judge_kem(compilation.run(files), compilation.describe(files), names, operations)


def operations_of(scheme: Scheme) -> list[Operation]:
    from .objects.aarch64.labels import Array
    from .objects.kem import Operation

    return [
        Operation(
            kind,
            tuple(
                Array(name, scheme.array_bytes[name], name in results) for name in results + inputs
            ),
            "invert_mod3" if (scheme.family, kind) == ("sntrup", "keypair") else None,
        )
        for kind, (results, inputs) in OPERATIONS.items()
    ]


def _require_packages() -> None:
    require_packages("proving an object needs a disassembler", "capstone", "elftools", "unicorn")
