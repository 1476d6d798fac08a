"""A spec, once it has been read."""

from dataclasses import dataclass
from typing import Any, Literal

from ..contract import Contract, Ring
from ..errors import Place

Target = Literal["cortex-a72", "portable"]


@dataclass(frozen=True)
class Step:
    """One entry of a chain. The planner finds its transform, which says what it takes."""

    name: str  # in lower case with underscores, however it was typed
    arguments: Any  # as written: None, a scalar, a list or a mapping
    place: Place


@dataclass(frozen=True)
class Choice:
    """`first_of`: each problem takes the first branch that fits it."""

    branches: tuple["Chain", ...]
    place: Place


Chain = tuple[Step | Choice, ...]


@dataclass(frozen=True)
class Kernel:
    contract: Contract
    chain: Chain
    place: Place


@dataclass(frozen=True)
class Spec:
    name: str
    ring: Ring
    target: Target
    kernels: tuple[Kernel, ...]
    place: Place
