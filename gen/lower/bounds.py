"""Follow the size of every value through a loop's body, for an odd q.

From the sizes it chooses how to multiply by each constant, and reduces whatever would overflow.
A value is an exact integer combination of atoms, each known only by its range, so that terms which
cancel are not counted twice.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..machine import LANES
from .modulus import LIMIT, WIDE_LIMIT, Modulus
from .terms import Do, Term

Range = tuple[int, int]
Form = dict[int, int]  # a coefficient for each atom
Pairs = dict[tuple[int, int], int]  # a coefficient for each product of two atoms


class _Value(NamedTuple):
    term: Term
    form: Form
    low: int
    high: int

    @property
    def size(self) -> int:
        return max(-self.low, self.high)


class _Sum(NamedTuple):
    """Base products in 32 bits. Each column comes from the low vectors or from the high ones."""

    term: Term
    pairs: tuple[Pairs, Pairs]
    size: int


class Bounder:
    def __init__(
        self,
        terms: Sequence[Term],
        modulus: Modulus,
        loaded: Mapping[Term, Range],
        limits: Mapping[Term, int],
    ) -> None:
        """A term with a limit is reduced to it, needed or not, as that can spare others later."""
        self.terms: list[Term] = []  # the body, with methods chosen and reductions put in
        self.stored: dict[Term, Range] = {}
        self.sizes: dict[Term, int] = {}  # before any limit
        self._modulus = modulus
        self._atoms: list[Range] = []
        self._values: dict[Term, _Value] = {}
        self._sums: dict[Term, _Sum] = {}
        self._room = _room_in_sums(terms, modulus)
        for term in terms:
            if term.do is Do.PRODUCTS:
                self._sums[term] = self._products(term)
            elif term.do is Do.STORE:
                value = self._values[term.args[0]]
                self._emit(term)
                self.stored[term] = value.low, value.high
            else:
                self._values[term] = self._value(term, loaded)
                self.sizes[term] = self._values[term].size
                while self._values[term].size > limits.get(term, WIDE_LIMIT) and self._reduce(term):
                    pass

    def _value(self, term: Term, loaded: Mapping[Term, Range]) -> _Value:
        match term.do:
            case Do.ADD:
                return self._linear(term, (1, 1))
            case Do.SUB:
                return self._linear(term, (1, -1))
            case Do.NEG:
                return self._linear(term, (-1,))
            case Do.DOT:
                return self._dot(term)
            case Do.LOAD:
                return self._atom(self._emit(term), *loaded[term])
            case Do.ZERO:
                return _Value(self._emit(term), {}, 0, 0)
            case Do.EXT:
                a, b = (self._values[arg] for arg in term.args)
                return self._atom(self._emit(term), min(a.low, b.low), max(a.high, b.high))
            case Do.NARROW:
                wide = self._sums[term.args[0]]
                size = self._modulus.after_barrett(wide.size, term.factors[0][0], bits=31)
                self.terms.append(replace(term, args=(wide.term,)))
                return self._atom(self.terms[-1], -size, size)
        size = 1 if term.do is Do.LIFT else self._modulus.q // 2
        return self._atom(self._emit(term), -size, size)

    def _linear(self, term: Term, factors: Sequence[int]) -> _Value:
        while True:
            form, low, high = self._combined(term.args, factors)
            if max(-low - 1, high) <= LIMIT:
                return _Value(self._emit(term), form, low, high)
            self._reduce_largest(term.args)

    def _dot(self, term: Term) -> _Value:
        modulus = self._modulus

        def total(scaled: Callable[[int], int]) -> int:
            weights = (max(abs(scaled(c)) for c in factor) for factor in term.factors)
            return sum(w * self._values[a].size for w, a in zip(weights, term.args, strict=True))

        if all(len(factor) == 1 for factor in term.factors):
            form, low, high = self._combined(term.args, [factor[0] for factor in term.factors])
            if max(-low, high) <= LIMIT:
                return _Value(self._emit(term, Do.PLAIN), form, low, high)
        elif (size := total(int)) <= LIMIT:
            return self._atom(self._emit(term, Do.PLAIN), -size, size)
        if len(term.args) == 1:
            before = self._values[term.args[0]].size
            size = max(modulus.after_barrett(before, c) for c in term.factors[0])
            return self._atom(self._emit(term, Do.BARRETT), -size, size)
        while (wide := total(modulus.montgomery_form)) > modulus.montgomery_limit:
            self._reduce_largest(term.args)
        size = modulus.after_montgomery(wide)
        return self._atom(self._emit(term, Do.MONTGOMERY), -size, size)

    def _products(self, term: Term) -> _Sum:
        base = self._sums[term.base] if term.base else None
        factors = term.args[bool(base) :]
        while True:
            triples = [[self._values[arg] for arg in triple] for triple in term.triples]
            pairs = (dict(base.pairs[0]), dict(base.pairs[1])) if base else ({}, {})
            for product, (*halves, by) in zip(term.blocks, triples, strict=True):
                for half, found in zip(halves, pairs, strict=True):
                    for x, c in half.form.items():
                        for y, d in by.form.items():
                            found[x, y] = found.get((x, y), 0) + product.sign * c * d
            size = LANES * max(
                sum(abs(c) * self._size(x) * self._size(y) for (x, y), c in found.items())
                for found in pairs
            )
            if size <= self._room[term]:
                break
            self._reduce_largest(factors)
        blocks = tuple(
            product._replace(halved=product.block.full and 2 * max(v.size for v in triple) <= LIMIT)
            for product, triple in zip(term.blocks, triples, strict=True)
        )
        args = [base.term] if base else []
        args += [value.term for triple in triples for value in triple]
        self.terms.append(Term(Do.PRODUCTS, tuple(args), term.nodes, term.factors, blocks))
        return _Sum(self.terms[-1], pairs, size)

    def _combined(self, args: Sequence[Term], factors: Sequence[int]) -> tuple[Form, int, int]:
        form: Form = {}
        for arg, factor in zip(args, factors, strict=True):
            for atom, c in self._values[arg].form.items():
                form[atom] = form.get(atom, 0) + factor * c
        low = high = 0
        for atom, c in form.items():
            ends = self._atoms[atom]
            low += c * ends[c < 0]
            high += c * ends[c > 0]
        return form, low, high

    def _reduce_largest(self, terms: Sequence[Term]) -> None:
        if not any(map(self._reduce, sorted(terms, key=lambda term: -self._values[term].size))):
            raise AssertionError("fusion left a sum that overflows even when all is reduced")

    def _reduce(self, term: Term) -> bool:
        """Make the term's value smaller for all later uses, if a reduction can."""
        value, modulus = self._values[term], self._modulus
        do, size = Do.SHIFT_REDUCE, modulus.after_shift(value.size)
        if 3 * size > 2 * value.size or size > 2 * modulus.q:  # cheaper, but too coarse here
            do, size = Do.BARRETT_REDUCE, modulus.after_barrett(value.size)
        # Products are bounded atom by atom, which can come to more than the value's own size.
        if size >= sum(abs(c) * self._size(atom) for atom, c in value.form.items()):
            return False
        self.terms.append(Term(do, (value.term,), term.nodes))
        self._values[term] = self._atom(self.terms[-1], -size, size)
        return True

    def _emit(self, term: Term, do: Do | None = None) -> Term:
        args = tuple([self._values[arg].term for arg in term.args])
        self.terms.append(Term(do or term.do, args, term.nodes, term.factors))
        return self.terms[-1]

    def _size(self, atom: int) -> int:
        low, high = self._atoms[atom]
        return max(-low, high)

    def _atom(self, term: Term, low: int, high: int) -> _Value:
        self._atoms.append((low, high))
        return _Value(term, {len(self._atoms) - 1: 1}, low, high)


def _room_in_sums(terms: Sequence[Term], modulus: Modulus) -> dict[Term, int]:
    """How large each sum of products may be, to leave room for those that add to it."""
    room = {term: WIDE_LIMIT for term in terms if term.do is Do.PRODUCTS}
    for term in reversed(room):
        if term.base:
            added = len(term.blocks) * LANES * modulus.reduced**2
            room[term.base] = min(room[term.base], room[term] - added)
    return room
