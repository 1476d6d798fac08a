"""C with AVX2 intrinsics. Its figures are measured, where the machine can run it."""

from ...bench.subject import Hosts, kernels_subject
from ...bench.timing import time_here
from ...emit.generated import Generated
from ...errors import ToolError
from ...toolchain.compilers import host_compiler
from ...toolchain.routes import Route, native
from ..prices import Figures
from ..simd.target import SimdTarget
from ..target import Choice, KemVectors
from .report import Avx2Benchmark, modelled
from .tools import emulated_x86, host_has_avx2
from .unit import UNIT

_HOSTS = Hosts("x86-64 with AVX2", host_has_avx2)


class Avx2(SimdTarget):
    is_modelled = False
    kem = KemVectors("vector_avx2.h", UNIT.lanes, UNIT.registers)
    # The compiler's own library keeps the answer, and asks the system too.
    choice = Choice(
        "avx2",
        rank=1,
        condition="defined(__x86_64__) && defined(__GNUC__)",
        check='__builtin_cpu_init(), __builtin_cpu_supports("avx2")',
    )
    hosts = _HOSTS

    def route(self) -> Route:
        return host_has_avx2() and native() or emulated_x86()

    def benchmark(self, generated: Generated) -> Avx2Benchmark:
        return modelled(generated, self.prices)

    def measure(self, generated: Generated) -> Figures:
        here = time_here(kernels_subject(generated), _HOSTS)
        estimate = self.prices.estimate(generated.kernels[0].program)
        if not here.timings:
            return estimate
        (timing,) = here.timings.values()
        return Figures(timing.cycles, estimate.stack, estimate.code, "measured")

    def require_measuring(self) -> None:
        if not (host_has_avx2() and host_compiler()):
            cause = "measuring needs a machine with AVX2, and gcc or clang"
            raise ToolError(cause, "Run it on such a machine.")


def make(name: str) -> Avx2:
    return Avx2(name, UNIT, "avx2.c.j2")
