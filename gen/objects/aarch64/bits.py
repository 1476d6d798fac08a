"""Operations on one lane or general register. Its width is that of the words."""

from ...prove.graph import AND, OR, ZERO, signed
from .words import Word, Words, is_known, is_run, known, zero_extended


def add(g: Words, a: Word, b: Word, k: int = 1) -> Word:
    """a + k b."""
    return g.word(g.sum(8 * len(a), g.node(a), k, g.node(b)), len(a))


def negate(g: Words, a: Word) -> Word:
    return add(g, known(0, len(a)), a, -1)


def extend(g: Words, a: Word, size: int, is_signed: bool) -> Word:
    return g.word(g.node(a), size) if is_signed else zero_extended(a, size)


def shift_left(g: Words, a: Word, count: int) -> Word:
    if count % 8 == 0:
        return ((0,) * (count // 8) + a)[: len(a)]
    return add(g, known(0, len(a)), a, 1 << count)


def shift_right(g: Words, a: Word, count: int, is_signed: bool) -> Word:
    size, bits = len(a), 8 * len(a)
    if count >= bits:
        return shift_right(g, a, bits - 1, True) if is_signed else known(0, size)
    if bits - count in (8, 16, 32, 64) or (count % 8 == 0 and not is_signed):
        return extend(g, a[count // 8 :], size, is_signed)
    shifted = g.word(g.floor(bits, ZERO, 1, g.node(a), count), size)
    return shifted if is_signed else low_bits(g, shifted, bits - count)


def round_right(g: Words, a: Word, count: int, is_signed: bool) -> Word:
    """(a + 2^(count-1)) >> count, with no overflow."""
    if is_signed and count <= 8 * len(a) < 64:
        return g.word(g.floor(8 * len(a), g.constant(1 << count - 1), 1, g.node(a), count), len(a))
    half = low_bits(g, shift_right(g, a, count - 1, is_signed), 1)
    return add(g, shift_right(g, a, count, is_signed), half)


def low_bits(g: Words, a: Word, count: int) -> Word:
    return both(g, a, known((1 << count) - 1, len(a)))


def both(g: Words, a: Word, b: Word) -> Word:
    return _logical(g, AND, a, b)


def either(g: Words, a: Word, b: Word) -> Word:
    return _logical(g, OR, a, b)


def differ(g: Words, a: Word, b: Word) -> Word:
    if a == b:
        return known(0, len(a))
    if not (any(a) and any(b)):
        return either(g, a, b)
    if not _is_one_lane(a, b):
        half = len(a) // 2
        return differ(g, a[:half], b[:half]) + differ(g, a[half:], b[half:])
    return add(g, either(g, a, b), both(g, a, b), -1)


def invert(g: Words, a: Word) -> Word:
    return differ(g, a, known(-1, len(a)))


def select(g: Words, mask: Word, a: Word, b: Word) -> Word:
    """The bits of a where the mask has ones, and elsewhere those of b."""
    return either(g, both(g, mask, a), both(g, invert(g, mask), b))


def _is_one_lane(*words: Word) -> bool:
    return len(words[0]) <= 8 and all(is_known(word) or is_run(word) for word in words)


def _logical(g: Words, kind: int, a: Word, b: Word) -> Word:
    """The instructions name no lanes, so this finds those that the operands already have."""
    size, neutral = len(a), 0xFF if kind == AND else 0
    if a == b:
        return a
    if not _is_one_lane(a, b):
        half = size // 2
        return _logical(g, kind, a[:half], b[:half]) + _logical(g, kind, a[half:], b[half:])
    if is_known(a):
        a, b = b, a
    if set(b) <= {0, 0xFF}:
        return tuple(x if y == neutral else y for x, y in zip(a, b, strict=True))
    x, y = g.node(a), g.node(b)
    if y in g.constants and (low := g.low_part(8 * size, x)):
        (alignment, value), mask = low, g.constants[y]
        if kind == AND and 0 <= mask < alignment:
            return known(value & mask, size)
        if 0 <= (~mask if kind == AND else mask) < alignment:
            return add(g, a, known((value & mask if kind == AND else value | mask) - value, size))
    return g.word(g.bitwise(kind, 8 * size, x, y), size)


def less(g: Words, a: Word, b: Word, is_signed: bool = True) -> Word:
    """All ones if a < b, and else zero."""
    size, bits = len(a), 8 * len(a)
    if is_known(a + b):
        x, y = g.constants[g.node(a)], g.constants[g.node(b)]
        return known(-(x < y if is_signed else x % (1 << bits) < y % (1 << bits)), size)
    if not is_signed:
        top = known(signed(1 << bits - 1, bits), size)
        return less(g, add(g, a, top), add(g, b, top))
    x, y = g.node(a), g.node(b)
    negates = g.constants.get(y, -1 << 63) != -1 << 63
    terms = (g.constant(-g.constants[y]), 1, x) if negates else (x, -1, y)
    return g.word(g.floor(bits, *terms, bits), size)


def high_product(g: Words, a: Word, factor: int, is_signed: bool) -> Word:
    """The upper 64 bits, where the factor is given as signed."""
    x = g.node(a)
    high = g.floor(64, ZERO, factor, x, 64)
    if not is_signed:  # each factor that looks negative is 2^64 more
        high = g.sum(64, g.sum(64, high, -factor, g.floor(64, ZERO, 1, x, 63)), int(factor < 0), x)
    return g.word(high, 8)


def is_zero(g: Words, a: Word) -> Word:
    if g.placed(a):
        return known(0, len(a))
    return less(g, a, known(1, len(a)), is_signed=False)
