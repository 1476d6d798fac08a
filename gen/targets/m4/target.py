"""Thumb-2 assembly for Cortex-M4."""

from collections.abc import Sequence

from ...bench.pricing import Pricing
from ...contract import Contract
from ...cores.cortex_m4 import CORE
from ...effort import Effort
from ...emit.generated import Generated, Origin
from ...emit.kernel import Proved
from ...toolchain.compilers import Compiler
from ...toolchain.routes import Route
from ...toolchain.tools import require_packages
from ..prices import Figures
from ..target import KemVectors, Target
from .assembly import render_assembly
from .bench import M4Benchmark, measure_m4
from .isa import REGISTERS, Program, code_size
from .lower import CortexM4
from .prices import M4Prices
from .schedule import schedule_m4
from .tools import BareM4, compiler_for_m4, ziglang_for_m4
from .trace import M4Trace


class M4Target(Target[Program]):
    kem = KemVectors(
        "m4/vector.h",
        lanes=2,
        registers=REGISTERS,
        long_products=True,
        loops="m4/loops.S",
        # The most that gcc 12 or clang 19 makes for any scheme, at -O2 or -Os.
        other_code={"sntrup": 18500, "ntrulpr": 6200, "ntruhps": 7000, "ntruhrss": 2700},
    )

    def __init__(self, name: str) -> None:
        self.name, self.backend, self.prices = name, CortexM4(), M4Prices()

    def schedule(self, programs: Sequence[Program], effort: Effort) -> Sequence[Program]:
        return schedule_m4(programs)

    def code_size(self, program: Program) -> int:
        return code_size(program)

    def table_bytes(self, program: Program) -> int:
        return 4 * sum(len(row) for stage in program.stages for row in stage.table)

    def trace(self, contract: Contract, program: Program) -> M4Trace:
        return M4Trace(contract, program.modulus, program.scratch, program.stages)

    def render(self, origin: Origin, kernels: Sequence[Proved[Program]]) -> dict[str, str]:
        return render_assembly(origin, kernels)

    def route(self) -> Route:
        require_packages("Cortex-M4 code runs in an emulator", "ziglang", "unicorn", "elftools")
        return BareM4(ziglang_for_m4())

    def benchmark(self, generated: Generated) -> M4Benchmark:
        return measure_m4(generated)

    def measure(self, generated: Generated) -> Figures:
        (call,) = measure_m4(generated).kernels
        return Figures(call.cycles, call.stack, call.code, "modelled")

    def pricing(self, compiler: Compiler | None) -> Pricing:
        from .bench.pricing import M4Pricer

        return Pricing(CORE.name, compiler or compiler_for_m4(), ["-O2"], M4Pricer)

    def require_measuring(self) -> None:
        needs = ("ziglang", "unicorn", "capstone", "elftools")
        require_packages("measuring needs an emulator", *needs)


make = M4Target
