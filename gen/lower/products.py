"""Instructions for base products: Toeplitz blocks times vectors, one column at a time."""

from collections.abc import Sequence

from ..machine import LANES, Op
from .assembler import Assembler
from .terms import Product

HALF = LANES // 2
Triple = Sequence[int]  # registers: the block's low and high diagonals, and the vector


def narrow_products(
    asm: Assembler, total: int | None, blocks: Sequence[tuple[Product, Triple]]
) -> int:
    """Modulo 2^16. Column j of a block is its diagonals from lane LANES - j on."""
    for (block, sign, _), (low, high, by) in blocks:
        for j in block.columns:
            if not set(range(LANES - j, LANES - j + block.rows)).isdisjoint(block.diagonals):
                column = asm.shared(Op.EXT, low, high, immediate=LANES - j) if j else high
                if total is None:
                    total = asm.op(Op.MUL, column, by, immediate=j)
                else:
                    total = asm.op(Op.MLA if sign > 0 else Op.MLS, total, column, by, immediate=j)
    assert total is not None
    return total


def wide_products(
    asm: Assembler, base: tuple[int, int] | None, blocks: Sequence[tuple[Product, Triple]]
) -> tuple[int, int]:
    """In 32 bits, as a register for the first four rows and one for the last four.

    A halved block is [[B, A], [C, B]] times (u, v). That is B (u + v) in both halves, plus
    (A - B) v in the first and (C - B) u in the second: twelve multiplications, not sixteen.
    """
    halved = [(product.sign, triple) for product, triple in blocks if product.halved]
    sums: list[int | None] = list(base or (None, None))
    if halved:
        common, lead = None, halved[0][0]
        for sign, (low, high, by) in halved:
            both = asm.shared(Op.ADD, by, asm.shared(Op.EXT, by, by, immediate=HALF))
            for j in range(HALF):
                common = _add(asm, common, sign * lead, (low, high), LANES - j, both, j)
        assert common is not None
        if base:
            sums = [asm.op(Op.ADD32 if lead > 0 else Op.SUB32, half, common) for half in base]
        else:
            common = common if lead > 0 else asm.op(Op.SUB32, asm.shared(Op.ZERO), common)
            sums = [common, common]
    for product, (low, high, by) in blocks:
        block, sign = product.block, product.sign
        if product.halved:
            first, second = (
                asm.shared(Op.SUB, x, asm.shared(Op.EXT, x, high, immediate=HALF))
                for x in (low, high)
            )
            for j in range(HALF):
                sums[0] = _add(asm, sums[0], sign, (first, second), HALF - j, by, HALF + j)
                sums[1] = _add(asm, sums[1], -sign, (first, second), LANES - j, by, j)
            continue
        # Columns four apart read the two halves of one register, so they go together.
        for j in sorted(block.columns, key=lambda j: j % HALF):
            for half, top in enumerate(range(0, block.rows, HALF)):
                start = LANES + top - j
                if not set(range(start, start + min(HALF, block.rows - top))).isdisjoint(
                    block.diagonals
                ):
                    sums[half] = _add(asm, sums[half], sign, (low, high), start, by, j)
    top_rows, bottom_rows = (asm.shared(Op.ZERO) if half is None else half for half in sums)
    return top_rows, bottom_rows


def _add(
    asm: Assembler,
    total: int | None,
    sign: int,
    pair: tuple[int, int],
    start: int,
    by: int,
    lane: int,
) -> int:
    """Add four lanes of the pair, from `start` on, times one lane of `by`."""
    source, upper = pair[start // LANES], start % LANES >= HALF
    if start % HALF:
        source = asm.shared(Op.EXT, source, pair[1], immediate=start % HALF)
    if total is None and sign > 0:
        return asm.op(Op.SMULL2 if upper else Op.SMULL, source, by, immediate=lane)
    op = ((Op.SMLAL, Op.SMLAL2) if sign > 0 else (Op.SMLSL, Op.SMLSL2))[upper]
    return asm.op(op, asm.shared(Op.ZERO) if total is None else total, source, by, immediate=lane)
