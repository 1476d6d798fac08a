"""Whole KEMs on Cortex-M4. verify/kem_matrix.py runs all the real ones, and the board."""

import json
import re
from functools import cache

import pytest
from click.testing import CliRunner

import ntrugen
from ntrugen.cli import commands
from ntrugen.errors import Error
from ntrugen.kem import budget
from ntrugen.kem.benchmark import measure_kem
from ntrugen.kem.emulated import EmulatedKem
from ntrugen.kem.folder import Kem
from ntrugen.kem.kernels import ring_spec
from ntrugen.kem.schemes import schemes
from ntrugen.making import KemRequest, kem_files, kem_of
from ntrugen.spec import load
from ntrugen.targets.m4.tools import ziglang_for_m4
from ntrugen.toolchain.primitives import Host
from tests.support.kem_answers import check_known_answers, key_stream
from tests.support.kem_checks import check_against_model, small_factor
from tests.support.kem_inversions import Emulated, check_inversions
from tests.support.kem_leaks import leaks
from tests.support.kem_stand_in import SMALL, with_stand_in

M4, NAME = "cortex-m4", "ntruhps2048509"
REQUEST = KemRequest(NAME, target=M4, effort="quick")
compiler = cache(ziglang_for_m4)


def emulate(kem):
    return EmulatedKem(kem, compiler(), ["-O2", "-Wall", "-Werror"], Host(None, key_stream))


def test_every_scheme_has_a_chain_for_this_target():
    for scheme in schemes().values():
        spec = load(f"{scheme.spec}_m4")
        assert spec.target == M4 and ring_spec(scheme.on(M4), spec).kernels


@pytest.mark.parametrize(
    ("family", "way"), [*((family, 0) for family in SMALL), ("sntrup", 1), ("sntrup", -1)]
)
def test_small_schemes_agree_with_the_model_and_leak_nothing(family, way):
    scheme = SMALL[family].on(M4).with_fewer_kernels()[way]
    kem = emulate(with_stand_in(scheme, M4, max_code=1 if way else None))  # so nothing is unrolled
    check_against_model(kem, stride=101)
    assert leaks(kem) == []
    factors = [small_factor(scheme.n)] if family == "sntrup" else []
    assert check_inversions(Emulated(kem), factors) >= 2 * (family != "ntrulpr") + len(factors)


@pytest.mark.parametrize("single_file", [False, True])
def test_known_answers(single_file):
    files = kem_files(REQUEST._replace(single_file=single_file, prefix="mine"))
    assert not [name for name in files if "/" in name]  # the examples need a hosted machine
    assert (len(files) == 2) == single_file
    check_known_answers(emulate(Kem(schemes()[NAME], "mine", M4, files)), NAME)


@pytest.mark.parametrize("option", ["code", "stack"])
def test_the_least_that_a_refusal_names_is_enough_and_is_kept(option):
    with pytest.raises(Error, match=f"of {option}, and --max-{option} allows 1\\b") as refusal:
        kem_of(REQUEST._replace(**{f"max_{option}": 1}))
    least = int(re.fullmatch(r"Raise it to (\d+)\.", refusal.value.remedy)[1])
    kem, _ = kem_of(REQUEST._replace(**{f"max_{option}": least}))
    check_known_answers(emulate(kem), NAME)
    found = measure_kem(kem, compiler=compiler())
    stack = max(each.stack for each in found.operations.values())
    assert 0.7 * least < {"code": found.flash, "stack": stack}[option] <= least
    assert f"--max-{option} {least}\n" in kem.files[f"{NAME}_kem.c"]


def test_a_kem_that_outgrows_its_estimate_is_refused(monkeypatch):
    monkeypatch.setattr(budget, "_chosen", lambda *given: [ways[0] for ways in given[2]])
    with pytest.raises(Error, match=r"came to [\d,]+ bytes, and --max-code allows 30,000"):
        kem_of(REQUEST._replace(max_code=30000))


def test_bench_gives_subroutines_stack_and_flash():
    line = ["bench", "--kem", NAME, "--target", M4, "--effort", "quick", "--json"]
    (found,) = json.loads(CliRunner().invoke(commands, line).stdout)["benchmarks"]
    enc = found["functions"][1]
    parts = {part["name"]: part["cycles"] for part in enc["parts"]}
    (alone,) = ntrugen.benchmark(f"{NAME}_m4", effort="quick").kernels
    assert parts["ring_mul"] == pytest.approx(alone.cycles, rel=0.01)
    assert sum(parts.values()) == enc["modelled"][M4]
    assert enc["stack"] > alone.stack and found["flash"] > alone.code


def test_check_knows_the_assembly(tmp_path):
    options = {"target": M4, "effort": "quick"}
    ntrugen.build_kem(NAME, tmp_path, **options)
    assert not ntrugen.check_kem(NAME, tmp_path, **options)
    left = ntrugen.check_kem(NAME, tmp_path, effort="quick")
    assert {f"{NAME}_ring.S", f"{NAME}_loops.S"} < {path.name for path in left}
