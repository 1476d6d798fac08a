"""What each instruction computes, lane by lane."""

from collections.abc import Sequence

from ..machine import Op
from .graph import AND, OR, ZERO, Graph

Vector = Sequence[int]  # the nodes of a register's lanes, lowest first, all of one width

# The bytes that a load or a store moves. The immediate says which such part of the register.
ACCESS_BYTES = {
    Op.LOAD: 16,
    Op.LOAD_BYTES: 8,
    Op.LOAD_LANE: 2,
    Op.LOAD_BYTE_LANE: 1,
    Op.STORE: 16,
    Op.STORE_BYTES: 8,
    Op.STORE_LANE: 2,
    Op.STORE_BYTE_LANE: 1,
}

# The first lane of the factor, and the product's sign.
LONG_PRODUCTS = {
    Op.SMULL: (0, 1),
    Op.SMULL2: (4, 1),
    Op.SMLAL: (0, 1),
    Op.SMLAL2: (4, 1),
    Op.SMLSL: (0, -1),
    Op.SMLSL2: (4, -1),
}


def immediates(op: Op) -> range:
    """Those that the instruction can encode."""
    if op in ACCESS_BYTES:
        return range(16 // ACCESS_BYTES[op] if ACCESS_BYTES[op] <= 2 else 1)
    if op in (Op.USHR, Op.SSHR, Op.SRSHR):
        return range(1, 17)
    if op is Op.SHL:
        return range(16)
    if op is Op.SQRDMULH32:
        return range(4)
    return range(8 if op.by_lane or op is Op.EXT else 1)


def view(graph: Graph, vector: Vector, bits: int) -> Vector:
    """The same register as lanes of `bits`."""
    while (width := 128 // len(vector)) != bits:
        if width > bits:
            vector = [half for whole in vector for half in graph.split(width // 2, whole)]
        else:
            pairs = zip(vector[::2], vector[1::2], strict=True)
            vector = [graph.join(width, low, high) for low, high in pairs]
    return vector


def compute(graph: Graph, op: Op, operands: Sequence[Vector], i: int) -> Vector:
    """The result of an instruction that touches no memory. `i` is its immediate."""
    if op in LONG_PRODUCTS:
        first, sign = LONG_PRODUCTS[op]
        sums = view(graph, operands[0], 32) if op.accumulates else [ZERO] * 4
        factors, scalar = view(graph, operands[-2], 16), view(graph, operands[-1], 16)[i]
        return [graph.product(32, x, sign, factors[first + j], scalar) for j, x in enumerate(sums)]
    if op is Op.ZERO:
        return [ZERO] * 8
    if op is Op.COPY:
        return operands[0]
    if op is Op.WIDEN:
        return view(graph, operands[0], 8)[:8]
    bits = 32 if op in (Op.ADD32, Op.SUB32, Op.SQRDMULH32) else 16
    return _uniform(graph, op, bits, [view(graph, vector, bits) for vector in operands], i)


def _uniform(graph: Graph, op: Op, bits: int, operands: Sequence[Vector], i: int) -> Vector:
    """The instructions whose operands all have lanes of one width."""
    a, last = operands[0], operands[-1]
    match op:
        case Op.ADD | Op.ADD32 | Op.SUB | Op.SUB32:
            sign = 1 if op in (Op.ADD, Op.ADD32) else -1
            return [graph.sum(bits, x, sign, y) for x, y in zip(a, last, strict=True)]
        case Op.MUL:
            return [graph.product(bits, ZERO, 1, x, last[i]) for x in a]
        case Op.MLA | Op.MLS:
            sign, pairs = 1 if op is Op.MLA else -1, zip(a, operands[1], strict=True)
            return [graph.product(bits, x, sign, y, last[i]) for x, y in pairs]
        case Op.SQDMULH | Op.SQRDMULH | Op.SQRDMULH32:
            rounding = ZERO if op is Op.SQDMULH else graph.constant(1 << bits - 2)
            return [graph.high_product(bits, rounding, x, last[i]) for x in a]
        case Op.NEG:
            return [graph.sum(bits, ZERO, -1, x) for x in a]
        case Op.SHL:
            return [graph.sum(bits, ZERO, 1 << i, x) for x in a]
        case Op.SSHR | Op.SRSHR:
            rounding = ZERO if op is Op.SSHR else graph.constant(1 << i - 1)
            return [graph.floor(bits, rounding, 1, x, i) for x in a]
        case Op.USHR:
            mask = graph.constant((1 << bits - i) - 1)
            return [graph.bitwise(AND, bits, graph.floor(bits, ZERO, 1, x, i), mask) for x in a]
        case Op.CMGT:  # the sign of the exact difference
            return [graph.floor(bits, y, -1, x, bits) for x, y in zip(a, last, strict=True)]
        case Op.AND | Op.ORR:
            kind = AND if op is Op.AND else OR
            return [graph.bitwise(kind, bits, x, y) for x, y in zip(a, last, strict=True)]
        case Op.EXT:
            return [*a[i:], *last[:i]]
        case Op.UZP1:
            return [*a[::2], *last[::2]]
        case Op.UZP2:
            return [*a[1::2], *last[1::2]]
        case Op.NARROW:
            return [graph.sum(8, ZERO, 1, x) for x in a] + [ZERO] * 8
    raise NotImplementedError(f"{op.label} has no meaning here")
