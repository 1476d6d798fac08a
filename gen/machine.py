"""The machine program: loops of vector instructions over a few arrays.

Lowering makes one, scheduling rearranges it, the checker proves it and the printer spells it.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import Literal

LANES, LANE_BITS = 8, 16

Unit = Literal["simple", "shift", "shift_slow", "mul", "mul_q", "load", "store", "pointer"]
Row = tuple[str, Unit, *tuple[int, ...]]


def _label(family: str, bits: int, whole: bool) -> str:
    return family + {16: "", 32: "32"}[bits] + "_whole" * whole


def _variants(rows: Iterable[Row], bits: int, whole: bool = False) -> Iterator[tuple[str, Row]]:
    """More members for Op, by name. A variant runs on its family's unit."""
    for family, unit, *traits in rows:
        label = _label(family, bits, whole)
        yield label.upper(), (label, unit, *traits[: 2 if whole else 3])


class Op(Enum):
    """An instruction on 128-bit registers, which hold eight 16-bit lanes unless it says otherwise.

    Each is one AArch64 instruction, named in the comment where the names differ. Sums and low
    products wrap. In the comments a, b and c are the operands, in order, and i is the immediate.
    """

    # name, unit, operands, whether the result replaces a, whether the last operand gives one lane
    LOAD = "load", "load", 0
    LOAD_BYTES = "load_bytes", "load", 0  # eight bytes into the low half, zero above
    LOAD_LANE = "load_lane", "load", 1, True  # into lane i of a
    LOAD_BYTE_LANE = "load_byte_lane", "load", 1, True  # into byte i of a
    STORE = "store", "store", 1
    STORE_BYTES = "store_bytes", "store", 1  # the low eight bytes
    STORE_LANE = "store_lane", "store", 1  # lane i
    STORE_BYTE_LANE = "store_byte_lane", "store", 1  # byte i
    ADVANCE = "advance", "pointer", 0  # moves a pointer to its place in the next round

    ZERO = "zero", "simple", 0  # movi
    COPY = "copy", "simple", 1  # mov
    EXT = "ext", "simple", 2  # lanes i..7 of a, then lanes 0..i-1 of b
    UZP1 = "uzp1", "simple", 2  # the even lanes of a, then of b
    UZP2 = "uzp2", "simple", 2  # the odd lanes
    WIDEN = "widen", "shift", 1  # sxtl: the low eight bytes, sign-extended
    NARROW = "narrow", "simple", 1  # xtn: each lane's low byte into the low half, zero above

    ADD = "add", "simple", 2
    SUB = "sub", "simple", 2
    NEG = "neg", "simple", 1
    AND = "and", "simple", 2
    ORR = "orr", "simple", 2
    CMGT = "cmgt", "simple", 2  # all ones where a > b, signed
    SHL = "shl", "shift", 1
    USHR = "ushr", "shift", 1
    SSHR = "sshr", "shift", 1
    SRSHR = "srshr", "shift_slow", 1  # (a + 2^(i-1)) >> i

    MUL = "mul", "mul_q", 2, False, True  # a * b[i]
    MLA = "mla", "mul_q", 3, True, True  # a + b * c[i]
    MLS = "mls", "mul_q", 3, True, True  # a - b * c[i]
    SQDMULH = "sqdmulh", "mul_q", 2, False, True  # 2 * a * b[i] >> 16, saturating
    SQRDMULH = "sqrdmulh", "mul_q", 2, False, True  # (2 * a * b[i] + 2^15) >> 16, saturating

    # Four 32-bit lanes from signed 16-bit ones: lanes 0..3 of the factor, or with "2" lanes 4..7.
    SMULL = "smull", "mul", 2, False, True
    SMULL2 = "smull2", "mul", 2, False, True
    SMLAL = "smlal", "mul", 3, True, True
    SMLAL2 = "smlal2", "mul", 3, True, True
    SMLSL = "smlsl", "mul", 3, True, True
    SMLSL2 = "smlsl2", "mul", 3, True, True

    # The same on four 32-bit lanes. Long products have two 64-bit ones, WIDEN extends the low four
    # 16-bit lanes, and a load or a store moves just four elements, with zero above them.
    ADD32 = "add32", "simple", 2
    SUB32 = "sub32", "simple", 2
    SQRDMULH32 = "sqrdmulh32", "mul_q", 2, False, True
    _ignore_ = "products name row"
    products = MUL, MLA, MLS, SMULL, SMULL2, SMLAL, SMLAL2, SMLSL, SMLSL2
    for name, row in (
        *_variants((LOAD, LOAD_BYTES, STORE, UZP1, UZP2, WIDEN), 32),
        *_variants((NEG, SHL, SSHR, SRSHR, *products), 32),
        # A whole product takes each lane of its last operand in turn, in place of lane i.
        *_variants((SQRDMULH, *products), 16, whole=True),
        *_variants((SQRDMULH, *products), 32, whole=True),
    ):
        vars()[name] = row

    def __init__(
        self, label: str, unit: Unit, arity: int, accumulates: bool = False, by_lane: bool = False
    ) -> None:
        self.label, self.unit, self.arity = label, unit, arity
        self.accumulates, self.by_lane = accumulates, by_lane
        self.bits = 32 if "32" in label else 16

    @cached_property
    def family(self) -> "Op":
        """The member of which this is a variant, or else itself."""
        return Op[self.name.removesuffix("_WHOLE").removesuffix("32")]

    def variant(self, bits: int = 16, whole: bool = False) -> "Op":
        return Op[_label(self.family.label, bits, whole).upper()]


class Array(Enum):
    """The memory that a program may touch. The last three hold 16-bit elements."""

    RESULT = "result"
    LEFT = "left"
    RIGHT = "right"
    SCRATCH = "scratch"  # shared by the stages of one call
    CONSTANTS = "constants"  # the stage's own, read-only
    SPILL = "spill"  # the stage's own


Location = tuple[Array, int]  # an index, counted in the array's elements

# A pointer's location in each round, or just one if it never moves. It starts at the first, and
# ADVANCE takes it to the next, and from the last back to the first. Its arrays share one C type.
Pointer = tuple[Location, ...]


@dataclass(frozen=True, slots=True)
class Instruction:
    """Registers are numbers: a new one for each result until scheduling, and 0..31 after it."""

    op: Op
    result: int | None = None
    operands: tuple[int, ...] = ()
    immediate: int = 0
    pointer: int | None = None  # an index into the stage's pointers
    offset: int = 0  # in elements, from that pointer


@dataclass(frozen=True)
class Stage:
    """`setup` runs once and then `body` runs `rounds` times.

    The body reads only registers that it has written in the same round, or that the setup wrote.
    Spills apart, no round reads a location that the same round writes, and where two of its stores
    overlap they agree, so its loads and stores may run in any order.
    """

    name: str  # a C identifier, unique within the program
    notes: tuple[str, ...]  # sentences for the comment above its function
    rounds: int
    pointers: tuple[Pointer, ...]
    constants: tuple[int, ...]  # signed 16-bit values
    setup: tuple[Instruction, ...]
    body: tuple[Instruction, ...]
    spill: int = 0  # elements


@dataclass(frozen=True)
class Program:
    """One kernel. It computes modulo `modulus`, which for `mul3` is not its contract's."""

    modulus: int
    scratch: int  # elements
    stages: tuple[Stage, ...]
