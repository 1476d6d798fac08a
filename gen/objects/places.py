"""Names an instruction in what is said about it."""

from ..errors import Error
from .aarch64 import Image
from .aarch64.decode import disassemble
from .aarch64.lines import source_line
from .aarch64.stops import Refusal
from .verdict import Finding, Verdict, printable


def finding_at(image: Image, verdict: Verdict, address: int, cause: str) -> Finding:
    code, offset = image.code(address), image.offset(address)
    text = disassemble(code, offset) if code else None
    return Finding(
        verdict, cause, offset, image.describe(address), text, source_line(image, address)
    )


def refusal_at(image: Image, address: int, refusal: Refusal) -> Error:
    found = finding_at(image, "wrong", address, refusal.cause)
    where = ", ".join(filter(None, (found.place, found.source, found.instruction)))
    return Error(printable(f"{image.name}: {where}: {refusal.cause}"), refusal.remedy)
