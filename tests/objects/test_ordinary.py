"""Code as people write it: its arithmetic, and its other conventions."""

import json

import pytest

import ntrugen
from ntrugen.objects import Request, judge_file
from tests.support.commands import run
from tests.support.objects import PRODUCT, compiled
from tests.support.ordinary import NAMES, SOURCE, spec_for
from verify.object_mutants import IN_ARITHMETIC, PORTABLE, Subject, small

OTHERS = f"""{PRODUCT}
KERNEL(lazy) PRODUCT(4095)
KERNEL(rezero) {{ ((volatile u16 *)b)[2] = 0; PRODUCT(2047) }}
KERNEL(scribble) {{ ((volatile u16 *)b)[2] = 1; PRODUCT(2047) }}
KERNEL(erase) {{ PRODUCT(2047) ((volatile u16 *)b)[1] = 0; }}
KERNEL(early) {{ *(volatile u16 *)r = 0; PRODUCT(2047) }}
KERNEL(all_three) {{ ((volatile u16 *)a)[2] = *(volatile u16 *)r = 0; PRODUCT(65535) }}
KERNEL(short_mask) PRODUCT(1023)
u16 mask = 2047;
KERNEL(table) PRODUCT(mask)
void ternary_mul3(signed char *h, const signed char *f, const signed char *g) {{
  int x = f[0] * g[0] + f[1] * g[1], y = f[0] * g[1] + f[1] * g[0];
  h[0] = x - 3 * (x > 1) + 3 * (x < -1), h[1] = y - 3 * (y > 1) + 3 * (y < -1);
}}
"""


@pytest.fixture(scope="module")
def ordinary(tmp_path_factory):
    return compiled(tmp_path_factory.mktemp("ordinary"), "ordinary.c", SOURCE, "-O2", "-c")


@pytest.fixture(scope="module")
def prove(tmp_path_factory):
    path = compiled(tmp_path_factory.mktemp("others"), "others.c", OTHERS, "-O2", "-c")
    start = ["prove", str(path), "--q", "2048", "--modulus", "x^2 - 1", "--length", "3", "--symbol"]
    return lambda line: run([*start, *line.split()])


@pytest.mark.parametrize("name", NAMES)
def test_ordinary_arithmetic_is_proved(ordinary, name):
    report = judge_file(ordinary, Request(spec_for(name), name))
    assert report.verdict == "proved", str(report)


@pytest.mark.parametrize("name", ["twice_mul", "each_percent_mul3", "halves_mul3", "toom_mul"])
def test_no_mutant_of_it_that_misbehaves_is_proved(ordinary, name):
    counts = Subject(ordinary.read_bytes(), spec_for(name), name).campaign(2, IN_ARITHMETIC)
    assert sum(counts[f"{kind}: Misbehave"] for kind in IN_ARITHMETIC) >= 3


@pytest.mark.parametrize("name", PORTABLE)
def test_our_portable_code_is_proved_and_its_faulty_mutants_are_not(tmp_path, name):
    spec, text = small(name, "portable")
    path = compiled(tmp_path, "toy.c", text, "-O2", "-c")
    report = judge_file(path, Request(spec))
    assert report.verdict == "proved", str(report)
    assert Subject(path.read_bytes(), spec).campaign(2, ["constant"])["constant: Misbehave"]


def test_a_sum_that_is_too_wide_for_its_reduction(ordinary):
    ring = {"q": 4591, "modulus": "x^8 - x - 1"}
    report = ntrugen.prove_object(
        None, ordinary, symbol="signed32_mul", ranges={"f": "any"}, **ring
    )
    assert report.verdict == "proved"
    wide = {"f": "any", "right": (-30000, 30000)}
    report = ntrugen.prove_object(None, ordinary, symbol="signed32_mul", ranges=wide, **ring)
    assert report.verdict == "wrong" and not report.kernels[0].conventions


@pytest.mark.parametrize(
    ("symbol", "options"),
    [
        ("lazy", "--range r=any"),
        ("rezero", "--writes-padding"),
        ("early", "--no-in-place"),
        ("all_three", "--writes-padding --range r=any --no-in-place"),
        ("ternary_mul3", "--range f=-1..1 --range g=-1..1"),
    ],
)
def test_the_report_leads_with_a_convention_that_differs(prove, symbol, options):
    outcome = prove(symbol)
    lead = f"The product of {symbol} is right, and only a convention differs."
    assert outcome.exit_code == 1
    assert outcome.stdout.splitlines()[1:3] == [lead, f"  It is proved with {options}"]
    (kernel,) = json.loads(prove(f"{symbol} --json").stdout)["kernels"]
    assert " ".join(kernel["conventions"]) == options
    stated = prove(f"{symbol} {options}")
    assert stated.exit_code == 0 and "convention" not in stated.stdout
    assert ("r over a or b" in stated.stdout) != ("--no-in-place" in options or "mul3" in symbol)


@pytest.mark.parametrize("symbol", ["scribble", "erase", "short_mask"])
def test_no_convention_excuses_a_fault(prove, symbol):
    assert "convention" not in prove(symbol).stdout
    assert prove(f"{symbol} --writes-padding --range r=any --no-in-place").exit_code == 1


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("lazy --range result=0..4095", 0),
        ("lazy --range R=[0,2^12]", 0),
        ("lazy --range r=0..4094", 1),
        ("table", 3),
        ("table --constant-tables", 0),
    ],
)
def test_a_stated_contract_is_held_to(prove, line, code):
    assert prove(line).exit_code == code


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("lazy --range any", "names no array"),
        ("lazy --range z=any", "mul has no `z`"),
        ("lazy --range r=5..1", "is empty"),
        ("lazy --range r=-1..1", "does not fit its type"),
        ("lazy --range r=lots", "must be a list of two numbers\n  Write it as NAME=LOW..HIGH"),
        ("lazy --spec sntrup761", "the spec has its own ring"),
        ("lazy --ring sntrup761", "has its own q and modulus"),
        ("lazy --kernel mul4", "no kernel 'mul4'"),
    ],
)
def test_refusals(prove, line, message):
    outcome = prove(line)
    assert outcome.exit_code == 2 and message in outcome.stderr


def test_a_ring_alone_cannot_be_built():
    assert "no ring was given" in run("prove").stderr
    assert "no chain to build" in run("prove --ring ntrulpr761").stderr
