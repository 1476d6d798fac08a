"""A formula for polynomial products, transposed, is one for Toeplitz products.

The matrix goes through the transposed interpolation, the vector through one evaluation, and the
products come back through the other one, transposed.
"""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import islice, permutations

from .adders import Circuit, Gates, combine, inputs, shortest
from .bilinear import Factor, Formula, formula, multiplied
from .matrices import toeplitz_matrix
from .problems import Inapplicable, Operands, Problem, Split, Toeplitz
from .strip import Strip


def split_by_formula(problem: Problem, factors: tuple[Factor, ...]) -> Split:
    matrix, found, q = toeplitz_matrix(problem), formula(factors), problem.q
    size, left_over = divmod(problem.size, found.ways)
    if left_over:
        raise Inapplicable(
            f"it splits {found.ways} ways, and {found.ways} does not divide {problem.size}",
            "Pad the problem with `toeplitz: SIZE`, to a size that all the later steps divide.",
        )
    if q % 2 and found.gain % q == 0:
        raise Inapplicable(
            f"its interpolation divides by {found.gain}, a multiple of q = {q}",
            f"Choose points that differ modulo {q}.",
        )

    def forward(a: Strip, b: Strip) -> list[Operands]:
        on_matrix, on_vector, _ = _circuits(found)
        halves = on_matrix(matrix(a).blocks(size))
        matrices = [Strip.join(halves[at : at + 2]) for at in range(0, len(halves), 2)]
        return list(zip(matrices, on_vector(b.blocks(size)[::-1]), strict=True))

    def backward(products: Sequence[Strip]) -> Strip:
        return Strip.join(_circuits(found)[2](products))

    return Split((Toeplitz(q, size),) * len(found.multiplications), forward, backward, found.gain)


@cache
def _circuits(found: Formula) -> tuple[Circuit, Circuit, Circuit]:
    parts = found.multiplications
    # A block of the matrix spans two blocks of its diagonals, so each row is wanted at two places.
    rows = [row for m in parts for row in ((*m.result, 0), (0, *m.result))]
    return (
        shortest(rows, list(_cascades(found))),
        shortest([m.right for m in parts]),
        shortest(list(zip(*(m.left for m in parts), strict=True))),
    )


def _cascades(found: Formula) -> Iterator[Gates]:
    """The matrix side as filters in series, one for each factor, in several orders."""
    factors = sorted({f for m in found.multiplications for f in m.cofactors[:-1]})
    groups: dict[Factor, list[Factor]] = {}
    for factor in factors:  # f(z) f(-z) has half the terms
        groups.setdefault(tuple(map(abs, factor)), []).append(factor)
    costly = [group for key, group in groups.items() if sum(key) > 1]
    free = [f for key, group in groups.items() if sum(key) == 1 for f in group]
    x = inputs(2 * found.ways)

    def filtered(gates: Gates, filters: Sequence[Factor], at: int) -> int:
        if not filters:
            return x[at]
        earlier = partial(filtered, gates, filters[:-1])
        return combine(gates, [(c, earlier(at + i)) for i, c in enumerate(filters[-1]) if c])

    product = cache(multiplied)
    for order in islice(permutations(costly), 24):
        gates: Gates = {}
        for m in found.multiplications:
            *cofactors, last = m.cofactors
            whole = [product(tuple(g)) for g in order if all(f in cofactors for f in g)]
            partial_groups = (g for g in order if not all(f in cofactors for f in g))
            single = [f for g in (*partial_groups, free) for f in g if f in cofactors]
            for at in (0, 1):
                filtered(gates, [*whole, *single, last], at)
        yield gates
