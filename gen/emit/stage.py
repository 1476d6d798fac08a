"""One stage as a C function: its pointers, its tables and one line for each instruction."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from ..program import LANE_BITS, Array, Stage
from ..purpose import FACTOR
from .labels import Labelled, Labels, table_lines
from .spelling import Spelling

_ARGUMENTS = (Array.RESULT, Array.LEFT, Array.RIGHT, Array.SCRATCH)


@dataclass(frozen=True)
class StageCode:
    """What the template needs for the function, apart from its name and its comment."""

    arguments: tuple[Array, ...]
    parameters: tuple[str, ...]
    constants: tuple[int, ...]
    spill: int
    route: tuple[tuple[int, ...], ...]  # for each round, where the pointers go next, if it loops
    route_columns: tuple[str, ...]
    route_type: str
    pointers: tuple[str, ...]  # declarations
    hidden: tuple[str, ...]  # their names
    registers: tuple[str, ...]
    setup: tuple[str, ...]
    body: tuple[str, ...]


def stage_code(stage: Stage, ctypes: Mapping[Array, str], spelling: Spelling) -> StageCode:
    code = (*stage.setup, *stage.body)
    pointers = _Pointers(stage, ctypes, spelling.anchors(code))
    used = {array for index in pointers.anchors for array in pointers.arrays(index)}
    arguments = tuple(array for array in _ARGUMENTS if array in used)
    route = pointers.route()
    return StageCode(
        arguments=arguments,
        parameters=tuple(
            f"{'const ' * (array in (Array.LEFT, Array.RIGHT))}{ctypes[array]} *{array.value}"
            for array in arguments
        ),
        constants=stage.constants if Array.CONSTANTS in used else (),
        spill=stage.spill if Array.SPILL in used else 0,
        route=route,
        route_columns=tuple(
            f"p{i}" + "'s array" * (what == "array") for i, what in pointers.columns
        ),
        route_type="uint16_t" if max(map(max, route), default=0) <= 0xFFFF else "uint32_t",
        pointers=tuple(line for index in pointers.anchors for line in pointers.declare(index)),
        hidden=tuple(f"p{index}" for index in pointers.anchors),
        registers=tuple(f"v{r}" for r in sorted({e.result for e in code if e.result is not None})),
        setup=tuple(spelling.lines(stage.setup, pointers)),
        body=tuple(spelling.lines(stage.body, pointers)),
    )


def constant_lines(stage: Stage, labels: Labels, lanes: int) -> Iterator[str]:
    """A vector at a time, as the stage loads them."""
    entries: list[Labelled] = []
    for at, value in enumerate(stage.constants):
        if at < len(entries):
            continue
        if form := stage.forms[at] if stage.forms else FACTOR:
            parts = stage.constants[at : at + form.bits // LANE_BITS]  # the lowest first
            number = sum(part % (1 << LANE_BITS) << LANE_BITS * k for k, part in enumerate(parts))
            label = labels.of(number, form) + f", in {form.bits} bits" * (len(parts) > 1)
            entries += ((part, label) for part in parts)
        else:
            entries.append((value, "padding"))
    for at in range(0, len(entries), lanes):
        for number, (values, label) in enumerate(table_lines(entries[at : at + lanes])):
            yield f"/* [{at}] */ " * (not number) + f"{values}, /* {label} */"


class _Pointers:
    """Pointer i is the variable `pi`. If it moves, it reads its next place from the route."""

    def __init__(self, stage: Stage, ctypes: Mapping[Array, str], anchors: dict[int, int]) -> None:
        self.stage, self.ctypes, self.anchors = stage, ctypes, anchors
        code = (*stage.setup, *stage.body)
        self.written = {each.pointer for each in code if each.op.unit == "store"}
        # A column of the route holds a pointer's index, or which of its arrays it is in.
        self.columns: list[tuple[int, str]] = []
        for index in self.anchors:
            if len(stage.pointers[index]) > 1:
                self.columns.append((index, "index"))
            if len(self.arrays(index)) > 1:
                self.columns.append((index, "array"))

    def arrays(self, index: int) -> list[Array]:
        return list(dict.fromkeys(array for array, _ in self.stage.pointers[index]))

    def route(self) -> tuple[tuple[int, ...], ...]:
        if self.stage.rounds == 1:
            return ()
        entries = []
        for done in range(1, self.stage.rounds + 1):
            row = []
            for index, column in self.columns:
                array, place = self.stage.pointers[index][done % self.stage.rounds]
                which = self.arrays(index).index(array)
                row.append(which if column == "array" else place + self.anchors[index])
            entries.append(tuple(row) or (0,))  # the route also counts the rounds
        return tuple(entries)

    def declare(self, index: int) -> list[str]:
        arrays = self.arrays(index)
        ctype = f"{'const ' * (index not in self.written)}{self.ctypes[arrays[0]]}"
        start = _plus(arrays[0].value, self.stage.pointers[index][0][1] + self.anchors[index])
        choice = f"{ctype} *const arrays{index}[] = {{{', '.join(a.value for a in arrays)}}};"
        return [choice] * (len(arrays) > 1) + [f"{ctype} *p{index} = {start};"]

    def address(self, index: int, offset: int) -> str:
        return _plus(f"p{index}", offset - self.anchors[index])

    def advance(self, index: int) -> str | None:
        if (index, "index") not in self.columns:
            return None
        base = self.arrays(index)[0].value
        if (index, "array") in self.columns:
            base = f"arrays{index}[next[{self.columns.index((index, 'array'))}]]"
        return f"p{index} = {base} + next[{self.columns.index((index, 'index'))}];"


def _plus(pointer: str, offset: int) -> str:
    return f"{pointer} {'-' if offset < 0 else '+'} {abs(offset)}" if offset else pointer
