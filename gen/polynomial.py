"""Polynomials with known integer coefficients, such as a ring's modulus."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self


def centred(value: int, modulus: int) -> int:
    """The representative in (-modulus/2, modulus/2]."""
    value %= modulus
    return value - modulus if 2 * value > modulus else value


@dataclass(frozen=True)
class Polynomial:
    terms: tuple[tuple[int, int], ...]  # (exponent, nonzero coefficient), highest exponent first

    @classmethod
    def of(cls, terms: Mapping[int, int]) -> Self:
        return cls(tuple(sorted(((e, c) for e, c in terms.items() if c), reverse=True)))

    @property
    def degree(self) -> int:
        return self.terms[0][0] if self.terms else -1

    def __getitem__(self, exponent: int) -> int:
        return dict(self.terms).get(exponent, 0)

    def modulo(self, q: int) -> Self:
        return self.of({e: centred(c, q) for e, c in self.terms})

    def spell(self, variable: str) -> str:
        text = ""
        for exponent, coefficient in self.terms:
            power = {0: "", 1: variable}.get(exponent, f"{variable}^{exponent}")
            size = "" if abs(coefficient) == 1 and power else str(abs(coefficient))
            signs = (" + ", " - ") if text else ("", "-")
            text += signs[coefficient < 0] + f"{size} {power}".strip()
        return text or "0"

    def __str__(self) -> str:
        return self.spell("x")
