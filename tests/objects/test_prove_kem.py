"""`prove --kem` on a small KEM with real kernels, as it is and with faults planted in it."""

import json
import shlex
from dataclasses import replace

import pytest

from ntrugen.emit.stamp import Stamp
from ntrugen.errors import Error
from ntrugen.kem.folder import whole_kem
from ntrugen.kem.packages import packaged
from ntrugen.objects.aarch64 import following
from ntrugen.objects.compiling import Compilation
from ntrugen.objects.kem import judge_kem
from ntrugen.proving import operations_of
from ntrugen.spec import parse
from ntrugen.toolchain.workspace import harness_files
from tests.support.chains import spec_text
from tests.support.commands import run
from tests.support.kem_stand_in import SMALL
from tests.support.objects import ZIG

SCHEME = replace(SMALL["sntrup"], n=37, weight=18).with_fewer_kernels()[-1]
COMPARE = "rejected = ciphertexts_differ(ct, again);"
RETRY = "} while (!invertible);"
EARLY_EXIT = """rejected = 0;
for (int i = 0; i < CIPHERTEXT_BYTES; i++) if (ct[i] != again[i]) { rejected = 0xFFFF; break; }"""
TABLE = "static const volatile uint8_t table[256] = {1}; (void)table[digest[0]];"
GLOBAL = "static volatile int count; (void)count;"
LENGTH = "ntrugen_sha512(again, ct, ct[0] & 7);"
HIDDEN = '__asm__ __volatile__("" : "+r"(invertible));'
DIVISION = "volatile uint32_t by = digest[1] | 1; by = 77777 / by;"


@pytest.fixture(scope="module")
def judged():
    stamp = Stamp("cortex-a72", "quick", None, scheme="sntrup", single_file=True)
    spec = parse(spec_text(SCHEME.q, "x^37 - x - 1", ["schoolbook"], "mul_small"), "toy.yaml")
    files = packaged(whole_kem(SCHEME, spec, "toy", stamp), stamp)
    files["string.h"] = harness_files()["bare/string.h"]

    def judge(old=COMPARE, new=COMPARE, flags=("-O1",)):
        assert old in (source := files["sntrup_kem.c"])
        changed = files | {"sntrup_kem.c": source.replace(old, new)}
        content = Compilation(ZIG, ("-fbuiltin", "-I.", *flags)).run(changed)
        return judge_kem(content, "toy.o", "toy", operations_of(SCHEME))

    return judge


@pytest.mark.parametrize("flags", ["-O0", "-Os -fPIC -mbranch-protection=standard"])
def test_the_kem_is_proved_but_for_its_retry(judged, flags):
    report = judged(flags=flags.split())
    assert report.verdict == "proved", str(report)
    assert ["tries again" in each.shown["constant_time"] for each in report.kernels] == [1, 0, 0]
    assert all("wipe" in each.shown for each in report.kernels)
    assert "Nothing here shows that its arithmetic is right" in str(report)


@pytest.mark.parametrize(
    ("old", "new", "operation", "verdict", "cause"),
    [
        (COMPARE, EARLY_EXIT, "dec", "wrong", "a branch depends on a secret"),
        (COMPARE, COMPARE + TABLE, "dec", "wrong", "an address depends on a secret"),
        (COMPARE, COMPARE + DIVISION, "dec", "could not prove", "a division may depend"),
        ("\n  wipe_stack_of_enc();", "", "enc", "wrong", "below the caller's stack, depends on"),
        ("wipe(used, sizeof used)", "wipe(used, 99)", "keypair", "wrong", "is left in"),
        (COMPARE, COMPARE + "ss[32] = 0;", "dec", "wrong", "writes bytes 32..32 of ss"),
        (COMPARE, COMPARE + "*(uint8_t *)ct = 0;", "dec", "wrong", "writes to the input ct"),
        (COMPARE, COMPARE + "ntrugen_sha512(again, ct, 99);", "dec", "wrong", "98 of ct"),
        (COMPARE, COMPARE + LENGTH, "dec", "could not prove", "an argument"),
        (COMPARE, COMPARE + GLOBAL, "dec", "could not prove", "writable"),
        # The retry's own branch is the only one that the answer may decide, and in every round.
        (RETRY, 'if (invertible) __asm__("nop");' + HIDDEN + RETRY,
         "keypair", "could not prove", "a branch may depend on a secret"),
        (RETRY, "} while (!invertible | !g[0]);", "keypair", "wrong", "a branch depends"),
        (RETRY, HIDDEN + "} while (invertible == 5);", "keypair", "could not prove", "one way"),
        (RETRY, '} while (!invertible && (g[0] || ({ __asm__("nop"); 1; })));',
         "keypair", "could not prove", "a branch may depend"),
    ],
)  # fmt: skip
def test_a_planted_fault_is_found(judged, old, new, operation, verdict, cause):
    (kernel,) = (each for each in judged(old, new).kernels if each.kind == operation)
    assert (kernel.verdict, cause in kernel.findings[0].cause) == (verdict, True), kernel


def test_what_cannot_be_followed_is_refused(judged, monkeypatch):
    with pytest.raises(Error, match="needs elsewhere, which the file does not define"):
        judged(COMPARE, COMPARE + "{ void elsewhere(void); elsewhere(); }")
    monkeypatch.setattr(following, "MAX_STEPS", 10_000)
    with pytest.raises(Error, match="runs past 10,000 instructions"):
        judged()


def test_the_command_compiles_a_real_scheme():
    options = ["--cc", shlex.join(ZIG.command), "--cflags", "-O1", "--effort", "quick", "--json"]
    outcome = run(["prove", "--kem", "ntruhps2048509", "--prefix", "mine", *options])
    report = json.loads(outcome.stdout)
    assert (outcome.exit_code, report["verdict"]) == (0, "proved")
    assert [each["symbol"] for each in report["kernels"]] == [
        "mine_keypair",
        "mine_enc",
        "mine_dec",
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--kem sntrup762", "Did you mean"),
        ("--kem sntrup761 --length 768", "--length does not go with --kem"),
        ("--kem sntrup761 --no-in-place", "--no-in-place does not go with --kem"),
        ("--spec sntrup761 --prefix p", "--prefix needs --kem"),
        ("--kem sntrup761 --target avx2", "reads only AArch64 code"),
        ("--kem sntrup761 x.o --cc clang", "is compiled already"),
        ("--kem sntrup761 missing.o", "cannot read this file"),
    ],
)
def test_refusals(line, message):
    outcome = run(f"prove {line}")
    assert outcome.exit_code == 2 and message in outcome.stderr
