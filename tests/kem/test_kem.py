"""Whole KEMs: a sample of the real schemes, and small ones. verify/kem_matrix.py runs them all."""

import json
import random
import re
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import ntrugen
from ntrugen.bench.aarch64 import recorder
from ntrugen.cli import commands
from ntrugen.kem.benchmark import measure_kem
from ntrugen.kem.emulated import EmulatedKem
from ntrugen.kem.folder import Kem
from ntrugen.kem.inversion import Field
from ntrugen.kem.kernels import ring_spec
from ntrugen.kem.schemes import schemes
from ntrugen.kem.sorting import bitonic_sorter, sorter
from ntrugen.plan import plan
from ntrugen.spec import load
from ntrugen.targets import target_named
from ntrugen.toolchain.compilers import bare_compiler
from ntrugen.toolchain.primitives import Host
from tests.support.kem_answers import ANSWERS, check_known_answers, key_stream
from tests.support.kem_checks import check_against_model, check_retry, small_factor
from tests.support.kem_inversions import Emulated, check_inversions
from tests.support.kem_leaks import leaks
from tests.support.kem_model import centre, model
from tests.support.kem_stand_in import SMALL, contracts_of, with_stand_in

SCHEMES = schemes()
compiler = cache(bare_compiler)


def emulate(kem):
    return EmulatedKem(kem, compiler(), ["-O1", "-Wall", "-Werror"], Host(None, key_stream))


@cache
def small(family, target="cortex-a72"):
    return emulate(with_stand_in(SMALL[family], target))


def run(*arguments):
    return CliRunner().invoke(commands, arguments)


def test_every_scheme_has_known_answers_and_a_spec():
    assert list(SCHEMES) == list(ANSWERS) and len(SCHEMES) == 18
    for scheme in SCHEMES.values():
        kernels = ring_spec(scheme, load(scheme.spec)).kernels
        assert tuple(kernel.contract for kernel in kernels) == contracts_of(scheme)


@pytest.mark.parametrize("name", SCHEMES)
def test_the_model_gives_the_known_answers(name):
    check_known_answers(model(SCHEMES[name], Host(None, key_stream)), name)


@pytest.mark.parametrize("name", ["sntrup761", "ntrulpr653"])
def test_known_answers(name):
    check_known_answers(emulate(with_stand_in(SCHEMES[name], "cortex-a72")), name)


def test_the_command_writes_a_kem_that_gives_the_known_answers(tmp_path):
    name, out = "ntruhps2048509", tmp_path / "new" / "kem"
    result = run("kem", name, "--out", str(out), "--prefix", "mine", "--effort", "quick")
    assert result.exit_code == 0, result.output
    paths = sorted(path for path in out.rglob("*") if path.is_file())
    assert sorted(map(Path, result.stdout.splitlines())) == paths
    files = {path.relative_to(out).as_posix(): path.read_text() for path in paths}
    assert {"examples/openssl.c", "examples/exchange.c", f"{name}_ring.json"} < set(files)
    kem = emulate(Kem(SCHEMES[name], "mine", "cortex-a72", files))
    assert not [function for function in kem.emulator.functions if name in function]
    check_known_answers(kem, name)
    assert leaks(kem) == []


@pytest.mark.parametrize(
    ("family", "target"),
    [*product(SMALL, ["cortex-a72"]), *product(["sntrup", "ntruhps"], ["portable"])],
)
def test_small_schemes_agree_with_the_model_and_leak_nothing(family, target):
    check_against_model(small(family, target), stride=29)
    assert leaks(small(family, target)) == []


@pytest.mark.parametrize(("family", "target"), [("sntrup", "portable"), ("ntrulpr", "cortex-a72")])
def test_one_kernel_is_enough(family, target):
    kem = emulate(with_stand_in(SMALL[family].with_fewer_kernels()[-1], target))
    assert sum("_ring_" in name for name in kem.emulator.functions) == 1
    check_against_model(kem, stride=61)
    assert leaks(kem) == []
    assert check_inversions(Emulated(kem)) >= 2 * (family == "sntrup")


def test_retry_for_a_g_that_shares_a_factor_with_the_modulus():
    assert check_retry(small("sntrup")) == 2


@pytest.mark.parametrize(
    ("family", "target"), [*product(["sntrup", "ntruhps"], ["cortex-a72", "portable"])]
)
def test_inversions_of_planted_operands(family, target):
    factors = [small_factor(SMALL[family].n)] if family == "sntrup" else []
    assert check_inversions(Emulated(small(family, target)), factors) >= 2 + len(factors)


def test_the_leak_checks_can_fail():
    kem = with_stand_in(SMALL["ntruhrss"], "cortex-a72")
    source = kem.files["ntruhrss_kem.c"]
    for old, new in (
        ("replace_if(mask, ss,", "if (mask) replace_if(mask, ss,"),
        ("correlate(g);", "correlate(g); (void)((volatile int16_t *)f)[g[0] + g[1] + g[2] + 3];"),
        (
            "\n  wipe_stack_of_enc();",
            "\n  (void)wipe_stack_of_enc;",
        ),
    ):
        assert old in source
        source = source.replace(old, new)
    leaky = emulate(replace(kem, files={**kem.files, "ntruhrss_kem.c": source}))
    assert leaks(leaky) == ["trace of keypair", "trace of dec", "stack of enc"]


