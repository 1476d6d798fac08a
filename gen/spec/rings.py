"""The standard rings, by name."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from ..contract import Kind, Ring
from .values import read_polynomial


@dataclass(frozen=True)
class StandardRing:
    name: str
    ring: Ring
    kinds: tuple[Kind, ...]  # the kernels that its schemes call


@cache
def standard_rings() -> dict[str, StandardRing]:
    """Each under its own name, and under those of other schemes that use it."""
    found = {}
    text = (files("ntrugen.specs") / "rings.toml").read_text(encoding="utf-8")
    for name, entry in tomllib.loads(text).items():
        ring = Ring(entry["q"], read_polynomial(entry["modulus"]))
        for alias in (name, *entry.get("aliases", ())):
            found[alias] = StandardRing(name, ring, tuple(entry["kernels"]))
    return found
