"""Assembling the kernels, and measuring the result."""

from ....bench.records import record_for
from ....contract import Contract
from ....cores.cortex_m4 import CORE
from ....emit.generated import Generated
from ....toolchain.tools import require_packages
from ....toolchain.workspace import functions, kernel_source, workspace
from ..tools import link_for_m4, ziglang_for_m4
from .report import Call, M4Benchmark, M4Cost


def measure_m4(generated: Generated) -> M4Benchmark:
    needs = ("ziglang", "unicorn", "capstone", "elftools")
    require_packages("the benchmark runs in an emulator", *needs)
    from ....toolchain.emulator import flash_bytes
    from .trace import trace  # these need the [arm] extra

    contracts = functions(generated)
    with workspace(generated) as folder:
        program = link_for_m4(folder, kernel_source(generated), next(iter(contracts)))
        kernels = tuple(_cost(trace(program, name), name, contracts[name]) for name in contracts)
        assembler, flash = ziglang_for_m4().describe(folder), flash_bytes(program)
    return M4Benchmark(generated.spec.name, generated.target, kernels, assembler, flash)


def _cost(call: Call, name: str, contract: Contract) -> M4Cost:
    modelled, record = {CORE.name: call.cycles}, record_for(contract, CORE.name)
    return M4Cost(**vars(call), name=name, core=CORE.name, modelled=modelled, record=record)