def sorts(comparators, bits):
    bits = list(bits)
    for a, b in comparators:
        bits[a], bits[b] = sorted((bits[a], bits[b]))
    return bits == sorted(bits)


@pytest.mark.parametrize("size", range(1, 22))
def test_networks_sort_zeros_and_ones(size):
    source = random.Random(size)
    sample = ([source.random() < share / 200 for _ in range(size)] for share in range(200))
    network = sorter(size)
    assert all(sorts(network, bits) for bits in (sample if size > 9 else np.ndindex(*[2] * size)))
    network = bitonic_sorter(size)
    for ones, turn in product(range(size), repeat=2):
        assert sorts(network, np.roll(np.arange(size) < ones, turn).tolist())


@pytest.mark.parametrize(
    "scheme", [s for s in SCHEMES.values() if s.is_prime], ids=lambda s: s.name
)
def test_the_bounds_that_the_templates_rely_on(scheme):
    q, field = scheme.q, Field(scheme.q)
    assert q % 6 == 1 and q < 2**13
    a = np.arange(1 - 2**14, 2**14)
    quotient = (a * field.reciprocal >> 15) + 2 ** (field.shift - 1) >> field.shift
    assert field.reciprocal < 2**15 and (a - quotient * q == centre(a, q)).all()
    # Two steps on values and factors below q give such values again, so only 0 stands for 0.
    assert 3 * q * q // 2**16 + q // 2 + 1 < q
    for encoding in scheme.encodings.values():
        for level in encoding.levels:
            # The largest error of a quotient is just below a multiple of the radix.
            worst = 2**30 // level.radix * level.radix - 1
            assert worst * level.reciprocal >> 31 + level.shift == worst // level.radix
            assert level.reciprocal < 2**31


@pytest.mark.parametrize("scheme", [s for s in SCHEMES.values() if s.jumps], ids=lambda s: s.name)
@pytest.mark.parametrize("target", ["cortex-a72", "avx2", "portable"])
def test_no_product_by_a_jump_wraps(scheme, target):
    scheme, lanes = scheme.on(target), target_named(target).kem.lanes
    assert scheme.jumps.shortest % lanes == 0 and scheme.jumps.steps[-1] <= scheme.n
    for kernel in scheme.jumps.kernels(scheme.q, scheme.padded):
        assert kernel.contract.ring.degree >= kernel.contract.lengths.result
        assert plan(scheme.ring, kernel).problem.size == kernel.contract.ring.degree


def test_the_benchmark_lists_subroutines(monkeypatch):
    monkeypatch.setattr(recorder, "PIECE", 30_000)  # so that some subroutines span two
    result = measure_kem(with_stand_in(replace(SMALL["ntruhps"], n=29, weight=8), "cortex-a72"))
    keypair, enc, dec = result.operations.values()
    assert [each.calls["ring_mul"] for each in (keypair, enc, dec)] == [11, 1, 3]
    assert dec.cycles["ring_mul"] == pytest.approx(3 * enc.cycles["ring_mul"], rel=0.05)
    assert {"invert_mod2", "invert_mod3", "sort", "wipe_stack"} < set(keypair.cycles)
    assert "published" not in str(result)
    listed = json.loads(json.dumps(result.as_dict()))["functions"][1]
    assert listed["modelled"] == {"cortex-a72": sum(part["cycles"] for part in listed["parts"])}
    text = str(replace(result, published={"enc": 2 * enc.cycles.total()}))
    assert re.search(rf"total +{enc.cycles.total():,}\n.*\n  modelled / published +0.50", text)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("kem sntrup762 --out k", "Did you mean `sntrup761`?"),
        ("kem kyber --out k", "Choose from: sntrup653, sntrup761"),
        ("kem sntrup761", "Missing option '--out'"),
        ("kem sntrup761 --out k --spec sntrup857", "but this spec is for Z_5167"),
        ("kem sntrup761 --out k --spec mod3.yaml", "mod3.yaml:2: the KEM needs a `mul_small`"),
        ("kem sntrup761 --out k --prefix 1a", "expected a C identifier"),
        ("kem sntrup761 --out k --target z80", "target"),
        ("kem sntrup761 --out k --max-stack 0", "is not a size"),
        ("kem sntrup761 --out k --target cortex-m4,portable", "cortex-m4"),
        ("bench sntrup761 --spec sntrup857 --max-stack 9", "need --kem"),
        ("kem sntrup761 --out .", "examples is not a folder"),
        ("bench", "Missing option '--spec'"),
        ("bench --kem sntrup761 sntrup857", "with one scheme"),
        ("bench --kem sntrup", "there is no scheme"),
    ],
)
def test_refusals(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("examples").touch()
    Path("mod3.yaml").write_text(
        "version: 1\nname: a\nring: {q: 4591, modulus: x^761 - x - 1}\n"
        "kernels: {mul3: {chain: [schoolbook]}}\n"
    )
    result = run(*arguments.split())
    assert result.exit_code == 2 and message in result.stderr
    assert not Path("k").exists()


def test_the_api_raises_what_the_command_prints(tmp_path):
    with pytest.raises(ntrugen.Error, match="there is no scheme"):
        ntrugen.build_kem("ntru", tmp_path)
