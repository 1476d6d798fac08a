"""Recording what Unicorn runs. Importing this needs the [arm] extra.

A KEM runs millions of instructions, so the hooks are compiled and only append to an array.
"""

import ctypes
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Protocol

import capstone
import numba
import numpy as np
import unicorn
from numba.core.types import CPointer, int32, int64, void, voidptr
from unicorn import arm_const
from unicorn.unicorn_py3.unicorn import uclib

from ...errors import ToolError
from ...jit import Integers
from ...toolchain.emulator import OPERAND_BYTES, STACK, Crash, Emulator
from .interrupts import keeping_interrupts
from .trace import INSTRUCTION_BYTES, Instruction, Trace

PIECE = 1 << 20  # events between pauses: some tens of megabytes, and a fraction of a second
_OVERRUN = 1 << 17  # room to go on to a place where it may pause
_IT_STATE = 0x0600_FC00  # bits 26:25 and 15:10 of Thumb's status register

# A log has a header, and then events as `Trace.of` takes them.
_END, _LIMIT, _REGISTER, _LAST, _THUMB, _STATUS, _ITSELF, _FIRST = range(8)
STACK_MOVED = 1 << 62  # if asked for, an event of this plus each new stack pointer


class Pausing(Protocol):
    """A machine that calls `on_pause` whenever a hook has stopped it."""

    cpu: Any
    on_pause: Callable[[], None] | None


@dataclass(frozen=True)
class Call:
    """One call of a kernel."""

    trace: Trace
    stack_bytes: int
    callees: list[range]  # the steps of each call that it makes to a function of its own


def record_call(program: Path, function: str) -> Call:
    """A kernel takes the same path for all operands, so zeros will do."""
    emulator = Emulator(program)
    pieces: list[Integers] = []
    try:
        with recording(emulator, pieces.append):
            emulator.call(function, *(emulator.allocate(OPERAND_BYTES) for _ in range(3)))
    except Crash as error:
        raise ToolError(
            f"{function} crashed in the emulator: {error}", "Run `ntrugen test` on this spec."
        ) from error
    trace = Trace.of(np.concatenate(pieces), disassembler(emulator))
    return Call(trace, trace.depth(STACK), _callees(trace, emulator.functions, function))


def _callees(trace: Trace, functions: dict[str, range], caller: str) -> list[range]:
    """Each run of steps outside the caller, apart from those in the C library."""
    library = {functions[name].start for name in ("memcpy", "memset") if name in functions}
    addresses = trace.each(lambda each: each.address)
    inside = np.flatnonzero(trace.each(lambda each: each.address in functions[caller])).tolist()
    # A tail call never comes back, so the trace's end closes the last run.
    runs = (range(a + 1, b) for a, b in zip(inside, [*inside[1:], len(trace)], strict=True))
    return [run for run in runs if run and addresses[run.start] not in library]


def disassembler(emulator: Emulator) -> Callable[[int], Instruction]:
    engine = capstone.Cs(capstone.CS_ARCH_ARM64, capstone.CS_MODE_ARM)

    @cache
    def instruction_at(address: int) -> Instruction:
        code = bytes(emulator.cpu.mem_read(address, INSTRUCTION_BYTES))
        _, _, mnemonic, operands = next(engine.disasm_lite(code, address))
        return Instruction(address, mnemonic, operands)

    return instruction_at


@contextmanager
def recording(
    emulator: Pausing, consume: Callable[[Integers], None], stack_pointer: int = 0
) -> Iterator[None]:
    """Hands over the events of what runs inside the block, a piece at a time.

    `stack_pointer` is Unicorn's number for it, if its moves are wanted too.
    """
    log = np.zeros(_FIRST + PIECE + _OVERRUN, np.int64)
    log[_END], log[_LIMIT], log[_REGISTER] = _FIRST, _FIRST + PIECE, stack_pointer
    log[_ITSELF], log[_THUMB] = log.ctypes.data, emulator.cpu.ctl_get_arch() == unicorn.UC_ARCH_ARM

    def drain() -> None:
        if log[_END] > _FIRST:
            consume(log[_FIRST : log[_END]].copy())
        log[_END] = _FIRST

    # Unicorn's binding takes only Python functions, so these go to the C library itself.
    engine, handles = emulator.cpu._uch, []
    for kind, hook in _hooks().items():
        handles.append(handle := ctypes.c_size_t())
        everywhere = ctypes.c_uint64(1), ctypes.c_uint64(0)
        pointers = hook.address, log.ctypes.data
        if status := uclib.uc_hook_add(engine, ctypes.byref(handle), kind, *pointers, *everywhere):
            raise ToolError(f"Unicorn refused a hook, with error {status}", "Reinstall unicorn.")
    emulator.cpu.ctl_flush_tb()  # code that was translated earlier would miss the hooks
    emulator.on_pause = drain
    try:
        yield
        drain()
    finally:
        emulator.on_pause = None
        for handle in handles:
            uclib.uc_hook_del(engine, handle)
        emulator.cpu.ctl_flush_tb()


@cache
@keeping_interrupts()
def _hooks() -> dict[int, Any]:
    pause = uclib.uc_emu_stop
    on_register = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int, ctypes.c_int64)
    read, write = (ctypes.cast(f, on_register) for f in (uclib.uc_reg_read, uclib.uc_reg_write))
    status = arm_const.UC_ARM_REG_CPSR

    def on_instruction(engine: Any, address: int, _size: int, log: Any) -> None:
        # Within an IT block Unicorn would not stop at once, and no branch backwards leads into one.
        if log[_END] >= log[_LIMIT] and (
            not log[_THUMB]
            or address < log[log[_END] - 1]
            or log[_END] >= log[_LIMIT] + _OVERRUN // 2
        ):
            pause(engine)  # before this instruction, which comes here again
            return
        if log[_REGISTER]:
            before = log[_LAST]
            read(engine, log[_REGISTER], log[_ITSELF] + 8 * _LAST)
            if log[_LAST] != before:
                log[log[_END]] = STACK_MOVED + log[_LAST]
                log[_END] += 1
        log[log[_END]] = address
        log[_END] += 1

    def on_access(engine: Any, _kind: int, address: int, _size: int, _value: int, log: Any) -> None:
        log[log[_END]] = ~address
        log[_END] += 1
        if log[_THUMB]:
            # For this hook Unicorn 2.1 stores the state of an IT block, and never clears it.
            read(engine, status, log[_ITSELF] + 8 * _STATUS)
            if log[_STATUS] & _IT_STATE:
                log[_STATUS] &= ~_IT_STATE
                write(engine, status, log[_ITSELF] + 8 * _STATUS)

    log = CPointer(int64)  # type: ignore[no-untyped-call]
    of_instruction = void(voidptr, int64, int32, log)
    of_access = void(voidptr, int32, int64, int32, int64, log)
    return {
        unicorn.UC_HOOK_CODE: numba.cfunc(of_instruction)(on_instruction),
        unicorn.UC_HOOK_MEM_READ | unicorn.UC_HOOK_MEM_WRITE: numba.cfunc(of_access)(on_access),
    }
