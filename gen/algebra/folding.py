"""Taking a full product back into its ring."""

from collections.abc import Callable

from .problems import Inapplicable, Quotient
from .strip import Strip

MAX_FOLDS = 300


def folding(ring: Quotient) -> Callable[[Strip], Strip]:
    """The remainder of a product, of at most 2n - 1 coefficients, by the ring's modulus."""
    n, tail = ring.size, ring.modulus.terms[1:]
    # So many coefficients can be folded at once without landing on each other.
    gap = n - tail[0][0] if tail else n
    folds = -((1 - n) // gap) * len(tail)
    if folds > MAX_FOLDS:
        raise Inapplicable(
            f"reducing by the modulus takes {folds} shifted sums, and the limit is {MAX_FOLDS}",
            "Use a modulus with fewer terms, or with a wider gap below its leading term.",
        )

    def fold(product: Strip) -> Strip:
        product = product[: 2 * n - 1]
        while len(product) > n:
            cut = max(n, len(product) - gap)
            product, excess = product[:cut], product[cut:]
            for exponent, coefficient in tail:
                product += excess.padded(cut, before=cut - n + exponent).twiddled(-coefficient)
        return product

    return fold
