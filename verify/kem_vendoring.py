"""The checks of kem_matrix.py that a KEM is ready to be taken into another project."""

from collections.abc import Iterator
from functools import cache, partial
from itertools import product
from pathlib import Path

from ntrugen.bench.records import record_for
from ntrugen.kem.benchmark import measure_kem
from ntrugen.kem.emulated import EmulatedKem, written
from ntrugen.kem.folder import Kem
from ntrugen.kem.schemes import schemes
from ntrugen.making import KemRequest, kem_files
from ntrugen.toolchain.primitives import Host
from ntrugen.toolchain.tools import run
from ntrugen.toolchain.workspace import folder_with
from tests.support.kem_answers import check_known_answers, key_stream
from tests.support.kem_piped import program_of
from verify.checks import C99, CXX17, Check, expect, expect_silence
from verify.tools import CLANG, COMPILERS, CORE, GCC, HOST_CLANG, HOST_GCC, QEMU

HOSTS_MACROS = ["-Dp=761", "-Dq=4591", "-Dw=286", "-DN=1", "-DQ=2", "-Dsmall=int8_t"]
SELFTEST = "examples/selftest/selftest.c"
_THREAD = Path(__file__).with_name("kem_thread.c")


def runs_on_a_small_thread(kem, compiler, runner, level):
    """On AArch64, the DIT bit is set within each call if asked for, and never after it."""
    fixed = bool(runner) and level == "-O2"
    with written(kem) as folder:
        flags = [level, *["-DNTRUGEN_SET_DIT"] * fixed]
        outcome = run([*runner, str(program_of(kem, compiler, folder, flags, _THREAD))], folder)
    expect(outcome.status == 0, f"status {outcome.status}: {outcome.output}")
    expect(outcome.output == f"{fixed:d} 0\n", f"DIT within and after: {outcome.output}")


@cache
def files_of(name, target, single_file=False):
    return kem_files(KemRequest(name, target=target, effort="quick", single_file=single_file))


def succeeds(command, folder):
    outcome = run(command, folder)
    expect(outcome.status == 0, outcome.output[-2000:])


def cmake_builds_and_tests(name):
    with folder_with(files_of(name, "all")) as folder:
        succeeds(["cmake", "-B", "build", "-DCMAKE_BUILD_TYPE=MinSizeRel"], folder)
        succeeds(["cmake", "--build", "build"], folder)
        succeeds(["ctest", "--test-dir", "build", "--no-tests=error"], folder)


def self_test_tells_right_from_wrong(name):
    """On the single file, and then with a wrong hash."""
    examples = {path: text for path, text in files_of(name, "all").items() if "/" in path}
    with folder_with(files_of(name, "all", single_file=True) | examples) as folder:
        for compiler, level in product((HOST_CLANG, CLANG), ("-O0", "-O1")):
            expect_silence(compiler, folder, [*C99, level, "-fsyntax-only", f"{name}_kem.c"])
        expect_silence(HOST_GCC, folder, [*C99, "-O1", "-c", f"{name}_kem.c", "-okem.o"])
        expect_silence(HOST_GCC, folder, [*C99, SELFTEST, "kem.o", "-lcrypto", "-oright"])
        succeeds(["./right"], folder)
        host = folder / "examples" / "openssl.c"
        host.write_text(
            host.read_text()
            .replace("EVP_sha3_256(", "EVP_sha256(")
            .replace("EVP_sha512(", "EVP_sha3_512(")
        )
        expect_silence(HOST_GCC, folder, [SELFTEST, "kem.o", "-lcrypto", "-owrong"])
        expect(run(["./wrong"], folder).status == 1, "it passes with a wrong hash")


def one_unit(names, compiler, language):
    """Each folder, and then a single file, after a host's macros."""
    files = {path: text for name in names[1:] for path, text in files_of(name, "all").items()}
    files |= files_of(names[0], "all", single_file=True)
    sources = [path for path in files if path.endswith(".c") and "/" not in path]
    unit = "".join(f'#include "{path}"\n' for path in sources)
    with folder_with(files | {"unit.c": unit}) as folder:
        expect_silence(
            compiler, folder, [*language, *HOSTS_MACROS, "-O1", "-fsyntax-only", "unit.c"]
        )


def small_offer():
    """What docs/kem.md promises of it. It prints its figures."""
    name, options = "sntrup761", ("sntrup761_small", f"{CORE.name},portable")
    request = KemRequest(name, *options, max_code=8000)
    files, folder_files = kem_files(request._replace(single_file=True)), kem_files(request)
    print(f"{(size := sum(map(len, files.values()))):,} bytes of source")
    expect(size <= 250_000, "it is too long")
    examples = {path: text for path, text in folder_files.items() if "/" in path}
    with folder_with(files | examples) as folder:
        flags = [*C99, "-O2", f"{name}_kem.c", SELFTEST, "-lcrypto", "-oright"]
        expect_silence(HOST_GCC, folder, flags)
        succeeds(["./right"], folder)
    kem = Kem(schemes()[name], name, CORE.name, folder_files)
    record = record_for(kem.scheme.contracts[0], CORE.name)
    for compiler in COMPILERS.values():
        check_known_answers(EmulatedKem(kem, compiler, ["-O2"], Host(None, key_stream)), name)
        costs = measure_kem(kem, compiler=compiler).operations
        product = max(cycles for part, cycles in costs["enc"].cycles.items() if "mul_" in part)
        print(compiler.name, product, *(cost.cycles.total() for cost in costs.values()))
        expect(product < record.modelled[CORE.name], "its multiplier is behind the record")


def thread_settings(neon):
    compilers = (GCC, CLANG) if neon else (HOST_GCC, HOST_CLANG)
    return [(each, [QEMU] * neon, level) for each in compilers for level in ("-O0", "-O2")]


def vendoring_checks(names) -> Iterator[Check]:
    for name in names:
        yield (
            f"{name} (all): the self-test, on a single file",
            partial(self_test_tells_right_from_wrong, name),
        )
    yield "sntrup761 in 250 KB", small_offer
    yield f"{names[-1]} (all): CMake", partial(cmake_builds_and_tests, names[-1])
    for compiler in (HOST_GCC, HOST_CLANG, GCC, CLANG):
        for title, language in (("C99", C99), ("C++17", CXX17)):
            test = partial(one_unit, names, compiler, language)
            yield f"all families in one unit, {' '.join(compiler.command[:2])}, {title}", test
