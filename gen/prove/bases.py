"""Bounds on forms whose atoms may be rounded quotients, or functions with few pieces.

Such atoms are not independent of what they are functions of, so each keeps that as its base.
"""

from dataclasses import dataclass
from math import gcd
from operator import neg
from typing import NamedTuple

from . import pieces, work
from .forms import DIRTY, ONE, Atom, Form, measure, plus
from .graph import Interval
from .jointly import Formula, hull_of_floors
from .pieces import Pieces

_FEW = pieces.MOST // 4  # a residue with more starts afresh, so that its own masks have room
_TERM_VALUES = 24  # of 8 bytes, that a term of a base takes with its keys, until the proof ends
_DEEPEST = 2  # floors within a floor that a bound looks into: a shift, a high product, a shift
_SHORT = 4  # terms. A longer form that is no polynomial is not on its way to a remainder.

Blame = tuple[int, str]  # a node, and why an atom of it is no polynomial


@dataclass(slots=True, eq=False)
class Base:
    """A form with no constant and no common factor. It has these pieces in terms of its root."""

    form: Form
    low: int
    high: int
    degree: int
    pieces: Pieces
    origin: "Base | None" = None  # the root, if that is another: a cycle would never be freed

    @property
    def root(self) -> "Base":
        return self.origin or self


@dataclass(slots=True, eq=False)
class Function(Atom):
    """Of a base. If it has pieces, they are in terms of that one's root."""

    base: Base
    pieces: Pieces | None
    blame: Blame


@dataclass(slots=True, eq=False)
class Floor(Function):
    """(k base + e) >> s. As it first came up, it was `numerator` >> `shift`."""

    formula: Formula
    number: int  # higher than that of any floor in the numerator
    numerator: Form
    shift: int
    remainder: "Remainder | None" = None


@dataclass(slots=True, eq=False)
class Remainder(Function):
    """c base - q ((k base + e) >> s), which is small and congruent to c base."""

    formula: Formula
    c: int


class Measured(NamedTuple):
    form: Form
    parts: tuple[Base, int, int]
    reach: Interval
    degree: int


class Bases:
    def __init__(self, q: int) -> None:
        self._q = q
        self._bases: dict[frozenset[tuple[Atom, int]], Base] = {}
        self._terms = 0  # of all the bases
        self._nothing = self._new_base({})

    def parts(self, form: Form) -> tuple[Base, int, int]:
        """It is k base + e."""
        work.spend(4 * work.TERM * len(form))
        if e := form.get(ONE, 0):
            form = {atom: c for atom, c in form.items() if atom is not ONE}
        if not (k := gcd(*form.values())):
            return self._nothing, 0, e
        if k > 1:
            form = {atom: c // k for atom, c in form.items()}
        if base := self._bases.get(key := frozenset(form.items())):
            return base, k, e
        if base := self._bases.get(frozenset(zip(form, map(neg, form.values()), strict=True))):
            return base, -k, e
        self._terms += len(form)
        work.spend(0, _TERM_VALUES * self._terms)
        self._bases[key] = base = self._new_base(form)
        return base, k, e

    def measured(self, form: Form) -> Measured:
        base, k, e = parts = self.parts(form)
        low, high = k * base.low + e, k * base.high + e
        reach = (low, high) if k > 0 else (high, low)
        return Measured(form, parts, reach, base.degree if k % self._q else 0)

    def reach(self, form: Form) -> Interval:
        return self.measured(form).reach

    def degree_of(self, root: Base, steps: Pieces) -> int:
        return root.degree if pieces.is_affine(steps, self._q) else DIRTY

    def _new_base(self, form: Form, depth: int | None = None) -> Base:
        work.spend(4 * work.TERM * len(form))
        low, high, degree = measure(form, self._q)
        functions = {atom: c for atom, c in form.items() if isinstance(atom, Function)}
        for root in dict.fromkeys(atom.base.root for atom in functions if atom.pieces):
            if steps := _in_pieces(form, root):
                degree = self.degree_of(root, steps) if degree & DIRTY else degree
                low, high = pieces.hull(steps)
                if degree & DIRTY or len(steps) <= _FEW:
                    return Base(form, low, high, degree, steps, root)
        if depth is None:
            depth = 0 if degree & DIRTY and len(form) > _SHORT else _DEEPEST
        if functions and len(form) > 1:
            for least, most in self._by_families(form), self._without_rounding(form, depth):
                low, high = max(low, least), min(high, most)
        return Base(form, low, high, degree, pieces.identity(low, high))

    def _by_families(self, form: Form) -> Interval:
        """Bounds the functions of each base together, and with that base itself."""
        families: dict[Base, dict[Floor | Remainder, int]] = {}
        for atom, n in form.items():
            if isinstance(atom, Floor | Remainder):
                families.setdefault(atom.base, {})[atom] = n
        low = high = 0
        for base, family in families.items():
            slope = _share(form, base)
            if len(family) > 1 or slope:
                form, terms = plus(form, -slope, base.form), []
                for atom, n in family.items():
                    form = plus(form, -n, {atom: 1})
                    slope += n * atom.c if type(atom) is Remainder else 0
                    terms.append((-self._q * n if type(atom) is Remainder else n, atom.formula))
                least, most = hull_of_floors(slope, tuple(terms), base.low, base.high)
                low, high = low + least, high + most
        least, most, _ = measure(form, self._q)
        return low + least, high + most

    def _without_rounding(self, form: Form, depth: int) -> Interval:
        """2^s times a floor is k base + e - d, where 0 <= d < 2^s, and the bases may cancel."""
        floors = {atom: n for atom, n in form.items() if type(atom) is Floor}
        scale = max((atom.formula[2] for atom in floors), default=0)
        exact = {atom: n << scale for atom, n in form.items() if atom not in floors}
        for atom, n in floors.items():
            k, e, s = atom.formula
            exact = plus(exact, n * k << scale - s, atom.base.form)
            exact = plus(exact, n << scale - s, {Atom(e + 1 - (1 << s), e, 0): 1})
        if depth and Floor in map(type, exact):
            base = self._new_base(exact, depth - 1)  # which is not kept: its unknowns are its own
            low, high = base.low, base.high
        else:
            low, high, _ = measure(exact, 1)
        return -(-low >> scale), high >> scale


def _share(form: Form, base: Base) -> int:
    """How often the form holds all of the base, or else 0."""
    atom, c = next(iter(base.form.items()))
    share = form.get(atom, 0) // c
    return share if all(form.get(each) == share * n for each, n in base.form.items()) else 0


def _in_pieces(form: Form, root: Base) -> Pieces | None:
    share = _share(form, root)
    terms = []
    for atom, n in plus(form, -share, root.form).items():
        if not (isinstance(atom, Function) and atom.pieces and atom.base.root is root):
            return None
        terms.append((n, atom.pieces))
    total = pieces.scaled(root.pieces, share)
    for n, steps in terms:
        total = pieces.added(total, n, steps)
    return total if len(total) <= pieces.MOST else None
