"""What each instruction does to the labels. Copies keep them, and all else joins them."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from .access import ACCESS, access_size, elements
from .control import CONTROL
from .cpu import LINK, OPPOSITES
from .decode import (
    SP,
    ZERO_REGISTER,
    Address,
    Element,
    General,
    Instruction,
    Modified,
    Vector,
    unknown,
)
from .labels import ANSWER, FLAGS, ONES, SECRET, SECRETS, VECTORS, Labels, joined
from .lifting import meaning

Effect = Callable[[int], None]  # it takes the lowest address that the instruction accesses
Register = General | Vector | Element
Source = tuple[int, int]  # a register's number, and a mask of its bytes

# Instructions whose values the lifter has no rule for. Only their operands matter here.
_OTHERS = re.compile(
    r"(adc|sbc|ngc)s?|cl[sz]|cnt|rbit|[su](abdl?|abal?|m(ax|in)[pv]|q(add|sub))2?|sq(abs|neg)"
    r"|([su]q(r?shrn|xtn)|sq(r?shrun|xtun))2?"
)
_SET_FLAGS = re.compile(r"(add|sub|neg|and|bic|adc|sbc|ngc)s|c?cm[pn]|tst")
_ONLY_COMPARE = ("cmp", "cmn", "ccmp", "ccmn", "tst")
_CARRY = ("adc", "sbc", "ngc")
# These keep some of their destination, or add to it. So do those that narrow into its upper half.
_UPDATE = re.compile(
    r"movk|bf(i|xil|c)|.?ml[as]l?2?|.r?sra|s[lr]i|b(sl|it|if)|tbx|.adalp|.aba.*|(?!trn).*n2"
)


def effect(instruction: Instruction, labels: Labels, declared: Callable[[], None]) -> Effect:
    """`declared` is called if it is the branch on the answer."""
    name, operands = instruction.mnemonic, instruction.operands
    if not _OTHERS.fullmatch(name):
        meaning(instruction)  # which refuses one that is unknown
    if name in ACCESS:
        return _access(labels, name, operands)
    if name in CONTROL:
        return _control(labels, name, operands, declared)
    if name in ("mov", "fmov", "umov") and isinstance(operands[1], Register):
        return lambda _: _put(labels, operands[0], _get(labels, operands[1]))
    return _arithmetic(labels, name, operands)


def _place(register: Register) -> tuple[int, int, int]:
    """Its number, its first byte and how many it has."""
    if isinstance(register, General):
        return register.number, 0, register.size
    if isinstance(register, Vector):
        return VECTORS + register.number, 0, register.size * register.count
    return VECTORS + register.number, register.size * register.index, register.size


def _get(labels: Labels, register: Register) -> int:
    number, start, size = _place(register)
    return (
        0 if number == ZERO_REGISTER else labels.registers[number] >> 8 * start & 255 * ONES[size]
    )


def _put(labels: Labels, register: Register, value: int) -> None:
    number, start, size = _place(register)
    mask = 255 * ONES[size] << 8 * start
    others = labels.registers[number] & ~mask if isinstance(register, Element) else 0
    labels.registers[number] = others | value << 8 * start & mask
    if number == SP:
        labels.require_public(value, "the stack pointer")


def _sources(operands: Sequence[Any]) -> Iterator[Source]:
    for each in operands:
        if isinstance(each, Register):
            number, start, size = _place(each)
            yield from [(number, 255 * ONES[size] << 8 * start)] * (number != ZERO_REGISTER)
        elif isinstance(each, Modified):
            yield from _sources([each.operand])
        elif isinstance(each, Address):
            yield from _sources([each.base, each.offset])
        elif isinstance(each, tuple):
            yield from _sources(each)
        elif each in OPPOSITES:
            yield FLAGS, 255


def _reader(labels: Labels, sources: Sequence[Source]) -> Callable[[], int]:
    registers = labels.registers

    def read() -> int:
        found = 0
        for number, mask in sources:
            found |= registers[number] & mask
        return found

    return read


def _arithmetic(labels: Labels, name: str, operands: Sequence[Any]) -> Effect:
    target = None if name in _ONLY_COMPARE else operands[0]
    updates = _UPDATE.fullmatch(name) or (name in ("orr", "bic") and len(operands) == 2)
    sources = [*_sources(operands[bool(target and not updates) :])]
    read = _reader(labels, sources + [(FLAGS, 255)] * name.startswith(_CARRY))
    registers, sets_flags = labels.registers, _SET_FLAGS.fullmatch(name)
    if isinstance(target, Vector) and not sets_flags:  # most are, so they take the short way
        number, _, size = _place(target)
        ones = ONES[size]

        def on_vectors(_: int) -> None:
            found = read()
            registers[number] = (SECRET if found & SECRETS else joined(found)) * ones

        return on_vectors

    def on_any(_: int) -> None:
        label = joined(read())
        if name.endswith("div"):
            labels.require_public(label, "a division")
        if sets_flags:
            registers[FLAGS] = label
        if target:
            _put(labels, target, label * ONES[16])

    return on_any


def _control(
    labels: Labels, name: str, operands: Sequence[Any], declared: Callable[[], None]
) -> Effect:
    sources = [*_sources(operands)] + [(FLAGS, 255)] * name.startswith("b.")
    if name.startswith("ret") and not operands:
        sources.append((LINK, 255 * ONES[8]))
    read, has_two_ways = _reader(labels, sources), name.startswith(("b.", "cb", "tb"))

    def on_branch(_: int) -> None:
        if found := read():
            if not (has_two_ways and labels.may_decide and joined(found) == ANSWER):
                labels.require_public(found, "a branch")
            labels.may_decide = False
            declared()
        if name in ("bl", "blr"):
            labels.registers[LINK] = 0

    return on_branch


def _access(labels: Labels, name: str, operands: Sequence[Any]) -> Effect:
    count = 1 + (name[2:4] in ("p", "np", "ps"))
    where, after = operands[count], operands[count + 1 :]
    read = _reader(labels, [*_sources([where, *after])])
    if name.startswith("prf"):
        return lambda _: labels.require_public(read(), "an address")
    listed = isinstance(operands[0], tuple)
    registers = operands[0] if listed else operands[:count]
    repeats = listed and name.endswith("r")
    places = elements(name, registers) if listed and not repeats else registers
    size = registers[0].size if repeats else _place(places[0])[2]
    size = size if listed else access_size(name, registers[0])
    pushes = isinstance(where, Address) and where.writes_back and where.base.number == SP
    moves = after or (isinstance(where, Address) and where.writes_back)
    if moves and any(isinstance(x, General) and x.number == where.base.number for x in registers):
        raise unknown()  # the architecture leaves its effect open
    spreads, mask = repeats or name.endswith(("sb", "sh", "sw")), 255 * ONES[size]
    cleared = [each for each in registers if listed and isinstance(each, Vector)]

    def on_access(address: int) -> None:
        if found := read():
            labels.require_public(found, "an address")
        if pushes:
            labels.move_stack(address)
        if name[0] == "s":
            parts = ((_get(labels, each) & mask).to_bytes(size, "little") for each in places)
            labels.store(address, b"".join(parts))
            return
        loaded = int.from_bytes(labels.load(address, size * len(places)), "little")
        for register in cleared:
            _put(labels, register, 0)
        for each in places:
            _put(labels, each, joined(loaded & mask) * ONES[16] if spreads else loaded & mask)
            loaded >>= 8 * size

    return on_access
