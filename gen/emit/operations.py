"""How each operation is spelled: as one Neon intrinsic, and in plain C.

Every operation in use becomes a tiny function, so that an unoptimised build keeps the intrinsics'
temporaries out of the stages' frames. Operands are a, b and c; memory is `at`.
"""

from dataclasses import dataclass

from ..machine import Instruction, Op

BYTE_OPS = frozenset({Op.LOAD_BYTES, Op.LOAD_BYTE_LANE, Op.STORE_BYTES, Op.STORE_BYTE_LANE})

# The operands as other types. Whatever may wrap is done unsigned: gcc treats the signed
# intrinsics as signed C arithmetic, for which overflow is undefined.
_VIEWS = {
    f"{name}_{lanes}": f"vreinterpretq_{lanes}_s16({name})"
    for name in "abc"
    for lanes in ("s8", "u16", "s32", "u32")
}

# The type of the intrinsic's lanes, and the call.
_NEON: dict[Op, tuple[str, str]] = {
    Op.LOAD: ("s16", "vld1q_s16(at)"),
    Op.LOAD_BYTES: ("s8", "vcombine_s8(vld1_s8(at), vdup_n_s8(0))"),
    Op.LOAD_LANE: ("s16", "vld1q_lane_s16(at, a, {i})"),
    Op.LOAD_BYTE_LANE: ("s8", "vld1q_lane_s8(at, {a_s8}, {i})"),
    Op.STORE: ("s16", "vst1q_s16(at, a)"),
    Op.STORE_BYTES: ("s16", "vst1_s8(at, vget_low_s8({a_s8}))"),
    Op.STORE_LANE: ("s16", "vst1q_lane_s16(at, a, {i})"),
    Op.STORE_BYTE_LANE: ("s16", "vst1q_lane_s8(at, {a_s8}, {i})"),
    Op.ZERO: ("s16", "vdupq_n_s16(0)"),
    Op.COPY: ("s16", "a"),
    Op.EXT: ("s16", "vextq_s16(a, b, {i})"),
    Op.UZP1: ("s16", "vuzp1q_s16(a, b)"),
    Op.UZP2: ("s16", "vuzp2q_s16(a, b)"),
    Op.WIDEN: ("s16", "vmovl_s8(vget_low_s8({a_s8}))"),
    Op.NARROW: ("s8", "vcombine_s8(vmovn_s16(a), vdup_n_s8(0))"),
    Op.ADD: ("u16", "vaddq_u16({a_u16}, {b_u16})"),
    Op.SUB: ("u16", "vsubq_u16({a_u16}, {b_u16})"),
    Op.NEG: ("u16", "vsubq_u16(vdupq_n_u16(0), {a_u16})"),
    Op.AND: ("s16", "vandq_s16(a, b)"),
    Op.ORR: ("s16", "vorrq_s16(a, b)"),
    Op.CMGT: ("u16", "vcgtq_s16(a, b)"),
    Op.SHL: ("u16", "vshlq_n_u16({a_u16}, {i})"),
    Op.USHR: ("u16", "vshrq_n_u16({a_u16}, {i})"),
    Op.SSHR: ("s16", "vshrq_n_s16(a, {i})"),
    Op.SRSHR: ("s16", "vrshrq_n_s16(a, {i})"),
    Op.MUL: ("u16", "vmulq_laneq_u16({a_u16}, {b_u16}, {i})"),
    Op.MLA: ("u16", "vmlaq_laneq_u16({a_u16}, {b_u16}, {c_u16}, {i})"),
    Op.MLS: ("u16", "vmlsq_laneq_u16({a_u16}, {b_u16}, {c_u16}, {i})"),
    Op.SQDMULH: ("s16", "vqdmulhq_laneq_s16(a, b, {i})"),
    Op.SQRDMULH: ("s16", "vqrdmulhq_laneq_s16(a, b, {i})"),
    Op.SMULL: ("s32", "vmull_laneq_s16(vget_low_s16(a), b, {i})"),
    Op.SMULL2: ("s32", "vmull_high_laneq_s16(a, b, {i})"),
    Op.SMLAL: ("s32", "vmlal_laneq_s16({a_s32}, vget_low_s16(b), c, {i})"),
    Op.SMLAL2: ("s32", "vmlal_high_laneq_s16({a_s32}, b, c, {i})"),
    Op.SMLSL: ("s32", "vmlsl_laneq_s16({a_s32}, vget_low_s16(b), c, {i})"),
    Op.SMLSL2: ("s32", "vmlsl_high_laneq_s16({a_s32}, b, c, {i})"),
    Op.ADD32: ("u32", "vaddq_u32({a_u32}, {b_u32})"),
    Op.SUB32: ("u32", "vsubq_u32({a_u32}, {b_u32})"),
    Op.SQRDMULH32: ("s32", "vqrdmulhq_laneq_s32({a_s32}, {b_s32}, {i})"),
}

