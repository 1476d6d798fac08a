"""The rules for ordinary code, each on every value of small operands in narrow lanes."""

import gc
import random
from collections import Counter
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from ntrugen.collector import without_cycle_collection
from ntrugen.prove import pieces, work
from ntrugen.prove.bases import Bases
from ntrugen.prove.cone import Cone
from ntrugen.prove.floors import Floors
from ntrugen.prove.forms import DIRTY, LEFT, ONE, RIGHT, Atom
from ntrugen.prove.graph import AND, CONSTANT, FLOOR, OR, PRODUCT, SUM, ZERO, LaneGraph, Unproved
from ntrugen.prove.identity import Claim
from ntrugen.prove.jointly import hull_of_floors
from ntrugen.prove.lanewise import find_parts, find_roots, find_variables
from ntrugen.prove.ordinary import analyse_ordinary
from ntrugen.prove.spoiled import precisions_with_errors
from tests.support.ordinary import spec_for


class Program:
    """A graph on one coefficient of each operand, with each node's value for all pairs of them."""

    def __init__(self, chance, xs, ys):
        self.g, self.chance = LaneGraph(), chance
        self.x, self.y = self.g.input(16, 0, 0), self.g.input(16, 1, 0)
        self.variables = {self.x: Atom(xs[0], xs[-1], LEFT), self.y: Atom(ys[0], ys[-1], RIGHT)}
        self.leaves = {node: {atom: 1} for node, atom in self.variables.items()}
        self._inputs = dict(zip(self.variables, np.meshgrid(xs, ys), strict=True))

    def values(self):
        found = []
        for node in range(len(self.g.nodes)):
            kind, bits, *operands, k, s = self.g.nodes[node]
            if node in self._inputs or kind == CONSTANT:
                found.append(self._inputs.get(node, np.full_like(self._inputs[self.x], k)))
                continue
            a, b, c = (found[each] for each in operands)
            rules = {SUM: a + k * b, PRODUCT: a + k * b * c, FLOOR: a + k * b >> s}
            exact = (rules | {AND: a & b, OR: a | b})[kind]
            found.append((exact + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1))
        return found

    def analysed(self, nodes, q):
        return analyse_ordinary(Cone(self.g, nodes, self.leaves), self.leaves, q)

    def near(self, number):
        """Mostly the number itself."""
        return number + self.chance.choice([0] * 6 + [-1, 1])

    def plus(self, bits, v, number):
        return self.g.sum(bits, self.g.constant(number), 1, v)

    def shift(self, bits, v, s, k=1, e=0):
        return self.g.floor(bits, self.g.constant(e), k, v, s)

    def mask(self, bits, v, number):
        return self.g.bitwise(AND, bits, v, self.g.constant(number))


def is_biaffine(table, q):
    return not any((np.diff(table, 2, axis) % q).any() for axis in (0, 1))


