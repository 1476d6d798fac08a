"""The checks of matrix.py for Cortex-M4: real assemblers, and the harness on a model of a board."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from elftools.elf.elffile import ELFFile

from ntrugen.cores.cortex_m4 import CORE
from ntrugen.effort import Effort
from ntrugen.emit.generated import Generated
from ntrugen.pipeline import generate
from ntrugen.spec import load, parse
from ntrugen.targets.m4.tools import FOR_M4
from ntrugen.toolchain import run_harness
from ntrugen.toolchain.compilers import Compiler
from ntrugen.toolchain.routes import Kernels
from ntrugen.toolchain.tools import Outcome, run
from ntrugen.toolchain.workspace import KERNEL, file_name, functions, kernel_source, workspace
from tests.support.m4_kernels import FAULTS, toy_m4
from tests.support.random_chains import FAMILIES, VECTORS_ONLY, random_spec
from tests.support.shortcuts import choose_route
from verify.checks import (
    C99,
    CXX17,
    Check,
    expect,
    expect_no_writable_data,
    expect_silence,
    harness_passes,
)
from verify.memo import ROOT, generator_sources, remembered, sources

GCC = Compiler("arm-none-eabi-gcc", ("arm-none-eabi-gcc", *FOR_M4))
CLANG = Compiler("clang-19", ("clang-19", "--target=thumbv7em-none-eabi", *FOR_M4))
SOFT, HARD = ([f"-mfloat-abi={abi}", "-mfpu=fpv4-sp-d16"] for abi in ("softfp", "hard"))

SAMPLE = "ntruhps2048509_m4"
PUBLISHED = ["*_goods_trick", "*_mixed_radix_*", "*_toom4", "*_tmvp4"]
SEEDS = 8

_LAYOUT = "-Wl,--section-start=.vectors=0,-Ttext=0x100,-Tdata=0x20000000"
_QEMU = ["qemu-system-arm", "-machine", "mps2-an386", "-nodefaults", "-display", "none"]
_SEMIHOSTING = ["-semihosting-config", "enable=on,target=native"]


@dataclass(frozen=True)
class Board:
    """A route for the harness."""

    compiler: Compiler = GCC
    manner = "on qemu's mps2-an386"

    def run(self, folder: Path, arguments: Sequence[str], kernels: Kernels) -> Outcome:
        return self.start(folder, [*arguments, "m4/call.c"])

    def start(self, folder: Path, arguments: Sequence[str]) -> Outcome:
        board = ["-fno-builtin", _LAYOUT, "m4/board.c"]
        program = self.compiler.build_bare(folder, [*arguments, *board], "on_reset")
        return run([*_QEMU, *_SEMIHOSTING, "-kernel", str(program)], folder)


def m4_specs() -> list[Path]:
    return sorted((ROOT / "specs").glob("*_m4.yaml"))


def published_specs() -> list[Path]:
    """Those of the papers on Cortex-M4."""
    folder = ROOT / "specs" / "published"
    return sorted(path for pattern in PUBLISHED for path in folder.glob(f"{pattern}.yaml"))


def object_keeps_to_itself(generated: Generated, compiler: Compiler, abi: list[str]) -> None:
    with workspace(generated) as folder:
        header = f"{KERNEL}/{file_name(generated, '.h')}"
        for language in ["-x", "c", *C99], CXX17:
            expect_silence(compiler, folder, [*abi, *language, "-fsyntax-only", header])
        expect_silence(compiler, folder, [*abi, "-Wall", "-c", kernel_source(generated), "-ok.o"])
        with (folder / "k.o").open("rb") as stream:
            elf = ELFFile(stream)
            symbols = elf.get_section_by_name(".symtab").iter_symbols()
            # What it needs from elsewhere would be among these too.
            public = sorted(each.name for each in symbols if each["st_info"]["bind"] != "STB_LOCAL")
            expect(public == sorted(functions(generated)), f"exports or needs {public}")
            expect_no_writable_data(elf)


def works_everywhere(generated: Generated, abis: Sequence[list[str]]) -> None:
    for compiler in GCC, CLANG:
        for abi in SOFT, HARD:
            object_keeps_to_itself(generated, compiler, abi)
    for abi in abis:
        harness_passes(generated, Board(), ["-O2", *abi])


def spec_works(spec: Path, effort: Effort, thorough: bool) -> None:
    def check() -> None:
        generated = generate(load(spec), target=CORE.name, effort=effort)
        works_everywhere(generated, [HARD])
        if thorough:
            harness_passes(generated, choose_route(CORE.name), ["-O2"])

    remembered(["board", spec.read_text(), effort, str(thorough), *_checked()], check)


def random_chains_work(family: str) -> None:
    def check(text: str, effort: Effort) -> None:
        generated = generate(parse(text, "toy.yaml"), target=CORE.name, effort=effort)
        harness_passes(generated, Board(), ["-O1", *HARD])

    for seed in range(SEEDS):
        text, effort = random_spec(family, random.Random(seed)), "full" if seed % 2 else "quick"
        remembered(["random", text, effort, *_checked()], partial(check, text, effort))


@cache
def _checked() -> list[str]:
    return [*generator_sources(), *sources("c_harness/**/*.[ch]", "verify/board.py")]


def board_catches_faults() -> None:
    """`make test` shows this for the harness under Unicorn."""
    for fault, (before, after, phrase) in FAULTS.items():
        report = run_harness(toy_m4(before, after), route=Board(), flags=["-O0", *SOFT])
        expect(not report.passed and phrase in report.output, f"{fault}: {report}")


def harness_has_no_warnings(compiler: Compiler) -> None:
    with workspace(toy_m4()) as folder:
        own = [*folder.glob("m4/*.c"), folder / "bare" / "platform.c", folder / "kernels.c"]
        expect_silence(compiler, folder, [*C99, *HARD, "-O2", "-c", *map(str, own)])


def m4_checks(thorough: bool) -> Iterator[Check]:
    what = f"assembled by gcc and clang, and run {Board.manner}"
    yield f"a toy ({CORE.name}) {what}", partial(works_everywhere, toy_m4(), [SOFT, HARD])
    yield f"the harness catches faults {Board.manner}", board_catches_faults
    for compiler in GCC, CLANG:
        title = f"the harness's warnings on Cortex-M4, {compiler.name}"
        yield title, partial(harness_has_no_warnings, compiler)
    specs = [*m4_specs(), *published_specs()] if thorough else [ROOT / "specs" / f"{SAMPLE}.yaml"]
    for spec in specs:
        check = partial(spec_works, spec, "full" if thorough else "quick", thorough)
        yield f"{spec.stem} ({CORE.name}) {what}", check
    for family in sorted(FAMILIES.keys() - VECTORS_ONLY) if thorough else ():
        title = f"random {family} chains ({CORE.name}) {Board.manner}"
        yield title, partial(random_chains_work, family)
