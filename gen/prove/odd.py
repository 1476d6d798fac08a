"""For an odd modulus q: bounds each lane, and shows that it is affine in each operand modulo q.

Every node gets a form to which it is congruent modulo 2^bits, so sums may wrap freely. Where
the value itself matters, it equals its form if the form's bounds fit the lane.
"""

from collections.abc import Mapping, Set

import numpy as np

from . import work
from .cone import Cone
from .digits import MOST_BITS, Digits, Expanded
from .forms import DIRTY, LEFT, NOT_BILINEAR, ONE, Atom, Form, Product, measure, plus
from .graph import CONSTANT, FLOOR, PRODUCT, SUM, Interval, Unproved, unusable
from .nodes import Rule
from .quotients import Quotient, Value, Wrapped, blame, floor, paired, plus_multiple

# Coefficients that nothing reduces grow without end. A prime keeps out of step with loops.
_SAMPLED = 61
_PACKED_MODULUS = 3  # the rule for digits holds for any, but it is slow, and no other has room


def analyse_odd(
    cone: Cone, variables: Mapping[int, Atom], q: int, watched: Set[int]
) -> dict[int, Interval]:
    """Shows that the cone's targets are bi-affine. Its leaves are the variables.

    Returns their bounds, the watched nodes', and those of every lane that had to hold its value.
    """
    analysis = _Analysis(cone, q)
    forms, bounds, form = analysis.forms, analysis.bounds, analysis.form
    for node in cone.leaves.tolist():
        forms[node] = {variables[node]: 1}
    bounds |= {node: analysis.value(node)[1:3] for node in forms if node in watched}
    for nodes, rules, operands, expired in cone.runs():
        for node, rule, a, b, c in zip(nodes, rules, *operands, strict=True):
            forms[node] = form(node, rule, a, b, c)
            if node in analysis.shifted:
                analysis.multiply_out(node)
        for node in nodes[::_SAMPLED]:
            work.spend(_SAMPLED * sum(map(int.bit_length, forms[node].values())) // 16)
        for node in filter(watched.__contains__, nodes):
            bounds[node] = analysis.value(node)[1:3]
        analysis.forget(expired)
    return bounds | {node: analysis.clean(node)[1:3] for node in cone.targets}


def _shifted_lanes(cone: Cone) -> set[int]:
    """The wide ones, whose digits a plain shift may take."""
    columns, shifts = cone.columns, np.array(cone.of_kind(FLOOR), np.int64)
    lanes = columns.operands[shifts[columns.k[shifts] == 1], 1]
    return set(lanes[columns.bits[lanes] == MOST_BITS].tolist())


class _Analysis:
    def __init__(self, cone: Cone, q: int) -> None:
        self.widths, self.constants, self.q = cone.columns.bits.tobytes(), cone.graph.constants, q
        self.forms: dict[int, Form] = {}
        self.values: dict[int, Value] = {}
        self.products: dict[int, dict[int, Form]] = {}  # by the newer factor, then by the older
        self.bounds: dict[int, Interval] = {}
        self.digits = Digits()
        self.shifted = _shifted_lanes(cone) if q == _PACKED_MODULUS else set()

    def forget(self, nodes: list[int]) -> None:
        for node in nodes:
            del self.forms[node]
        for table in self.values, self.products:
            for node in table.keys() & nodes:
                del table[node]

    def form(self, node: int, rule: Rule, a: int, b: int, c: int) -> Form:
        kind, bits, k, s = rule
        if kind in (SUM, PRODUCT):
            # A narrower operand is sign-extended, so a congruence is not enough.
            base = self.forms[a] if self.widths[a] >= bits else self.value(a)[0]
            if kind == PRODUCT:
                return plus(base, k, self._product(node, b, c))
            term = self.forms[b] if self.widths[b] >= bits else self.value(b)[0]
            if k % self.q == 0:
                return plus_multiple(self.q, base, k, term)
            total = plus(base, k, term)
            return paired(self.q, total) if len(total) == 2 else total
        if kind == FLOOR and a in self.constants:
            if k == 1 and b in self.shifted and (digits := self._upper_digits(a, b, s)):
                return {digits: 1}
            return {floor(self.q, node, self.value(b), (k, self.constants[a], s)): 1}
        if kind == CONSTANT:
            return {ONE: k} if k else {}
        raise unusable(node, kind)

    def multiply_out(self, node: int) -> None:
        form = self.forms[node]
        bilinear = not {Product, Expanded}.isdisjoint(map(type, form))
        if bilinear and (exact := self.digits.expanded(form, self.widths[node])):
            self.forms[node] = {exact: 1}

    def _upper_digits(self, rounding: int, node: int, bits: int) -> Expanded | None:
        form = self.value(node)[0]
        if type(atom := next(iter(form), None)) is not Expanded or form != {atom: 1}:
            return None
        return self.digits.shifted(atom, self.constants[rounding], bits)

    def value(self, node: int) -> Value:
        if node in self.values:
            return self.values[node]
        if self.shifted and Expanded in map(type, self.forms[node]):
            self.multiply_out(node)
        form, bits, q = self.forms[node], self.widths[node], self.q
        # A compiler may have spelled the product by q as shifts and sums.
        if Quotient in map(type, form):
            due: Form = {t: c for t, c in form.items() if type(t) is Quotient and c % q == 0}
            form = plus_multiple(q, plus(form, -1, due), 1, due)
        low, high, degree = measure(form, q)
        half = 1 << bits - 1
        if -half <= low and high < half:
            value = form, low, high, degree
            self.bounds[node] = low, high
        else:
            wrapped = Wrapped(-half, half - 1, DIRTY, node, bits, form, (low, high))
            value = {wrapped: 1}, -half, half - 1, DIRTY
        self.values[node] = value
        return value

    def clean(self, node: int) -> Value:
        """The value of a lane that must be a polynomial in the operands modulo q."""
        value = self.values.get(node) or self.value(node)
        if value[3] & DIRTY:
            raise blame(node, value[0], self.q)
        return value

    def _product(self, node: int, b: int, c: int) -> Form:
        # A compiler may multiply the same lanes twice, and rely on the two being equal.
        older, newer = (b, c) if b < c else (c, b)
        made = self.products.setdefault(newer, {})
        if older not in made:
            f, f_low, f_high, f_degree = self.clean(b)
            g, g_low, g_high, g_degree = self.clean(c)
            if f_degree & g_degree:
                raise Unproved(node, NOT_BILINEAR)
            if g_degree & LEFT:
                f, g = g, f
            ends = sorted((f_low * g_low, f_low * g_high, f_high * g_low, f_high * g_high))
            made[older] = {Product(ends[0], ends[3], f_degree | g_degree, f, g): 1}
        return made[older]
