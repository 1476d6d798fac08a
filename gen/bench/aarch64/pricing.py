"""Prices a whole AArch64 program. Importing this needs the [arm] extra."""

from collections.abc import Container
from functools import partial

import numpy as np

from ...cores import Core
from ...jit import Integers
from ...toolchain.compilers import Compiler, bare_compiler
from ...toolchain.emulator import Emulator
from ..pricing import Pricer, Pricing, Steps
from .model import timeline
from .recorder import disassembler
from .trace import Trace

_NESTING = {"bl": 1, "blr": 1, "ret": -1}


def pricing(core: Core, compiler: Compiler | None) -> Pricing:
    compiler = compiler or bare_compiler()
    return Pricing(core.name, compiler, compiler.measuring_flags, partial(_pricer, core))


def _pricer(core: Core, emulator: Emulator, free: Container[int]) -> Pricer:
    """Each piece starts on an idle core, which adds some tens of cycles to its many thousands."""
    instruction_at = disassembler(emulator)

    def price(events: Integers) -> Steps:
        trace = Trace.of(events, instruction_at)
        ours = trace.each(lambda each: each.address not in free)
        cycles = np.zeros(len(trace), np.int64)
        cycles[ours] = np.diff(timeline(trace.only(ours), core), prepend=0)
        nesting = trace.each(lambda each: _NESTING.get(each.mnemonic, 0))
        return Steps(trace.each(lambda each: each.address), cycles, nesting)

    return price
