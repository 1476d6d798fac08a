"""Bare AArch64 programs under Unicorn. Importing this needs the [arm] extra."""

from enum import IntEnum
from pathlib import Path
from typing import Any

import unicorn
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection
from unicorn import Uc, UcError  # type: ignore[attr-defined]
from unicorn import arm64_const as arm

from ..errors import ToolError
from . import tools
from .tools import Outcome

STACK = range(0x7000_0000, 0x7400_0000)
_HEAP = 0x6000_0000
_RETURN = 0x5000_0000
_PAGE = 4096
_ARGUMENTS = (arm.UC_ARM64_REG_X0, arm.UC_ARM64_REG_X1, arm.UC_ARM64_REG_X2, arm.UC_ARM64_REG_X3)
_DATA = unicorn.UC_PROT_READ | unicorn.UC_PROT_WRITE
_SUPERVISOR_CALL = 2  # the exception's number in Unicorn


class Crash(Exception):
    """The emulated program did something forbidden."""


class Emulator:
    """A program in memory, with a stack. Everything else is unmapped."""

    def __init__(self, program: Path) -> None:
        self.cpu = _cortex_a72()
        self.cpu.mem_map(STACK.start, len(STACK), _DATA)
        self.cpu.mem_map(_RETURN, _PAGE)
        self._unused = _HEAP
        with program.open("rb") as stream:
            elf = ELFFile(stream)
            self._load(elf)
            self.functions = _functions(elf)

    def _load(self, elf: ELFFile) -> None:
        segments = list(elf.iter_segments("PT_LOAD"))
        start = min(segment["p_vaddr"] for segment in segments) // _PAGE * _PAGE
        end = max(segment["p_vaddr"] + segment["p_memsz"] for segment in segments)
        self.cpu.mem_map(start, (end - start) // _PAGE * _PAGE + _PAGE)
        for segment in segments:
            self.cpu.mem_write(segment["p_vaddr"], segment.data())

    def allocate(self, size: int) -> int:
        """Zeroed pages, with as many unmapped ones before and after them."""
        address = self._unused + size
        self._unused += 3 * size
        self.cpu.mem_map(address, size, _DATA)
        return address

    def call(self, function: str, *arguments: int) -> None:
        for register, value in zip(_ARGUMENTS, arguments, strict=False):
            self.cpu.reg_write(register, value)
        self.cpu.reg_write(arm.UC_ARM64_REG_SP, STACK.stop)
        self.cpu.reg_write(arm.UC_ARM64_REG_LR, _RETURN)
        microseconds = tools.PATIENCE_SECONDS * 10**6
        try:
            self.cpu.emu_start(self.functions[function].start, _RETURN, timeout=microseconds)
        except UcError as error:
            raise Crash(str(error)) from error
        if self.cpu.query(unicorn.UC_QUERY_TIMEOUT):
            raise tools.out_of_patience(function)


def _cortex_a72() -> Any:
    """Unicorn's own annotations do not reach mypy."""
    cpu = Uc(unicorn.UC_ARCH_ARM64, unicorn.UC_MODE_ARM)  # type: ignore[no-untyped-call]
    cpu.ctl_set_cpu_model(arm.UC_CPU_ARM64_A72)  # type: ignore[no-untyped-call]
    return cpu


def _functions(elf: ELFFile) -> dict[str, range]:
    table = elf.get_section_by_name(".symtab")
    if not isinstance(table, SymbolTableSection):
        raise ToolError("the compiled program has no symbols", "Build it without stripping them.")
    return {
        symbol.name: range(symbol["st_value"], symbol["st_value"] + symbol["st_size"])
        for symbol in table.iter_symbols()
        if symbol["st_info"]["type"] == "STT_FUNC"
    }


class Service(IntEnum):
    """As in c_harness/bare/platform.c."""

    EXIT = 0
    WRITE = 1
    MAP = 2
    PROTECT = 3


class BareHarness:
    """What an operating system would do for the harness: its output, its pages and its faults."""

    def __init__(self, program: Path) -> None:
        self._emulator = Emulator(program)
        self._cpu = self._emulator.cpu
        self._output = bytearray()
        self._status = 0
        self._fault: int | None = None
        self._cpu.hook_add(unicorn.UC_HOOK_INTR, self._on_exception)
        self._cpu.hook_add(unicorn.UC_HOOK_MEM_INVALID, self._on_fault)

    def run(self) -> Outcome:
        try:
            self._emulator.call("harness_run")
        except Crash as error:
            if self._fault is None:
                self._crash(str(error))
            else:
                self._emulator.call("harness_fault", self._fault)
        return Outcome(self._status, self._output.decode())

    def _on_fault(self, _cpu: object, _access: int, address: int, *_: object) -> bool:
        if self._fault is None:
            self._fault = address
        return False  # not repaired, so the emulation stops

    def _on_exception(self, _cpu: object, number: int, _data: object) -> None:
        if number != _SUPERVISOR_CALL:
            self._crash("a trap, or an instruction that Armv8.0 lacks")
            return
        service, first, second, third = map(self._cpu.reg_read, _ARGUMENTS)
        match Service(service):
            case Service.EXIT:
                self._status = first
                self._cpu.emu_stop()
            case Service.WRITE:
                self._output += self._cpu.mem_read(first, second)
            case Service.MAP:
                self._cpu.reg_write(_ARGUMENTS[0], self._emulator.allocate(first))
            case Service.PROTECT:
                self._cpu.mem_protect(first, second, _DATA if third else unicorn.UC_PROT_READ)

    def _crash(self, cause: str) -> None:
        counter = self._cpu.reg_read(arm.UC_ARM64_REG_PC)
        inside = (name for name, code in self._emulator.functions.items() if counter in code)
        self._output += f"{next(inside, hex(counter))}: stopped by {cause}\n".encode()
        self._status = 1
        self._cpu.emu_stop()
