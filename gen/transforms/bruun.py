"""y^4 + b y^2 + s^2 is (y^2 + a y + s)(y^2 - a y + s), where a^2 = 2 s - b (Bruun, 1978).

It splits x^(4k) + c where c has no usable square root. With s = r^2, a is alpha times r.
"""

from collections.abc import Sequence

from ..algebra.modular import check_factors, need_field, roots
from ..algebra.problems import Inapplicable, Problem, Quotient, Split, symmetric
from ..algebra.strip import Strip
from ..polynomial import Polynomial, centred
from ..spec import Integer
from .base import Transform


class Bruun(Transform):
    name = "bruun"
    shorthand = "alpha"

    alpha: Integer | None = None

    def __str__(self) -> str:
        return "bruun"

    def split(self, problem: Problem) -> Split:
        q, k = problem.q, problem.size // 4
        need_field(q)
        if (
            not isinstance(problem, Quotient)
            or problem.size % 4
            or any(exponent % (2 * k) for exponent, _ in problem.modulus.terms)
        ):
            raise Inapplicable(
                "it needs a modulus x^(4k) + b x^(2k) + c",
                "Split the ring into such factors first.",
            )
        b, c = problem.modulus[2 * k], problem.modulus[0]
        a, s = self._constants(b, c, q)

        def factors(step: int) -> list[Polynomial]:
            return [Polynomial.of({2 * step: 1, step: e, 0: s}).modulo(q) for e in (a, -a)]

        check_factors(Polynomial.of({4: 1, 2: b, 0: c}), factors(1), q)

        def forward(f: Strip) -> list[Strip]:
            f0, f1, f2, f3 = f.blocks(k)
            even = Strip.join([f0 - f2.twiddled(s), f1 + f3.twiddled(a * a - s)])
            odd = Strip.join([f3.twiddled(a * s), f2.twiddled(-a)])
            return [even + odd, even - odd]

        def backward(products: Sequence[Strip]) -> Strip:
            even, odd = products[0] + products[1], products[0] - products[1]
            f3, f2 = odd[:k].twiddled(pow(a * s, -1, q)), odd[k:].twiddled(pow(-a, -1, q))
            return Strip.join(
                [even[:k] + f2.twiddled(s), even[k:] - f3.twiddled(a * a - s), f2, f3]
            )

        children = [Quotient(q, factor) for factor in factors(k)]
        return symmetric(children, forward, backward, 2, (("a", str(a)), ("s", str(s))))

    def _constants(self, b: int, c: int, q: int) -> tuple[int, int]:
        choices = [(a, s) for s in roots(c, 2, q) for a in roots(2 * s - b, 2, q)]
        if not choices:
            raise Inapplicable(
                f"modulo {q}, no s has s^2 = {c} with {Polynomial.of({1: 2, 0: -b}).spell('s')} "
                "a nonzero square",
                "Use first_of to send such factors another way.",
            )
        if self.alpha is None:
            return choices[0]
        alphas = {centred(a * pow(r, -1, q), q): (a, s) for a, s in choices for r in roots(s, 2, q)}
        if (alpha := centred(self.alpha, q)) in alphas:
            return alphas[alpha]
        squares = " or ".join(sorted({str(centred(2 - b * pow(s, -1, q), q)) for _, s in choices}))
        raise Inapplicable(
            f"alpha = {self.alpha} squares to {centred(alpha**2, q)} modulo {q}, and the factors "
            f"need alpha^2 = {squares} with s a square",
            f"Write {max(alphas)}, or leave alpha out." if alphas else "Leave alpha out.",
        )
