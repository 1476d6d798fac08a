"""Prove compiled kernels: python -m verify objects [--all] [NAME...]

By default it proves the specs of out/ under gcc and clang at -O2, for Neon and as portable code.
With --all it builds every standard spec, and proves its Neon at each level. A stopped run resumes.
It needs the packages that .ci/run installs.
"""

import argparse
import os
import subprocess
import sys
import tomllib
from pathlib import Path

from ntrugen import Error
from ntrugen.objects.compiling import Compilation
from ntrugen.pipeline import generate
from ntrugen.spec import load
from ntrugen.toolchain.workspace import scratch_folder
from verify.memo import ROOT, generator_sources, remembered, sources
from verify.tools import CLANG, GCC, LEVELS

OPTIMISED = ["-O2", "-O3", "-Os"]
CHECKER = sources("gen/prove/*.py", "gen/objects/**/*.py")


def c_source(spec, target=None):
    name = f"{spec.stem}.c"
    if not target and (ROOT / "out" / name).exists():
        return (ROOT / "out" / name).read_text()
    inputs = ["C", str(target), spec.read_text(), *generator_sources()]
    return remembered(inputs, lambda: generate(load(spec), target=target).files[name])


def compiled(source, compiler, level):
    """The object's bytes, in hexadecimal."""
    return remembered(
        ["object", source, compiler.describe(ROOT), level],
        lambda: Compilation(compiler, (level,)).run({"kernels.c": source}).hex(),
    )


def measured_proof(folder, *arguments):
    """It runs the command itself, to measure that."""
    command = [Path(sys.executable).with_name("ntrugen"), "prove", *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, cwd=folder, text=True, **pipes) as process:
        report = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise Error("not proved", report)
    seconds, count = usage.ru_utime + usage.ru_stime, report.count(": proved (")
    # A child's peak starts from this process's own, so it is only a bound.
    return f"{count} functions, {seconds:.1f} s of CPU, at most {usage.ru_maxrss >> 10} MB"


def proved(spec, content):
    def work():
        with scratch_folder() as folder:
            (folder / "k.o").write_bytes(bytes.fromhex(content))
            return measured_proof(folder, "k.o", "--spec", spec)

    return remembered(["proof", content, spec.read_text(), *CHECKER], work)


def check(spec, compiler, level, target=None):
    try:
        finding, passed = proved(spec, compiled(c_source(spec, target), compiler, level)), True
    except Error as error:
        finding, passed = error, False
    title = f"{spec.stem}{f' ({target})' * bool(target)}, {compiler.name} {level}"
    print(f"{'proved' if passed else 'FAILED'}  {title}: {finding}", flush=True)
    return passed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help="every standard spec and level")
    parser.add_argument("names", nargs="*", help="only these specs")
    options, results = parser.parse_args(), []
    for name in options.names or tomllib.loads((ROOT / "specs" / "rings.toml").read_text()):
        committed = (ROOT / "out" / f"{name}.c").exists()
        levels = (LEVELS if committed else OPTIMISED) if options.all else ["-O2"] * committed
        spec = ROOT / "specs" / f"{name}.yaml"
        results += [check(spec, compiler, level) for compiler in (GCC, CLANG) for level in levels]
        if levels:
            results += [check(spec, compiler, "-O2", "portable") for compiler in (GCC, CLANG)]
    print(f"{sum(results)} of {len(results)} objects proved")
    sys.exit(not (results and all(results)))


if __name__ == "__main__":
    main()
