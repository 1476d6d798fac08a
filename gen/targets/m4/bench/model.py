"""The cycles of Cortex-M4 instructions, with memory that never makes them wait.

docs/cortex-m4.md says what is left out. Importing this needs the [arm] extra.
"""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from typing import Any

import capstone

from ....cores.cortex_m4 import CORE
from ....toolchain.emulator import Emulator

_SLOW = dict.fromkeys(("sdiv", "udiv"), CORE.divide)
_SLOW |= dict.fromkeys(("tbb", "tbh"), CORE.table_branch)
_RESTORING = ("pop", "ldr", "ldm")
_MULTIPLE = re.compile("v?(push|pop|ldm|stm)")
_SINGLE = re.compile("v?(ldr|str)(d|s?[bh])?")

_DECODER = capstone.Cs(capstone.CS_ARCH_ARM, capstone.CS_MODE_THUMB | capstone.CS_MODE_MCLASS)
_DECODER.detail = True


class Kind(Enum):
    LOAD = auto()  # of one word or less, like STORE
    STORE = auto()
    IF_THEN = auto()
    BRANCH = auto()  # to an address that the instruction holds
    OTHER = auto()


@dataclass(frozen=True)
class Instruction:
    size: int
    kind: Kind = Kind.OTHER
    cycles: int = 1  # before any effect of a neighbour
    address: frozenset[int] = frozenset()  # the registers that form its address
    results: frozenset[int] = frozenset()  # those that it writes, but for a written-back base
    guards: int = 0  # the length of the block that an IT opens
    calls: bool = False
    names_sp: bool = False
    jumps: bool = False  # it may go elsewhere than to the next
    returns: bool = False
    access: int = 0  # the bytes of a single load or store

    def straddles(self, address: int) -> bool:
        return self.size == 4 and address % 4 == 2


def decode_at(emulator: Emulator, address: int) -> Instruction:
    first_half = int.from_bytes(emulator.cpu.mem_read(address, 2), "little")
    return decode(bytes(emulator.cpu.mem_read(address, 4 if first_half >> 11 >= 0b11101 else 2)))


@lru_cache(maxsize=1 << 16)
def decode(code: bytes) -> Instruction:
    (decoded,) = _DECODER.disasm(code, 0)
    name = decoded.insn_name()
    if name == "it":
        return Instruction(len(code), Kind.IF_THEN, guards=len(decoded.mnemonic) - 1)
    memory = [each.mem for each in decoded.operands if each.type == capstone.arm.ARM_OP_MEM]
    registers = [each.reg for each in decoded.operands if each.type == capstone.arm.ARM_OP_REG]
    if _SINGLE.fullmatch(name):
        loaded = registers[: 2 if name == "ldrd" else 1]
        results = loaded if "ldr" in name else []
    else:
        results = decoded.regs_access()[1]
    kind, cycles = _timing(name, [decoded.reg_name(register) for register in registers], memory)
    writes_pc = capstone.arm.ARM_REG_PC in results or (name == "pop" and "pc" in decoded.op_str)
    is_single = kind in (Kind.LOAD, Kind.STORE)
    return Instruction(
        len(code),
        kind,
        cycles,
        address=frozenset(r for each in memory for r in (each.base, each.index) if r),
        results=frozenset(results),
        calls=name in ("bl", "blx"),
        names_sp="sp" in decoded.op_str or "push" in name or "pop" in name,
        jumps=kind is Kind.BRANCH or writes_pc or name in ("bx", "blx", "tbb", "tbh"),
        returns=(name == "bx" and decoded.op_str == "lr") or (writes_pc and name in _RESTORING),
        access={"b": 1, "h": 2}.get(name[-1], 4) * is_single,
    )


def _timing(name: str, registers: list[str], memory: list[Any]) -> tuple[Kind, int]:
    if _MULTIPLE.match(name):
        moved = registers if "push" in name or "pop" in name else registers[1:]
        return Kind.OTHER, 1 + sum(2 if register.startswith("d") else 1 for register in moved)
    if _SINGLE.fullmatch(name):
        if name in ("ldrd", "strd") or registers[0].startswith("d"):
            return Kind.OTHER, CORE.double_access
        if "ldr" in name:
            return Kind.LOAD, CORE.load
        return Kind.STORE, CORE.indexed_store if name == "vstr" or memory[0].index else 1
    if name == "vmov" and len(registers) > 2:
        return Kind.OTHER, CORE.double_move
    if name in ("b", "bl", "cbz", "cbnz"):
        return Kind.BRANCH, 1
    return Kind.OTHER, _SLOW.get(name, 1)


def cycles_after(previous: Instruction, instruction: Instruction) -> int:
    if instruction.kind is Kind.IF_THEN and previous.size == 2:
        return 0  # folded into the instruction before it
    if instruction.address & previous.results:
        # Nothing is forwarded into an address, and two such loads do not overlap.
        return instruction.cycles + CORE.address_wait * (previous.kind is not Kind.LOAD)
    if previous.kind is Kind.STORE and instruction.kind is Kind.LOAD:
        return instruction.cycles + CORE.write_wait
    if previous.kind is Kind.LOAD and instruction.kind in (Kind.LOAD, Kind.STORE):
        return max(1, instruction.cycles - CORE.overlap)
    return instruction.cycles


def refill_cycles(jump: Instruction, target_straddles: bool) -> int:
    """What a taken branch adds."""
    return CORE.refill - CORE.early_fetch * (jump.kind is Kind.BRANCH) + target_straddles


def misalignment_cycles(address: int, size: int) -> int:
    """A misaligned access is split into two or three."""
    if size not in (2, 4) or address % size == 0:
        return 0
    return 2 if size == 4 and address % 2 else 1
