"""The proof from end to end, and what it establishes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from ..collector import without_cycle_collection
from .bulk import analyse_in_bulk
from .cone import Cone
from .endings import check_endings
from .footprint import Footprint, footprints
from .forms import Form
from .graph import CONSTANT, SATURATED, Interval, LaneGraph, Unproved, unusable
from .identity import SECURITY, Claim
from .lanewise import find_lane, find_parts, find_roots, find_variables
from .odd import analyse_odd
from .ordinary import analyse_ordinary
from .trace import Trace
from .wrapping import analyse_wrapping


@dataclass(frozen=True)
class Certificate:
    """The same for every successful proof of one program."""

    method: str
    trials: int
    output_range: Interval
    # Of what each stage stores and the result depends on. None for mere residues modulo 2^16.
    stage_bounds: tuple[Interval | None, ...]
    # For an odd modulus, the largest share of its range that any lane in each stage may fill,
    # of those that must not wrap. The final reduction, which is tried exhaustively, is left out.
    stage_peaks: tuple[float, ...] = ()
    footprints: tuple[Footprint, ...] = ()  # of each stage

    def summary(self) -> dict[str, object]:
        return {
            "result": "proved",
            "method": self.method,
            "trials": self.trials,
            "error_bound": f"2^-{SECURITY}",
            "output_range": list(self.output_range),
        }


@without_cycle_collection()
def prove(trace: Trace[Any]) -> Certificate:
    """Shows that the program keeps its contract for all operands, or raises ProofError."""
    claim = Claim(trace.contract, trace.modulus)
    stored = {node for stage in trace.stored + trace.written for node in stage}
    with trace.blaming():
        _refuse_saturation(trace.graph, trace.outputs)
        bounds = prove_graph(claim, trace.graph, trace.outputs, stored)
    output_range = _hull(trace.outputs, bounds)
    assert output_range
    return Certificate(
        claim.method,
        claim.trials(),
        output_range,
        tuple(_hull(a + b, bounds) for a, b in zip(trace.stored, trace.written, strict=True)),
        _peaks(trace, bounds) if claim.working % 2 else (),
        footprints(trace.accesses),
    )


def _refuse_saturation(graph: LaneGraph, outputs: list[int]) -> None:
    """The proof would follow a clamp at a kernel's two ends, but plain C leaves clamps out."""
    clamped = np.flatnonzero(graph.nodes.columns().kind == SATURATED)
    if len(clamped) and len(live := np.intersect1d(clamped, Cone(graph, outputs).order)):
        raise unusable(int(live[0]), SATURATED)


def _peaks(trace: Trace[Any], bounds: Mapping[int, Interval | None]) -> tuple[float, ...]:
    columns, peaks = trace.graph.nodes.columns(), np.zeros(len(trace.starts))
    nodes = np.array([node for node, reach in bounds.items() if reach])
    lows, highs = np.fromiter(chain(*filter(None, bounds.values())), float).reshape(-1, 2).T
    shares = np.maximum(-lows, highs + 1) / 2.0 ** (columns.bits[nodes] - 1)
    stages = np.searchsorted(trace.starts, nodes, side="right") - 1
    counted = (stages >= 0) & (columns.kind[nodes] != CONSTANT)
    np.maximum.at(peaks, stages[counted], shares[counted])
    return tuple(peaks.tolist())


def prove_graph(
    claim: Claim, graph: LaneGraph, outputs: list[int], watched: set[int], thorough: bool = False
) -> dict[int, Interval | None]:
    """The proof proper. Bounds the outputs, and those watched nodes that they depend on.

    If `thorough`, it takes the slower rules that no generated program needs.
    """
    whole = Cone(graph, outputs)
    roots = find_roots(whole, 32 if claim.switched else 16)
    if claim.working % 2 and (roots[outputs] == outputs).any():  # they may end on long sums
        roots = np.where(roots == np.arange(len(roots)), find_roots(whole, 32), roots)
    variables, lift_bounds = find_variables(claim, whole, roots)
    lanes = [find_lane(claim, graph, output, int(roots[output])) for output in outputs]
    middle = Cone(graph, lanes, variables)
    known: dict[int, Interval] = {}
    moduli, shifts = [claim.working] * len(lanes), list[int]()
    if claim.working % 2 and thorough:
        leaves = find_parts(claim, whole, roots, variables)
        lanes, known = _ordinary_lanes(claim, whole, leaves, lanes)
    elif claim.working % 2:
        problem = middle, variables, claim.working, watched
        known = analyse_in_bulk(*problem) or analyse_odd(*problem)
    else:
        precisions, shifts = analyse_wrapping(middle, variables, thorough)
        moduli = [1 << precision for precision in precisions]
    multiples = claim.test(graph, lanes, moduli, shifts)
    ranges = [known.get(lane) or _whole_range(graph.nodes[lane][1]) for lane in lanes]
    endings = check_endings(claim, graph, outputs, lanes, multiples, ranges)
    needed = whole.order[np.isin(whole.order, list(watched))]
    bounds: dict[int, Interval | None] = dict.fromkeys(needed.tolist())
    bounds.update({node: (k, k) for node, k in graph.constants.items() if node in bounds})
    bounds.update(lift_bounds)
    if claim.working % 2:
        bounds.update({node: endings[node] for node in watched.intersection(endings)} | known)
    return bounds | {output: endings[output] for output in outputs}


def _ordinary_lanes(
    claim: Claim, whole: Cone, leaves: Mapping[int, Form], lanes: list[int]
) -> tuple[list[int], dict[int, Interval]]:
    """With their bounds. For one that is not bi-affine, its output or a longer lane may do."""
    outputs = whole.targets
    choices = list(zip(lanes, outputs, find_roots(whole, 32)[outputs].tolist(), strict=True))
    found = analyse_ordinary(Cone(whole.graph, chain(*choices), leaves), leaves, claim.working)
    known = {node: reach for node, reach in found.items() if not isinstance(reach, Unproved)}
    for nodes in choices:
        if isinstance(failure := found[nodes[0]], Unproved) and known.keys().isdisjoint(nodes):
            raise failure
    return [next(filter(known.__contains__, nodes)) for nodes in choices], known


def _whole_range(bits: int) -> Interval:
    return -1 << bits - 1, (1 << bits - 1) - 1


def _hull(nodes: Iterable[int], bounds: Mapping[int, Interval | None]) -> Interval | None:
    """Of those nodes that matter, if they all have bounds."""
    found = {bounds[node] for node in nodes if node in bounds}
    if not found or None in found:
        return None
    return min(reach[0] for reach in found if reach), max(reach[1] for reach in found if reach)
