"""Runs a machine program once, literally, on unknown operands, and watches every access."""

from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from ..contract import Contract, CType
from ..errors import ProofError
from ..machine import Array, Instruction, Op, Program, Stage
from .graph import ZERO, Graph, Unproved, signed
from .semantics import ACCESS_BYTES, Vector, compute, immediates, view

REMEDY = "This is a fault in the generator. Please report it with the spec, and try another chain."

BITS: dict[CType, int] = {"int8_t": 8, "int16_t": 16, "uint16_t": 16}


class Trace:
    """The graph of a program, with the nodes of its result and of what each stage stores."""

    def __init__(self, contract: Contract, program: Program) -> None:
        self.graph = graph = Graph()
        self.stored: list[list[int]] = []  # in scratch memory, by stage
        self.written: list[list[int]] = []  # to the result, by stage
        self.starts: list[int] = []  # the first node of each stage
        self._stages, self._long = program.stages, program.modulus > 1 << 16
        self._marks: list[int] = []  # the graph's size before each step
        self._bits = dict.fromkeys(Array, 16) | {
            Array.RESULT: BITS[contract.result.ctype],
            Array.LEFT: BITS[contract.left.ctype],
            Array.RIGHT: BITS[contract.right.ctype],
        }
        n = contract.ring.degree
        self._memory: dict[Array, list[int | None]] = {
            Array.RESULT: [None] * n,
            Array.LEFT: [graph.input(self._bits[Array.LEFT], 0, i) for i in range(n)],
            Array.RIGHT: [graph.input(self._bits[Array.RIGHT], 1, i) for i in range(n)],
            Array.SCRATCH: [None] * program.scratch,
        }
        self._result_begun = False
        for stage in program.stages:
            self._run(stage)
        result = self._memory[Array.RESULT]
        if None in result:
            raise ProofError(f"no stage writes element {result.index(None)} of the result", REMEDY)
        self.outputs = [node for node in result if node is not None]

    @contextmanager
    def blaming(self) -> Iterator[None]:
        """Turns a refusal at a node into one that names the instruction."""
        try:
            yield
        except Unproved as failure:
            self._refuse(failure.cause, bisect_right(self._marks, failure.node) - 1)

    def _refuse(self, cause: str, step: int | None = None) -> NoReturn:
        step = len(self._marks) - 1 if step is None else step
        for stage in self._stages:
            if 0 <= step < len(stage.setup):
                where = f"setup instruction {step} ({stage.setup[step].op.label})"
                raise ProofError(f"stage {stage.name}, {where}: {cause}", REMEDY) from None
            step -= len(stage.setup)
            if 0 <= step < stage.rounds * len(stage.body):
                turn, index = divmod(step, len(stage.body))
                where = f"round {turn}, instruction {index} ({stage.body[index].op.label})"
                raise ProofError(f"stage {stage.name}, {where}: {cause}", REMEDY) from None
            step -= stage.rounds * len(stage.body)
        raise ProofError(cause, REMEDY) from None

    def _run(self, stage: Stage) -> None:
        _validate(stage)
        graph, marks = self.graph, self._marks
        self._memory[Array.CONSTANTS] = [graph.constant(value) for value in stage.constants]
        self._memory[Array.SPILL] = [None] * stage.spill
        self.starts.append(len(graph.nodes))
        self.stored.append([])
        self.written.append([])
        registers: dict[int, Vector] = {}
        advances = [0] * len(stage.pointers)
        for instruction in stage.setup + stage.body * stage.rounds:
            marks.append(len(graph.nodes))
            op, pointer = instruction.op, instruction.pointer
            operands = [registers.get(r) or [graph.undefined(16)] * 8 for r in instruction.operands]
            if pointer is None:
                value = compute(graph, op, operands, instruction.immediate)
            elif op is Op.ADVANCE:
                advances[pointer] += 1
                continue
            else:
                places = stage.pointers[pointer]
                array, index = places[advances[pointer] % len(places)]
                value = self._access(instruction, operands, array, index + instruction.offset)
            if instruction.result is not None:
                registers[instruction.result] = value

    def _access(
        self, instruction: Instruction, operands: list[Vector], array: Array, start: int
    ) -> Vector:
        """Returns the register as it is after a load or a store."""
        op, bits, memory = instruction.op, self._bits[array], self._memory[array]
        count = 8 * ACCESS_BYTES[op] // bits
        if not count:
            self._refuse(f"touches half an element of {array.value}")
        if not 0 <= start <= len(memory) - count:
            self._refuse(
                f"touches elements {start}..{start + count - 1} of {array.value},"
                f" which has only {len(memory)}"
            )
        lanes = list(view(self.graph, operands[0], bits)) if operands else [ZERO] * (128 // bits)
        part = slice(instruction.immediate * count, (instruction.immediate + 1) * count)
        if op.unit == "load":
            if self._result_begun and array in (Array.LEFT, Array.RIGHT):
                self._refuse(f"reads {array.value} after a write to the result, which may be it")
            cells = memory[start : start + count]
            lanes[part] = [self.graph.undefined(bits) if cell is None else cell for cell in cells]
            return lanes
        if array in (Array.LEFT, Array.RIGHT, Array.CONSTANTS):
            self._refuse(f"writes to {array.value}, which is read-only")
        memory[start : start + count] = lanes[part]
        if array is Array.RESULT:
            self._result_begun = True
            self.written[-1] += lanes[part]
        elif array is Array.SCRATCH:
            self.stored[-1] += view(self.graph, lanes, 32) if self._long else lanes[part]
        return lanes


def _validate(stage: Stage) -> None:
    """Refuses what no machine could run, so that it gets no meaning by accident."""
    if stage.rounds < 1 or not all(stage.pointers):
        raise ProofError(f"stage {stage.name} has no round, or a pointer to nowhere", REMEDY)
    for value in stage.constants:
        if value != signed(value, 16):
            raise ProofError(f"stage {stage.name}: the constant {value} exceeds 16 bits", REMEDY)
    for instruction in stage.setup + stage.body:
        op = instruction.op
        pointers = range(len(stage.pointers)) if op in ACCESS_BYTES or op is Op.ADVANCE else [None]
        if (
            len(instruction.operands) != op.arity
            or instruction.immediate not in immediates(op)
            or instruction.pointer not in pointers
            or (instruction.result is None) != (op.unit in ("store", "pointer"))
        ):
            raise ProofError(f"stage {stage.name}: {instruction} is malformed", REMEDY)
