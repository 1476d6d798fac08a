"""The way through the compiler, from a spec to the text of its files."""

from dataclasses import dataclass
from typing import Literal

from .contract import Contract
from .machine import Program
from .spec.model import Spec, Target

Effort = Literal["quick", "full"]


@dataclass(frozen=True)
class Generated:
    """The output for one spec, proved and not yet written."""

    spec: Spec
    prefix: str
    target: Target
    programs: tuple[tuple[Contract, Program], ...]
    files: dict[str, str]  # NAME.c, NAME.h and NAME.json
