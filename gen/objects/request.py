"""From a file or a spec's output, and the options, to the calls that are judged."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import get_args

from .. import progress
from ..contract import SINGLE, Contract, Kind, default_contract
from ..errors import Error, Place
from ..spec.model import Kernel, Spec
from ..spec.rings import StandardRing
from ..targets import DEFAULT
from .aarch64 import Call, Image, load
from .aarch64.call import ROLES, Role
from .aarch64.image import MAX_BYTES
from .aarch64.sections import Symbol
from .conventions import Conventions, roles_by_name
from .kernel import Judge
from .symbols import find_kernel
from .verdict import ProofReport, printable

MAX_LENGTH = 1 << 16

_ALWAYS_TRUSTED = (
    "the checker and its meaning of each instruction",
    "that the processor agrees, and leaks only through branches, addresses and divisions",
)


@dataclass(frozen=True)
class Request:
    spec: Spec
    symbol: str | None = None
    kernel: str | None = None
    arguments: str | None = None
    length: int | None = None
    conventions: Conventions = field(default_factory=Conventions)

    def calls(self) -> list[Call]:
        """Without their entries, which only the file knows."""
        contracts = [kernel.contract for kernel in self.spec.kernels]
        kinds = ", ".join(contract.kind for contract in contracts)
        if self.kernel is not None:
            contracts = [contract for contract in contracts if contract.kind == self.kernel]
        elif self.symbol is not None:
            named = [each for each in contracts if self.symbol.endswith(f"_{each.kind}")]
            contracts = named or contracts
        if not contracts:
            raise Error(f"the spec has no kernel {self.kernel!r}", f"Choose from: {kinds}.")
        if self.symbol is not None and len(contracts) > 1:
            cause = "one symbol is one kernel, and the spec has several"
            raise Error(cause, f"Add --kernel with one of: {kinds}.")
        degree = self.spec.ring.degree
        length = degree if self.length is None else self.length
        if not degree <= length <= MAX_LENGTH:
            cause = f"the length {length} is not from the ring's degree, {degree}, to {MAX_LENGTH}"
            raise Error(cause, "Give the number of elements in each array, with its padding.")
        if length > degree and any(contract.shape != SINGLE for contract in contracts):
            raise Error("a kernel with a shape has no padding", "Leave out --length.")
        usual = (Call(each, 0, length - degree, self._order(each)) for each in contracts)
        return list(map(self.conventions.stated, usual))

    def _order(self, contract: Contract) -> tuple[Role, ...]:
        if self.arguments is None:
            return ROLES
        roles, words = roles_by_name(contract), self.arguments.replace(",", " ").split()
        if sorted(roles.get(word, "") for word in words) != sorted(ROLES):
            cause = f"the arguments {self.arguments!r} do not name each array once"
            raise Error(cause, "Give result, left and right in the function's order, with commas.")
        return tuple(roles[word] for word in words)


def spec_of(ring: StandardRing, kernel: str | None, symbol: str | None) -> Spec:
    """With the usual contracts and no chains. It has any kernel that the options name."""
    known: tuple[Kind, ...] = get_args(Kind)
    named = [each for each in known if each == kernel or (symbol or "").endswith(f"_{each}")]
    place = Place(ring.name, 1)
    kinds = named or (known if kernel else ring.kinds)
    kernels = tuple(Kernel(default_contract(kind, ring.ring), (), place) for kind in kinds)
    return Spec(ring.name, ring.ring, DEFAULT, kernels, place)


def judge_file(path: str | os.PathLike[str], request: Request) -> ProofReport:
    return judge_content(read_file(path), os.fspath(path), request)


def read_file(path: str | os.PathLike[str]) -> bytes:
    try:
        if not Path(path).is_file() and Path(path).exists():
            raise Error(f"{path}: this is not a file", "Name an object or an executable.")
        with open(path, "rb") as stream:
            return stream.read(MAX_BYTES + 1)
    except OSError as error:
        cause = f"{path}: cannot read this file: {error.strerror}"
        raise Error(cause, "Check the path and its permissions.") from None


def judge_content(content: bytes, name: str, request: Request) -> ProofReport:
    image = load(content, name)
    calls = [(_symbol(image, request, call.contract), call) for call in request.calls()]
    judge, kernels = Judge(image, request.spec.ring.q), []
    for symbol, call in calls:
        progress.begin(f"Proving {printable(symbol.name)}")
        kernels.append(judge.kernel(symbol.name, replace(call, entry=symbol.address)))
    linker = "the loader" if image.linked else "the linker and the loader"
    return ProofReport(
        image.name, image.sha256, tuple(kernels), (*_ALWAYS_TRUSTED, linker, *judge.trusted)
    )


def _symbol(image: Image, request: Request, contract: Contract) -> Symbol:
    if request.symbol is None:
        return find_kernel(image, f"{request.spec.name}_{contract.kind}", contract.kind)
    return find_kernel(image, request.symbol, None)
