"""Rules for a shift to the right, modulo an odd q: Barrett's identity, and Montgomery's."""

from dataclasses import dataclass
from functools import lru_cache
from math import gcd
from typing import cast

from .forms import DIRTY, ONE, Atom, Form, measure, plus
from .graph import Interval, Unproved
from .jointly import MAX_TABLE, Formula, hull_of_floors

Value = tuple[Form, int, int, int]  # a form that equals the lane, its bounds and its degree


@dataclass(slots=True, eq=False)
class Quotient(Atom):
    """The Q of Barrett's identity q Q = c x - r, in which r is small and congruent to c x."""

    node: int
    c: int
    x: Value
    r: Atom
    formula: Formula | None  # None if Q is not a function of x alone


@dataclass(slots=True, eq=False)
class Wrapped(Atom):
    """A lane whose form may not fit. It is harmless only as Montgomery's multiple of q."""

    node: int
    bits: int
    form: Form
    reach: Interval


def blame(node: int, form: Form, q: int) -> Unproved:
    """Why the node's form is not a polynomial in the operands."""
    atom = next(atom for atom, c in form.items() if c % q and atom.degree & DIRTY)
    if isinstance(atom, Wrapped):
        (low, high), room = atom.reach, f"{atom.bits} bits hold {atom.low}..{atom.high}"
        return Unproved(atom.node, f"a lane may reach {low}..{high}, and {room}")
    maker = atom.node if isinstance(atom, Quotient) else node
    return Unproved(maker, f"a rounded quotient does not cancel modulo {q}")


def floor(q: int, node: int, value: Value, formula: Formula) -> Atom:
    (x, low, high, degree), (k, e, s) = value, formula
    least, most, c, r_low, r_high = _barrett(q, formula, low, high)
    if degree & DIRTY and k % q:
        inner = next(iter(x))
        if k == 1 and x == {inner: 1} and type(inner) is Quotient and inner.formula:
            k, first_e, first_s = inner.formula  # a quotient of a quotient is one quotient
            return floor(q, node, inner.x, (k, first_e + (e << first_s), first_s + s))
        return Quotient(least, most, DIRTY, node, 1, *_of_quotients(q, node, x, formula), None)
    if e == 0 and k == 1 and _divisible(x, s):
        return Atom(least, most, degree)  # Montgomery: x times the inverse of 2^s
    if c == 0 and k == 1 and (factor := gcd(*(n for t, n in x.items() if t is not ONE))) > 1:
        # Scalar code multiplies in one instruction and shifts in another.
        rest = {atom: n // factor for atom, n in x.items() if atom is not ONE}
        return floor(q, node, (rest, *measure(rest, q)), (factor, e + x.get(ONE, 0), s))
    return Quotient(least, most, DIRTY, node, c, value, Atom(r_low, r_high, degree), formula)


@lru_cache(maxsize=4096)  # the lanes of a vector mostly have the same bounds
def _barrett(q: int, formula: Formula, low: int, high: int) -> tuple[int, int, int, int, int]:
    """For x in low..high: the bounds of Q, then c, then the bounds of r."""
    k, e, s = formula
    least, most = _scaled(k, low, high)
    # q k x = 2^s c x - slope x for every c, and the nearest to k q / 2^s makes r smallest.
    c = (2 * k * q + (1 << s)) >> s + 1
    error = _scaled((c << s) - k * q, low, high)
    return least + e >> s, most + e >> s, c, *_remainder(q, error, e, s)


def _of_quotients(q: int, node: int, estimates: Form, formula: Formula) -> tuple[Value, Atom]:
    """The x and the r of a sum of quotients that had s bits to spare."""
    k, e, s = formula
    multiple: Form = {}
    errors: Form = {}
    for atom, n in estimates.items():
        if type(atom) is not Quotient or atom.r.degree & DIRTY:
            raise blame(node, estimates, q)
        multiple, errors = plus(multiple, k * n * atom.c, atom.x[0]), errors | {atom.r: k * n}
    if not multiple or any(n % (1 << s) for n in multiple.values()):
        raise blame(node, estimates, q)
    x = {atom: n >> s for atom, n in multiple.items()}
    value = x, *measure(x, q)
    return value, Atom(*_remainder(q, measure(errors, q)[:2], e, s), value[3])


def _remainder(q: int, error: Interval, e: int, s: int) -> Interval:
    """Bounds r = y - q Q, where Q = (N + e) >> s and q N = 2^s y - error.

    As 2^s Q = N + e - d with 0 <= d < 2^s, it is 2^s r = error + q (d - e).
    """
    low, high = error[0] - q * e, error[1] + q * ((1 << s) - 1 - e)
    return -(-low >> s), high >> s


def paired(q: int, form: Form) -> Form:
    """Montgomery's other way: two high halves whose low halves agree differ exactly."""
    (a, n), (b, m) = form.items()
    if type(a) is Quotient and type(b) is Quotient and n == -m and a.formula and b.formula:
        (j, *rest), (k, e, s) = a.formula, b.formula
        if rest == [e, s] and _divisible(difference := plus(plus({}, j, a.x[0]), -k, b.x[0]), s):
            low, high, degree = measure(difference, q)
            if not degree & DIRTY:
                return {Atom(-(-low >> s), high >> s, degree): n}
    return form


def plus_multiple(q: int, base: Form, k: int, term: Form) -> Form:
    """base + k term, which has only multiples of q, with c x - r in place of each q Q.

    Then c x usually cancels.
    """
    families: dict[int, list[tuple[Quotient, int]]] = {}
    others: Form = {}
    for atom, n in term.items():
        if type(atom) is Quotient and not atom.r.degree & DIRTY:
            if len(term) == 1:  # the usual case of what follows
                n = k * n // q
                return plus(plus(base, n * atom.c, atom.x[0]), -n, {atom.r: 1})
            families.setdefault(id(atom.x), []).append((atom, k * n // q))
        else:
            others[atom] = n
    base = plus(base, k, others)
    for family in families.values():
        x, low, high, degree = family[0][0].x
        base = plus(base, slope := sum(n * atom.c for atom, n in family), x)
        if len(family) > 1 and high - low < MAX_TABLE:  # their errors may offset
            terms = tuple((-q * n, cast(Formula, atom.formula)) for atom, n in family)
            reach = hull_of_floors(slope, terms, low, high)
            base = plus(base, -1, {Atom(*reach, degree): 1})
        else:
            for atom, n in family:
                base = plus(base, -n, {atom.r: 1})
    return base


def _scaled(k: int, low: int, high: int) -> Interval:
    return (k * low, k * high) if k > 0 else (k * high, k * low)


def _divisible(form: Form, s: int) -> bool:
    """Whether the form is always a multiple of 2^s."""
    congruent = form
    for atom, c in form.items():
        if type(atom) is Wrapped and atom.bits >= s:
            congruent = plus(plus(congruent, -c, {atom: 1}), c, atom.form)
    return not any(c % (1 << s) for c in congruent.values())
