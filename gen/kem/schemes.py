"""The parameter sets of specs/schemes.toml, and the sizes that follow from them."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.resources import files
from typing import Literal

from ..contract import Contract, Kind, Ring, Shape, default_contract
from ..errors import Error
from ..polynomial import Polynomial
from ..spec.fields import suggest
from ..spec.text import quote
from ..targets import target_named
from ..targets.target import KemVectors
from .jumps import Jumps, bundled_jumps
from .radix import Encoding, encoding
from .sorting import Sorting, sorting
from .word_sorting import WordSorting

Family = Literal["sntrup", "ntrulpr", "ntruhps", "ntruhrss"]

# The arguments of each: its results, and then its inputs.
OPERATIONS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "keypair": (("pk", "sk"), ()),
    "enc": (("ct", "ss"), ("pk",)),
    "dec": (("ss",), ("ct", "sk")),
}

_MOST_LANES = 16
_HASH_BYTES = _SEED_BYTES = 32
_TOP_BYTES = 128  # four bits for each of NTRU LPRime's 256 input bits

_KERNELS: dict[Family, tuple[Kind, ...]] = {
    "sntrup": ("mul_small", "mul3"),
    "ntrulpr": ("mul_small",),
    "ntruhps": ("mul",),
    "ntruhrss": ("mul",),
}


def ceiling(dividend: int, divisor: int) -> int:
    return -(-dividend // divisor)


@dataclass(frozen=True)
class Scheme:
    name: str
    family: Family
    spec: str
    n: int
    q: int
    weight: int | None = None
    tau: Sequence[int] = field(default=(), compare=False)
    hosts: Sequence[str] = field(default=("pqclean", "supercop"), compare=False)
    jumps: Jumps | None = None  # for an inversion modulo an odd q, or else it goes step by step
    lean: bool = False  # its first kernel does all its products

    shared_secret_bytes = _HASH_BYTES

    def on(self, target: str) -> "Scheme":
        """As it is built for that target."""
        jumps = self.jumps and self.jumps.targets.get(target, self.jumps)
        # A second kernel would double the code on a small core, and gain little.
        return replace(self, jumps=jumps, lean=self.lean or bool(target_named(target).kem.loops))

    def with_fewer_kernels(self) -> "list[Scheme]":
        """From this to the one with least code."""
        jumps = [self.jumps, *(self.jumps.with_fewer_levels() if self.jumps else ()), None]
        return [*dict.fromkeys([self, *(replace(self, lean=True, jumps=each) for each in jumps)])]

    @property
    def is_prime(self) -> bool:
        """Whether it belongs to NTRU Prime, and not to NTRU."""
        return self.family in ("sntrup", "ntrulpr")

    @property
    def ring(self) -> Ring:
        return Ring(self.q, Polynomial.of({self.n: 1, 1: -self.is_prime, 0: -1}))

    @property
    def contracts(self) -> tuple[Contract, ...]:
        """Of its products in the ring."""
        usual = tuple(default_contract(kind, self.ring) for kind in _KERNELS[self.family])
        if self.lean:
            return usual[:1]
        if self.family != "ntrulpr":
            return usual
        return *usual, replace(usual[0], shape=Shape(2, 1), label="mul_pair")

    @property
    def padded(self) -> int:
        """The length of a polynomial's array: whole vectors, and more than n, which is odd."""
        return _MOST_LANES * ceiling(self.n, _MOST_LANES)

    @property
    def log_q(self) -> int:
        return self.q.bit_length() - 1

    @cached_property
    def encodings(self) -> dict[str, Encoding]:
        """NTRU Prime's, by what they hold."""
        rounded = {"rounded": encoding(self.n, ceiling(self.q, 3))}
        return {"full": encoding(self.n, self.q), **rounded} if self.family == "sntrup" else rounded

    def sorting(self, vectors: KemVectors) -> Sorting | WordSorting | None:
        """For a scheme that samples polynomials of a fixed weight."""
        count = self.n if self.is_prime else self.n - 1
        if not self.weight:
            return None
        if vectors.loops:
            return WordSorting.of(count, self.padded)
        return sorting(count, vectors.lanes // 2, vectors.registers)

    @property
    def small_bytes(self) -> int:
        return ceiling(self.n, 4) if self.is_prime else ceiling(self.n - 1, 5)

    @property
    def input_bytes(self) -> int:
        """What NTRU Prime encrypts, and the key for implicit rejection."""
        return self.small_bytes if self.family == "sntrup" else _SEED_BYTES

    @property
    def public_key_bytes(self) -> int:
        if self.family == "sntrup":
            return self.encodings["full"].length
        if self.family == "ntrulpr":
            return _SEED_BYTES + self.encodings["rounded"].length
        return ceiling((self.n - 1) * self.log_q, 8)

    @property
    def secret_key_bytes(self) -> int:
        polynomials = self.small_bytes * (1 if self.family == "ntrulpr" else 2)
        return polynomials + self.public_key_bytes + self.input_bytes + _HASH_BYTES * self.is_prime

    @property
    def ciphertext_bytes(self) -> int:
        if not self.is_prime:
            return self.public_key_bytes
        tops = _TOP_BYTES if self.family == "ntrulpr" else 0
        return self.encodings["rounded"].length + tops + _HASH_BYTES

    @property
    def array_bytes(self) -> dict[str, int]:
        """Of each argument of the operations."""
        keys = {"pk": self.public_key_bytes, "sk": self.secret_key_bytes}
        return keys | {"ct": self.ciphertext_bytes, "ss": self.shared_secret_bytes}


def schemes() -> dict[str, Scheme]:
    text = (files("ntrugen.specs") / "schemes.toml").read_text(encoding="utf-8")
    families, jumps = tomllib.loads(text), bundled_jumps()
    return {
        name: Scheme(name, family, jumps=jumps.get(name), **fields)
        for family in _KERNELS
        for name, fields in families[family].items()
    }


def scheme_named(name: str) -> Scheme:
    known = schemes()
    if name not in known:
        raise Error(f"there is no scheme {quote(name)}", suggest(str(name).lower(), known))
    return known[name]
