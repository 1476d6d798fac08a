"""Building programs for Cortex-M4, and running the harness on them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...toolchain.compilers import Compiler, ziglang
from ...toolchain.routes import Bare, Kernels
from ...toolchain.tools import Outcome, installed, require_packages

FOR_M4 = ("-mcpu=cortex-m4", "-mthumb", "-ffreestanding")


def ziglang_for_m4() -> Compiler:
    return ziglang("thumb-freestanding-eabi", "-mcpu=cortex_m4+vfp4d16sp")


def compiler_for_m4() -> Compiler:
    """The gcc that most firmware is built with, or else ziglang."""
    for name in installed("arm-none-eabi-gcc"):
        return Compiler(name, (name, *FOR_M4, "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16"))
    require_packages("there is no gcc for Cortex-M4", "ziglang")
    return ziglang_for_m4()


def link_for_m4(folder: Path, assembly: str, entry: str) -> Path:
    """A program of that one file, with nothing else in it."""
    linker = ["-nostdlib", "-static", f"-Wl,-e,{entry}", "-Wl,--no-gc-sections"]
    return ziglang_for_m4().build(folder, [*linker, assembly])


@dataclass(frozen=True)
class BareM4(Bare):
    """Under Unicorn, followed by the checks that Unicorn leaves out."""

    manner = "under Unicorn as a Cortex-M4"

    def run(self, folder: Path, arguments: Sequence[str], kernels: Kernels) -> Outcome:
        from ...toolchain.emulator import BareHarness  # needs the [arm] extra
        from .accesses import forbidden_access

        sources = [*arguments, "bare/platform.c", "m4/call.c"]
        program = self.compiler.build_bare(folder, sources, "harness_run")
        outcome = BareHarness(program).run()
        if outcome.status == 0 and (fault := forbidden_access(program, kernels)):
            return Outcome(1, f"{fault}\n")
        return outcome
