"""The modelled cycles of a KEM's operation, by subroutine. Importing this needs the [arm] extra."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from ..bench.aarch64.recorder import recording
from ..bench.pricing import Pricing, Steps
from ..jit import Integers
from ..toolchain.emulator import STACK
from ..toolchain.primitives import HOST_FUNCTIONS
from .emulated import EmulatedKem

REST = "the rest"


@dataclass
class Profile:
    cycles: Counter[str] = field(default_factory=Counter)
    calls: Counter[str] = field(default_factory=Counter)
    stack: int = 0  # bytes


@contextmanager
def profiled(kem: EmulatedKem, pricing: Pricing) -> Iterator[Profile]:
    """Prices what the KEM runs inside the block, in pieces: that can be millions of steps."""
    profiler = _Profiler(kem, pricing)
    with recording(kem.emulator, profiler.price):
        yield profiler.profile


class _Profiler:
    def __init__(self, kem: EmulatedKem, pricing: Pricing) -> None:
        self.profile, functions = Profile(), kem.emulator.functions
        host = {address for name in HOST_FUNCTIONS for address in functions[name]}
        self._pricer = pricing.pricer(kem.emulator, host)
        self._entries = {
            code.start: label
            for name, code in functions.items()
            if (label := _subroutine(name, kem.kem.prefix))
        }
        self._inside = REST
        self._depth = 0  # of calls that have not returned, within that subroutine

    def price(self, events: Integers) -> None:
        accesses = ~events[events < 0]
        lowest = accesses[accesses >= STACK.start].min(initial=STACK.stop)
        self.profile.stack = max(self.profile.stack, STACK.stop - int(lowest))
        steps = self._pricer(events)
        for label, run in self._runs(steps):
            if run.start < run.stop:
                self.profile.cycles[label] += int(steps.cycles[run].sum())

    def _runs(self, steps: Steps) -> Iterator[tuple[str, slice]]:
        """The steps, divided among subroutines. Each is charged for all that it calls."""
        start, enters = 0, np.isin(steps.addresses, list(self._entries))
        for step in np.flatnonzero(enters | (steps.nesting != 0)).tolist():
            if self._inside == REST and enters[step]:
                yield REST, slice(start, step)
                start, self._inside, self._depth = step, self._entries[steps.addresses[step]], 1
                self.profile.calls[self._inside] += 1
            self._depth += steps.nesting[step]
            if self._inside != REST and self._depth == 0:
                yield self._inside, slice(start, step + 1)
                start, self._inside = step + 1, REST
        yield self._inside, slice(start, len(steps.addresses))


def _subroutine(symbol: str, prefix: str) -> str | None:
    """The functions that the KEM's files share, and the wipe."""
    if symbol.startswith("wipe_stack"):
        return "wipe_stack"
    name = symbol.removeprefix(f"{prefix}_")
    return None if name in (symbol, "keypair", "enc", "dec") else name
