"""The proof from end to end, and what it establishes."""

import gc
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from ..contract import Contract
from ..machine import Program
from .graph import Cone, Graph, Interval
from .identity import SECURITY, Claim
from .lanewise import check_endings, find_lane, find_roots, find_variables
from .odd import analyse_odd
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

    def summary(self) -> dict[str, object]:
        return {
            "result": "proved",
            "method": self.method,
            "trials": self.trials,
            "error_bound": f"2^-{SECURITY}",
            "output_range": list(self.output_range),
        }


@contextmanager
def _without_cycle_collection() -> Iterator[None]:
    """A proof makes millions of objects and no cycle, and the search for one costs a tenth."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


@_without_cycle_collection()
def prove(contract: Contract, program: Program) -> Certificate:
    """Shows that the program keeps the contract for all operands, or raises ProofError."""
    claim = Claim(contract, program.modulus)
    trace = Trace(contract, program)
    stored = {node for stage in trace.stored + trace.written for node in stage}
    with trace.blaming():
        bounds = prove_graph(claim, trace.graph, trace.outputs, stored)
    output_range = _hull(trace.outputs, bounds)
    assert output_range
    analysis = "bounds on linear forms" if claim.working % 2 else "degrees"
    return Certificate(
        f"{analysis} modulo {claim.working}, a random identity test, exhaustive final reduction",
        claim.trials(),
        output_range,
        tuple(_hull(a + b, bounds) for a, b in zip(trace.stored, trace.written, strict=True)),
    )


def prove_graph(
    claim: Claim, graph: Graph, outputs: list[int], watched: set[int]
) -> dict[int, Interval | None]:
    """The proof proper. Bounds the outputs, and those watched nodes that they depend on."""
    whole = Cone(graph, outputs)
    roots = find_roots(whole, 32 if claim.switched else 16)
    variables, lift_bounds = find_variables(claim, whole, roots)
    lanes = [find_lane(claim, graph, output, roots) for output in outputs]
    chain = Cone(graph, lanes, variables)
    if claim.working % 2:
        known = analyse_odd(chain, variables, claim.working, watched)
    else:
        analyse_wrapping(chain, variables)
        known = {}
    scales = claim.test(Cone(graph, lanes) if claim.exact else chain)
    ranges = [known.get(lane, (-0x8000, 0x7FFF)) for lane in lanes]
    endings = check_endings(claim, graph, outputs, lanes, scales, ranges)
    bounds: dict[int, Interval | None] = dict.fromkeys(watched.intersection(whole.order))
    bounds.update({node: (k, k) for node, k in graph.constants.items() if node in bounds})
    bounds.update(lift_bounds)
    if claim.working % 2:
        bounds.update(endings | known)
    return bounds | {output: endings[output] for output in outputs}


def _hull(nodes: Iterable[int], bounds: Mapping[int, Interval | None]) -> Interval | None:
    """Of those nodes that matter, if they all have bounds."""
    found = {bounds[node] for node in nodes if node in bounds}
    if not found or None in found:
        return None
    return min(reach[0] for reach in found if reach), max(reach[1] for reach in found if reach)
