"""The standard rings, by name."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from ..contract import Kind, Ring
from ..errors import Error
from .fields import read_option, suggest
from .reader import read_modulus, read_q
from .text import normalise, plain, quote
from .values import read_polynomial

_EXAMPLE = 'Name a standard ring, or give both q and a modulus: --q 7681 --modulus "x^256 + 1".'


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


def read_ring(name: str | None, q: int | str | None, modulus: str | None) -> StandardRing:
    """From a command's options."""
    found = _bare(q, modulus) if name is None else _standard(name)
    if name is not None and (q, modulus) != (None, None):
        raise Error(f"{found.name} has its own q and modulus", _EXAMPLE)
    return found


def _standard(name: str) -> StandardRing:
    rings, word = standard_rings(), normalise(name).replace("_", "")
    if word not in rings:
        remedy = f"{suggest(word, rings)} For any other ring, give --q and --modulus."
        raise Error(f"{quote(name)} is not a standard ring", remedy)
    return rings[word]


def _bare(q: int | str | None, modulus: str | None) -> StandardRing:
    number = read_option("q", q, lambda value: read_q(plain(str(value))))
    polynomial = read_option("modulus", modulus, lambda value: read_modulus(plain(str(value))))
    if number is None or polynomial is None:
        missing = "modulus" if number else "q" if polynomial else "ring"
        raise Error(f"no {missing} was given", _EXAMPLE)
    return StandardRing(f"q{number}_n{polynomial.degree}", Ring(number, polynomial), ("mul",))
