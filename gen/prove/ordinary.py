"""For an odd modulus, rules for what compilers make of ordinary C: `%`, masks and comparisons.

As in `odd.py`, each node is congruent to a form modulo 2^bits. Here a lane that wraps, a shift and
a mask all become quotients, which must cancel or be multiples of q. It covers more, and is slower.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from . import work
from .bases import Base, Bases, Blame, Function, Measured
from .cone import Cone
from .floors import Floors, constant
from .forms import DIRTY, LEFT, NOT_BILINEAR, ONE, Atom, Form, Product, plus
from .graph import AND, CONSTANT, FLOOR, INPUT, OR, PRODUCT, SUM, Interval, Unproved, unusable
from .nodes import Rule

_NODE = 16 * work.NODE  # what these rules take for one
_MOST_QUOTIENTS = 64  # in a value that may yet become a polynomial. A column's carries take two.
_MOST_WITH_OPAQUE = 4  # terms. Two lanes in one word, of which one is junk, can still be parted.


@dataclass(slots=True, eq=False)
class _Opaque(Atom):
    """A node that no rule covers."""

    blame: Blame


def analyse_ordinary(
    cone: Cone, leaves: Mapping[int, Form], q: int
) -> dict[int, Interval | Unproved]:
    """For each of the cone's targets, its bounds if it is bi-affine, or else why it may not be."""
    work.spend(_NODE * len(cone.inner))
    analysis = _Analysis(cone, q)
    analysis.forms |= {node: leaves[node] for node in cone.leaves.tolist()}
    for nodes, rules, operands, expired in cone.runs():
        for node, rule, a, b, c in zip(nodes, rules, *operands, strict=True):
            analysis.forms[node] = analysis.form(node, rule, a, b, c)
        for node in expired:
            del analysis.forms[node]
            analysis.values.pop(node, None)
    return {node: analysis.verdict(node) for node in cone.targets}


def _opaque(bits: int, blame: Blame) -> Form:
    return {_Opaque(-1 << bits - 1, (1 << bits - 1) - 1, DIRTY, blame): 1}


def _is_hopeless(value: Measured) -> bool:
    """Nothing reduces such a form, so what is made from it would only grow."""
    if not value.degree & DIRTY or len(value.form) <= _MOST_WITH_OPAQUE:
        return False
    unruly = [type(atom) for atom in value.form if atom.degree & DIRTY]
    return _Opaque in unruly or len(unruly) > _MOST_QUOTIENTS


class _Analysis:
    def __init__(self, cone: Cone, q: int) -> None:
        self._widths, self._q, self._bases = cone.columns.bits.tobytes(), q, Bases(q)
        self._floors = Floors(self._bases, q)
        self._products: dict[frozenset[tuple[Base, int, int]], Product] = {}
        self._lost: dict[int, Blame] = {}  # hopeless nodes, and all that are made from them
        self.forms: dict[int, Form] = {}
        self.values: dict[int, Measured] = {}

    def verdict(self, node: int) -> Interval | Unproved:
        value = self._value(node)
        blame = self._blame(node, value)
        return Unproved(*blame) if blame else value.reach

    def form(self, node: int, rule: Rule, a: int, b: int, c: int) -> Form:
        kind, bits, k, s = rule
        if lost := self._lost.get(a) or self._lost.get(b) or self._lost.get(c):
            self._lost[node] = lost
            return _opaque(bits, lost)
        found: Form | Blame
        if kind == CONSTANT:
            found = constant(k)
        elif kind == SUM:
            found = plus(self._operand(a, bits), k, self._operand(b, bits))
        elif kind == PRODUCT:
            found = self._product(node, b, c)
            found = plus(self._operand(a, bits), k, found) if isinstance(found, dict) else found
        elif kind == FLOOR:
            blame = node, f"a rounded quotient does not cancel modulo {self._q}"
            found = self._floors.floor(plus(self._value(a).form, k, self._value(b).form), s, blame)
        else:
            found = blame = node, unusable(node, kind).cause
            if kind in (AND, OR):
                f, g = self._value(a).form, self._value(b).form
                if (both := self._both(f, g, blame)) is not None:
                    found = both if kind == AND else plus(plus(f, 1, g), -1, both)
        return _opaque(bits, found) if isinstance(found, tuple) else self._floors.reduced(found)

    def _operand(self, node: int, bits: int) -> Form:
        """A narrower one is sign-extended, so a congruence is not enough."""
        return self.forms[node] if self._widths[node] >= bits else self._value(node).form

    def _value(self, node: int) -> Measured:
        """What the lane equals."""
        if node not in self.values:
            floors, bits = self._floors, self._widths[node]
            # Carries out of the lane would only hide what is in it.
            form = {x: c for x, c in self.forms[node].items() if c % (1 << bits) or x is ONE}
            value = self._bases.measured(form)
            half, (low, high) = 1 << bits - 1, value.reach
            if low < -half or high >= half:
                cause = f"a lane may reach {low}..{high}, and {bits} bits hold {-half}..{half - 1}"
                turns = floors.floor(plus(form, 1, {ONE: half}), bits, (node, cause))
                value = self._bases.measured(floors.reduced(plus(form, -1 << bits, turns)))
            if _is_hopeless(value) and (blame := self._blame(node, value)):
                self._lost[node] = blame
            self.values[node] = value
        return self.values[node]

    def _blame(self, node: int, value: Measured) -> Blame | None:
        if not value.degree & DIRTY:
            return None
        atom = next(atom for atom, c in value.form.items() if c % self._q and atom.degree & DIRTY)
        if not isinstance(atom, Function | _Opaque):  # it came with a leaf
            return node, unusable(node, INPUT).cause
        inner = isinstance(atom, Function) and self._bases.measured(atom.base.form)
        return inner and self._blame(node, inner) or atom.blame

    def _product(self, node: int, b: int, c: int) -> Form | Blame:
        f, g = self._value(b), self._value(c)
        if blame := self._blame(node, f) or self._blame(node, g):
            return blame
        if f.degree & g.degree:
            return node, NOT_BILINEAR
        if (key := frozenset([f.parts, g.parts])) not in self._products:
            ends = [x * y for x in f.reach for y in g.reach]
            factors = (g.form, f.form) if g.degree & LEFT else (f.form, g.form)
            self._products[key] = Product(min(ends), max(ends), f.degree | g.degree, *factors)
        return {self._products[key]: 1}

    def _both(self, f: Form, g: Form, blame: Blame) -> Form | None:
        """f & g."""
        for x, y in (f, g), (g, f):
            if y.keys() <= {ONE}:
                mask = y.get(ONE, 0)
                lowest = mask & -mask
                above = mask + lowest  # for a run of ones, the bit that follows it, or 0
                if above & above - 1 == 0 and above >= 0:
                    return plus(
                        self._from_bit(x, lowest, blame), -1, self._from_bit(x, above, blame)
                    )
            low, high = self._bases.reach(x)
            if low >= 0 and not any(c % (1 << high.bit_length()) for c in y.values()):
                return {}  # they share no bit
        return self._floors.masked(f, g, blame)

    def _from_bit(self, form: Form, bit: int, blame: Blame) -> Form:
        """form & -bit, where `bit` is a power of two or 0."""
        return plus({}, bit, self._floors.floor(form, bit.bit_length() - 1, blame)) if bit else {}
