"""The verdict on one function: lift it, prove it, and failing that, look for evidence."""

from collections import Counter
from dataclasses import replace

from sympy import isprime

from .. import progress
from ..collector import without_cycle_collection
from ..contract import Contract
from ..prove import work
from ..prove.certificate import prove_graph
from ..prove.cone import Cone
from ..prove.graph import FLOOR, INPUT, SUM, UNDEFINED, Unproved
from ..prove.identity import LONG_WORD, WORD, Claim, is_workable
from . import witness
from .aarch64 import Call, Image, Lifting
from .aarch64.call import ROLES
from .aarch64.start_up import StartUp
from .aarch64.stops import Fault, NotPublic, Refusal, Stop, Unfixed
from .aarch64.tables import Filled, NeedsStartUp
from .aarch64.words import Low, Words
from .conventions import other_ranges
from .places import finding_at, refusal_at
from .verdict import Finding, KernelReport, Verdict

# In the checker's units. One step has room for the final reduction after the largest `switch`:
# 2^29 values through 64 operations. A table of the most values takes 2 GiB.
MAX_WORK, MAX_WORK_AT_ONCE, MAX_VALUES = 1 << 37, 1 << 35, 1 << 28

_TOO_MUCH = "the proof would pass the checker's limit on work"
_LIFTED, _PROVED = 0.6, 0.95  # about how much of a kernel's time has passed after each step


class Judge:
    """`q` is the spec's. For `mul3` that is not the contract's, but what it may compute modulo."""

    def __init__(self, image: Image, q: int) -> None:
        self._image, self._q = image, q
        self._start_up: StartUp | None = None
        self.trusted: dict[str, None] = {}  # beyond what always is

    @without_cycle_collection()
    def kernel(self, symbol: str, call: Call) -> KernelReport:
        report = self._judge(symbol, call)
        tired = any(finding.cause == _TOO_MUCH for finding in report.findings)
        if report.findings and "memory" in report.shown and not tired:
            report.conventions = self._conventions(call, report)
        return report

    def _conventions(self, call: Call, report: KernelReport) -> list[str]:
        """The options, if any, with which all that it claims is proved."""
        options = []
        if "inputs" not in report.shown:
            call = replace(call, writes_padding=True)
            options.append("--writes-padding")
        lifting, _ = self._lift(call)
        if lifting.input_write:
            return []
        if "product" not in report.shown:
            for contract, stated in other_ranges(call.contract):
                lifting.call = replace(call, contract=contract)
                if not self._prove(lifting, KernelReport("", "")):
                    options += stated
                    break
            else:
                return []
        return options + ["--no-in-place"] * bool(self._in_place(lifting))

    def _judge(self, symbol: str, call: Call) -> KernelReport:
        report, contract = KernelReport(symbol, call.contract.kind), call.contract
        result, left, right = (call.argument(role).name for role in ROLES)
        with progress.part(0, _LIFTED):
            lifting, stopped = self._lift(call)
        report.instructions, report.stack_bytes = lifting.steps, lifting.memory.stack_used
        with progress.part(_LIFTED, _PROVED):
            failure = stopped or self._prove(lifting, report)
        if failure:
            report.findings.append(failure)
        else:
            ranges = (f"{x.name} in {x.low}..{x.high}" for x in map(call.argument, ROLES))
            padding = f", padded with zeros to {call.length('left')}" * bool(call.padding)
            sentence = "{0} = {1} * {2} in {3}, with {4}, for all {5} and {6}{7}"
            words = result, left, right, contract.ring, *ranges, padding
            report.shown["product"] = sentence.format(*words)
        if not stopped:
            report.shown["constant_time"] = "no branch, address or division depends on an operand"
            report.shown["memory"] = "no access outside the arguments, tables and own stack"
        if lifting.input_write:
            report.findings.append(self._finding("wrong", *lifting.input_write))
        elif not stopped:
            but = ", but zeros over its padding" * call.writes_padding
            report.shown["inputs"] = f"no write to an input{but}"
        if not failure and call.in_place:
            with progress.part(_PROVED, 1):
                shared = self._in_place(lifting)
            if shared:
                report.findings += shared
            else:
                report.shown["in_place"] = f"the same product with {result} over {left} or {right}"
        return report

    def _in_place(self, separate: Lifting) -> list[Finding]:
        """The trace never depends on addresses, so only a late read of an operand can differ."""
        findings = []
        for role in ROLES[1:] if separate.call.in_place else ():
            if role in separate.memory.read_late:
                call = separate.call.over(role)
                lifting, stopped = self._lift(call)
                if found := stopped or self._prove(lifting, KernelReport("", "")):
                    layout = f"with {call.contract.result.name} over {call.argument(role).name}"
                    findings.append(replace(found, cause=f"{layout}, {found.cause}"))
        return findings

    def _lift(self, call: Call) -> tuple[Lifting, Finding | None]:
        lifting = Lifting(self._image, call, self._start_up.filled if self._start_up else None)
        try:
            return lifting, self._run(lifting)
        except NeedsStartUp:
            self._start_up = StartUp(self._image)
        return self._lift(call)

    def _run(self, lifting: Lifting) -> Finding | None:
        try:
            try:
                lifting.run()
            except (Stop, Refusal):  # which may only follow from a wrong guess at writable data
                self._check_tables(lifting)
                raise
            self._check_tables(lifting)
        except Refusal as refusal:
            raise refusal_at(self._image, lifting.address, refusal) from None
        except Fault as fault:
            return self._finding("wrong", lifting.address, str(fault))
        except Unfixed as stop:
            return self._finding("could not prove", lifting.address, str(stop))
        except NotPublic as stop:
            return self._not_public(lifting, stop)
        except Stop as stop:
            return self._doubt(lifting, lifting.address, str(stop))
        finally:
            self.trusted |= dict.fromkeys(sorted(lifting.library))
        return None

    def _check_tables(self, lifting: Lifting) -> None:
        if self._start_up and lifting.tables.reads:
            self._start_up.check(lifting, lifting.call.constant_tables)
            self.trusted |= dict.fromkeys(sorted(self._start_up.library))
            self.trusted["that writable tables stay as start-up leaves them"] = None

    def _not_public(self, lifting: Lifting, stop: NotPublic) -> Finding:
        graph, cone = lifting.graph, Cone(lifting.graph, [stop.node])
        if not cone.of_kind(INPUT):
            unknown = "where the arrays lie, or on what nothing has written"
            cause = f"{stop} depends on {_linker_choice(graph, cone) or unknown}"
            return self._doubt(lifting, lifting.address, cause)
        if found := witness.leak(lifting.call.contract, graph, stop.node):
            return self._finding("wrong", lifting.address, f"{stop} depends on an operand", found)
        return self._doubt(lifting, lifting.address, f"{stop} may depend on an operand")

    def _prove(self, lifting: Lifting, report: KernelReport) -> Finding | None:
        """The code does not say what it works modulo."""
        cone, contract = Cone(lifting.graph, lifting.outputs), lifting.call.contract
        q, (guess, is_sure) = self._q, _own_prime(cone, contract)
        moduli = [guess or q] + [q] * (is_workable(q) and not is_sure)
        moduli += [3] * (contract.kind == "mul3")
        failures = []
        for modulus in dict.fromkeys(moduli):
            claim = Claim(contract, modulus, cone.of_kind(UNDEFINED))
            if not (failure := _attempt(lifting, claim, report, thorough=False)):
                return None
            failures.append((failure, claim))
        failures.sort(key=lambda each: -each[0].node)  # the one that got furthest comes first
        if (finding := self._doubt(lifting, *_blamed(lifting, failures[0][0]))).verdict == "wrong":
            return finding
        failures.sort(key=lambda each: each[1].working != guess)  # a wrong modulus can take minutes
        best = failures[0][0]
        for failure, claim in failures:
            if failure.cause != _TOO_MUCH:
                if not (again := _attempt(lifting, claim, report, thorough=True)):
                    return None
                best = again if claim is failures[0][1] else best
        return self._finding("could not prove", *_blamed(lifting, best))

    def _doubt(self, lifting: Lifting, address: int, cause: str) -> Finding:
        # Only a trace that ran to its end shows that all the writable data it reads is fixed.
        filled = self._start_up.filled if self._start_up else Filled()
        found = witness.wrong_result(self._image, lifting.call, filled if lifting.outputs else None)
        return self._finding("wrong" if found else "could not prove", address, cause, found)

    def _finding(
        self, verdict: Verdict, address: int, cause: str, found: witness.Witness | None = None
    ) -> Finding:
        finding = finding_at(self._image, verdict, address, cause)
        return replace(finding, evidence=found.evidence, inputs=found.inputs) if found else finding


