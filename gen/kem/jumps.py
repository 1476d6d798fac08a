"""How the inversion modulo an odd q groups its divsteps, as specs/jumps.toml gives it."""

import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from importlib.resources import files
from typing import Any

from ..contract import Contract, Counts, Ring, Shape, default_contract
from ..errors import Place
from ..spec.model import Kernel
from ..spec.reader import read_chain, read_modulus

_FILE = "jumps.toml"


@dataclass(frozen=True)
class Level:
    """A kernel that multiplies two polynomials by the matrix of a jump."""

    modulus: str
    chain: str = ""
    max_code: int | None = None


@dataclass(frozen=True)
class Jumps:
    """Each level but the last joins two jumps into one. The last applies those to the operands."""

    shortest: int  # steps
    levels: tuple[Level, ...]
    targets: Mapping[str, "Jumps"] = field(default_factory=dict, compare=False)  # with their own
    in_blocks: bool = False  # the last is only as long as the others, and goes a block at a time

    @property
    def steps(self) -> list[int]:
        """Of the jumps that each level takes."""
        return [self.shortest << depth for depth in range(len(self.levels))]

    def with_fewer_levels(self) -> list["Jumps"]:
        """Without the last, and then also without the first ones, whose steps it takes singly."""
        levels = self.levels[:-1]
        return [Jumps(self.shortest << k, levels[k:], in_blocks=True) for k in range(len(levels))]

    def contracts(self, q: int, padded: int) -> Iterator[Contract]:
        lengths = [*self.steps[1:], 2 * self.steps[-1] if self.in_blocks else padded]
        for level, steps, length in zip(self.levels, self.steps, lengths, strict=True):
            usual = default_contract("mul", Ring(q, read_modulus(level.modulus)))
            counts = Counts(result=length, left=steps, right=length)
            yield replace(usual, shape=Shape(2, 2), shorter=counts, label=f"jump{steps}")

    def kernels(self, q: int, padded: int) -> Iterator[Kernel]:
        for level, contract in zip(self.levels, self.contracts(q, padded), strict=True):
            yield Kernel(contract, read_chain(level.chain, _FILE), Place(_FILE, 1), level.max_code)

    def array_bytes(self, padded: int, kernels: Mapping[str, int]) -> int:
        """On the deepest path of invert_q.c.j2. `kernels` has the stack of each, by its name."""
        deepest = 14 * self.shortest  # four rows, of which two move, and a copy of one
        for steps in self.steps:
            matrices, pairs = (1, 4 * padded) if steps == self.steps[-1] else (2, 4 * steps)
            block = 12 * steps * (self.in_blocks and steps == self.steps[-1])
            kernel = block + kernels[f"jump{steps}"]
            deepest = 2 * (4 * steps * matrices + pairs) + max(deepest, kernel)
        return deepest


def bundled_jumps() -> dict[str, Jumps]:
    """By the scheme's name."""
    text = (files("ntrugen.specs") / _FILE).read_text(encoding="utf-8")
    return {name: _jumps(entry) for name, entry in tomllib.loads(text).items()}


def _jumps(entry: Mapping[str, Any]) -> Jumps:
    levels = [Level(**level) for level in entry["levels"]]
    if sizes := entry.get("max_code"):
        levels = [replace(level, max_code=size) for level, size in zip(levels, sizes, strict=True)]
    usual = {key: entry[key] for key in ("shortest", "levels")}
    targets = {name: _jumps(usual | own) for name, own in entry.get("targets", {}).items()}
    return Jumps(entry["shortest"], tuple(levels), targets)
