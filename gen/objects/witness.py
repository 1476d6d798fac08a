"""Looks for inputs that show a kernel wrong. Nothing here can make one pass."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from ..contract import Argument, Contract
from ..prove.cone import Cone
from ..prove.evaluate import Integers, run
from ..prove.graph import UNDEFINED, LaneGraph
from ..prove.identity import reference
from .aarch64 import Call, Image
from .aarch64.call import ROLES
from .aarch64.memory import MAX_STACK
from .aarch64.native import ARRAYS, DATA, STACK_TOP, Native
from .aarch64.tables import Filled
from .verdict import Operands

MAX_STEPS = 500_000_000  # after so many instructions, no further input is tried

_REPEATS = 96
_SPACING = 1 << 20
_JUNK = b"\xa5\x3c"


@dataclass(frozen=True)
class Witness:
    evidence: str
    inputs: tuple[Operands, ...]


def candidates(contract: Contract) -> tuple[Integers, Integers]:
    """Rows of left and of right operands: each pair of patterns, and then more of the random."""
    random = np.random.default_rng(0)

    def patterns(x: Argument, n: int, count: int) -> list[Integers]:
        def anywhere(*shape: int) -> Integers:
            return random.integers(x.low, x.high + 1, shape)

        ends = np.array([x.low, x.high])
        fixed = [np.eye(1, n, dtype=np.int64)[0].clip(*ends), np.resize(ends, n)]
        fixed += [np.full(n, end) for end in ends]
        drawn = anywhere(count, n), random.choice(ends, (count, n)), anywhere(count, 1).repeat(n, 1)
        return [*fixed, *np.vstack(drawn)]

    arguments = (contract.left, contract.sizes.left), (contract.right, contract.sizes.right)
    pairs = [*product(*(patterns(*x, 1) for x in arguments))]
    pairs += zip(*(patterns(*x, _REPEATS) for x in arguments), strict=True)
    left, right = map(np.array, zip(*pairs, strict=True))
    return left, right


def wrong_result(image: Image, call: Call, filled: Filled | None) -> Witness | None:
    """Runs the real instructions, so this does not rest on the lifter."""
    contract, ring, result = call.contract, call.contract.ring, call.contract.result
    left, right = candidates(contract)
    products = reference(contract, ring.q, left, right)
    native = Native(image, filled)
    native.cpu.mem_map(ARRAYS, len(ROLES) * _SPACING, DATA)
    native.cpu.mem_write(STACK_TOP - MAX_STACK, _JUNK * (MAX_STACK // 2))
    for f, g, expected in zip(left, right, products, strict=True):
        if native.steps > MAX_STEPS or (got := _multiply(native, call, f, g)) is None:
            return None
        wrong = ((got - expected) % ring.q != 0) | (got < result.low) | (got > result.high)
        if wrong.any():
            at = wrong.argmax()
            least = max(result.low, -(ring.q // 2))
            right_value = (expected[at] - least) % ring.q + least
            evidence = f"this input gives {result.name}[{at}] = {got[at]}, and not {right_value}:"
            return Witness(evidence, (_named(contract, f, g),))
    return None


def _multiply(native: Native, call: Call, left: Integers, right: Integers) -> Integers | None:
    places = {role: ARRAYS + _SPACING * ROLES.index(call.home(role)) for role in ROLES}
    types = {role: f"<i{call.element_size(role)}" for role in ROLES}
    native.cpu.mem_write(places["result"], _JUNK * call.length("result"))
    for role, values in zip(ROLES[1:], (left, right), strict=True):
        padded = np.pad(values, (0, call.padding))
        native.cpu.mem_write(places[role], padded.astype(types[role]).tobytes())
    if not native.call(call.entry, *(places[role] for role in call.order)):
        return None
    data = native.cpu.mem_read(places["result"], call.size("result") * call.element_size("result"))
    got = np.frombuffer(data, types["result"]).astype(np.int64)
    return got & 0xFFFF if call.contract.result.ctype == "uint16_t" else got


def leak(contract: Contract, graph: LaneGraph, node: int) -> Witness | None:
    """Two inputs for which a node differs, with all else the same."""
    cone, (left, right) = Cone(graph, [node]), candidates(contract)
    junk = {n: np.zeros(len(left), np.int64) for n in cone.of_kind(UNDEFINED)}
    values = run(cone, left, right, junk)[:, 0]
    if other := int((values != values[0]).argmax()):
        inputs = tuple(_named(contract, left[row], right[row]) for row in (0, other))
        return Witness("it differs between these two inputs:", inputs)
    return None


def _named(contract: Contract, left: Integers, right: Integers) -> Operands:
    return {contract.left.name: left.tolist(), contract.right.name: right.tolist()}