def _attempt(
    lifting: Lifting, claim: Claim, report: KernelReport, thorough: bool
) -> Unproved | None:
    try:
        with work.limited(work.Allowance(MAX_WORK, MAX_WORK_AT_ONCE, MAX_VALUES)):
            prove_graph(claim, lifting.graph, lifting.outputs, set(), thorough)
    except Unproved as failure:
        return failure.with_traceback(None)  # which would keep the whole analysis
    except work.Exhausted:
        return Unproved(lifting.outputs[0], _TOO_MUCH)
    report.method, report.trials = claim.method, claim.trials()
    return None


def _blamed(lifting: Lifting, failure: Unproved) -> tuple[int, str]:
    """An instruction's address, and a cause."""
    graph, cause = lifting.graph, failure.cause
    if cause != _TOO_MUCH and (choice := _linker_choice(graph, Cone(graph, [failure.node]))):
        cause = f"the result may depend on {choice}"
    return lifting.maker(failure.node), cause


def _linker_choice(graph: Words, cone: Cone) -> str | None:
    bases = (base for node in cone.of_kind(UNDEFINED) for base in graph.bases(node))
    blocks = (each.block if isinstance(each, Low) else each for each in bases)
    name = min((each.name for each in blocks if not isinstance(each, str)), default=None)
    return name and f"where the linker puts {name}"


def _own_prime(cone: Cone, contract: Contract) -> tuple[int | None, bool]:
    """That of a `switch`, which multiplies something for each output, and whether that is sure.

    It is sure if it multiplies quotients. Any other factor may just happen to be prime.
    """
    columns, sums = cone.columns, cone.of_kind(SUM)
    ks = columns.k[sums]
    primes = range(4, WORD) if contract.kind == "mul3" else range(WORD, LONG_WORD // 2)
    of_quotients = ks[columns.kind[columns.operands[sums, 1]] == FLOOR]
    for factors in of_quotients, ks:
        for k, count in Counter(map(abs, factors.tolist())).most_common():
            if count >= len(cone.targets) and k in primes and isprime(k):
                return k, factors is of_quotients
    return None, False
