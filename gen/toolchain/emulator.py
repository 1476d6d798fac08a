"""Bare AArch64 and Cortex-M4 programs under Unicorn. Importing this needs the [arm] extra."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from enum import IntEnum
from pathlib import Path

import unicorn
from elftools.elf.constants import P_FLAGS, SH_FLAGS
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection
from unicorn import UcError  # type: ignore[attr-defined]

from ..errors import ToolError
from . import tools
from .processors import BY_ELF_MACHINE
from .tools import Outcome

STACK = range(0x7000_0000, 0x7400_0000)
OPERAND_BYTES = 1 << 16  # room for any argument of a kernel
_HEAP = 0x6000_0000
_RETURN = 0x3000_0000  # where a Cortex-M4 may run code
_PAGE = 4096
_DATA = unicorn.UC_PROT_READ | unicorn.UC_PROT_WRITE
_CODE = unicorn.UC_PROT_READ | unicorn.UC_PROT_EXEC
_SUPERVISOR_CALL = 2  # the exception's number in Unicorn
_RETRY_SECONDS = 0.01


class Crash(Exception):
    """The emulated program did something forbidden."""


class Emulator:
    """A program in memory, with a stack. Everything else is unmapped."""

    def __init__(self, program: Path) -> None:
        with program.open("rb") as stream:
            elf = ELFFile(stream)
            self.processor = BY_ELF_MACHINE[elf["e_machine"]]
            self.cpu = self.processor.start()
            self._load(elf)
            self.functions = _functions(elf)
        self.cpu.mem_map(STACK.start, len(STACK), _DATA)
        self.cpu.mem_map(_RETURN, _PAGE)
        self._unused = _HEAP
        # If this is set, a hook that stops the emulation only pauses it for a call of this.
        self.on_pause: Callable[[], None] | None = None

    def _load(self, elf: ELFFile) -> None:
        """Only the pages of writable segments can be written."""
        segments = list(elf.iter_segments("PT_LOAD"))
        spans = [_pages(segment["p_vaddr"], segment["p_memsz"]) for segment in segments]
        self.image = range(min(s.start for s in spans), max(s.stop for s in spans))
        self.cpu.mem_map(self.image.start, len(self.image), _CODE)
        for segment, span in zip(segments, spans, strict=True):
            self.cpu.mem_write(segment["p_vaddr"], segment.data())
            if span and segment["p_flags"] & P_FLAGS.PF_W:
                self.cpu.mem_protect(span.start, len(span), _DATA)

    def allocate(self, size: int) -> int:
        """Zeroed pages, with as many unmapped ones before and after them."""
        address = self._unused + size
        self._unused += 3 * size
        self.cpu.mem_map(address, size, _DATA)
        return address

    def call(self, function: str, *arguments: int) -> None:
        processor = self.processor
        for register, value in zip(processor.arguments, arguments, strict=False):
            self.cpu.reg_write(register, value)
        self.cpu.reg_write(processor.stack_pointer, STACK.stop)
        self.cpu.reg_write(processor.link, _RETURN | processor.thumb_bit)
        counter = self.functions[function].start
        deadline = time.monotonic() + tools.PATIENCE_SECONDS
        while True:
            try:
                self._run(counter, deadline)
            except UcError as error:
                raise Crash(str(error)) from error
            except TimeoutError as error:
                raise tools.out_of_patience(function) from error
            counter = self.cpu.reg_read(processor.counter)
            if counter == _RETURN or self.on_pause is None:
                return
            self.on_pause()

    def _run(self, start: int, deadline: float) -> None:
        """In a thread of its own, since Python cannot see Ctrl-C from inside Unicorn."""
        with ThreadPoolExecutor(1) as thread:
            thread.submit(int).result()  # Ctrl-C while it starts would lose hold of the thread
            try:
                address = start | self.processor.thumb_bit
                running = thread.submit(self.cpu.emu_start, address, _RETURN)
                # A signal that comes just before a wait begins is seen only when that ends.
                while wait([running], _RETRY_SECONDS).not_done and time.monotonic() < deadline:
                    pass
                running.result(timeout=0)
            finally:
                idle = thread.submit(int)
                while wait([idle], _RETRY_SECONDS).not_done:  # a stop before the start is lost
                    self.cpu.emu_stop()

    def running(self) -> str:
        """The function that holds the program counter."""
        counter = self.cpu.reg_read(self.processor.counter)
        inside = (name for name, code in self.functions.items() if counter in code)
        return next(inside, hex(counter))


def flash_bytes(file: Path) -> int:
    """The code and constants of an object or a program."""
    with file.open("rb") as stream:
        sections = ELFFile(stream).iter_sections("SHT_PROGBITS")
        return sum(each["sh_size"] for each in sections if each["sh_flags"] & SH_FLAGS.SHF_ALLOC)


def _pages(start: int, size: int) -> range:
    return range(start // _PAGE * _PAGE, (start + size + _PAGE - 1) // _PAGE * _PAGE)


def _functions(elf: ELFFile) -> dict[str, range]:
    """The low bit of a symbol marks Thumb code, and is no part of the address."""
    table = elf.get_section_by_name(".symtab")
    if not isinstance(table, SymbolTableSection):
        raise ToolError("the compiled program has no symbols", "Build it without stripping them.")
    return {
        symbol.name: range(start := symbol["st_value"] & ~1, start + symbol["st_size"])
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
        processor = self._emulator.processor
        if number != _SUPERVISOR_CALL:
            self._crash(f"a trap, or an instruction that {processor.name} lacks")
            return
        service, first, second, third = map(self._cpu.reg_read, processor.arguments[:4])
        match Service(service):
            case Service.EXIT:
                self._status = first
                self._cpu.emu_stop()
            case Service.WRITE:
                self._output += self._cpu.mem_read(first, second)
            case Service.MAP:
                self._cpu.reg_write(processor.arguments[0], self._emulator.allocate(first))
            case Service.PROTECT:
                self._cpu.mem_protect(first, second, _DATA if third else unicorn.UC_PROT_READ)

    def _crash(self, cause: str) -> None:
        self._output += f"{self._emulator.running()}: stopped by {cause}\n".encode()
        self._status = 1
        self._cpu.emu_stop()
