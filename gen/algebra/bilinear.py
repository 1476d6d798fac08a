"""Formulas that multiply short polynomials with few multiplications, each checked as it is made."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import combinations, product
from math import lcm, prod

from sympy import QQ, Matrix, Poly, Symbol

# Coefficients, lowest first. The point p/d is (-p, d), so infinity is (-1, 0).
Factor = tuple[int, ...]
Row = tuple[int, ...]

_Z = Symbol("z")


def factor_of(point: Fraction | None) -> Factor:
    return (-1, 0) if point is None else (-point.numerator, point.denominator)


@dataclass(frozen=True)
class Multiplication:
    """It adds left(a) right(b) times a polynomial to the result, which is given by its factors."""

    left: Row
    right: Row
    cofactors: tuple[Factor, ...]

    @property
    def result(self) -> Row:
        return multiplied(self.cofactors)


@dataclass(frozen=True)
class Formula:
    """The multiplications sum to `gain` times the product of two polynomials of `ways` terms."""

    ways: int
    multiplications: tuple[Multiplication, ...]
    gain: int


def multiplied(factors: Sequence[Factor]) -> Row:
    whole = prod((_poly(factor) for factor in factors), start=_poly((1,)))
    return tuple(int(whole.nth(i)) for i in range(1 + sum(len(f) - 1 for f in factors)))


def coprime(a: Factor, b: Factor) -> bool:
    return a != b and bool(_poly(a).gcd(_poly(b)).degree() == 0)


@cache
def by_pairs(ways: int) -> Formula:
    """With no division, as a_i b_j + a_j b_i is a_i b_i + a_j b_j - (a_i - a_j)(b_i - b_j)."""

    def unit(at: int, length: int = ways) -> Row:
        return tuple(int(i == at) for i in range(length))

    def difference(i: int, j: int) -> Row:
        return tuple(x - y for x, y in zip(unit(i), unit(j), strict=True))

    crossed = (
        Multiplication(difference(j, i), difference(i, j), (unit(i + j, 2 * ways - 1),))
        for i, j in combinations(range(ways), 2)
    )
    straight = (Multiplication(unit(i), unit(i), ((1,) * ways, unit(i))) for i in range(ways))
    return _checked(Formula(ways, (*crossed, *straight), 1))


@cache
def by_remainders(factors: tuple[Factor, ...]) -> Formula:
    """Toom's, for coprime factors, linear or monic quadratic, whose degrees sum to an odd number.

    All that must be divided by goes to the right operand, which keeps the other two sides small.
    """
    ways = (sum(len(factor) - 1 for factor in factors) + 1) // 2
    parts: list[tuple[Row, list[Fraction], tuple[Factor, ...]]] = []
    for at, factor in enumerate(factors):
        others = factors[:at] + factors[at + 1 :]
        at_factor = _at_point if len(factor) == 2 else _at_quadratic
        parts += at_factor(factor, others, ways)
    gain = lcm(*(c.denominator for _, right, _ in parts for c in right))
    multiplications = []
    for left, right, cofactors in parts:
        # With one sign for all, a result that is another one shifted is recognised as such.
        sign = 1 if next(c for c in multiplied(cofactors) if c) > 0 else -1
        *first, last = cofactors
        multiplications.append(
            Multiplication(
                tuple(sign * c for c in left),
                tuple(int(c * gain) for c in right),
                (*first, tuple(sign * c for c in last)),
            )
        )
    return _checked(Formula(ways, tuple(multiplications), gain))


_Part = tuple[Row, list[Fraction], tuple[Factor, ...]]


def _at_point(factor: Factor, others: tuple[Factor, ...], ways: int) -> list[_Part]:
    p, d = -factor[0], factor[1]

    def powers(count: int) -> Row:
        return tuple(p**i * d ** (count - 1 - i) for i in range(count))

    scale = sum(c * x for c, x in zip(multiplied(others), powers(2 * ways - 1), strict=True))
    right = [Fraction(x, abs(scale)) for x in powers(ways)]
    return [(powers(ways), right, (*others, (1 if scale > 0 else -1,)))]


def _at_quadratic(factor: Factor, others: tuple[Factor, ...], ways: int) -> list[_Part]:
    """Karatsuba on the two remainders, with the sign that leaves the fewest terms."""
    modulus, s = _poly(factor), -1 if factor[1] > 0 else 1
    inverse = _poly(multiplied(others)).invert(modulus)

    def row(scale: Poly, low: int, high: int) -> list[Fraction]:
        remainders = ((scale * _Z**i).rem(modulus) for i in range(ways))
        values = (low * r.nth(0) + high * r.nth(1) for r in remainders)
        return [Fraction(int(v.p), int(v.q)) for v in values]

    parts = []
    for pick, lands in (
        ((1, 0), (1, -s)),
        ((0, 1), (-factor[0], -s - factor[1])),
        ((1, s), (0, s)),
    ):
        left = tuple(int(c) for c in row(_poly((1,)), *pick))
        parts.append((left, row(inverse, *pick), (*others, lands)))
    return parts


def _checked(found: Formula) -> Formula:
    parts, pairs = found.multiplications, list(product(range(found.ways), repeat=2))
    operands = Matrix([[m.left[i] * m.right[j] for m in parts] for i, j in pairs])
    wanted = Matrix([[int(i + j == k) for k in range(2 * found.ways - 1)] for i, j in pairs])
    if operands * Matrix([m.result for m in parts]) != found.gain * wanted:
        raise ArithmeticError("the interpolation does not give the product back")
    return found


def _poly(coefficients: Sequence[int]) -> Poly:
    return Poly(list(reversed(coefficients)), _Z, domain=QQ)
