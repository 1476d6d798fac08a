"""The verdict on a compiled KEM: what depends on its secrets, and not what it computes."""

import random
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from unicorn import UcError  # type: ignore[attr-defined]

from .. import progress
from ..toolchain.primitives import HOST_FUNCTIONS, Host
from .aarch64 import Image, load
from .aarch64.following import Following, placements
from .aarch64.labels import Array, Leak
from .aarch64.sections import Symbol
from .aarch64.stops import Fault, Refusal, Stop
from .places import finding_at, refusal_at
from .symbols import find_kernel
from .verdict import Finding, KernelReport, ProofReport, Verdict, printable

_MOST_RETRIES = 4  # a compiler may peel the first rounds off the loop
_OTHER_INPUTS = 3  # to try, for a leak that is only suspected
_TRUSTED = (
    "the checker and Unicorn",
    "that the processor agrees, and leaks only through branches, addresses and divisions",
    "that it takes no other path if the linker or the caller places things otherwise",
)


class Operation(NamedTuple):
    kind: str
    arrays: tuple[Array, ...]  # the results come first
    asks: str | None = None  # the function whose answer may make it try again


def judge_kem(
    content: bytes, name: str, prefix: str, operations: Sequence[Operation]
) -> ProofReport:
    """Each operation takes what those before it gave, so that a ciphertext is a real one."""
    image, known = load(content, name), dict[str, bytes]()
    symbols = [find_kernel(image, f"{prefix}_{each.kind}", each.kind) for each in operations]
    reports, library = [], set[str]()
    for symbol, operation in zip(symbols, operations, strict=True):
        progress.begin(f"Following {printable(symbol.name)}")
        judge = _Judge(image, symbol, operation, known)
        reports.append(judge.report())
        library |= judge.library
    hosts = ["the host's primitives"] * bool(library.intersection(HOST_FUNCTIONS))
    trusted = (*_TRUSTED, *hosts, *sorted(library.difference(HOST_FUNCTIONS)))
    remark = "Nothing here shows that its arithmetic is right."
    return ProofReport(image.name, image.sha256, tuple(reports), trusted, remark)


class _Judge:
    def __init__(
        self, image: Image, symbol: Symbol, operation: Operation, known: dict[str, bytes]
    ) -> None:
        self._image, self._arrays, self._known = image, operation.arrays, known
        self._entry, self._report = symbol.address, KernelReport(symbol.name, operation.kind)
        self.library: set[str] = set()
        # A target's tag may come between, and a compiler may add an ending.
        start = re.escape(symbol.name.removesuffix(operation.kind))
        name = re.compile(rf"{start}([a-z0-9]+_)?{operation.asks}(\..*)?")
        asked = {
            each.address for each in image.symbols if each.is_code and name.fullmatch(each.name)
        }
        self._asks = asked.pop() if operation.asks and len(asked) == 1 else None
        self._ways = defaultdict[int, set[int]](set)

    def report(self) -> KernelReport:
        report, stopped = self._report, None
        for places in placements(len(self._arrays)):
            stopped = stopped or self._follow(places, report)
        one_way = [address for address, ways in self._ways.items() if len(ways) < 2]
        if one_way and not stopped:
            cause = "the branch that tries again was followed only one way"
            stopped = finding_at(self._image, "could not prove", one_way[0], cause)
        if stopped:
            return replace(report, findings=[stopped])
        but = ", but for the one that tries again" * bool(self._ways)
        report.shown["constant_time"] = f"no branch, address or division depends on a secret{but}"
        report.shown["memory"] = "no access outside the arguments, tables and own stack"
        report.shown["inputs"] = "no write to an input"
        if not report.findings:
            report.shown["wipe"] = "nothing that depends on a secret is left on the stack"
        return report

    def _follow(self, places: Sequence[int], report: KernelReport) -> Finding | None:
        """With more and more retries, until they bring nothing new."""
        for retries in range(_MOST_RETRIES + 1):
            call = self._call(places, 0, labelled=True)
            try:
                returned = call.run(self._entry, self._inputs(0), self._asks, retries)
            except Refusal as refusal:
                raise refusal_at(self._image, call.address, refusal) from None
            except Leak as leak:
                return self._suspected(call.address, str(leak), places)
            except Stop as stop:
                verdict: Verdict = "wrong" if isinstance(stop, Fault) else "could not prove"
                return finding_at(self._image, verdict, call.address, str(stop))
            finally:
                self.library |= call.library
                report.instructions = report.instructions or call.steps
                report.stack_bytes = max(report.stack_bytes, call.labels.top - call.labels.lowest)
            for address, ways in call.ways.items():
                self._ways[address] |= ways
            if returned:
                self._keep(call, places)
                report.findings = report.findings or self._residue(call, places)
            if not returned or len(call.states) <= retries:
                return None
        cause = f"after {_MOST_RETRIES} retries it still does something new"
        return finding_at(self._image, "could not prove", self._entry, cause)

    def _call(self, places: Sequence[int], seed: int, labelled: bool) -> Following:
        arrays = dict(zip(places, self._arrays, strict=True))
        return Following(self._image, arrays, Host.seeded(seed), labelled)

    def _inputs(self, seed: int) -> list[bytes]:
        """With a seed of 0 they are real, if an earlier operation gave them."""
        known, draw = {} if seed else self._known, random.Random(seed).randbytes
        return [known.get(x.name) or draw(x.size) for x in self._arrays if not x.is_result]

    def _keep(self, call: Following, places: Sequence[int]) -> None:
        for address, array in zip(places, self._arrays, strict=True):
            self._known.setdefault(array.name, call.read(address, array.size))

    def _residue(self, call: Following, places: Sequence[int]) -> list[Finding]:
        if not (left := call.labels.residue()):
            return []
        first, last, top = left[0], left[-1], call.labels.top
        stacks = {each.read(first, last + 1 - first) for each in self._others(places)}
        where = f"from {top - last:,} to {top - first:,} bytes below the caller's stack"
        what = f"what is left in {len(left):,} bytes, {where},"
        return [self._verdict(self._entry, what, differs=len(stacks) > 1)]

    def _suspected(self, address: int, what: str, places: Sequence[int]) -> Finding:
        traces = {each.trace.digest() for each in self._others(places)}
        return self._verdict(address, what, differs=len(traces) > 1)

    def _verdict(self, address: int, what: str, differs: bool) -> Finding:
        if not differs:
            return finding_at(
                self._image, "could not prove", address, f"{what} may depend on a secret"
            )
        finding = finding_at(self._image, "wrong", address, f"{what} depends on a secret")
        return replace(finding, evidence="calls with different inputs and randomness differ")

    def _others(self, places: Sequence[int]) -> list[Following]:
        """Plain runs, which can make nothing pass."""
        calls = [self._call(places, seed, labelled=False) for seed in range(1 + _OTHER_INPUTS)]
        for seed, call in enumerate(calls):
            with suppress(Stop, Refusal, UcError):
                call.run(self._entry, self._inputs(seed), self._asks, 0)
        return calls
