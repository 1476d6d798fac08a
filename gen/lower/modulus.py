"""Barrett and Montgomery arithmetic for one q: the constants, and how large the results can be."""

from dataclasses import dataclass
from functools import cached_property

from ..polynomial import centred

LIMIT = (1 << 15) - 1
WIDE_LIMIT = (1 << 31) - 1


@dataclass(frozen=True)
class Modulus:
    q: int

    @property
    def odd(self) -> bool:
        return self.q % 2 == 1

    def quotient(self, factor: int, bits: int = 15) -> int:
        """factor / q, with that many bits after the point."""
        return ((factor << bits + 1) + self.q) // (2 * self.q)

    def after_barrett(self, size: int, factor: int = 1, bits: int = 15) -> int:
        error = abs((factor << bits) - self.quotient(factor, bits) * self.q)
        return ((self.q << bits - 1) + size * error >> bits) + 1

    @cached_property
    def shift(self) -> int:
        """The power of two that stands in best for q."""
        below = self.q.bit_length() - 1
        return min(below, below + 1, key=lambda s: abs((1 << s) - self.q) << below + 1 - s)

    def after_shift(self, size: int) -> int:
        error = abs((1 << self.shift) - self.q)
        return ((self.q << self.shift - 1) + size * error >> self.shift) + 1

    def montgomery_form(self, factor: int) -> int:
        return centred(factor << 16, self.q)

    @cached_property
    def montgomery_inverse(self) -> int:
        return centred(-pow(self.q, -1, 1 << 16), 1 << 16)

    @cached_property
    def montgomery_limit(self) -> int:
        return WIDE_LIMIT - (self.q << 15) - (1 << 17)

    def after_montgomery(self, size: int) -> int:
        return (size + (self.q << 15) >> 16) + 1

    @cached_property
    def reduced(self) -> int:
        """A size to which repeated reductions are sure to bring any value."""
        return 3 * self.q // 4 + 3
