"""What a target needs in order to price a whole program under Unicorn, step by step."""

from collections.abc import Callable, Container
from typing import TYPE_CHECKING, NamedTuple

from ..toolchain.compilers import Compiler

if TYPE_CHECKING:
    from ..jit import Integers
    from ..toolchain.emulator import Emulator


class Steps(NamedTuple):
    """A column for each fact, with a row for each instruction that has run."""

    addresses: "Integers"
    cycles: "Integers"
    nesting: "Integers"  # 1 for a call, and -1 for a return


Pricer = Callable[["Integers"], Steps]  # of the recorder's events, a piece after another


class Pricing(NamedTuple):
    core: str
    compiler: Compiler
    flags: list[str]
    pricer: Callable[["Emulator", Container[int]], Pricer]  # code at these addresses is free
