"""The modelled cycles of a KEM's operation, by subroutine. Importing this needs the [arm] extra."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from ..bench.aarch64.model import timeline
from ..bench.aarch64.recorder import disassembler, recording
from ..bench.aarch64.trace import Instruction, Trace
from ..cores import Core
from ..jit import Integers
from ..toolchain.emulator import STACK
from ..toolchain.primitives import HOST_FUNCTIONS
from .emulated import EmulatedKem

REST = "the rest"

_NESTING = {"bl": 1, "blr": 1, "ret": -1}


@dataclass
class Profile:
    cycles: Counter[str] = field(default_factory=Counter)
    calls: Counter[str] = field(default_factory=Counter)
    stack: int = 0  # bytes


@contextmanager
def profiled(kem: EmulatedKem, core: Core) -> Iterator[Profile]:
    """Prices what the KEM runs inside the block.

    Key generation runs millions of instructions, so they are priced a piece at a time. Each starts
    on an idle core, which adds some tens of cycles to its hundreds of thousands.
    """
    profiler = _Profiler(kem, core)
    with recording(kem.emulator, profiler.price):
        yield profiler.profile


class _Profiler:
    def __init__(self, kem: EmulatedKem, core: Core) -> None:
        self.profile, self._core = Profile(), core
        self._instruction_at = disassembler(kem.emulator)
        functions = kem.emulator.functions
        self._host = {address for name in HOST_FUNCTIONS for address in functions[name]}
        self._entries = {
            code.start: label
            for name, code in functions.items()
            if (label := _subroutine(name, kem.kem.prefix))
        }
        self._inside = REST
        self._depth = 0  # of calls that have not returned, within that subroutine

    def price(self, events: Integers) -> None:
        trace = Trace.of(events, self._instruction_at)
        self.profile.stack = max(self.profile.stack, trace.depth(STACK))
        ours = trace.each(lambda each: each.address not in self._host)
        cycles = np.zeros(len(trace), np.int64)
        cycles[ours] = np.diff(timeline(trace.only(ours), self._core), prepend=0)
        for label, steps in self._runs(trace):
            if steps.start < steps.stop:
                self.profile.cycles[label] += int(cycles[steps].sum())

    def _runs(self, trace: Trace) -> Iterator[tuple[str, slice]]:
        """The steps, divided among subroutines. Each is charged for all that it calls."""
        start = 0
        for step in np.flatnonzero(trace.each(self._may_change_subroutine)).tolist():
            address, mnemonic, _ = trace.code[trace.steps[step]]
            if self._inside == REST and address in self._entries:
                yield REST, slice(start, step)
                start, self._inside, self._depth = step, self._entries[address], 1
                self.profile.calls[self._inside] += 1
            self._depth += _NESTING.get(mnemonic, 0)
            if self._inside != REST and self._depth == 0:
                yield self._inside, slice(start, step + 1)
                start, self._inside = step + 1, REST
        yield self._inside, slice(start, len(trace))

    def _may_change_subroutine(self, instruction: Instruction) -> bool:
        return instruction.mnemonic in _NESTING or instruction.address in self._entries


def _subroutine(symbol: str, prefix: str) -> str | None:
    """The functions that the KEM's files share, and the wipe."""
    if symbol.startswith("wipe_stack"):
        return "wipe_stack"
    name = symbol.removeprefix(f"{prefix}_")
    return None if name in (symbol, "keypair", "enc", "dec") else name
