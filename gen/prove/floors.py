"""Exact arithmetic on forms whose atoms may be rounded quotients, or functions with few pieces.

Every step is an identity over the integers. Equal quotients are one atom, so they cancel.
"""

from dataclasses import dataclass, field
from math import gcd

from . import pieces, work
from .forms import DIRTY, ONE, Atom, Form, measure, plus
from .graph import Interval, signed
from .jointly import Formula, hull_of_floors
from .pieces import Piece, Pieces

_FEW = pieces.MOST // 4  # a residue with more starts afresh, so that its own masks have room

Blame = tuple[int, str]  # a node, and why an atom of it is no polynomial


@dataclass(slots=True, eq=False)
class Base:
    """A form with no constant and no common factor. It has these pieces in terms of its root."""

    form: Form
    low: int
    high: int
    degree: int
    pieces: Pieces
    root: "Base" = field(init=False)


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


def constant(value: int) -> Form:
    return {ONE: value} if value else {}


class Floors:
    def __init__(self, q: int) -> None:
        self._q = q
        self._bases: dict[frozenset[tuple[Atom, int]], Base] = {}
        self._floors: dict[tuple[Base, Formula], Floor] = {}
        self._functions: dict[tuple[Base, Pieces], Function] = {}
        self._nothing = self._new_base({})

    def parts(self, form: Form) -> tuple[Base, int, int]:
        """It is k base + e."""
        work.spend(4 * work.TERM * len(form))
        e, k = form.get(ONE, 0), gcd(*(c for atom, c in form.items() if atom is not ONE))
        if not k:
            return self._nothing, 0, e
        for factor in -k, k:
            rest = {atom: c // factor for atom, c in form.items() if atom is not ONE}
            if base := self._bases.get(key := frozenset(rest.items())):
                return base, factor, e
        self._bases[key] = base = self._new_base(rest)
        return base, k, e

    def reach(self, form: Form) -> Interval:
        base, k, e = self.parts(form)
        ends = k * base.low + e, k * base.high + e
        return min(ends), max(ends)

    def degree(self, form: Form) -> int:
        base, k, _ = self.parts(form)
        return base.degree if k % self._q else 0

    def floor(self, form: Form, s: int, blame: Blame) -> Form:
        """form >> s."""
        whole = {atom: c >> s for atom, c in form.items() if c % (1 << s) == 0}
        rest = {atom: c for atom, c in form.items() if atom not in whole}
        # A compiler that needs only the low bits may leave any multiple of 2^s in a coefficient.
        near = {atom: signed(c, s) for atom, c in rest.items()}
        for part in [rest] if near == rest else [rest, near]:
            low, high = self.reach(part)
            if low >> s == high >> s:
                others = {atom: c >> s for atom, c in plus(form, -1, part).items()}
                return plus(others, 1, constant(low >> s))
        inner = (atom for atom in rest if type(atom) is Floor)
        newest = max(inner, key=lambda atom: atom.number, default=None)
        if newest is None or abs(sign := rest[newest]) != 1:
            return plus(whole, 1, self._plain_floor(rest, s, blame))
        # (n >> t) + m is (n + 2^t m) >> t, and -(n >> t) is (2^t - 1 - n) >> t.
        unit, known = 1 << newest.shift, len(self._floors)
        merged = plus(constant((unit - 1) * (sign < 0)), sign, newest.numerator)
        merged = plus(merged, unit, plus(rest, -sign, {newest: 1}))
        found = self.floor(merged, s + newest.shift, blame)
        for atom, c in found.items():
            if type(atom) is Floor and atom.number == known == len(self._floors) - 1 and c == 1:
                atom.numerator, atom.shift = plus(rest, -1 << s, plus(found, -1, {atom: 1})), s
        return plus(whole, 1, found)

    def _plain_floor(self, form: Form, s: int, blame: Blame) -> Form:
        base, k, e = self.parts(form)
        while k % 2 == 0:  # which ends before s does, as no multiple of 2^s is left
            k, e, s = k >> 1, e >> 1, s - 1
        formula = signed(k, s), e % (1 << s), s
        whole = plus(constant(e >> s), k - formula[0] >> s, base.form)
        if not (atom := self._floors.get((base, formula))):
            reach = hull_of_floors(0, ((1, formula),), base.low, base.high)
            steps = pieces.shifted(pieces.scaled(base.pieces, *formula[:2]), s)
            number, numerator = len(self._floors), plus(constant(formula[1]), formula[0], base.form)
            atom = Floor(
                reach[0], reach[1], DIRTY, base, steps, blame, formula, number, numerator, s
            )
            self._floors[base, formula] = atom
        return plus(whole, 1, {atom: 1})

    def reduced(self, form: Form) -> Form:
        """With c base - r in place of each q times a floor. Then c base usually cancels."""
        q = self._q
        for atom, n in form.items():
            if type(atom) is Floor and n % q == 0 and not atom.base.degree & DIRTY:
                r = atom.remainder = atom.remainder or self._remainder(atom)
                form = plus(plus(form, -n // q, {atom: q, r: 1}), n // q * r.c, atom.base.form)
        return form

    def _remainder(self, floor: Floor) -> Remainder:
        q, base, (k, _, s) = self._q, floor.base, floor.formula
        c = (2 * k * q + (1 << s)) >> s + 1
        reach = hull_of_floors(c, ((-q, floor.formula),), base.low, base.high)
        steps = floor.pieces and pieces.added(pieces.scaled(base.pieces, c), -q, floor.pieces)
        return Remainder(*reach, base.degree, base, steps, floor.blame, floor.formula, c)

    def masked(self, f: Form, g: Form, blame: Blame) -> Form | None:
        """f & g, if both have few pieces in terms of one root."""
        parts = self.parts(f), self.parts(g)
        if len(roots := {base.root for base, k, _ in parts if k}) != 1:
            return None
        root = roots.pop()
        steps = (pieces.scaled((base if k else root).pieces, k, e) for base, k, e in parts)
        if not (found := pieces.masked(*steps)):
            return None
        if len(found) == 1:
            return plus(constant(found[0].offset), found[0].slope, root.form)
        factor = gcd(*(n for piece in found for n in piece[2:]))
        found = tuple(Piece(*p[:2], p.slope // factor, p.offset // factor) for p in found)
        if (root, found) not in self._functions:
            facts = *pieces.hull(found), self._degree_of(root, found)
            self._functions[root, found] = Function(*facts, root, found, blame)
        return {self._functions[root, found]: factor}

    def _degree_of(self, root: Base, steps: Pieces) -> int:
        return root.degree if pieces.is_affine(steps, self._q) else DIRTY

    def _new_base(self, form: Form) -> Base:
        low, high, degree = measure(form, self._q)
        functions = {atom: c for atom, c in form.items() if isinstance(atom, Function)}
        for root in dict.fromkeys(atom.base.root for atom in functions if atom.pieces):
            if steps := _in_pieces(form, root):
                degree = self._degree_of(root, steps) if degree & DIRTY else degree
                low, high = pieces.hull(steps)
                if degree & DIRTY or len(steps) <= _FEW:
                    base = Base(form, low, high, degree, steps)
                    base.root = root
                    return base
        if functions and len(form) > 1:
            for least, most in self._by_families(form), self._without_rounding(form):
                low, high = max(low, least), min(high, most)
        base = Base(form, low, high, degree, pieces.identity(low, high))
        base.root = base
        return base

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

    def _without_rounding(self, form: Form) -> Interval:
        """2^s times a floor is k base + e - d, where 0 <= d < 2^s, and the bases may cancel."""
        floors = {atom: n for atom, n in form.items() if type(atom) is Floor}
        scale = max((atom.formula[2] for atom in floors), default=0)
        exact = {atom: n << scale for atom, n in form.items() if atom not in floors}
        for atom, n in floors.items():
            k, e, s = atom.formula
            exact = plus(exact, n * k << scale - s, atom.base.form)
            exact = plus(exact, n << scale - s, {Atom(e + 1 - (1 << s), e, 0): 1})
        low, high = self.reach(exact) if Floor in map(type, exact) else measure(exact, 1)[:2]
        return -(-low >> scale), high >> scale


def _share(form: Form, base: Base) -> int:
    """How often the form holds all of the base, or else 0."""
    atom, c = next(iter(base.form.items()))
    share = form.get(atom, 0) // c
    return share if all(form.get(each) == share * n for each, n in base.form.items()) else 0


def _in_pieces(form: Form, root: Base) -> Pieces | None:
    share = _share(form, root)
    total = pieces.scaled(root.pieces, share)
    for atom, n in plus(form, -share, root.form).items():
        if not (isinstance(atom, Function) and atom.pieces and atom.base.root is root):
            return None
        total = pieces.added(total, n, atom.pieces)
    return total if len(total) <= pieces.MOST else None
