"""Computes a graph's values bit for bit, on a batch of operands at once."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..contract import Contract, CType
from ..machine import Program
from .graph import AND, CONSTANT, FLOOR, INPUT, OR, PRODUCT, SATURATED, SUM, Cone, signed, unusable
from .trace import Trace

Integers = NDArray[np.int64]

TYPES = {bits: np.dtype(f"int{bits}") for bits in (8, 16, 32, 64)}


def evaluate(cone: Cone, given: Mapping[int, Integers], batch: int) -> Integers:
    """A row for each of the cone's targets. `given` has one for each input or leaf."""
    nodes = cone.graph.nodes
    values: dict[int, NDArray[Any]] = {}

    def read(node: int, bits: int) -> NDArray[Any]:
        return values[node].astype(TYPES[bits], copy=False)

    for block, expired in cone.blocks():
        for node in block:
            kind, bits, a, b, c, k, s = nodes[node]
            if node in given:
                value = given[node]
            elif kind in (SUM, PRODUCT):
                value = read(b, bits) if kind == SUM else read(b, bits) * read(c, bits)
                if k == -1:
                    value = read(a, bits) - value
                else:
                    value = value if k == 1 else value * signed(k, bits)
                    value = read(a, bits) + value if a else value
            elif kind == FLOOR:
                value = read(a, 64) + k * read(b, 64) >> s
            elif kind == SATURATED:
                value = np.minimum(read(a, 64) + read(b, 64) * read(c, 64) >> s, (1 << s) - 1)
            elif kind == AND:
                value = values[a] & values[b]
            elif kind == OR:
                value = values[a] | values[b]
            elif kind == CONSTANT:
                value = np.full(batch, k)
            else:
                raise unusable(node, kind)
            values[node] = value.astype(TYPES[bits], copy=False)
        for node in expired:
            values.pop(node, None)
    return np.array([values[node] for node in cone.targets], np.int64)


def run(cone: Cone, left: Integers, right: Integers) -> Integers:
    """The cone's targets for these operands. All three have a leading batch axis."""
    operands, nodes = (left, right), cone.graph.nodes
    inputs = (node for node in cone.order if nodes[node][0] == INPUT)
    given = {node: operands[nodes[node][6]][:, nodes[node][5]].copy() for node in inputs}
    return evaluate(cone, given, len(left)).T


def as_type(values: Integers, ctype: CType) -> Integers:
    """Lanes are signed, but C may read them otherwise."""
    return values & 0xFFFF if ctype == "uint16_t" else values


def execute(contract: Contract, program: Program, left: ArrayLike, right: ArrayLike) -> Integers:
    """What the program returns. The operands and the result have the shape (batch, degree).

    Raises ProofError if it misuses memory, or if the result depends on anything uninitialised.
    """
    trace = Trace(contract, program)
    operands = np.asarray(left, np.int64), np.asarray(right, np.int64)
    with trace.blaming():
        return as_type(run(Cone(trace.graph, trace.outputs), *operands), contract.result.ctype)
