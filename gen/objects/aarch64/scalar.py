"""Instructions on general registers. `d` is the destination, and an alias means what it says."""

from typing import Any

from ...prove.graph import signed
from . import bits
from .cpu import OPPOSITES, Cpu, Flags, Table
from .decode import ZERO_REGISTER, Computed, General, Modified
from .words import NEAR, Word, Words, cut, is_known, known

SCALAR = Table()
means = SCALAR.means


def _zero(like: General) -> General:
    return General(ZERO_REGISTER, like.size)


def _promote(g: Words, word: Word) -> Word:
    g.promoted.add(g.node(word))
    return word


@means("mov movz movn fmov umov smov adr adrp")
def move(cpu: Cpu, name: str, d: General, source: Any) -> None:
    word = bits.extend(cpu.graph, cpu.get(source, d.size), d.size, name == "smov")
    cpu.put(d, bits.invert(cpu.graph, word) if name == "movn" else word)


@means("movk")
def move_part(cpu: Cpu, _: str, d: General, part: Modified | Computed | int) -> None:
    start, old = 0 if isinstance(part, int) else part.count // 8, cpu.get(d)
    cpu.put(d, old[:start] + cpu.get(part)[start : start + 2] + old[start + 2 :])


@means("add adds sub subs")
def add(cpu: Cpu, name: str, d: General, first: General, second: Any) -> None:
    a, b, k = cpu.get(first), cpu.get(second, d.size), 1 if name.startswith("add") else -1
    total = _promote(cpu.graph, bits.add(cpu.graph, a, _promote(cpu.graph, b), k))
    if name.endswith("s"):
        cpu.flags = _flags(cpu.graph, a, b, k)
    cpu.put(d, total)


@means("neg negs")
def negate(cpu: Cpu, name: str, d: General, source: Any) -> None:
    add(cpu, name.replace("neg", "sub"), d, _zero(d), source)


@means("cmp cmn")
def compare(cpu: Cpu, name: str, first: General, second: Any) -> None:
    add(cpu, "subs" if name == "cmp" else "adds", _zero(first), first, second)


@means("ccmp ccmn")
def compare_if(cpu: Cpu, name: str, first: General, second: Any, nzcv: int, when: str) -> None:
    holds = cpu.condition(when)
    compare(cpu, name[1:], first, second)
    otherwise = (known(-(nzcv >> bit & 1), 1) for bit in (3, 2, 1, 0))
    pairs = zip(cpu.flags, otherwise, strict=True)
    cpu.flags = Flags(*(bits.select(cpu.graph, holds, new, other) for new, other in pairs))


def _flags(g: Words, a: Word, b: Word, k: int) -> Flags:
    """Of a + k b."""
    p, q = g.placed(a), g.placed(b)
    if k < 0 and p and q and p[0] == q[0]:
        a, b = known(NEAR + p[1], 8), known(NEAR + q[1], 8)
    total, zero = bits.add(g, a, b, k), known(0, len(a))
    negative = bits.less(g, total, zero)
    if k < 0:
        carry = bits.invert(g, bits.less(g, a, b, is_signed=False))
        overflow = bits.differ(g, bits.less(g, a, b), negative)
    else:
        carry = bits.less(g, total, a, is_signed=False)
        overflow = bits.differ(g, bits.less(g, total, a), bits.less(g, b, zero))
    return Flags(negative[:1], bits.is_zero(g, total)[:1], carry[:1], overflow[:1])


@means("and ands bic bics orr orn eor eon")
def logical(cpu: Cpu, name: str, d: General, first: General, second: Any) -> None:
    g, b = cpu.graph, cpu.get(second, d.size)
    operation = {"or": bits.either, "eo": bits.differ}.get(name[:2], bits.both)
    word = operation(g, cpu.get(first), bits.invert(g, b) if name[2] in "cn" else b)
    if name.endswith("s"):
        cpu.flags = _flags(g, word, known(0, d.size), 1)
    cpu.put(d, word)


@means("tst")
def test(cpu: Cpu, _: str, first: General, second: Any) -> None:
    logical(cpu, "ands", _zero(first), first, second)


@means("mvn")
def invert(cpu: Cpu, _: str, d: General, source: Any) -> None:
    logical(cpu, "orn", d, _zero(d), source)


@means("lsl lsr asr ror")
def shift(cpu: Cpu, name: str, d: General, source: General, by: General | int) -> None:
    count = cpu.graph.constant_only(cpu.get(by)[:1], "the length of a shift") % (8 * d.size)
    cpu.put(d, _promote(cpu.graph, cpu.modified(cpu.get(source), name, count, d.size)))


