"""The rules for ordinary code, each on every value of small operands in narrow lanes."""

import random
from collections import Counter
from itertools import product

import numpy as np
import pytest

from ntrugen.prove import pieces
from ntrugen.prove.cone import Cone
from ntrugen.prove.forms import LEFT, RIGHT, Atom
from ntrugen.prove.graph import AND, CONSTANT, FLOOR, OR, PRODUCT, SUM, ZERO, LaneGraph, Unproved
from ntrugen.prove.jointly import hull_of_floors
from ntrugen.prove.ordinary import analyse_ordinary
from ntrugen.prove.spoiled import precisions_with_errors


class Program:
    """A graph on one coefficient of each operand, with each node's value for all pairs of them."""

    def __init__(self, chance, xs, ys):
        self.g, self.chance = LaneGraph(), chance
        self.x, self.y = self.g.input(16, 0, 0), self.g.input(16, 1, 0)
        self.variables = {self.x: Atom(xs[0], xs[-1], LEFT), self.y: Atom(ys[0], ys[-1], RIGHT)}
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
STEPS += [wrapped, anything]


@pytest.mark.parametrize("q", [3, 7, 13])
def test_what_is_called_biaffine_is_so_and_within_its_bounds(q):
    shown, refused = Counter(), Counter()
    for seed in range(500):
        chance = random.Random(seed * q)
        xs, ys = (range(low := chance.randint(-12, 3), low + chance.randint(3, 24)) for _ in "xy")
        p = Program(chance, xs, ys)
        v, ends = chance.choice([p.x, p.g.product(16, p.y, 1, p.x, p.y)]), []
        for step in chance.choices(STEPS, k=3):
            ends.append((step, v := step(p, v, q, chance.choice([8, 16, 16]))))
            v = p.g.sum(16, v, chance.choice([0, 0, 1, 5]), p.x)
        nodes, values = range(len(p.g.nodes)), p.values()
        found = analyse_ordinary(Cone(p.g, nodes, p.variables), p.variables, q)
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
