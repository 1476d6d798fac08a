"""The constants of arithmetic modulo an odd q, and of the inversions by divsteps."""

from dataclasses import dataclass

from ..polynomial import Polynomial, centred
from ..targets.target import KemVectors
from .schemes import Scheme, ceiling

# Words in a turn of the loop of words/invert_q_steps.c.j2: until six registers are back in place.
PAIR_BATCH = 12


@dataclass(frozen=True)
class Field:
    """For `v_centre` and `w_montgomery` in internal.h.j2."""

    q: int

    @property
    def shift(self) -> int:
        return self.q.bit_length() - 1

    @property
    def reciprocal(self) -> int:
        return ((1 << 15 + self.shift) + self.q // 2) // self.q

    @property
    def minus_inverse(self) -> int:
        return centred(-pow(self.q, -1, 2**16), 2**16)

    @property
    def word_offset(self) -> int:
        """2^15 in each half of a word, less (q - 1) / 2."""
        return centred(0x8000_8000 - self.q // 2, self.q)

    def shifted(self, bits: int) -> int:
        return centred(2**bits, self.q)


@dataclass(frozen=True)
class Sliced:
    """For invert_sliced.c.j2: inversion modulo 2 or 3, and a polynomial."""

    prime: int
    polynomial: Polynomial
    polynomial_name: str
    lanes: int

    @property
    def name(self) -> str:
        return f"invert_mod{self.prime}"

    @property
    def degree(self) -> int:
        return self.polynomial.degree

    @property
    def words(self) -> int:
        return ceiling(self.degree + 1, 16 * self.lanes)

    @property
    def planes(self) -> tuple[str, ...]:
        return ("nonzero", "negative")[: self.prime - 1]

    @property
    def shared_rounds(self) -> int:
        """f keeps a lane to the end, and stays at least a step ahead of v."""
        return min(self.lanes - 1, (2 * self.degree - 2) // (16 * self.words - 1))

    @property
    def array_bytes(self) -> int:
        """On the stack: the notes, the words with their spills, and the words as coefficients."""
        pair = 2 * 2 * self.lanes * self.words
        return len(self.planes) * (2 * self.degree + 3 * pair) + 32 * (self.lanes + 1) * self.words

    @property
    def modulus(self) -> str:
        """A C initialiser, with the highest coefficient in the highest place."""
        lowest = 16 * self.lanes * self.words - 1 - self.degree
        lanes = [[[0] * self.lanes for _ in self.planes] for _ in range(self.words)]
        for exponent, coefficient in self.polynomial.terms:
            bit, word = divmod(lowest + exponent, self.words)
            for plane, values in enumerate(lanes[word]):
                values[bit // 16] |= (coefficient >> plane & 1) << bit % 16
        signed = [[[(v ^ 0x8000) - 0x8000 for v in plane] for plane in word] for word in lanes]
        return str(signed).replace("[", "{").replace("]", "}")


@dataclass(frozen=True)
class SlicedInWords(Sliced):
    """For words/invert_sliced.c.j2, where the bits of a word are neighbouring coefficients."""

    unit = 2  # words for each round of a loop
    shared_rounds = 0

    @property
    def words(self) -> int:
        return self.unit * ceiling(self.degree + 1, 32 * self.unit)

    @property
    def array_bytes(self) -> int:
        return 4 * 4 * len(self.planes) * self.words

    @property
    def modulus(self) -> str:
        lowest = 32 * self.words - 1 - self.degree
        terms = self.polynomial.terms
        planes = [
            sum((c >> bit & 1) << lowest + e for e, c in terms) for bit in range(self.prime - 1)
        ]
        words = (
            ", ".join(f"{n >> 32 * i & 0xFFFFFFFF:#x}" for n in planes) for i in range(self.words)
        )
        return "{{" + "}, {".join(words) + "}}"


def sliced_inversions(scheme: Scheme, vectors: KemVectors) -> list[Sliced]:
    kind, lanes = SlicedInWords if vectors.loops else Sliced, vectors.lanes
    if scheme.family == "sntrup":
        return [kind(3, scheme.ring.modulus, str(scheme.ring.modulus), lanes)]
    if scheme.family == "ntrulpr":
        return []
    phi = Polynomial.of(dict.fromkeys(range(scheme.n), 1))
    return [kind(prime, phi, "(x^N - 1) / (x - 1)", lanes) for prime in (2, 3)]
