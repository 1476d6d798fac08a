"""The trace that belongs to each machine."""

from .. import machine, machine_m4
from ..contract import Contract
from .trace_m4 import M4Trace
from .trace_neon import NeonTrace

AnyProgram = machine.Program | machine_m4.Program
AnyTrace = NeonTrace | M4Trace


def traced(contract: Contract, program: AnyProgram) -> AnyTrace:
    if isinstance(program, machine_m4.Program):
        return M4Trace(contract, program.modulus, program.scratch, program.stages)
    return NeonTrace(contract, program.modulus, program.scratch, program.stages)
