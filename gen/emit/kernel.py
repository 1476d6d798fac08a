"""What the printer is given."""

from dataclasses import dataclass

from ..contract import Contract
from ..machine import Program
from ..prove import Certificate


@dataclass(frozen=True)
class ProvedKernel:
    contract: Contract
    program: Program  # scheduled
    chain: tuple[str, ...]  # lines that describe it
    certificate: Certificate
