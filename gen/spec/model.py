"""A spec, once it has been read."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ..contract import Contract, Ring
from ..errors import Place


@dataclass(frozen=True)
class Node:
    """A YAML value that knows its line, and those of its items or entries."""

    data: Any  # None, an int, text, a list or a dict
    place: Place
    parts: Mapping[str | int, "Node"] = field(default_factory=dict)


@dataclass(frozen=True)
class Step:
    """One entry of a chain. The planner finds its transform, which says what it takes."""

    name: str  # in lower case with underscores, however it was typed
    arguments: Any  # as written: None, a scalar, a list or a mapping
    place: Place
    parts: Mapping[str | int, Node] = field(default_factory=dict, compare=False, repr=False)


@dataclass(frozen=True)
class Choice:
    """`first_of`: each problem takes the first branch that fits it."""

    branches: tuple["Chain", ...]
    place: Place


Chain = tuple[Step | Choice, ...]


@dataclass(frozen=True)
class Variant:
    """Another way to the same function, for one target."""

    target: str
    chain: Chain
    max_code: int | None
    place: Place


@dataclass(frozen=True)
class Kernel:
    contract: Contract
    chain: Chain
    place: Place
    max_code: int | None = None  # bytes, if the target's own limit is not enough
    variants: tuple[Variant, ...] = ()
    limited_by: str = "`max_code`"  # for messages
    max_stack: int | None = None  # bytes, for its arrays and spills

    def on(self, target: str) -> "Kernel":
        """As it is built for that target."""
        kernel = replace(self, variants=())
        for each in self.variants:
            if each.target == target:
                return replace(kernel, chain=each.chain, max_code=each.max_code, place=each.place)
        return kernel

    def within(self, max_code: int | None) -> "Kernel":
        """With a command's limit too."""
        if max_code is None or self.max_code and self.max_code <= max_code:
            return self
        return replace(self, max_code=max_code, limited_by="--max-code")

    def within_stack(self, max_stack: int | None) -> "Kernel":
        return replace(self, max_stack=min(filter(None, (max_stack, self.max_stack)), default=None))


@dataclass(frozen=True)
class Spec:
    name: str
    ring: Ring
    target: str
    kernels: tuple[Kernel, ...]
    place: Place
    file: str | None = field(
        default=None, compare=False
    )  # the bare name of its file, if it has one
    max_code: int | None = None  # from the command, and not from the file

    @property
    def file_name(self) -> str:
        return self.file or f"{self.name}.yaml"
