"""What the printer is given."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from .. import machine, machine_m4
from ..contract import Contract
from ..prove import Certificate

P = TypeVar("P", machine.Program, machine_m4.Program)


@dataclass(frozen=True)
class Proved(Generic[P]):
    contract: Contract
    program: P  # scheduled
    chain: tuple[str, ...]  # lines that describe it
    certificate: Certificate
    shared: int | None = None  # if it also multiplies twice, the stages that then run only once


ProvedKernel = Proved[machine.Program]
AnyKernel = ProvedKernel | Proved[machine_m4.Program]
