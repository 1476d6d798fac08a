"""Computes a graph's values bit for bit, on a batch of operands at once."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..contract import CType
from . import work
from .cone import Cone, Level
from .graph import AND, CONSTANT, FLOOR, INPUT, OR, PRODUCT, SATURATED, SUM, UNDEFINED, unusable
from .trace import Trace

Integers = NDArray[np.int64]

TYPES = {bits: np.dtype(f"int{bits}") for bits in (8, 16, 32, 64)}

# A table has a row for each node, and as many columns of the batch as fit. Rows shorter than a
# line of the processor's cache would waste time, so a very large graph gets a larger table.
_TABLE_BYTES, _LEAST_ROW_BYTES = 1 << 25, 64


def evaluate(cone: Cone, given: Mapping[int, Integers], batch: int) -> Integers:
    """A row for each of the cone's targets. `given` has one for each input or leaf."""
    columns = cone.columns
    sources = sorted([*cone.leaves.tolist(), *cone.of_kind(INPUT), *cone.of_kind(UNDEFINED)])
    for node in sources:
        if node not in given:
            raise unusable(node, int(columns.kind[node]))
    spare = 64 - columns.bits[sources, None]
    starts = np.array([given[n] for n in sources], np.int64).reshape(-1, batch) << spare >> spare
    levels = [level for level in cone.levels if level.kind not in (INPUT, UNDEFINED)]
    row = np.empty(len(columns.kind), np.intp)
    row[np.concatenate([np.array(sources, np.intp), *(x.nodes for x in levels)])] = np.arange(
        len(cone.order)
    )
    lane = TYPES[max([8, *columns.bits[cone.leaves].tolist(), *map(_room, cone.levels)])]
    width = min(batch, max(_TABLE_BYTES // len(cone.order), _LEAST_ROW_BYTES) // lane.itemsize)
    table = np.empty((len(cone.order), width), lane)
    results = np.empty((len(cone.targets), batch), np.int64)
    for first in range(0, batch, width):
        work.spend(work.LEVEL * len(levels))
        part = slice(min(first, batch - width), first + width)  # the last may overlap
        table[: len(sources)], filled = starts[:, part], len(sources)
        for level in levels:
            values = _apply(level, table, row).astype(TYPES[level.bits], copy=False)
            table[filled : filled + len(values)], filled = values, filled + len(values)
        results[:, part] = table.take(row[cone.targets], axis=0)
    return results


def _room(level: Level) -> int:
    """The fewest bits that hold the level's values."""
    if level.kind != CONSTANT:
        return level.bits
    return next(bits for bits, lane in TYPES.items() if (level.k.astype(lane) == level.k).all())


def _apply(level: Level, table: NDArray[Any], row: NDArray[np.intp]) -> NDArray[Any]:
    """The level's values, yet to be wrapped. NumPy's integers wrap too, and are no narrower."""
    kind, k, s = level.kind, level.k[:, None], level.s[:, None]
    if kind == CONSTANT:
        return k
    a, b = table.take(row[level.a], axis=0), table.take(row[level.b], axis=0)
    if kind in (SUM, PRODUCT):
        if kind == PRODUCT:
            b *= table.take(row[level.c], axis=0)
        b *= k.astype(table.dtype)
        values = np.add(a, b, out=b)
    elif kind == FLOOR and s.max() >= 64:  # a long comparison or high product, which needs more
        work.spend(work.TERM * a.size)
        values = (a.astype(object) + k.astype(object) * b >> s.astype(object)).astype(np.int64)
    elif kind == FLOOR:
        values = a + k * b >> s
    elif kind == SATURATED:
        exact = a + b.astype(np.int64) * table.take(row[level.c], axis=0) >> s
        values = np.minimum(exact, (np.int64(1) << s) - 1)
    elif kind in (AND, OR):
        values = a & b if kind == AND else a | b
    else:
        raise unusable(int(level.nodes[0]), kind)
    return np.asarray(values)


def run(
    cone: Cone, left: Integers, right: Integers, junk: Mapping[int, Integers] | None = None
) -> Integers:
    """The cone's targets for these operands. All three have a leading batch axis."""
    operands, nodes = (left.T, right.T), cone.graph.nodes
    given = {node: operands[nodes[node][6]][nodes[node][5]] for node in cone.of_kind(INPUT)}
    return evaluate(cone, {**given, **(junk or {})}, len(left)).T


def as_type(values: Integers, ctype: CType) -> Integers:
    """Lanes are signed, but C may read them otherwise."""
    return values & 0xFFFF if ctype == "uint16_t" else values


def execute(trace: Trace[Any], left: ArrayLike, right: ArrayLike) -> Integers:
    """What the program returns. The operands and the result have a row for each call.

    Raises ProofError if the result depends on anything uninitialised.
    """
    operands = np.asarray(left, np.int64), np.asarray(right, np.int64)
    with trace.blaming():
        result = run(Cone(trace.graph, trace.outputs), *operands)
    return as_type(result, trace.contract.result.ctype)
