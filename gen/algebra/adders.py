"""Short circuits of additions, shifts and small multiples for an integer matrix.

A wire is the linear form that it carries, packed into one integer, so that forms add as integers
do. A form and its negative are one wire. A first circuit is improved by making one wire at a time
in another way from the wires that are there, with a fixed seed and number of moves.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import gcd
from random import Random

from .strip import Strip

Gate = tuple[tuple[int, int], ...]  # (factor, wire): one multiple, or two wires with factors of ±1
Gates = dict[int, Gate]

_FIELD = 256  # bits for each input's coefficient
_MOVES = 3000
_ADD, _MULTIPLY = 2, 5  # a product takes two cycles, and only on the busier pipe


def form(coefficients: Sequence[int]) -> int:
    return sum(c << _FIELD * i for i, c in enumerate(coefficients))


def inputs(count: int) -> list[int]:
    return [1 << _FIELD * i for i in range(count)]


def combine(gates: Gates, terms: Sequence[tuple[int, int]]) -> int:
    """Add the gates for a sum of multiples of forms, and return its form."""

    def gate(*parts: tuple[int, int]) -> int:
        value = sum(c * x for c, x in parts)
        if value and all(abs(value) != abs(x) for _, x in parts):
            signed = ((c if (x > 0) == (value > 0) else -c, abs(x)) for c, x in parts)
            if abs(value).bit_count() > 1 or (abs(value).bit_length() - 1) % _FIELD:
                gates.setdefault(abs(value), tuple(signed))
        return value

    total = 0
    for term in sorted((t for t in terms if t[0]), key=lambda t: abs(t[0])):
        part = gate(term)
        total = gate((1, total), (1, part)) if total else part
    return total


def by_common_pairs(rows: Sequence[Sequence[int]]) -> Gates:
    """A first circuit: share the most frequent pair of terms, for as long as any repeats (Paar)."""
    gates: Gates = {}
    wires = inputs(len(rows[0]))
    sums = [{x: c for x, c in zip(wires, row, strict=True) if c} for row in rows]
    while True:
        found = [
            (terms, x, y, gcd(terms[x], terms[y]) * (1 if terms[x] > 0 else -1))
            for terms in sums
            for x, y in combinations(sorted(terms), 2)
        ]
        pairs = [((terms[x] // g, x), (terms[y] // g, y)) for terms, x, y, g in found]
        best, count = next(iter(Counter(pairs).most_common(1)), ((), 0))
        if count < 2:
            break
        shared = combine(gates, best)
        for (terms, x, y, g), pair in zip(found, pairs, strict=True):
            if pair == best:
                del terms[x], terms[y]
                terms[shared] = terms.get(shared, 0) + g
    for terms in sums:
        g = gcd(*terms.values())
        combine(gates, [(g, combine(gates, [(c // g, x) for x, c in terms.items()]))])
    return gates


@dataclass(frozen=True)
class Circuit:
    """Each step makes a new value, after the inputs, from (factor, number of a value) terms."""

    steps: tuple[Gate, ...]
    outputs: tuple[tuple[int, int], ...]

    def __call__(self, x: Sequence[Strip]) -> list[Strip]:
        values = list(x)
        for step in self.steps:
            first, *rest = (values[at] * factor for factor, at in step)
            values.append(sum(rest, first))
        return [values[at] * sign for sign, at in self.outputs]


def shortest(rows: Sequence[Sequence[int]], starts: Sequence[Gates] = ()) -> Circuit:
    """A circuit for the rows, searched from the cheapest of the given ones and our own."""
    targets = [form(row) for row in rows]
    random = Random(0)
    candidates = [_pruned(gates, targets) for gates in (by_common_pairs(rows), *starts)]
    best = gates = min(candidates, key=lambda gates: _cost(gates, targets))
    least = cost = _cost(best, targets)
    for _ in range(_MOVES if len(gates) > len(set(targets)) else 0):
        wire = random.choice(list(gates))
        free = _independent(gates, wire, inputs(len(rows[0])))
        change = next(
            (c for c in _rewirings(wire, free, gates, random) if c[wire] != gates[wire]), None
        )
        if change is None:
            continue
        changed = _pruned(gates | change, targets)
        new = _cost(changed, targets)
        if new <= cost or (new <= least + 2 * _ADD and random.randrange(8) == 0):
            gates, cost = changed, new
            if cost < least:
                best, least = gates, cost
    return _oriented(best, targets, len(rows[0]), random)


def _pruned(gates: Gates, targets: Sequence[int]) -> Gates:
    """The gates that the targets need, each after those that feed it."""
    needed: Gates = {}

    def visit(wire: int) -> None:
        if wire in gates and wire not in needed:
            for _, source in gates[wire]:
                visit(source)
            needed[wire] = gates[wire]

    for target in targets:
        visit(abs(target))
    return needed


def _cost(gates: Gates, targets: Sequence[int]) -> int:
    cost = _ADD * len(gates)
    for wire, gate in gates.items():
        if abs(gate[0][0]).bit_count() > 1:
            users = [g for g in gates.values() if wire in (g[0][1], g[-1][1])]
            absorbs = (
                [len(g) for g in users] == [2] and wire not in targets and -wire not in targets
            )
            cost += _MULTIPLY - (2 * _ADD if absorbs else _ADD)  # as multiply-accumulate
    return cost


def _independent(gates: Gates, wire: int, sources: list[int]) -> list[int]:
    after = {wire}
    for other, gate in gates.items():
        if gate[0][1] in after or gate[-1][1] in after:
            after.add(other)
    return sources + [other for other in gates if other not in after]


def _rewirings(wire: int, free: list[int], gates: Gates, random: Random) -> Iterator[Gates]:
    """Ways to make the wire by one gate or two."""
    random.shuffle(free)
    known = set(free)

    def directly(value: int) -> Iterator[Gate]:
        for a in free:
            for sign in (1, -1):
                if abs(rest := value - sign * a) in known and abs(rest) != a:
                    yield tuple(sorted(((sign, a), (1 if rest > 0 else -1, abs(rest)))))
        for a in free:
            if 0 <= value.bit_length() - a.bit_length() < 16 and value % a == 0:
                yield ((value // a, a),)

    if random.randrange(2):
        yield from ({wire: gate} for gate in directly(wire))
    if wire % 2 == 0 and wire // 2 not in gates.keys() | known and random.randrange(2):
        yield from ({wire: ((2, wire // 2),), wire // 2: gate} for gate in directly(wire // 2))
    for a in free[:4]:
        for sign in (1, -1):
            rest = wire - sign * a
            if abs(rest) not in known and abs(rest) not in gates:
                last = ((sign, a), (1 if rest > 0 else -1, abs(rest)))
                yield from ({wire: last, abs(rest): gate} for gate in directly(abs(rest)))


def _oriented(gates: Gates, targets: Sequence[int], count: int, random: Random) -> Circuit:
    """Turn differences round, so that few outputs come out negated."""

    def signs(turned: set[int]) -> dict[int, int]:
        held = dict.fromkeys(inputs(count), 1)
        for wire, gate in gates.items():
            seen = {held[source] * (1 if factor > 0 else -1) for factor, source in gate}
            either = len(seen) == 2 or (len(gate) == 1 and abs(gate[0][0]).bit_count() > 1)
            held[wire] = (-1 if wire in turned else 1) if either else seen.pop()
        return held

    def negated(turned: set[int]) -> int:
        held = signs(turned)
        return sum(held[abs(target)] * target < 0 for target in set(targets))

    turned: set[int] = set()
    while_wrong = (wire for wire in random.choices(list(gates) or [0], k=400) if negated(turned))
    for wire in while_wrong:
        turned = min(turned ^ {wire}, turned, key=negated)

    held = signs(turned)
    number = {wire: i for i, wire in enumerate(held)}
    steps = (
        tuple((held[wire] * factor * held[source], number[source]) for factor, source in gate)
        for wire, gate in gates.items()
    )
    outputs = ((held[abs(t)] * (1 if t > 0 else -1), number[abs(t)]) for t in targets)
    return Circuit(tuple(steps), tuple(outputs))
