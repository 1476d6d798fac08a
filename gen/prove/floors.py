"""Shifts and masks of forms, as forms with rounded quotients and functions with few pieces.

Every step is an identity over the integers. Equal quotients are one atom, so they cancel.
"""

from math import gcd

from . import pieces
from .bases import Base, Bases, Blame, Floor, Function, Remainder
from .forms import DIRTY, ONE, Atom, Form, plus
from .graph import signed
from .jointly import hull_of_floors
from .pieces import Piece, Pieces

Residues = frozenset[tuple[Atom, int]]  # a form modulo 2^s


def constant(value: int) -> Form:
    return {ONE: value} if value else {}


class Floors:
    def __init__(self, bases: Bases, q: int) -> None:
        self._bases, self._q = bases, q
        self._floors: dict[tuple[Residues, int, int], Floor] = {}  # with e and s
        self._functions: dict[tuple[Base, Pieces], Function] = {}

    def floor(self, form: Form, s: int, blame: Blame) -> Form:
        """form >> s."""
        whole = {atom: c >> s for atom, c in form.items() if c % (1 << s) == 0}
        rest = {atom: c for atom, c in form.items() if atom not in whole}
        # A compiler that needs only the low bits may leave any multiple of 2^s in a coefficient.
        # A tie stays as it is, or the sign of x would be x >> 15 here and x >> 16 elsewhere.
        near = {atom: c if abs(c) <= 1 << s - 1 else signed(c, s) for atom, c in rest.items()}
        for part in [rest] if near == rest else [rest, near]:
            low, high = self._bases.reach(part)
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
        """Numerators that agree modulo 2^s share an atom, however they are written."""
        base, k, e = self._bases.parts(form)
        while k % 2 == 0:  # which ends before s does, as no multiple of 2^s is left
            k, e, s = k >> 1, e >> 1, s - 1
        formula = signed(k, s), e % (1 << s), s
        residues = frozenset((atom, k * c % (1 << s)) for atom, c in base.form.items())
        if not (atom := self._floors.get(key := (residues, *formula[1:]))):
            reach = hull_of_floors(0, ((1, formula),), base.low, base.high)
            steps = pieces.shifted(pieces.scaled(base.pieces, *formula[:2]), s)
            number, numerator = len(self._floors), plus(constant(formula[1]), formula[0], base.form)
            atom = Floor(
                reach[0], reach[1], DIRTY, base, steps, blame, formula, number, numerator, s
            )
            self._floors[key] = atom
        excess = plus(plus({}, k, base.form), -atom.formula[0], atom.base.form)
        whole = plus(constant(e >> s), 1, {each: c >> s for each, c in excess.items()})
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
        parts = self._bases.parts(f), self._bases.parts(g)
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
            facts = *pieces.hull(found), self._bases.degree_of(root, found)
            self._functions[root, found] = Function(*facts, root, found, blame)
        return {self._functions[root, found]: factor}
