"""Turn a loop's terms into the instructions of a stage."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..algebra.graph import Kind, Node
from ..contract import Argument, Contract
from ..machine import LANES, Array, Location, Op, Stage
from ..plan import LANE_BITS
from ..polynomial import centred
from . import arithmetic
from .assembler import Assembler
from .modulus import Modulus
from .products import narrow_products, wide_products
from .terms import Do, Term

_SIMPLE = {Do.ADD: Op.ADD, Do.SUB: Op.SUB, Do.NEG: Op.NEG}


def arguments(contract: Contract) -> dict[Array, Argument]:
    return {Array.RESULT: contract.result, Array.LEFT: contract.left, Array.RIGHT: contract.right}


@dataclass(frozen=True)
class Selector:
    contract: Contract
    modulus: Modulus
    scale: int
    slots: Mapping[Node, int]

    def stage(self, name: str, notes: tuple[str, ...], terms: Sequence[Term]) -> Stage:
        asm = Assembler(len(terms[0].nodes))
        registers: dict[Term, tuple[int, ...]] = {}  # two for 32-bit lanes
        for term in terms:
            if term.do is Do.PRODUCTS:
                registers[term] = self._products(asm, term, registers)
            elif term.do is Do.STORE:
                self._store(asm, term, *registers[term.args[0]])
            else:
                operands = [register for arg in term.args for register in registers[arg]]
                registers[term] = (self._value(asm, term, operands),)
        return asm.stage(name, notes)

    def _value(self, asm: Assembler, term: Term, x: Sequence[int]) -> int:
        modulus = self.modulus
        match term.do:
            case Do.LOAD:
                return self._load(asm, term)
            case Do.ZERO:
                return asm.shared(Op.ZERO)
            case Do.EXT:
                assert isinstance(start := term.nodes[0].detail, int)
                return asm.op(Op.EXT, *x, immediate=start)
            case Do.NARROW if modulus.odd:
                return arithmetic.wide_barrett(asm, modulus, x, *term.factors)
            case Do.DOT | Do.PLAIN | Do.NARROW:  # modulo 2^16, every product is a plain one
                return arithmetic.plain(asm, list(zip(x, term.factors, strict=True)))
            case Do.MONTGOMERY:
                return arithmetic.montgomery(asm, modulus, list(zip(x, term.factors, strict=True)))
            case Do.BARRETT:
                return arithmetic.barrett(asm, modulus, x[0], term.factors[0])
            case Do.BARRETT_REDUCE:
                return arithmetic.barrett(asm, modulus, x[0], (1,))
            case Do.SHIFT_REDUCE:
                return arithmetic.shift_reduce(asm, modulus, x[0])
            case Do.LIFT:
                return self._lift(asm, x[0])
            case Do.FINISH:
                return self._finish(asm, x[0])
        return asm.op(_SIMPLE[term.do], *x)

    def _products(
        self, asm: Assembler, term: Term, registers: Mapping[Term, tuple[int, ...]]
    ) -> tuple[int, ...]:
        triples = ([registers[arg][0] for arg in triple] for triple in term.triples)
        blocks = list(zip(term.blocks, triples, strict=True))
        base = registers[term.base] if term.base else None
        if self.modulus.odd:
            return wide_products(asm, (base[0], base[1]) if base else None, blocks)
        return (narrow_products(asm, base[0] if base else None, blocks),)

    def _lift(self, asm: Assembler, x: int) -> int:
        operands = self.contract.left, self.contract.right
        if all(operand.low >= -1 and operand.high <= 2 for operand in operands):
            return asm.op(Op.ORR, x, asm.op(Op.CMGT, x, asm.splat(1)))  # all ones is -1
        return arithmetic.barrett(asm, Modulus(3), x, (1,))

    def _finish(self, asm: Assembler, x: int) -> int:
        q, wanted = self.modulus.q, self.contract.ring.q
        if self.modulus.odd:
            x = arithmetic.freeze(asm, self.modulus, x, centred(pow(self.scale, -1, q), q))
        else:
            # Move the product to the top of its lane, and from there down to the bottom.
            twos, spare = self.scale & -self.scale, LANE_BITS + 1 - q.bit_length()
            factor = centred(pow(self.scale // twos, -1, q), q) * (1 << spare) // twos
            x = arithmetic.times(asm, x, (factor,))
            x = asm.op(Op.USHR if wanted == q else Op.SSHR, x, immediate=spare) if spare else x
        return x if wanted == q else arithmetic.barrett(asm, Modulus(wanted), x, (1,))

    def _load(self, asm: Assembler, term: Term) -> int:
        places = self._places(term)
        bytewise, count = self._shape(places)
        if count == LANES:
            x = asm.access(Op.LOAD_BYTES if bytewise else Op.LOAD, places)
        else:
            x = asm.op(Op.ZERO)
            for lane in range(count):
                op = Op.LOAD_BYTE_LANE if bytewise else Op.LOAD_LANE
                x = asm.access(op, _moved(places, lane), x, lane=lane)
        return asm.op(Op.WIDEN, x) if bytewise else x

    def _store(self, asm: Assembler, term: Term, x: int) -> None:
        places = self._places(term)
        bytewise, count = self._shape(places)
        x = asm.op(Op.NARROW, x) if bytewise else x
        if count == LANES:
            asm.access(Op.STORE_BYTES if bytewise else Op.STORE, places, x)
        else:
            for lane in range(count):
                op = Op.STORE_BYTE_LANE if bytewise else Op.STORE_LANE
                asm.access(op, _moved(places, lane), x, lane=lane)

    def _places(self, term: Term) -> list[Location]:
        def place(node: Node) -> Location:
            if isinstance(node.detail, Array):
                return node.detail, node.constant
            if node.kind is Kind.OUTPUT:
                return Array.RESULT, node.constant
            return Array.SCRATCH, LANES * self.slots[node]

        return [place(node) for node in term.nodes]

    def _shape(self, places: Sequence[Location]) -> tuple[bool, int]:
        """Whether the elements are bytes, and how many of them there are to a vector."""
        argument = arguments(self.contract).get(places[0][0])
        if argument is None:
            return False, LANES
        return argument.ctype == "int8_t", min(LANES, self.contract.ring.degree)


def _moved(places: Sequence[Location], by: int) -> list[Location]:
    return [(array, index + by) for array, index in places]
