"""Splitting y^n - c by a discrete Fourier transform, whichever circuit computes it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import prod

from ..polynomial import centred
from .modular import check_factors, root_of_unity, roots
from .problems import Axis, Inapplicable, Problem, Quotient, Split, Tensor, binomial, symmetric
from .strip import Strip

# From x, a root w of order len(x), and q: the sums of w^(jk) x[j], for each k.
Circuit = Callable[[Sequence[Strip], int, int], list[Strip]]

MAX_RADIX = 128


def split_by_dft(problem: Problem, radix: int, root: int | None, circuit: Circuit) -> Split:
    """y^(radix m) - r^radix is the product of y^m - r w^k. It takes the first axis that fits."""
    q = problem.q
    w = root_of_unity(radix, q, root)
    tensor, which = _axis_for(problem, radix)
    axis = tensor.axes[which]
    if not (found := roots(axis.twist, radix, q)):
        raise Inapplicable(
            f"{axis.twist} has no nonzero root of degree {radix} modulo {q}",
            "Use first_of to send such factors another way, such as bruun or schoolbook.",
        )
    r = found[0]
    twists = [centred(r * pow(w, k, q), q) for k in range(radix)]
    check_factors(binomial(radix, axis.twist, q), [binomial(1, t, q) for t in twists], q)

    before, after = tensor.axes[:which], tensor.axes[which + 1 :]
    children = [
        replace(tensor, axes=(*before, Axis(axis.degree // radix, t), *after)).simplified()
        for t in twists
    ]
    width = tensor.size // prod(a.degree for a in before) // radix

    def twisted(x: Sequence[Strip], by: int) -> list[Strip]:
        if by == 1 and isinstance(problem, Tensor):  # then the whole batch is without twiddles
            return list(x)
        return [v.twiddled(pow(by, j, q)) if j else v for j, v in enumerate(x)]

    def forward(a: Strip) -> list[Strip]:
        rows = [circuit(twisted(row.blocks(width), r), w, q) for row in a.blocks(radix * width)]
        return [Strip.join(column) for column in zip(*rows, strict=True)]

    def backward(products: Sequence[Strip]) -> Strip:
        # Reading the same circuit's outputs backwards inverts it, with no new constants.
        parts: list[Strip] = []
        for row in zip(*(product.blocks(width) for product in products), strict=True):
            y = circuit(row, w, q)
            parts += twisted([y[-j] for j in range(radix)], pow(r, -1, q))
        return Strip.join(parts)

    constants = ("root of unity", str(w)), ("twiddle", str(r))
    return symmetric(children, forward, backward, radix, constants)


def _axis_for(problem: Problem, radix: int) -> tuple[Tensor, int]:
    if isinstance(problem, Quotient) and problem.twist is not None:
        problem = Tensor(problem.q, (Axis(problem.size, problem.twist),), 1, 1)
    if not isinstance(problem, Tensor):
        raise Inapplicable(
            "it needs a modulus of the form x^n - c", "Put embed or wrap before it, not toeplitz."
        )
    for which, axis in enumerate(problem.axes):
        if axis.degree % radix == 0:
            return problem, which
    degrees = " or ".join(str(axis.degree) for axis in problem.axes)
    raise Inapplicable(
        f"{radix} does not divide the degree {degrees}", "Choose a radix that divides it."
    )


def dot(factors: Sequence[int], x: Sequence[Strip]) -> Strip:
    first, *rest = (v * factor for factor, v in zip(factors, x, strict=True))
    return sum(rest, first)
