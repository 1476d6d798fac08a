"""Collect a stage's instructions, with the constants and pointers that they need."""

from collections import Counter
from collections.abc import Sequence

from ..machine import LANES, Array, Instruction, Location, Op, Pointer, Stage
from ..polynomial import centred
from .terms import Constant, constant

_HELD_CONSTANTS = 4  # vectors that may stay in registers from round to round
_RECENT = 60  # instructions; a value unused for longer is cheaper to make again than to keep


class Assembler:
    def __init__(self, rounds: int) -> None:
        self._rounds = rounds
        self._body: list[Instruction] = []
        self._pointers: dict[Pointer, int] = {}
        self._recent: dict[tuple[Op, tuple[int, ...], int], tuple[int, int]] = {}
        self._vectors: dict[int, list[Constant]] = {}  # by the register that holds it

    def op(self, op: Op, *operands: int, immediate: int = 0) -> int:
        self._body.append(Instruction(op, len(self._body), operands, immediate))
        return len(self._body) - 1

    def shared(self, op: Op, *operands: int, immediate: int = 0) -> int:
        """Like `op`, unless the same was asked for a moment ago."""
        key, now = (op, operands, immediate), len(self._body)
        result, when = self._recent.get(key, (None, 0))
        if result is None or now - when > _RECENT:
            result = self.op(op, *operands, immediate=immediate)
        self._recent[key] = result, now
        return result

    def by(self, op: Op, *operands: int, factor: Sequence[int]) -> int:
        """A multiplication by a constant, which has one value or one for each round."""
        register, lane = self._lanes([_signed(factor)])
        return self.op(op, *operands, register, immediate=lane)

    def by_wide(self, op: Op, operand: int, factor: int) -> int:
        register, lane = self._lanes([_signed([factor]), _signed([factor >> 16])])
        return self.op(op, operand, register, immediate=lane // 2)

    def splat(self, value: int) -> int:
        """A register with the value in every lane."""
        return self._lanes([_signed([value])] * LANES)[0]

    def access(self, op: Op, places: Sequence[Location], *operands: int, lane: int = 0) -> int:
        """A load or store, at one place for each round."""
        result = None if op.unit == "store" else len(self._body)
        self._body.append(Instruction(op, result, operands, lane, *self._address(places)))
        return len(self._body) - 1

    def stage(self, name: str, notes: tuple[str, ...]) -> Stage:
        fixed = [r for r, lanes in self._vectors.items() if all(len(c) == 1 for c in lanes)]
        moving = [r for r in self._vectors if r not in fixed]
        table: list[int] = []
        places: dict[int, list[Location]] = {register: [] for register in self._vectors}
        for register, now in [(r, 0) for r in fixed] + [
            (r, i) for i in range(self._rounds) for r in moving
        ]:
            places[register].append((Array.CONSTANTS, len(table)))
            lanes = self._vectors[register]
            table += [c[now % len(c)] for c in lanes] + [0] * (LANES - len(lanes))
        body = list(self._body)
        for register, found in places.items():
            body[register] = Instruction(Op.LOAD, register, (), 0, *self._address(found))

        reads = Counter(operand for instruction in body for operand in instruction.operands)
        held = sorted(fixed, key=lambda r: -reads[r])[: _HELD_CONSTANTS if self._rounds > 1 else 0]
        pointers = tuple(self._pointers)
        advances = [
            Instruction(Op.ADVANCE, pointer=i) for i, p in enumerate(pointers) if len(p) > 1
        ]
        setup = tuple(body[register] for register in held)
        repeated = tuple(i for i in body if i.result not in held) + tuple(advances)
        return Stage(name, notes, self._rounds, pointers, tuple(table), setup, repeated)

    def _address(self, places: Sequence[Location]) -> tuple[int, int]:
        """Accesses that move in step share a pointer. Offsets stay multiples of a vector."""
        offset = min(index for _, index in places) // LANES * LANES
        pointer = tuple((array, index - offset) for array, index in places)
        if len(set(pointer)) == 1:
            pointer = pointer[:1]
        return self._pointers.setdefault(pointer, len(self._pointers)), offset

    def _lanes(self, wanted: list[Constant]) -> tuple[int, int]:
        """A register that holds these constants side by side, from a multiple of their number."""
        count, moves = len(wanted), len(wanted[0]) > 1
        for register, lanes in self._vectors.items():
            for at in range(0, len(lanes), count):
                if lanes[at : at + count] == wanted:
                    return register, at
        for register, lanes in self._vectors.items():
            at = -(-len(lanes) // count) * count
            if at + count <= LANES and (len(lanes[0]) > 1) == moves:
                lanes += [(0,)] * (at - len(lanes)) + wanted
                return register, at
        register = self.op(Op.LOAD)  # its address is known once the table is complete
        self._vectors[register] = list(wanted)
        return register, 0


def _signed(values: Sequence[int]) -> Constant:
    return constant([-centred(-value, 1 << 16) for value in values])
