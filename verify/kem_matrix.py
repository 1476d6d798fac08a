"""The KEMs with their real multipliers: python -m verify kem_matrix [--all] [WORD...]

It runs a sample, or every check, or the checks whose titles hold all the words.
It needs a machine with AVX2, and the packages that .ci/run installs.
"""

import argparse
import re
import sys
import traceback
from functools import cache, partial
from itertools import product

from ntrugen.kem.emulated import EmulatedKem, written
from ntrugen.kem.folder import Kem
from ntrugen.kem.schemes import schemes
from ntrugen.making import KemRequest, kem_of
from ntrugen.toolchain.compilers import Compiler
from ntrugen.toolchain.emulator import Crash
from ntrugen.toolchain.primitives import HOST_FUNCTIONS, Host
from ntrugen.toolchain.tools import run
from tests.support.kem_answers import check_known_answers, key_stream
from tests.support.kem_checks import check_against_model, small_factor
from tests.support.kem_inversions import Emulated, check_inversions, inversion_names
from tests.support.kem_leaks import leaks
from tests.support.kem_piped import piped, residues
from verify import kem_board
from verify.board import HARD
from verify.checks import SANITIZERS
from verify.kem_vendoring import runs_on_a_small_thread, thread_settings, vendoring_checks
from verify.matrix import (  # fmt: skip
    C99,
    CXX17,
    OPENSSH_HARDENING,
    Failure,
    binutil,
    compile_cleanly,
    expect,
    perform,
)
from verify.memo import generator_sources, remembered, sources
from verify.tools import CLANG, GCC, HOST_CLANG, HOST_GCC, QEMU

NEON, PORTABLE, AVX2, M4 = "cortex-a72", "portable", "avx2", "cortex-m4"
GENERATOR = [
    *generator_sources(),
    *sources("specs/*.yaml", "specs/schemes.toml", "specs/jumps.toml"),
]
TESTS = sources(
    "tests/support/kem_*.*",
    "verify/kem_*.*",
    "gen/kem/emulated.py",
    "c_harness/kem/*",
    "specs/answers.toml",
)
# AddressSanitizer needs a dynamic program.
CROSS = Compiler(GCC.name, (GCC.name,)), [QEMU, "-L", "/usr/aarch64-linux-gnu"]
SETTINGS = [(compiler, level) for level in ("-O2", "-Os") for compiler in (GCC, CLANG)]
# One for each family, since the code differs little within one.
TYPICAL = ("sntrup761", "ntrulpr653", "ntruhps2048509", "ntruhrss701")
# Of those up to degree 900, which must run on a small thread.
DEEPEST = ("sntrup761", "sntrup857", "ntrulpr857", "ntruhps4096821", "ntruhrss701")
SAMPLE = (
    "sntrup761 (cortex-a72): answers, trace and stack, clang-19 -Os",
    "ntrulpr653 (cortex-a72): answers and model, with sanitizers",
    "ntruhps2048509 (cortex-a72): warnings and symbols, aarch64-linux-gnu-gcc",
    "ntruhps2048509 (portable): the example, gcc",
    "sntrup761 (avx2): answers and model, with sanitizers",
    "ntruhps2048509 (avx2): the wipe on x86-64, clang-19 -O2",
    "sntrup761 (avx2): the wipe on x86-64, clang-19 -O0",  # the largest frames
    "sntrup761 (cortex-a72): a thread of 64 KiB, clang-19 -O2",
    "sntrup761 (avx2): a thread of 64 KiB, gcc -O0",
    "ntruhps2048509 (all): the self-test, on a single file",
    "ntruhrss701 (all): CMake",
    "ntruhps2048509 (cortex-m4): answers, trace and stack, clang-19 -Os",
    "ntruhps2048509 (cortex-m4): the known answer on the board, arm-none-eabi-gcc",
)


@cache
def built(name, target, effort="quick"):
    scheme = schemes()[name]
    build = partial(kem_of, KemRequest(name, target=target, effort=effort))
    files = remembered([name, target, effort, *GENERATOR], lambda: build()[0].files)
    return Kem(scheme.on(target), name, target, files)


def answers_and_model(name, target):
    compiler, runner = CROSS if target == NEON else (HOST_GCC, [])
    made, native = built(name, target), target != NEON
    with piped(made, compiler, runner, SANITIZERS, inversion_names(made)) as kem:
        check_known_answers(kem, name, hundred=native)
        check_against_model(kem, stride=1 if native and name in TYPICAL else 64)
        if native:
            check_inversions(kem, known_factors(made.scheme))


def known_factors(scheme):
    factor = scheme.family == "sntrup" and small_factor(scheme.n)
    return [factor] if factor else []


def native_wipe(name, target, compiler, level):
    found = residues(built(name, target), compiler, [], [level])
    expect(not found, f"secrets change the stack after {', '.join(found)}")


def trace_and_stack(name, target, compiler, level):
    kem = EmulatedKem(built(name, target), compiler, [level], Host(None, key_stream))
    thorough = (target, compiler, level) == (NEON, CLANG, "-O2")
    check_known_answers(kem, name, hundred=thorough)
    if thorough:
        check_against_model(kem, stride=64)
    if level == "-O2" and compiler == CLANG:
        check_inversions(Emulated(kem), known_factors(kem.kem.scheme))
    found = leaks(kem)
    expect(not found, f"secrets change the {', '.join(found)}")