def percent(p, v, q, bits):
    s = p.chance.randint(7, 13)
    quotient = p.shift(16, p.shift(32, p.g.sum(32, ZERO, p.near((1 << s) // q + 1), v), 4), s - 4)
    return p.g.sum(bits, v, -p.near(q), p.g.sum(16, quotient, -1, p.shift(16, v, p.near(15))))


def long_multiplier(p, v, q, bits):
    s = q.bit_length()
    high = p.shift(16, v, 8, p.near((1 << 8 + s) // q + 1 - 256))
    mean = p.g.sum(16, p.shift(16, p.g.sum(16, v, -1, high), 1), p.near(1), high)
    return p.g.sum(bits, v, -q, p.shift(16, mean, s - 1))


def by_mask(p, v, q, bits):
    below = p.shift(bits, v, 15, e=p.chance.randint(-q, q))
    return p.g.sum(bits, v, p.chance.choice([-1, 1]), p.mask(bits, below, p.near(q)))


def by_selection(p, v, q, bits):
    below = p.shift(bits, p.plus(bits, v, p.chance.choice([0, -q, 128])), bits - 1)
    other = p.g.sum(bits, p.g.constant(p.near(-1)), -1, below)
    parts = zip((below, other), (p.plus(bits, v, p.near(q)), v), strict=True)
    return p.g.bitwise(OR, bits, *(p.g.bitwise(AND, bits, m, each) for m, each in parts))


def by_folding(p, v, q, bits):
    s = p.chance.randint(2, 6)
    return p.g.sum(bits, p.mask(bits, v, p.near((1 << s) - 1)), pow(2, s, q), p.shift(bits, v, s))


def montgomery(p, v, q, bits):
    factor = p.g.sum(8, ZERO, p.near(pow(q, -1, 256)), v)
    return p.g.sum(bits, p.shift(16, v, 8), -1, p.shift(16, factor, 8, q, p.near(0)))


def high_halves(p, v, q, bits):
    """Montgomery's product by a constant."""
    by = p.chance.randint(-127, 127)
    factor = p.g.sum(8, ZERO, p.near(by * pow(q, -1, 256) % 256), v)
    return p.g.sum(bits, p.shift(16, v, 8, by), -1, p.shift(16, factor, 8, q, p.near(0)))


def rounded_by_halves(p, v, q, bits):
    """Barrett's reduction, with its quotient from the two halves of a product."""
    k = p.near(round(128 / q))
    top = p.mask(8, p.shift(8, p.g.sum(8, ZERO, k, v), 6), p.near(3))
    doubled = p.mask(16, p.shift(16, v, 7, k), p.near(-2))
    return p.g.sum(bits, v, -p.near(q), p.g.sum(16, doubled, 1, p.shift(8, top, 1, e=1)))


def in_halves(p, v, q, bits):
    low = p.mask(16, v, p.near(15))
    high = p.g.sum(16, ZERO, p.near(16), p.shift(16, v, 4))
    return p.g.bitwise(OR, bits, low, p.chance.choice([high, p.mask(16, v, p.near(-16))]))


def wrapped(p, v, q, bits):
    return p.mask(16, p.plus(8, v, q * p.chance.randint(-20, 20)), 255)


def anything(p, v, q, bits):
    w, number = p.chance.randrange(1, len(p.g.nodes)), p.chance.randint(-9, 9)
    return p.chance.choice(
        [
            lambda: p.g.sum(bits, v, number, w),
            lambda: p.g.bitwise(p.chance.choice([AND, OR]), bits, v, w),
            lambda: p.g.floor(bits, w, number, v, p.chance.randint(1, 9)),
            lambda: p.g.product(bits, ZERO, 1, v, w),
        ]
    )()


STEPS = [percent, long_multiplier, by_mask, by_selection, by_folding, montgomery, in_halves]
STEPS += [high_halves, rounded_by_halves, wrapped, anything]


@pytest.mark.parametrize("q", [3, 7, 13])
def test_what_is_called_biaffine_is_so_and_within_its_bounds(q):
    shown, refused = Counter(), Counter()
    for seed in range(600):
        chance = random.Random(seed * q)
        xs, ys = (range(low := chance.randint(-12, 3), low + chance.randint(3, 24)) for _ in "xy")
        p = Program(chance, xs, ys)
        v, ends = chance.choice([p.x, p.g.product(16, p.y, 1, p.x, p.y)]), []
        for step in chance.choices(STEPS, k=3):
            ends.append((step, v := step(p, v, q, chance.choice([8, 16, 16]))))
            v = p.g.sum(16, v, chance.choice([0, 0, 1, 5]), p.x)
        nodes, values = range(len(p.g.nodes)), p.values()
        found = p.analysed(nodes, q)
        for node, reach in found.items():
            if not isinstance(reach, Unproved):
                assert is_biaffine(values[node], q), (seed, node)
                assert reach[0] <= values[node].min() <= values[node].max() <= reach[1], (
                    seed,
                    node,
                )
        for step, node in ends:
            (refused if isinstance(found[node], Unproved) else shown)[step] += 1
    assert min(shown[step] for step in STEPS) >= 20 and min(refused[step] for step in STEPS) >= 10


def test_each_shift_is_an_identity():
    """The shifts share their atoms, and many have numerators that agree in some low bits."""
    chance, x, y = random.Random(0), Atom(-2, 3, LEFT), Atom(-1, 1, LEFT)
    floors, shared = Floors(Bases(5), 5), 0
    known = dict(zip((x, y), np.meshgrid(range(-2, 4), range(-1, 2)), strict=True)) | {ONE: 1}

    def value(form):
        for atom in form.keys() - known.keys():
            k, e, s = atom.formula
            known[atom] = k * value(atom.base.form) + e >> s
            assert atom.low <= known[atom].min() <= known[atom].max() <= atom.high
        return sum(c * known[atom] for atom, c in form.items())

    for _ in range(3000):
        atoms, count = [x, y, ONE, *chance.sample(list(known), chance.randrange(2))], len(known)
        form = {atom: c for atom in atoms if (c := chance.choice([1, chance.randint(-20, 20)]))}
        found = floors.floor(form, s := chance.randint(1, 4), (0, ""))
        assert np.all(value(found) == value(form) >> s), (form, s)
        shared += len(known) == count and not found.keys() <= form.keys() | {ONE}
    assert shared > 500


def test_two_high_halves_cancel_even_if_the_low_product_never_wraps():
    p, q = Program(random.Random(0), range(-1, 2), range(-1, 2)), 13
    for by, other in product(range(1, 40), range(2, 40)):
        v = p.g.sum(16, p.x, other, p.y)
        low = p.g.sum(8, ZERO, by * pow(q, -1, 256), v)
        end = p.g.sum(16, p.shift(16, v, 8, by), -1, p.shift(16, low, 8, q))
        assert not isinstance(p.analysed([end], q)[end], Unproved), (by, other)


def test_a_sign_is_one_atom_after_any_shift():
    p = Program(random.Random(0), range(-9, 9), range(2))
    doubled = p.mask(16, p.shift(16, p.x, 7, 3), -2)
    none = p.g.sum(16, doubled, -2, p.shift(16, p.x, 8, 3))
    end = p.g.sum(16, p.y, 1, none)
    assert p.analysed([end], 3) == {end: (0, 1)}


def test_a_narrow_lane_forgets_what_was_above_it():
    """Two high halves, each taken as unsigned."""
    p, q = Program(random.Random(0), range(-1, 2), range(-1, 2)), 13
    for by in range(1, 127):
        end = ZERO
        for v in p.x, p.y:
            low = p.g.sum(8, ZERO, by * pow(q, -1, 256), v)
            first, second = (p.mask(16, p.shift(16, x, 8, k), 255) for x, k in ((v, by), (low, q)))
            end = p.g.sum(8, end, 1, p.g.sum(16, first, -1, second))
        assert not isinstance(p.analysed([end], q)[end], Unproved), by


def scrambled(steps):
    """Nothing cancels, and each step leaves more quotients in the form."""
    p = Program(random.Random(0), range(-9, 9), range(-9, 9))
    v = p.g.sum(32, p.x, 5, p.y)
    for step in range(steps):
        v = p.g.sum(32, v, 2 * (-1) ** step, p.shift(32, v, 4, 3))
    return p, v


def test_what_follows_a_failure_takes_no_more_room():
    p, end = scrambled(2000)
    with work.limited(work.Allowance(1 << 40, 1 << 40, 500_000)):
        assert "does not cancel" in p.analysed([end], 7)[end].cause
    with work.limited(work.Allowance(1 << 40, 1 << 40, 10_000)), pytest.raises(work.Exhausted):
        p.analysed([end], 7)


def test_the_analysis_leaves_no_cycle():
    p, end = scrambled(20)
    with without_cycle_collection():
        gc.collect()
        p.analysed([end], 7)
        assert gc.collect() == 0


@pytest.mark.parametrize(("low", "high"), [(-1, 2), (0, 2), (1, 2), (-7, 9)])
def test_the_parts_of_a_coefficient_add_up_to_each_node(low, high):
    contract = spec_for("third_mul3").kernels[0].contract
    left, right = replace(contract.left, low=low, high=high), replace(contract.right, low=0, high=0)
    contract = replace(contract, left=left, right=right)
    p, raw = Program(random.Random(low), range(low, high + 1), range(1)), np.arange(low, high + 1)
    turns = p.shift(16, p.x, 15, 10923, 1 << 14)
    lift, negated = p.g.sum(16, p.x, -3, turns), p.g.sum(16, p.g.sum(16, ZERO, 3, turns), -1, p.x)
    for step in STEPS[:-1] * 3:
        step(p, p.chance.choice([p.x, turns, lift]), 3, 16)
    cone, claim = Cone(p.g, range(len(p.g.nodes))), Claim(contract, 4591)
    roots, values = find_roots(cone, 16), p.values()
    variables, _ = find_variables(claim, cone, roots)
    forms = find_parts(claim, cone, roots, variables)
    assert forms[lift] == {variables[lift]: 1}
    assert high - low < 2 or (forms[negated] == {variables[lift]: -1} and len(forms[p.x]) == 2)
    meanings = {LEFT: (raw + 1) % 3 - 1, DIRTY: (raw + 1) // 3, 0: 1, RIGHT: 0}
    for node, form in forms.items():
        assert (values[node] == sum(c * meanings[x.degree] for x, c in form.items())).all(), node
        for x in form:
            assert x.low <= np.min(meanings[x.degree]) <= np.max(meanings[x.degree]) <= x.high


def test_bits_that_are_called_unspoiled_are_biaffine():
    gains = 0
    for seed in range(400):
        p = Program(chance := random.Random(seed), range(-700, 3000, 97), range(0, 65000, 4999))
        g, whole = p.g, p.g.product(16, ZERO, 1, p.x, p.y)
        nodes, first = [whole], len(g.nodes)
        for _ in range(8):
            a, b, s = *chance.choices(nodes, k=2), chance.randint(1, 4)
            exact = p.shift(16, g.sum(16, ZERO, chance.randint(1, 9) << s, a), s)
            masked, back = p.mask(16, a, 0xFFFF >> s), g.sum(16, a, chance.randint(-9, 9), b)
            nodes.append(chance.choice([exact, masked, back, g.sum(16, back, p.near(-1), a)]))
        made = [node for node in range(first, len(g.nodes)) if node not in g.constants]
        values, found = p.values(), precisions_with_errors(g, made)
        for node, precision in found.items():
            assert is_biaffine(values[node], 1 << precision), (seed, node)
            gains += precision > found.get(g.nodes[node][2], 16)
    assert gains > 50


def test_pieces_are_the_functions_that_they_stand_for():
    xs, chance, kept = range(-20, 21), random.Random(0), 0

    def table(f):
        return np.array([piece.at(x) for piece in f for x in range(piece.first, piece.last + 1)])

    known = [pieces.identity(xs[0], xs[-1])]
    for _ in range(1500):
        f, g = chance.choices(known[:1] + known[-30:], k=2)
        k, e, s = chance.randint(-3, 3), chance.randint(-9, 9), chance.randint(1, 7)
        a, b = table(f), table(g)
        cases = [(pieces.scaled(f, k, e), k * a + e), (pieces.added(f, k, g), a + k * b)]
        cases += [(pieces.shifted(f, s), a >> s), (pieces.masked(f, g), a & b)]
        for found, wanted in (case for case in cases if case[0]):
            assert (table(found) == wanted).all()
            assert pieces.hull(found) == (wanted.min(), wanted.max())
            assert not pieces.is_affine(found, 3) or not (np.diff(wanted, 2) % 3).any()
            if len(set(wanted)) > 1 and abs(wanted).max() < 200:
                known.append(found)
                kept += len(found) > 2
    assert kept > 200


def test_the_hull_of_floors_holds_every_value():
    chance = random.Random(0)
    for count, span in [*product((1, 2, 3), (9, 300))] * 60 + [(2, 70_000)] * 20:
        formulas = [(chance.randint(-40, 40), chance.randint(0, 60), chance.randint(1, 17))]
        formulas += [(chance.randint(-9, 9), 0, chance.randint(1, 9)) for _ in range(count - 1)]
        terms = tuple((chance.randint(-7, 7), each) for each in formulas)
        x, slope = np.arange(span) - chance.randrange(span), chance.randint(-3, 3)
        total = slope * x + sum(n * (k * x + e >> s) for n, (k, e, s) in terms)
        low, high = hull_of_floors(slope, terms, int(x[0]), int(x[-1]))
        assert low <= total.min() <= total.max() <= high
        assert high - low <= np.ptp(total) + 2 * sum(abs(n) for n, _ in terms)
