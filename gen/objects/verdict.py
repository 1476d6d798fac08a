"""What was shown of a compiled file and what was not, as text and as data."""

import textwrap
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from ..prove.identity import SECURITY

Verdict = Literal["proved", "wrong", "could not prove"]
Operands = dict[str, list[int]]  # by the arguments' names

_SHOWN_COEFFICIENTS = 8


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    cause: str
    address: int  # as a disassembler of the file shows it
    place: str  # a symbol and an offset
    instruction: str | None
    source: str | None
    evidence: str | None = None
    inputs: tuple[Operands, ...] = ()  # one that fails, or two that a leak tells apart

    def lines(self) -> Iterable[str]:
        yield f"{self.verdict}: {self.cause}"
        known = filter(None, (f"{self.address:#x}", self.place, self.source, self.instruction))
        yield f"  at {', '.join(known)}"
        if self.evidence:
            yield f"  {self.evidence}"
        for operands in self.inputs:
            for name, values in operands.items():
                start = ", ".join(map(str, values[:_SHOWN_COEFFICIENTS]))
                rest = ", ... (--json has all)" * (len(values) > _SHOWN_COEFFICIENTS)
                yield f"  {name} = {start}{rest}"


@dataclass
class KernelReport:
    symbol: str
    kind: str
    shown: dict[str, str] = field(default_factory=dict)  # a sentence for each property
    findings: list[Finding] = field(default_factory=list)
    method: str | None = None
    trials: int | None = None
    instructions: int = 0
    stack_bytes: int = 0
    conventions: list[str] = field(default_factory=list)  # the options with which it is proved

    @property
    def verdict(self) -> Verdict:
        return _worst(finding.verdict for finding in self.findings)

    def lines(self) -> Iterable[str]:
        counts = f"{self.instructions:,} instructions, {self.stack_bytes:,} bytes of stack"
        yield f"{self.symbol}: {self.verdict} ({counts})"
        yield from (f"  shown: {sentence}" for sentence in self.shown.values())
        yield from (f"  {line}" for finding in self.findings for line in finding.lines())


@dataclass(frozen=True)
class ProofReport:
    file: str  # its name, or the command that compiled it
    sha256: str
    kernels: tuple[KernelReport, ...]
    trusted: tuple[str, ...]
    remark: str | None = None  # on what is not shown

    @property
    def verdict(self) -> Verdict:
        return _worst(kernel.verdict for kernel in self.kernels)

    def as_dict(self) -> dict[str, Any]:
        kernels = [{"verdict": kernel.verdict, **asdict(kernel)} for kernel in self.kernels]
        data = {**asdict(self), "kernels": kernels}
        return {"verdict": self.verdict, "error_bound": f"2^-{SECURITY}", **data}

    def __str__(self) -> str:
        lines = [f"{self.file}: {self.verdict}"]
        for kernel in self.kernels:
            if options := " ".join(kernel.conventions):
                lines.append(
                    f"The product of {kernel.symbol} is right, and only a convention differs."
                )
                lines.append(f"  It is proved with {options}")
        lines.append(f"SHA-256 {self.sha256}")
        lines += [line for kernel in self.kernels for line in kernel.lines()]
        if any(kernel.trials for kernel in self.kernels):
            lines.append(
                f"A wrong product passes with probability at most 2^-{SECURITY},"
                " over randomness drawn for this run."
            )
        lines += filter(None, [self.remark])
        lines += textwrap.wrap(f"Trusted: {'; '.join(self.trusted)}.", 100, subsequent_indent="  ")
        return "\n".join(map(printable, lines))


def printable(text: str) -> str:
    """A file's names are not ours, and must not steer the terminal."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def _worst(verdicts: Iterable[Verdict]) -> Verdict:
    order: list[Verdict] = ["proved", "could not prove", "wrong"]
    return max(verdicts, key=order.index, default="proved")