def warnings_and_symbols(name, target, compiler):
    kem = built(name, target)
    with written(kem) as folder:
        compile_cleanly(compiler, folder, [*CXX17, "-fsyntax-only", *kem.sources])
        compile_cleanly(compiler, folder, [*C99, "-Os", "-c", *kem.sources])
        objects = [path.name for path in folder.glob("*.o")]
        symbols = re.findall(r" (\w) (\S+)\n", binutil("nm", folder, *objects))
        for kind, symbol in symbols:
            outside = kind == "U" and symbol in (*HOST_FUNCTIONS, "memcpy", "memset")
            expect(kind in "tr" or outside or symbol.startswith(f"{name}_"), f"{kind} {symbol}")
            expect(kind in "trTU", f"{symbol} is writable")
        division = re.search(r"\t[suf]div\t.*", binutil("objdump", folder, "-d", *objects))
        expect(not division, f"divides: {division and division[0]}")


def small_thread(name, target, *setting):
    runs_on_a_small_thread(built(name, target), *setting)


def example_runs(name, compiler):
    kem = built(name, PORTABLE)
    with written(kem) as folder:
        files = [file for file in kem.files if file.endswith(".c")]
        flags = [*C99, "-O2", *OPENSSH_HARDENING, *files, "-lcrypto"]
        outcome = run([str(compiler.build(folder, flags))], folder)
    expect(outcome.status == 0 and "They share a secret" in outcome.output, outcome.output)


def on_m4(name, compiler, level):
    made = built(name, M4)
    kem = EmulatedKem(made, compiler, [level, *HARD], Host(None, key_stream))
    check_known_answers(kem, name)
    if (compiler, level) == (kem_board.GCC, "-O2"):
        check_against_model(kem, stride=64)
        check_inversions(Emulated(kem), known_factors(made.scheme))
    found = leaks(kem)
    expect(not found, f"secrets change the {', '.join(found)}")


def with_m4(name, test, compiler):
    test(built(name, M4), compiler)


def m4_checks_of(name):
    allowance = partial(kem_board.other_code_is_within_its_allowance, schemes()[name])
    yield "the code beside its kernels", allowance
    for compiler, level in product(kem_board.COMPILERS, ("-O2", "-Os")):
        title = f"answers, trace and stack, {compiler.name} {level}"
        yield title, partial(on_m4, name, compiler, level)
    for compiler, (title, test) in product(kem_board.COMPILERS, kem_board.CHECKS.items()):
        if name in TYPICAL:
            yield f"{title}, {compiler.name}", partial(with_m4, name, test, compiler)


def checks_of(name, target):
    if target == M4:
        yield from m4_checks_of(name)
        return
    # Under emulation, sanitizers and portable code are slow.
    if target != NEON or name in TYPICAL:
        yield "answers and model, with sanitizers", partial(answers_and_model, name, target)
    if target != NEON and name in TYPICAL:
        for native, level in product((HOST_GCC, HOST_CLANG), ("-O0", "-O2", "-Os")):
            title = f"the wipe on x86-64, {native.name} {level}"
            yield title, partial(native_wipe, name, target, native, level)
    if name in DEEPEST:
        for compiler, runner, level in thread_settings(target == NEON):
            title = f"a thread of 64 KiB, {compiler.name} {level}"
            yield title, partial(small_thread, name, target, compiler, runner, level)
    if target == AVX2:
        return
    settings = SETTINGS if target == NEON or name in TYPICAL else []
    if target == NEON and name in TYPICAL:
        settings = [*settings, (CLANG, "-O0")]
    for compiler, level in settings:
        title = f"answers, trace and stack, {compiler.name} {level}"
        yield title, partial(trace_and_stack, name, target, compiler, level)
    for compiler, native in ((GCC, HOST_GCC), (CLANG, HOST_CLANG)) if name in TYPICAL else ():
        title = f"warnings and symbols, {compiler.name}"
        yield title, partial(warnings_and_symbols, name, target, compiler)
        if target == PORTABLE:
            yield f"the example, {native.name}", partial(example_runs, name, native)


def once(title, name, target, test):
    """What has passed on the same C, with the same tests, is not run again."""
    try:
        remembered([title, *built(name, target).files.values(), *TESTS], test)
    except (AssertionError, BrokenPipeError, Crash) as error:
        raise Failure(traceback.format_exc()) from error


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help="every scheme, on each target")
    parser.add_argument("words", nargs="*", metavar="WORD")
    options = parser.parse_args()
    checks = {
        f"{name} ({target}): {title}": partial(once, title, name, target, test)
        for name in schemes()
        for target in (NEON, PORTABLE, AVX2, M4)
        for title, test in checks_of(name, target)
    } | dict(vendoring_checks(TYPICAL))
    titles = [title for title in checks if all(word in title for word in options.words)]
    if not titles:
        parser.error("no check has those words in its title")
    chosen = titles if options.all or options.words else SAMPLE
    results = [perform((title, checks[title])) for title in chosen]
    print(f"{sum(results)} of {len(results)} checks passed")
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
