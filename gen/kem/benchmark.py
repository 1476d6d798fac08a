"""What a KEM's three operations cost, beside the published figures."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

from .. import progress
from ..bench.records import listed
from ..bench.report import measured_rows
from ..bench.subject import TIMER, Subject
from ..bench.timing import NOT_TRIED, Here, timing_dict
from ..tables import Cell, table
from ..targets import target_named
from ..toolchain.compilers import Compiler
from ..toolchain.primitives import Host
from ..toolchain.workspace import scratch_folder
from .folder import Kem
from .schemes import OPERATIONS

if TYPE_CHECKING:
    from .profile import Profile

_KEYPAIR = 0.8  # its share of the time of modelling, roughly
_FOLDER = "scheme"


@dataclass(frozen=True)
class KemBenchmark:
    """`str(benchmark)` lays it out."""

    name: str
    target: str
    core: str
    compiled_with: str | None  # for the model
    operations: dict[str, "Profile"]  # empty if the target's whole KEMs have no model
    published: dict[str, int]  # cycles on hardware, by operation
    paper: str
    here: Here = NOT_TRIED
    flash: int | None = None  # bytes of code and constants

    def beside(self, here: Here) -> Self:
        """With what this machine measured."""
        return replace(self, here=here)

    def as_dict(self) -> dict[str, Any]:
        functions = [self._function(operation) for operation in OPERATIONS]
        facts = {
            key: getattr(self, key) for key in ("name", "target", "core", "compiled_with", "flash")
        }
        return {**facts, **self.here.as_dict(), "functions": functions}

    def _function(self, operation: str) -> dict[str, Any]:
        profile = self.operations.get(operation)
        parts = (
            [
                {"name": name, "calls": profile.calls.get(name), "cycles": cycles}
                for name, cycles in profile.cycles.most_common()
            ]
            if profile
            else []
        )
        return {
            "name": operation,
            "measured": timing_dict(self.here, operation),
            "modelled": {self.core: profile.cycles.total()} if profile else {},
            "stack": profile.stack if profile else None,
            "code": None,
            "parts": parts,
            "record": None,
            "published": self.published.get(operation),
        }

    def __str__(self) -> str:
        model = f"modelled for {self.core}, as compiled with {self.compiled_with}"
        lines = [
            f"{self.name}: {model if self.operations else f'for {self.target}'}",
            str(self.here),
            "No figure includes the host's hashing, AES and randomness.",
            "",
            *table([row for operation in OPERATIONS for row in self._rows(operation)]),
        ]
        if self.flash:
            lines.append(f"Its code and constants take {self.flash:,} bytes of flash.")
        if self.published:
            lines.append(f"Published cycles were counted on hardware: {self.paper}.")
        return "\n".join(lines).rstrip()

    def _rows(self, operation: str) -> Iterator[list[Cell]]:
        if operation in self.operations:
            yield from self._modelled_rows(operation)
        else:
            yield [operation, None, None]
        for label, figure in measured_rows(self.here.timings.get(operation)):
            yield [f"  {label}", None, figure]
        yield ["", None, None]

    def _modelled_rows(self, operation: str) -> Iterator[list[Cell]]:
        profile = self.operations[operation]
        yield [operation, "calls", "modelled cycles"]
        for name, cycles in profile.cycles.most_common():
            yield [f"  {name}", profile.calls.get(name), cycles]
        yield ["  total", None, profile.cycles.total()]
        if published := self.published.get(operation):
            yield ["  published", None, published]
            yield ["  modelled / published", None, f"{profile.cycles.total() / published:.2f}"]
        yield ["  stack, bytes", None, profile.stack]


def unmodelled(kem: Kem) -> KemBenchmark:
    return KemBenchmark(kem.scheme.name, kem.target, kem.target, None, {}, {}, "")


def measure_kem(kem: Kem, *, compiler: Compiler | None = None) -> KemBenchmark:
    from .emulated import EmulatedKem  # these need the [arm] extra
    from .profile import profiled

    name, pricing = kem.scheme.name, target_named(kem.target).pricing(compiler)
    core, compiler, flags, _ = pricing
    progress.begin(f"Compiling {name}")
    emulated = EmulatedKem(kem, compiler, flags, Host.seeded(0))

    progress.begin(f"Modelling {name}, instruction by instruction")
    with progress.part(0, _KEYPAIR), profiled(emulated, pricing) as keypair:
        pk, sk = emulated.keypair()
    with progress.part(_KEYPAIR, (1 + _KEYPAIR) / 2), profiled(emulated, pricing) as enc:
        ct, _ = emulated.enc(pk)
    with progress.part((1 + _KEYPAIR) / 2, 1), profiled(emulated, pricing) as dec:
        emulated.dec(ct, sk)

    with scratch_folder() as folder:
        compiled_with = f"{' '.join(flags)} by {compiler.describe(folder)}"
    operations = {"keypair": keypair, "enc": enc, "dec": dec}
    published = published_cycles(core).get(name, {})
    facts = name, kem.target, core, compiled_with, operations, published
    return KemBenchmark(*facts, listed("kem")["paper"], flash=emulated.flash)


def kem_subject(kem: Kem) -> Subject:
    """Its timer checks that the two sides of an exchange agree."""
    header = (
        f'#include "{_FOLDER}/{kem.scheme.name}_kem.h"\n#define KEM(name) {kem.prefix}_##name\n'
    )
    files = {f"{_FOLDER}/{name}": text for name, text in kem.files.items() if "/" not in name}
    sources = tuple(f"{_FOLDER}/{name}" for name in kem.sources)
    return Subject(files | {"scheme.h": header}, sources, (*TIMER, "timing/of_kem.c"), checker=())


def published_cycles(core: str) -> dict[str, dict[str, int]]:
    """By scheme, and then by operation."""
    published = listed("kem")
    return dict(published["cycles"]) if published["core"] == core else {}