# The bits in a lane of the result, and lane k as an unsigned number to be cut down to them.
# u8, u16 and u32 read a lane as it is; s8, s16 and s32 extend its sign.
_PORTABLE: dict[Op, tuple[int, str]] = {
    Op.LOAD: (16, "at[k]"),
    Op.LOAD_BYTES: (8, "k < 8 ? at[k] : 0"),
    Op.LOAD_LANE: (16, "k == {i} ? (uint32_t)*at : {u16}(a, k)"),
    Op.LOAD_BYTE_LANE: (8, "k == {i} ? (uint32_t)*at : {u8}(a, k)"),
    Op.ZERO: (16, "0"),
    Op.COPY: (16, "a[k]"),
    Op.EXT: (16, "(k + {i} < 8 ? a : b)[(k + {i}) & 7]"),
    Op.UZP1: (16, "(k < 4 ? a : b)[(2 * k) & 7]"),
    Op.UZP2: (16, "(k < 4 ? a : b)[(2 * k + 1) & 7]"),
    Op.WIDEN: (16, "{s8}(a, k)"),
    Op.NARROW: (8, "k < 8 ? a[k] : 0"),
    Op.ADD: (16, "{u16}(a, k) + {u16}(b, k)"),
    Op.SUB: (16, "{u16}(a, k) - {u16}(b, k)"),
    Op.NEG: (16, "0u - {u16}(a, k)"),
    Op.AND: (16, "a[k] & b[k]"),
    Op.ORR: (16, "a[k] | b[k]"),
    Op.CMGT: (16, "(uint32_t)({s16}(b, k) - {s16}(a, k)) >> 16"),
    Op.SHL: (16, "{u16}(a, k) << {i}"),
    Op.USHR: (16, "{u16}(a, k) >> {i}"),
    Op.SSHR: (16, "(uint32_t){s16}(a, k) >> {i}"),
    Op.SRSHR: (16, "(uint32_t)({s16}(a, k) + (1 << ({i} - 1))) >> {i}"),
    Op.MUL: (16, "{u16}(a, k) * {u16}(b, {i})"),
    Op.MLA: (16, "{u16}(a, k) + {u16}(b, k) * {u16}(c, {i})"),
    Op.MLS: (16, "{u16}(a, k) - {u16}(b, k) * {u16}(c, {i})"),
    Op.SQDMULH: (16, "{high16}({s16}(a, k) * {s16}(b, {i}))"),
    Op.SQRDMULH: (16, "{high16}({s16}(a, k) * {s16}(b, {i}) + 0x4000)"),
    Op.SMULL: (32, "{s16}(a, k) * {s16}(b, {i})"),
    Op.SMULL2: (32, "{s16}(a, k + 4) * {s16}(b, {i})"),
    Op.SMLAL: (32, "{u32}(a, k) + (uint32_t)({s16}(b, k) * {s16}(c, {i}))"),
    Op.SMLAL2: (32, "{u32}(a, k) + (uint32_t)({s16}(b, k + 4) * {s16}(c, {i}))"),
    Op.SMLSL: (32, "{u32}(a, k) - (uint32_t)({s16}(b, k) * {s16}(c, {i}))"),
    Op.SMLSL2: (32, "{u32}(a, k) - (uint32_t)({s16}(b, k + 4) * {s16}(c, {i}))"),
    Op.ADD32: (32, "{u32}(a, k) + {u32}(b, k)"),
    Op.SUB32: (32, "{u32}(a, k) - {u32}(b, k)"),
    Op.SQRDMULH32: (32, "{high32}({s32}(a, k) * {s32}(b, {i}) + 0x40000000)"),
}
_PORTABLE_STORES = {
    Op.STORE: "for (int k = 0; k < 8; k++) at[k] = (int16_t){s16}(a, k);",
    Op.STORE_BYTES: "for (int k = 0; k < 8; k++) at[k] = (int8_t){s8}(a, k);",
    Op.STORE_LANE: "*at = (int16_t){s16}(a, {i});",
    Op.STORE_BYTE_LANE: "*at = (int8_t){s8}(a, {i});",
}
_PORTABLE_RESULT = (
    "uint32_t lanes[{count}];"
    "for (int k = 0; k < {count}; k++) lanes[k] = (uint32_t)({lane});"
    "NG_OP(set{bits})(out, lanes);"
)
_LANE_HELPERS = {
    name: f"NG_OP({name})" for name in ("u8", "u16", "u32", "s8", "s16", "s32", "high16", "high32")
}

_WITH_IMMEDIATE = frozenset(op for op, (_, call) in _NEON.items() if "{i}" in call)


@dataclass(frozen=True)
class Function:
    returns: str
    name: str
    parameters: str
    body: str


def function_name(instruction: Instruction) -> str:
    op = instruction.op
    return f"{op.label}_{instruction.immediate}" if op in _WITH_IMMEDIATE else op.label


def neon_function(instruction: Instruction) -> Function:
    op = instruction.op
    lanes, call = _NEON[op]
    call = call.format(i=instruction.immediate, **_VIEWS)
    parameters = ", ".join(_parameters(op, "int16x8_t {}")) or "void"
    if op.unit == "store":
        return Function("void", function_name(instruction), parameters, f"{call};")
    if lanes != "s16":
        call = f"vreinterpretq_s16_{lanes}({call})"
    return Function("int16x8_t", function_name(instruction), parameters, f"return {call};")


def portable_function(instruction: Instruction) -> Function:
    op = instruction.op
    parameters = _parameters(op, "const uint16_t {}[8]")
    if op.unit == "store":
        body = _PORTABLE_STORES[op]
    else:
        bits, lane = _PORTABLE[op]
        body = _PORTABLE_RESULT.format(count=128 // bits, bits=bits, lane=lane)
        parameters.insert(0, "uint16_t out[8]")
    body = body.format(i=instruction.immediate, **_LANE_HELPERS)
    return Function("void", function_name(instruction), ", ".join(parameters), body)


def _parameters(op: Op, vector: str) -> list[str]:
    element = "int8_t" if op in BYTE_OPS else "int16_t"
    memory = {"load": [f"const {element} *at"], "store": [f"{element} *at"]}
    return memory.get(op.unit, []) + [vector.format(name) for name in "abc"[: op.arity]]
