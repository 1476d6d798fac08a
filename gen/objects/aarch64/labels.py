"""What each byte of the registers and of memory may depend on, as a call goes on."""

from typing import Final, NamedTuple

from .decode import SP
from .image import Image
from .memory import MAX_STACK
from .stops import Fault, Stop, Unfixed

# A byte's label. That of a register is a number with one such byte for each of its own.
PUBLIC: Final = 0  # the same in every call
SECRET: Final = 1
JUNK: Final = 2  # what the caller left there
ANSWER: Final = 4  # the secret that decides whether to try again

VECTORS, FLAGS = SP + 1, SP + 33  # the numbers of v0 and of the flags
ONES = [int.from_bytes(b"\1" * size) for size in range(17)]  # times a label, so many bytes of it
SECRETS = ONES[16] * SECRET

_FREED = bytes([JUNK, *range(1, 256)])  # a signal handler may overwrite them, or may not


class Leak(Stop):
    """A secret may show."""


class Array(NamedTuple):
    name: str
    size: int
    is_result: bool


def joined(labels: int) -> int:
    """The label of what is computed from all these bytes."""
    if not labels or labels & SECRETS:
        return SECRET if labels else PUBLIC
    return ANSWER if not labels & SECRETS * JUNK else SECRET if labels & SECRETS * ANSWER else JUNK


class Labels:
    def __init__(self, image: Image, arrays: dict[int, Array], top: int) -> None:
        """The arrays are by their addresses, and the stack starts below `top`."""
        self.registers = [JUNK * ONES[8]] * VECTORS + [JUNK * ONES[16]] * 32 + [JUNK]
        self.stack, self.bottom = bytearray([JUNK]) * MAX_STACK, top - MAX_STACK
        self.sp = self.lowest = self.top = top
        self.arrays = {
            address: (array, bytearray([JUNK if array.is_result else SECRET]) * array.size)
            for address, array in arrays.items()
        }
        self.may_decide = False  # whether the next branch on the answer is the declared one
        self._image = image
        self._offsets = [span for name, span in image.areas if name in (".got", ".got.plt")]

    def require_public(self, labels: int, what: str) -> None:
        if joined(labels) == JUNK:
            raise Stop(f"{what} depends on what nothing has written")
        if labels:
            raise Leak(what)

    def move_stack(self, sp: int) -> None:
        if not self.bottom <= sp <= self.top:
            raise Stop(f"the stack pointer is {sp - self.top:+,} from where it started")
        if sp > self.sp:
            freed = slice(self.sp - self.bottom, sp - self.bottom)
            self.stack[freed] = self.stack[freed].translate(_FREED)
        self.sp, self.lowest = sp, min(sp, self.lowest)

    def load(self, address: int, size: int) -> bytearray:
        if self.sp <= address <= self.top - size:
            return self.stack[address - self.bottom : address - self.bottom + size]
        if section := self._image.section(address, size):
            if section.writable and not self._is_set_by_loader(address, size):
                raise Unfixed(f"it reads the writable {self._image.describe(address)}")
        elif (address, size) != (self._image.canary, 8):
            _, cells, start = self._locate(address, size, "reads")
            return cells[start : start + size]
        return bytearray(size)

    def store(self, address: int, labels: bytes | bytearray) -> None:
        size, cells, start = len(labels), self.stack, address - self.bottom
        if not self.sp <= address <= self.top - size:
            array, cells, start = self._locate(address, size, "writes")
            if not array.is_result:
                raise Fault(f"it writes to the input {array.name}, at byte {start}")
        cells[start : start + size] = labels

    def residue(self) -> list[int]:
        """The addresses in the stack that may hold something of a secret."""
        used = self.stack[self.lowest - self.bottom :]
        return [at for at, label in enumerate(used, self.lowest) if label in (SECRET, ANSWER)]

    def _is_set_by_loader(self, address: int, size: int) -> bool:
        last = address + size - 1
        in_offsets = any(address in span and last in span for span in self._offsets)
        return in_offsets or (address, size) == (self._image.canary, 8)

    def _locate(self, address: int, size: int, verb: str) -> tuple[Array, bytearray, int]:
        if self.bottom <= address < self.sp:
            raise Fault(f"it {verb} {self.sp - address} bytes below the stack pointer")
        for first, (array, cells) in self.arrays.items():
            if 0 <= (start := address - first) <= array.size - size:
                return array, cells, start
            if abs(start) < 2 * array.size:
                span = f"bytes {start}..{start + size - 1} of {array.name}"
                raise Fault(f"it {verb} {span}, which has only {array.size}")
        raise Fault(f"it {verb} outside its arguments, tables and own stack")
