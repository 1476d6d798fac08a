"""Prices a whole program for Cortex-M4. Importing this needs the [arm] extra.

An instruction's cost depends only on the one before it, so each such pair is priced once.
"""

from collections.abc import Container
from functools import cache

import numpy as np

from ....bench.pricing import Steps
from ....jit import Integers
from ....toolchain.emulator import Emulator
from .model import Instruction, cycles_after, decode_at, misalignment_cycles, refill_cycles


class M4Pricer:
    def __init__(self, emulator: Emulator, free: Container[int]) -> None:
        self._emulator, self._free, self._last = emulator, free, 0
        self._at, self._facts = cache(self._decode), cache(self._of_pair)

    def __call__(self, events: Integers) -> Steps:
        places = np.flatnonzero(events >= 0)
        addresses, accesses = events[places], np.append(events, 0)[places + 1]
        # With the two low bits of what it accesses, which say how that is aligned.
        before = np.append(self._last, addresses[:-1])
        keys = (before << 30 | addresses) << 2 | np.maximum(~accesses, 0) & 3
        distinct, which = np.unique(keys, return_inverse=True)
        cycles, nesting = np.array(list(map(self._facts, distinct.tolist()))).T
        self._last = int(addresses[-1])
        return Steps(addresses, cycles[which], nesting[which])

    def _decode(self, address: int) -> Instruction:
        return decode_at(self._emulator, address)

    def _of_pair(self, key: int) -> tuple[int, int]:
        before, address = divmod(key >> 2, 1 << 30)
        instruction = self._at(address)
        previous = self._at(before) if before else Instruction(size=4)
        cycles, expected = misalignment_cycles(key & 3, instruction.access), before + previous.size
        if previous.jumps and address != expected:
            cycles += refill_cycles(previous, instruction.straddles(address))
        while before and not previous.jumps and expected < address:
            # Unicorn hides the instructions whose condition fails. Each takes a cycle.
            hidden = Instruction(self._at(expected).size)
            cycles, previous = cycles + cycles_after(previous, hidden), hidden
            expected += hidden.size
        cycles += cycles_after(previous, instruction)
        return cycles * (address not in self._free), instruction.calls - instruction.returns
