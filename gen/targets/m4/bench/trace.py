"""One call of a function under Unicorn, priced as it runs. Importing this needs the [arm] extra."""

from collections import defaultdict
from pathlib import Path

import unicorn

from ....errors import ToolError
from ....toolchain.emulator import OPERAND_BYTES, STACK, Crash, Emulator
from .model import Instruction, cycles_after, decode_at, misalignment_cycles, refill_cycles
from .report import Call, Part


def trace(program: Path, function: str) -> Call:
    """A kernel takes the same path for all operands, so zeros will do."""
    emulator = Emulator(program)
    meter = _Meter(emulator, function)
    emulator.cpu.hook_add(unicorn.UC_HOOK_CODE, meter.on_instruction)
    emulator.cpu.hook_add(unicorn.UC_HOOK_MEM_READ | unicorn.UC_HOOK_MEM_WRITE, meter.on_access)
    try:
        emulator.call(function, *(emulator.allocate(OPERAND_BYTES) for _ in range(3)))
    except Crash as error:
        raise ToolError(
            f"{function} crashed in the emulator: {error}", "Run `ntrugen test` on this spec."
        ) from error
    return meter.finish()


class _Meter:
    """Charges each instruction to the traced function, or to the one that it has called."""

    def __init__(self, emulator: Emulator, function: str) -> None:
        self._emulator, self._function = emulator, function
        self._names = {code.start: name for name, code in emulator.functions.items()}
        self._executed: dict[int, Instruction] = {}
        self._table_bytes: set[int] = set()
        self._parts: dict[str, Part] = defaultdict(Part, {function: Part(calls=1)})
        self._part = self._parts[function]
        self._return_address: int | None = None
        self._previous = Instruction(size=4)
        self._next = emulator.functions[function].start  # unless a branch is taken
        self._guarded = 0  # instructions left in an IT block
        self._straddling = 0
        self._lowest_sp = STACK.stop

    def on_instruction(self, _cpu: object, address: int, *_: object) -> None:
        if self._previous.names_sp:
            stack_pointer = self._emulator.cpu.reg_read(self._emulator.processor.stack_pointer)
            self._lowest_sp = min(self._lowest_sp, stack_pointer)
        # Unicorn hides the instructions whose condition fails. Each takes a cycle.
        while self._guarded and address != self._next:
            self._retire(Instruction(self._fetch(self._next).size), self._next)
        instruction = self._fetch(address)
        if address != self._next:
            self._part.cycles += refill_cycles(self._previous, instruction.straddles(address))
        self._follow_calls(address)
        self._retire(instruction, address)

    def on_access(self, _cpu: object, _kind: int, address: int, size: int, *_: object) -> None:
        self._part.cycles += misalignment_cycles(address, size)
        if address in self._emulator.image:
            self._table_bytes.update(range(address, address + size))

    def finish(self) -> Call:
        self._part.cycles += refill_cycles(self._previous, target_straddles=False)
        return Call(
            parts=dict(self._parts),
            straddling=self._straddling,
            stack=STACK.stop - self._lowest_sp,
            code=sum(instruction.size for instruction in self._executed.values()),
            tables=len(self._table_bytes),
        )

    def _fetch(self, address: int) -> Instruction:
        if address not in self._executed:
            self._executed[address] = decode_at(self._emulator, address)
        return self._executed[address]

    def _follow_calls(self, address: int) -> None:
        if address == self._return_address:
            self._return_address, self._part = None, self._parts[self._function]
        elif self._previous.calls and self._return_address is None:
            self._return_address = self._next
            self._part = self._parts[self._names.get(address, hex(address))]
            self._part.calls += 1

    def _retire(self, instruction: Instruction, address: int) -> None:
        self._part.cycles += cycles_after(self._previous, instruction)
        self._part.instructions += 1
        self._straddling += instruction.straddles(address)
        self._guarded = instruction.guards or max(0, self._guarded - 1)
        self._previous, self._next = instruction, address + instruction.size
