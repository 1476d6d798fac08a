"""All that the rest of ntrugen may ask of a target."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic

from ..bench.pricing import Pricing
from ..bench.report import Benchmark, KernelCost
from ..bench.subject import Hosts
from ..contract import Contract
from ..cores import Core
from ..effort import Effort
from ..emit.generated import Generated, Origin
from ..emit.kernel import P, Proved
from ..lower.backend import Backend
from ..prove.trace import Trace
from ..toolchain.compilers import Compiler
from ..toolchain.routes import Route
from .prices import Figures, Prices


@dataclass(frozen=True)
class KemVectors:
    """How the templates of a KEM reach the target's vectors."""

    template: str  # of the header that has the operations
    lanes: int  # of 16 bits
    registers: int  # that a loop may fill with its own values
    long_products: bool = False  # one instruction adds a product to a sum of twice the width
    selects_bits: bool = False  # one instruction takes each bit from one vector or another
    # For a core with two lanes: the template of its inner loops. It then takes those of kem/words.
    loops: str | None = None
    # If `--max-code` is for the whole KEM: each family's code beside its kernels, at degree 0.
    other_code: Mapping[str, int] | None = None


@dataclass(frozen=True)
class Choice:
    """When a target's code runs, in files that hold that of several."""

    tag: str  # in its names and macros. Targets with one tag exclude each other.
    rank: int  # the lowest that suits a machine is taken
    condition: str = ""  # for the preprocessor
    check: str = ""  # in C, if only the running program can tell


class Target(ABC, Generic[P]):
    """An instruction set, a way to print it, and the core that its code is fitted to."""

    name: str
    core: Core
    backend: Backend[P]
    prices: Prices[P]
    kem: KemVectors
    choice: Choice | None = None  # None if it cannot share its files
    hosts: Hosts | None = None  # None if its output is not for a machine that runs `cc`
    on_aarch64 = False  # whether its output compiles to code that `prove` can read
    is_modelled = True  # whether its whole KEMs can run in the emulator, to be priced

    @abstractmethod
    def schedule(self, programs: Sequence[P], effort: Effort) -> Sequence[P]:
        """Programs of the same meaning that the machine can run as they stand."""

    def searches(self, effort: Effort) -> bool:
        """Whether `schedule` takes so long that it should see all of a spec's kernels at once."""
        return False

    def warm_up(self) -> None:  # noqa: B027
        """Whatever that search can do before it has programs."""

    @abstractmethod
    def code_size(self, program: P) -> int:
        """In instructions."""

    def table_bytes(self, program: P) -> int:
        """Where constants count as code, as they do in a small core's flash."""
        return 0

    def stack_of(self, program: P) -> int:
        """Of one that is not scheduled yet, in bytes."""
        return self.prices.estimate(self.schedule([program], "quick")[0]).stack

    @abstractmethod
    def trace(self, contract: Contract, program: P) -> Trace[Any]:
        """What the program means, for the checker."""

    @abstractmethod
    def render(self, origin: Origin, kernels: Sequence[Proved[P]]) -> dict[str, str]:
        """The text of the code, the header and the report, by the file's name."""

    @abstractmethod
    def route(self) -> Route:
        """The way to run the harness that is closest to real hardware, and works here."""

    @abstractmethod
    def benchmark(self, generated: Generated) -> Benchmark[KernelCost]:
        """The modelled part of what `bench` prints."""

    @abstractmethod
    def measure(self, generated: Generated) -> Figures:
        """Of the only kernel, as compiled."""

    def pricing(self, compiler: Compiler | None) -> Pricing:
        """For a whole KEM, if it `is_modelled`. It needs the [arm] extra."""
        from ..bench.aarch64.pricing import pricing

        return pricing(self.core, compiler)

    @abstractmethod
    def require_measuring(self) -> None:
        """Raises ToolError if this machine lacks what `measure` needs."""
