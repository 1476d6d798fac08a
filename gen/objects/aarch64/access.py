"""Loads and stores."""

from collections.abc import Sequence
from typing import Any

from . import bits
from .cpu import Cpu, Table
from .decode import Address, Computed, Element, General, Vector, unknown
from .stops import NotPublic
from .words import Word, cut

ACCESS = Table()
means = ACCESS.means

_PARTS = {"b": 1, "h": 2, "w": 4}


def access_size(name: str, register: General | Vector) -> int:
    """The bytes that a single or a paired access moves for each register."""
    return _PARTS.get(name[-1], register.size)


def _transfer(
    cpu: Cpu, where: Address | Computed | int, after: Any, size: int, word: Word = ()
) -> Word:
    """Stores the word, or with none loads `size` bytes. The base register may move on the way."""
    g, memory, offset = cpu.graph, cpu.memory, 0
    if not isinstance(where, Address):
        return memory.load(g.node(cpu.get(where)), 0, size)
    address = cpu.get(where.base)
    if isinstance(where.offset, int) and not where.writes_back:
        offset = where.offset
    else:
        address = bits.add(g, address, cpu.get(where.offset))
    if where.writes_back:
        cpu.put(where.base, address)
    if word:
        memory.store(g.node(address), offset, word)
    else:
        word = memory.load(g.node(address), offset, size)
    if after is not None:
        cpu.put(where.base, bits.add(g, address, cpu.get(after)))
    return word


def _registers(cpu: Cpu, name: str, registers: Sequence[Any], where: Any, after: Any) -> None:
    moves = after is not None or (isinstance(where, Address) and where.writes_back)
    general = [each.number for each in registers if isinstance(each, General)]
    if moves and where.base.number in general:
        raise unknown()  # the architecture leaves its effect open
    size = access_size(name, registers[0])
    if name.startswith("st"):
        word = sum((cpu.get(each)[:size] for each in registers), ())
        _transfer(cpu, where, after, len(word), word)
        return
    parts = cut(_transfer(cpu, where, after, size * len(registers)), size)
    for register, part in zip(registers, parts, strict=True):
        cpu.put(register, bits.extend(cpu.graph, part, register.size, "s" in name))


@means("ldr ldrb ldrh ldrsb ldrsh ldrsw ldur ldurb ldurh ldursb ldursh ldursw")
@means("str strb strh stur sturb sturh")
def single(cpu: Cpu, name: str, register: Any, where: Any, after: Any = None) -> None:
    _registers(cpu, name, [register], where, after)


@means("ldp ldpsw ldnp stp stnp")
def pair(cpu: Cpu, name: str, first: Any, second: Any, where: Any, after: Any = None) -> None:
    if name.startswith("ld") and first == second:
        raise unknown()
    _registers(cpu, name, [first, second], where, after)


def elements(name: str, registers: Sequence[Vector | Element]) -> list[Vector | Element]:
    """In the order of memory. ld2 to ld4 deal lanes out to their registers in turn."""
    first = registers[0]
    if name[2] == "1" or isinstance(first, Element):
        return list(registers)
    return [Element(each.number, each.size, i) for i in range(first.count) for each in registers]


@means("ld1 ld2 ld3 ld4")
def load_list(cpu: Cpu, name: str, registers: Any, where: Address, after: Any = None) -> None:
    places, size = elements(name, registers), len(cpu.get(registers[0])) * len(registers)
    parts = cut(_transfer(cpu, where, after, size), size // len(places))
    if isinstance(registers[0], Vector):
        for register in registers:
            cpu.put(register, ())
    for place, part in zip(places, parts, strict=True):
        cpu.put(place, part)


@means("st1 st2 st3 st4")
def store_list(cpu: Cpu, name: str, registers: Any, where: Address, after: Any = None) -> None:
    word = sum(map(cpu.get, elements(name, registers)), ())
    _transfer(cpu, where, after, len(word), word)


@means("ld1r ld2r ld3r ld4r")
def load_repeated(cpu: Cpu, _: str, registers: Any, where: Address, after: Any = None) -> None:
    size = registers[0].size
    parts = cut(_transfer(cpu, where, after, size * len(registers)), size)
    for register, part in zip(registers, parts, strict=True):
        cpu.put(register, part * register.count)


@means("prfm prfum")
def prefetch(cpu: Cpu, _: str, _kind: object, where: Address | Computed | int) -> None:
    """It cannot fault, but the cache shows its address."""
    if isinstance(where, Address):
        g = cpu.graph
        node = g.node(bits.add(g, cpu.get(where.base), cpu.get(where.offset)))
        if node not in g.constants and node not in g.pointers:
            raise NotPublic("an address", node)
