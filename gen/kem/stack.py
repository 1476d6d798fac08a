"""How deep each operation of a KEM goes, which is how much stack it must wipe.

The sums follow the arrays of the templates. The tests look for what a wipe leaves behind.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..targets.target import KemVectors
from .inversion import PAIR_BATCH, sliced_inversions
from .schemes import Scheme, ceiling
from .word_products import word_product

_FRAME = 64  # a compiler rounds a frame up, and would leave the padding as it was
_DEEP = 1 << 30  # bytes, so that the path through a kernel is the deepest


class Stack(NamedTuple):
    """In bytes."""

    optimised: int
    unoptimised: int  # or by MSVC, which does not say


# For saved registers, spills and small arrays. Unoptimised, clang takes 9 KiB for AVX2.
OTHER_STACK = Stack(2048, 16 * 1024)


def array_stack(scheme: Scheme, vectors: KemVectors, kernels: Mapping[str, int]) -> dict[str, int]:
    """Bytes of arrays on each operation's deepest path. `kernels` has theirs, by their names."""
    depths = _depths(scheme, vectors, kernels)
    return {name: _FRAME * ceiling(depth, _FRAME) for name, depth in depths.items()}


def stack_above(
    scheme: Scheme, vectors: KemVectors, names: Sequence[str]
) -> tuple[dict[str, int], int]:
    """What the whole KEM takes beyond each of these kernels, and what it takes without any."""

    def deepest(name: str | None) -> int:
        kernels = {each: _DEEP * (each == name) for each in names}
        return max(_depths(scheme, vectors, kernels).values()) + OTHER_STACK.optimised + 2 * _FRAME

    return {name: deepest(name) - _DEEP for name in names}, deepest(None)


def _depths(scheme: Scheme, vectors: KemVectors, kernels: Mapping[str, int]) -> dict[str, int]:
    polynomial, small = 2 * scheme.padded, scheme.padded
    words = 4 * sorting.size if (sorting := scheme.sorting(vectors)) else 0
    sliced = max((each.array_bytes for each in sliced_inversions(scheme, vectors)), default=0)
    if not scheme.is_prime:
        sampling = words + 5 * small
        helper, message = max(sampling, kernels["mul"]), 2 * scheme.small_bytes
        return {
            "keypair": 4 * polynomial + max(sampling, 3 * polynomial + max(helper, sliced)),
            "enc": 3 * polynomial + message + helper,
            "dec": 3 * polynomial + message + helper,
        }
    helper = max(words, kernels["mul_small"])
    if scheme.family == "sntrup":
        plaintext, jumps = small + scheme.input_bytes, scheme.jumps
        stepping = 4 * (polynomial + (3 * PAIR_BATCH if vectors.loops else 4 * vectors.lanes))
        inverting = jumps.array_bytes(scheme.padded, kernels) if jumps else stepping
        mul3 = own.array_bytes if (own := word_product(scheme, vectors)) else kernels.get("mul3", 0)
        decrypting = polynomial + max(helper, mul3)
        return {
            "keypair": 3 * small + polynomial + max(helper, sliced, inverting),
            "enc": plaintext + polynomial + helper,
            "dec": plaintext + scheme.ciphertext_bytes + decrypting,
        }
    encrypting = 2 * polynomial + small + max(helper, kernels.get("mul_pair", 0))
    return {
        "keypair": polynomial + small + helper,
        "enc": encrypting,
        "dec": scheme.ciphertext_bytes + encrypting,
    }
