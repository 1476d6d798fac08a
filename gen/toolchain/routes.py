"""The ways to build the harness and run it, and the choice among them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..spec.model import Target
from .compilers import Compiler, cross_compiler, host_compiler, ziglang
from .tools import Outcome, host_is_aarch64, installed, require_packages, run


@dataclass(frozen=True)
class Hosted:
    """A program for an operating system, run as it is or by qemu-user."""

    compiler: Compiler
    qemu: str | None = None

    @property
    def manner(self) -> str:
        return f"under {self.qemu}" if self.qemu else "natively"

    def run(self, folder: Path, arguments: Sequence[str]) -> Outcome:
        program = str(self.compiler.build(folder, [*arguments, "hosted.c"]))
        return run([self.qemu, program] if self.qemu else [program], folder)


@dataclass(frozen=True)
class Bare:
    """A program with no operating system, run by Unicorn."""

    compiler: Compiler
    manner = "under Unicorn"

    def run(self, folder: Path, arguments: Sequence[str]) -> Outcome:
        from .emulator import BareHarness  # needs the [arm] extra

        program = self.compiler.build_bare(folder, [*arguments, "bare/platform.c"], "harness_run")
        return BareHarness(program).run()


Route = Hosted | Bare


def choose_route(target: Target) -> Route:
    """The route closest to real hardware that works here."""
    if (target == "portable" or host_is_aarch64()) and (compiler := host_compiler()):
        return Hosted(compiler)
    if target == "portable":
        lack = "there is no working C compiler"
    else:
        lack = "there is no native or qemu-user toolchain for AArch64"
        qemus = installed("qemu-aarch64", "qemu-aarch64-static")
        if qemus and (compiler := cross_compiler()):
            return Hosted(compiler, qemus[0])
    require_packages(lack, "ziglang", "unicorn", "elftools")
    return Bare(ziglang())
