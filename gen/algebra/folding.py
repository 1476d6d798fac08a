"""Remainders by a known polynomial with few terms, and products with one."""

from collections.abc import Callable

from ..polynomial import Polynomial
from .problems import Inapplicable, Quotient
from .strip import Strip

MAX_FOLDS = 300


def folding(ring: Quotient, length: int | None = None) -> Callable[[Strip], Strip]:
    """The remainder of so many coefficients, or else of a product's 2n - 1, by the modulus."""
    n, tail = ring.size, ring.modulus.terms[1:]
    length = 2 * n - 1 if length is None else length
    # So many coefficients can be folded at once without landing on each other.
    gap = n - tail[0][0] if tail else n
    cuts = range(n, length, gap)
    check_sums(len(cuts) * len(tail), "reducing by the modulus")

    def fold(product: Strip) -> Strip:
        product = product[:length]
        for cut in reversed(cuts):
            product, excess = product[:cut], product[cut:]
            for exponent, coefficient in tail:
                product += excess.padded(cut, before=cut - n + exponent).twiddled(-coefficient)
        return product.padded(n)

    return fold


def multiplying(by: Polynomial) -> Callable[[Strip], Strip]:
    check_sums(len(by.terms), "recombining the factors")

    def multiply(a: Strip) -> Strip:
        length = len(a) + by.degree
        first, *rest = ((a * c).padded(length, before=exponent) for exponent, c in by.terms)
        return sum(rest, first)

    return multiply


def check_sums(count: int, job: str) -> None:
    if count > MAX_FOLDS:
        raise Inapplicable(
            f"{job} takes {count} shifted sums, and the limit is {MAX_FOLDS}",
            "Use a modulus with fewer terms, or with a wider gap below its leading term.",
        )