@means("sxtb sxth sxtw uxtb uxth")
def extend(cpu: Cpu, name: str, d: General, source: General) -> None:
    cpu.put(d, cpu.modified(cpu.get(source), name, 0, d.size))


@means("extr")
def extract(cpu: Cpu, _: str, d: General, high: General, low: General, start: int) -> None:
    g = cpu.graph
    upper = bits.shift_left(g, cpu.get(high), 8 * d.size - start)
    cpu.put(d, bits.either(g, upper, bits.shift_right(g, cpu.get(low), start, False)))


@means("sbfx ubfx bfxil sbfiz ubfiz bfi")
def bit_field(cpu: Cpu, name: str, d: General, source: General, start: int, width: int) -> None:
    g, word, spare = cpu.graph, cpu.get(source), 8 * d.size - width
    origin, target = (start, 0) if "x" in name else (0, start)
    if origin % 8 == 0 and width in (8, 16, 32):  # which leaves out the lanes beside it
        word = bits.extend(g, word[origin // 8 :][: width // 8], d.size, name.startswith("s"))
    elif name.startswith("s"):
        word = bits.shift_right(g, word, origin, True)
        word = bits.shift_right(g, bits.shift_left(g, word, spare), spare, True)
    else:
        word = bits.low_bits(g, bits.shift_right(g, word, origin, True), width)
    word = bits.shift_left(g, word, target)
    if name.startswith("b"):
        others = known(~((1 << width) - 1 << target), d.size)
        word = bits.either(g, word, bits.both(g, cpu.get(d), others))
    cpu.put(d, word)


@means("bfc")
def clear_field(cpu: Cpu, _: str, d: General, start: int, width: int) -> None:
    bit_field(cpu, "bfi", d, _zero(d), start, width)


@means("mul madd mneg msub smull smaddl smnegl smsubl umull umaddl umnegl umsubl")
def multiply(cpu: Cpu, name: str, d: General, x: General, y: General, base: Any = 0) -> None:
    g, k = cpu.graph, -1 if "sub" in name or "neg" in name else 1
    b, c = (g.node(bits.extend(g, cpu.get(each), d.size, name[0] == "s")) for each in (x, y))
    product = g.product(8 * d.size, g.node(cpu.get(base, d.size)), k, b, c)
    cpu.put(d, _promote(g, g.word(product, d.size)))


@means("smulh umulh")
def multiply_high(cpu: Cpu, name: str, d: General, *sources: General) -> None:
    other, factor = sorted(map(cpu.get, sources), key=is_known)
    value = signed(cpu.graph.constant_only(factor, f"a factor of {name}"), 64)
    cpu.put(d, bits.high_product(cpu.graph, other, value, name[0] == "s"))


@means("sdiv udiv")
def divide(cpu: Cpu, name: str, d: General, *sources: General) -> None:
    x, y = (cpu.graph.public(cpu.get(each), "a division") for each in sources)
    if name.startswith("s"):
        x, y = signed(x, 8 * d.size), signed(y, 8 * d.size)
    cpu.put(d, known(abs(x) // abs(y) * (-1 if x * y < 0 else 1) if y else 0, d.size))


@means("clz rbit")
def count_bits(cpu: Cpu, name: str, d: General, source: General) -> None:
    value, width = cpu.graph.constant_only(cpu.get(source), f"the source of {name}"), 8 * d.size
    backwards = int(f"{value:0{width}b}"[::-1], 2)
    cpu.put(d, known(width - value.bit_length() if name == "clz" else backwards, d.size))


@means("rev rev16 rev32")
def reverse(cpu: Cpu, name: str, d: General, source: General) -> None:
    groups = cut(cpu.get(source), int(name[3:] or 64) // 8)
    cpu.put(d, sum((group[::-1] for group in groups), ()))


@means("csel csinc csinv csneg")
def choose(cpu: Cpu, name: str, d: General, first: General, second: General, when: str) -> None:
    g, other = cpu.graph, cpu.get(second)
    if name == "csinc":
        other = bits.add(g, other, known(1, d.size))
    elif name != "csel":
        other = bits.invert(g, other) if name == "csinv" else bits.negate(g, other)
    holds = bits.extend(g, cpu.condition(when), d.size, True)
    cpu.put(d, bits.select(g, holds, cpu.get(first), other))


@means("cinc cinv cneg")
def change_if(cpu: Cpu, name: str, d: General, source: General, when: str) -> None:
    choose(cpu, f"cs{name[1:]}", d, source, source, OPPOSITES[when])


@means("cset csetm")
def set_if(cpu: Cpu, name: str, d: General, when: str) -> None:
    change_if(cpu, "cinc" if name == "cset" else "cinv", d, _zero(d), when)
