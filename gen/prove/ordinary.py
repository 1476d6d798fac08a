"""For an odd modulus, rules for what compilers make of ordinary C: `%`, masks and comparisons.

As in `odd.py`, each node is congruent to a form modulo 2^bits. Here a lane that wraps, a shift and
a mask all become quotients, which must cancel or be multiples of q. It covers more, and is slower.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from . import work
from .cone import Cone
from .floors import Base, Blame, Floors, Function, constant
from .forms import DIRTY, LEFT, NOT_BILINEAR, ONE, Atom, Form, Product, plus
from .graph import AND, CONSTANT, FLOOR, OR, PRODUCT, SUM, Interval, Unproved, unusable
from .nodes import Rule

_NODE = 16 * work.NODE  # what these rules take for one


@dataclass(slots=True, eq=False)
class _Opaque(Atom):
    """A node that no rule covers."""

    blame: Blame


def analyse_ordinary(
    cone: Cone, variables: Mapping[int, Atom], q: int
) -> dict[int, Interval | Unproved]:
    """For each of the cone's targets, its bounds if it is bi-affine, or else why it may not be."""
    work.spend(_NODE * len(cone.inner))
    analysis = _Analysis(cone, q)
    analysis.forms |= {node: {variables[node]: 1} for node in cone.leaves.tolist()}
    for nodes, rules, operands, expired in cone.runs():
        for node, rule, a, b, c in zip(nodes, rules, *operands, strict=True):
            analysis.forms[node] = analysis.form(node, rule, a, b, c)
        for node in expired:
            del analysis.forms[node]
            analysis.values.pop(node, None)
    return {node: analysis.verdict(node) for node in cone.targets}


class _Analysis:
    def __init__(self, cone: Cone, q: int) -> None:
        self._widths, self._q, self._floors = cone.columns.bits.tobytes(), q, Floors(q)
        self._products: dict[frozenset[tuple[Base, int, int]], Product] = {}
        self.forms: dict[int, Form] = {}
        self.values: dict[int, Form] = {}

    def verdict(self, node: int) -> Interval | Unproved:
        value = self._value(node)
        blame = self._blame(value)
        return Unproved(*blame) if blame else self._floors.reach(value)

    def form(self, node: int, rule: Rule, a: int, b: int, c: int) -> Form:
        kind, bits, k, s = rule
        found: Form | Blame = node, unusable(node, kind).cause
        if kind == CONSTANT:
            found = constant(k)
        elif kind == SUM:
            found = plus(self._operand(a, bits), k, self._operand(b, bits))
        elif kind == PRODUCT:
            found = self._product(node, self._value(b), self._value(c))
            found = plus(self._operand(a, bits), k, found) if isinstance(found, dict) else found
        elif kind == FLOOR:
            blame = node, f"a rounded quotient does not cancel modulo {self._q}"
            found = self._floors.floor(plus(self._value(a), k, self._value(b)), s, blame)
        elif kind in (AND, OR) and isinstance(found, tuple):
            f, g = self._value(a), self._value(b)
            if (both := self._both(f, g, found)) is not None:
                found = both if kind == AND else plus(plus(f, 1, g), -1, both)
        if isinstance(found, tuple):
            return {_Opaque(-1 << bits - 1, (1 << bits - 1) - 1, DIRTY, found): 1}
        return self._floors.reduced(found)

    def _operand(self, node: int, bits: int) -> Form:
        """A narrower one is sign-extended, so a congruence is not enough."""
        return self.forms[node] if self._widths[node] >= bits else self._value(node)

    def _value(self, node: int) -> Form:
        """The form that the lane equals."""
        if node not in self.values:
            floors, form, bits = self._floors, self.forms[node], self._widths[node]
            half, (low, high) = 1 << bits - 1, floors.reach(form)
            if low < -half or high >= half:
                cause = f"a lane may reach {low}..{high}, and {bits} bits hold {-half}..{half - 1}"
                turns = floors.floor(plus(form, 1, {ONE: half}), bits, (node, cause))
                form = floors.reduced(plus(form, -1 << bits, turns))
            self.values[node] = form
        return self.values[node]

    def _blame(self, form: Form) -> Blame | None:
        if not self._floors.degree(form) & DIRTY:
            return None
        atom = next(atom for atom, c in form.items() if c % self._q and atom.degree & DIRTY)
        assert isinstance(atom, Function | _Opaque)
        return isinstance(atom, Function) and self._blame(atom.base.form) or atom.blame

    def _product(self, node: int, f: Form, g: Form) -> Form | Blame:
        floors = self._floors
        if blame := self._blame(f) or self._blame(g):
            return blame
        if floors.degree(f) & floors.degree(g):
            return node, NOT_BILINEAR
        if (key := frozenset([floors.parts(f), floors.parts(g)])) not in self._products:
            ends = [x * y for x in floors.reach(f) for y in floors.reach(g)]
            factors = (g, f) if floors.degree(g) & LEFT else (f, g)
            degree = floors.degree(f) | floors.degree(g)
            self._products[key] = Product(min(ends), max(ends), degree, *factors)
        return {self._products[key]: 1}

    def _both(self, f: Form, g: Form, blame: Blame) -> Form | None:
        """f & g."""
        floors = self._floors
        for x, y in (f, g), (g, f):
            if y.keys() <= {ONE}:
                mask = y.get(ONE, 0)
                lowest = mask & -mask
                above = mask + lowest  # for a run of ones, the bit that follows it, or 0
                if above & above - 1 == 0 and above >= 0:
                    return plus(
                        self._from_bit(x, lowest, blame), -1, self._from_bit(x, above, blame)
                    )
            low, high = floors.reach(x)
            if low >= 0 and not any(c % (1 << high.bit_length()) for c in y.values()):
                return {}  # they share no bit
        return floors.masked(f, g, blame)

    def _from_bit(self, form: Form, bit: int, blame: Blame) -> Form:
        """form & -bit, where `bit` is a power of two or 0."""
        return plus({}, bit, self._floors.floor(form, bit.bit_length() - 1, blame)) if bit else {}
