"""What a kernel promises its caller. The checker proves it and the harness tests it."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from .polynomial import Polynomial

Kind = Literal["mul", "mul_small", "mul3"]
CType = Literal["int8_t", "int16_t", "uint16_t"]

_TYPE_RANGES = {"int8_t": (-128, 127), "int16_t": (-32768, 32767), "uint16_t": (0, 65535)}


@dataclass(frozen=True)
class Ring:
    """Z_q[x]/(modulus), for an odd prime or a power of two q and a monic modulus."""

    q: int
    modulus: Polynomial

    @property
    def degree(self) -> int:
        return self.modulus.degree

    def __str__(self) -> str:
        return f"Z_{self.q}[x]/({self.modulus})"


@dataclass(frozen=True)
class Argument:
    """An array of coefficients, all within low..high."""

    name: str
    ctype: CType
    low: int
    high: int

    @property
    def size(self) -> int:
        return max(-self.low, self.high)

    @property
    def widest(self) -> "Argument":
        """With all that its type holds."""
        return Argument(self.name, self.ctype, *_TYPE_RANGES[self.ctype])


class Shape(NamedTuple):
    """Of the left operand, as a matrix of polynomials. The other two arguments are vectors."""

    rows: int = 1
    columns: int = 1


SINGLE = Shape()


class Counts(NamedTuple):
    """Of coefficients, for each argument."""

    result: int
    left: int
    right: int


@dataclass(frozen=True)
class Contract:
    """result = left * right in the ring, whose q is 3 for `mul3`."""

    kind: Kind
    ring: Ring
    result: Argument
    left: Argument
    right: Argument
    shape: Shape = SINGLE

    # Only a KEM's own kernels have these.
    label: str = ""  # in place of the kind, in its name
    shorter: Counts | None = None  # than the ring: its lowest. An operand's others are zeros.

    @property
    def name(self) -> str:
        return self.label or self.kind

    @property
    def lengths(self) -> Counts:
        """Of each polynomial."""
        return self.shorter or Counts(*[self.ring.degree] * 3)

    @property
    def sizes(self) -> Counts:
        """Of each array."""
        (rows, columns), (result, left, right) = self.shape, self.lengths
        return Counts(rows * result, rows * columns * left, columns * right)

    def lifted_size(self, operand: Argument) -> int:
        """How large it is as an integer, once what has no meaning in the ring is taken off."""
        wraps = self.kind == "mul3" or operand.ctype == "uint16_t"
        return min(operand.size, self.ring.q // 2) if wraps else operand.size


def default_contract(kind: Kind, ring: Ring) -> Contract:
    if kind == "mul3":
        # A malformed secret key decodes to +2, so small operands may hold it.
        left, right = (Argument(name, "int8_t", -1, 2) for name in "fg")
        return Contract(kind, Ring(3, ring.modulus), Argument("h", "int8_t", -1, 1), left, right)
    if ring.q % 2:
        half = ring.q // 2
        result, left, right = (Argument(name, "int16_t", -half, half) for name in "hfg")
    else:
        result = Argument("r", "uint16_t", 0, ring.q - 1)
        left, right = (Argument(name, "uint16_t", 0, 0xFFFF) for name in "ab")
    if kind == "mul_small":
        right = Argument("g", "int8_t", -1, 2)
    return Contract(kind, ring, result, left, right)
