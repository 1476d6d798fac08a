"""For an odd modulus q: bounds each lane, and shows that it is affine in each operand modulo q.

Every node gets a form to which it is congruent modulo 2^bits, so sums may wrap freely. Where
the value itself matters, it equals its form if the form's bounds fit the lane.
"""

from collections.abc import Container, Mapping
from dataclasses import dataclass

from .forms import DIRTY, LEFT, NOT_BILINEAR, ONE, Atom, Form, Product, measure, plus
from .graph import CONSTANT, FLOOR, PRODUCT, SUM, ZERO, Cone, Interval, Unproved, unusable

Value = tuple[Form, int, int, int]  # a form that equals the lane, its bounds and its degree


@dataclass(slots=True, eq=False)
class Quotient(Atom):
    """The Q of Barrett's identity q Q = c x - r, in which r is small and congruent to c x."""

    node: int
    c: int
    x: Form
    r: Atom


@dataclass(slots=True, eq=False)
class Wrapped(Atom):
    """A lane whose form may not fit. It is harmless only as Montgomery's multiple of q."""

    node: int
    bits: int
    form: Form
    reach: Interval


def analyse_odd(
    cone: Cone, variables: Mapping[int, Atom], q: int, watched: Container[int]
) -> dict[int, Interval]:
    """Shows that the cone's targets are bi-affine. Returns their bounds and the watched nodes'."""
    analysis = _Analysis(cone, q)
    forms, values = analysis.forms, analysis.values
    bounds = {}
    for node in cone.order:
        forms[node] = {variables[node]: 1} if node in variables else analysis.form(node)
        if node in watched:
            bounds[node] = analysis.value(node)[1:3]
        for expired in cone.expiring.get(node, ()):
            del forms[expired]
            values.pop(expired, None)
    return bounds | {node: analysis.clean(node)[1:3] for node in cone.targets}


class _Analysis:
    def __init__(self, cone: Cone, q: int) -> None:
        self.nodes, self.constants, self.q = cone.graph.nodes, cone.graph.constants, q
        self.forms: dict[int, Form] = {}
        self.values: dict[int, Value] = {}

    def form(self, node: int) -> Form:
        nodes, forms = self.nodes, self.forms
        kind, bits, a, b, c, k, s = nodes[node]
        if kind in (SUM, PRODUCT):
            # A narrower operand is sign-extended, so a congruence is not enough.
            base = forms[a] if nodes[a][1] >= bits else self.value(a)[0]
            if kind == PRODUCT:
                return base | {self._product(node, b, c): k}
            term = forms[b] if nodes[b][1] >= bits else self.value(b)[0]
            return plus(base, k, term) if k % self.q else self._plus_multiple_of_q(base, k, term)
        if kind == FLOOR and a in self.constants:
            return {self._floor(node, a, k, b, s): 1}
        if kind == CONSTANT:
            return {ONE: k} if k else {}
        raise unusable(node, kind)

    def value(self, node: int) -> Value:
        if (value := self.values.get(node)) is None:
            form, bits = self.forms[node], self.nodes[node][1]
            low, high, degree = measure(form, self.q)
            half = 1 << bits - 1
            if -half <= low and high < half:
                value = form, low, high, degree
            else:
                wrapped = Wrapped(-half, half - 1, DIRTY, node, bits, form, (low, high))
                value = {wrapped: 1}, -half, half - 1, DIRTY
            self.values[node] = value
        return value

    def clean(self, node: int) -> Value:
        """The value of a lane that must be a polynomial in the operands modulo q."""
        value = self.values.get(node) or self.value(node)
        if value[3] & DIRTY:
            raise self._blame(value[0])
        return value

    def _blame(self, form: Form) -> Unproved:
        atom = next(atom for atom, c in form.items() if c % self.q and atom.degree & DIRTY)
        if isinstance(atom, Wrapped):
            (low, high), room = atom.reach, f"{atom.bits} bits hold {atom.low}..{atom.high}"
            return Unproved(atom.node, f"a lane may reach {low}..{high}, and {room}")
        assert isinstance(atom, Quotient)
        return Unproved(atom.node, f"a rounded quotient does not cancel modulo {self.q}")

    def _product(self, node: int, b: int, c: int) -> Product:
        f, f_low, f_high, f_degree = self.clean(b)
        g, g_low, g_high, g_degree = self.clean(c)
        if f_degree & g_degree:
            raise Unproved(node, NOT_BILINEAR)
        if g_degree & LEFT:
            f, g = g, f
        ends = f_low * g_low, f_low * g_high, f_high * g_low, f_high * g_high
        return Product(min(ends), max(ends), f_degree | g_degree, f, g)

    def _floor(self, node: int, a: int, k: int, b: int, s: int) -> Atom:
        """(a + k b) >> s, for a constant a."""
        x, low, high, degree = self.clean(b)
        q, rounding = self.q, self.constants[a]
        least, most = (k * low, k * high) if k > 0 else (k * high, k * low)
        least, most = least + rounding >> s, most + rounding >> s
        if a == ZERO and k == 1 and _divisible(x, s):
            return Atom(least, most, degree)  # Montgomery: x times the inverse of 2^s
        # 2^s Q = k x + rounding - e with 0 <= e < 2^s, so 2^s r = slope x + q (e - rounding).
        # That holds for every c, and the nearest integer to k q / 2^s makes r smallest.
        c = (2 * k * q + (1 << s)) >> s + 1
        slope = (c << s) - k * q
        r_low, r_high = (slope * low, slope * high) if slope > 0 else (slope * high, slope * low)
        r_low, r_high = r_low - q * rounding, r_high + q * ((1 << s) - 1 - rounding)
        return Quotient(least, most, DIRTY, node, c, x, Atom(-(-r_low >> s), r_high >> s, degree))

    def _plus_multiple_of_q(self, base: Form, k: int, term: Form) -> Form:
        """base + k term, with c x - r in place of each q Q. Then c x usually cancels."""
        for atom, coefficient in term.items():
            if type(atom) is Quotient:
                times = k // self.q * coefficient
                base = plus(plus(base, times * atom.c, atom.x), -times, {atom.r: 1})
            else:
                base = plus(base, k * coefficient, {atom: 1})
        return base


def _divisible(form: Form, s: int) -> bool:
    """Whether the form is always a multiple of 2^s."""
    congruent = form
    for atom, c in form.items():
        if type(atom) is Wrapped and atom.bits >= s:
            congruent = plus(plus(congruent, -c, {atom: 1}), c, atom.form)
    return not any(c % (1 << s) for c in congruent.values())
