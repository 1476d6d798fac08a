"""The search, on small and awkward rings. verify/explored.py runs it on large ones."""

import json
import os
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

import ntrugen
from ntrugen.algebra.problems import Quotient
from ntrugen.bench.timing import Measured, Timing
from ntrugen.cli import commands
from ntrugen.errors import ProofError
from ntrugen.explore import search, trials
from ntrugen.explore.space import designs
from ntrugen.plan import plan
from ntrugen.spec import load, parse
from ntrugen.spec.rings import standard_rings
from ntrugen.targets import DEFAULT, target_named
from ntrugen.toolchain import tools
from tests.support.chains import assert_multiplies, lowered, spec_text

TOY = {"q": 97, "modulus": "x^23 - x - 1", "effort": "quick"}
TOY_OPTIONS = "--q 97 --modulus x^23-x-1 --effort quick"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def without_arm(monkeypatch):
    monkeypatch.setattr(tools, "find_spec", lambda module: None)


def run(line):
    return CliRunner().invoke(commands, f"explore --jobs 1 {line}", catch_exceptions=False)


def ranked(found):
    return found.data["kernels"]["mul"]["ranked"]


def texts(design):
    return [step.text for step in design.steps]


@pytest.mark.parametrize(
    ("q", "modulus", "kernel"),
    [
        (2, "x", "mul"),
        (16381, "x - 3", "mul"),
        (3, "x^2 + x + 1", "mul"),
        (65536, "x^21 + x^20 + 2", "mul"),
        (5, "x^19 - 5", "mul"),
        (16127, "x^17 + 1", "mul"),
        (13, "x^6 + x^5 + x^4 + x^3 + x^2 + x + 1", "mul"),
        (512, "x^21 - 1", "mul_small"),
        (257, "x^13 - x - 1", "mul3"),
    ],
)
def test_the_saved_spec_multiplies(without_arm, q, modulus, kernel):
    ntrugen.explore(q=q, modulus=modulus, kernels=kernel, effort="quick", top=1, save="a.yaml")
    contract, program = lowered(Path("a.yaml").read_text())
    assert (contract.kind, str(contract.ring.modulus)) == (kernel, modulus)
    assert_multiplies(contract, program)


@pytest.mark.parametrize(
    ("family", "q", "modulus", "kind"),
    [
        ("toeplitz", 32768, "x^43 + x^42 - 1", "mul"),
        ("schoolbook", 97, "x^11 - x - 1", "mul"),
        ("direct", 3329, "x^32 + 1", "mul"),
        ("direct", 7681, "x^48 - x^24 + 1", "mul"),
        ("embed", 4591, "x^47 - x - 1", "mul"),
        ("wrap", 4591, "x^53 - x - 1", "mul"),
        ("cyclotomic", 43, "x^47 - x - 1", "mul"),
        ("truncate", 6343, "x^47 - x - 1", "mul"),
        ("switch", 2048, "x^23 - 1", "mul_small"),
    ],
)
def test_each_family_of_designs_is_sound_in_every_variant(family, q, modulus, kind):
    def planned(chain):
        spec = parse(spec_text(q, modulus, chain, kind), "toy.yaml")
        return plan(spec.ring, spec.kernels[0])

    problem = planned(["toeplitz", "schoolbook"]).problem
    found = [
        design
        for design in designs(problem, target_named(DEFAULT).prices.lanes(q))
        if design.family == family
    ]
    assert_multiplies(*lowered(spec_text(q, modulus, texts(found[0]), kind)))
    for design in found[:4]:
        for each in (design, *(other for part in range(3) for other in design.varied(part))):
            planned(texts(each))


@pytest.mark.parametrize(
    ("name", "first", "products"),
    [("sntrup761", "wrap: x^1440 - 1", 225), ("ntruhps2048677", "toeplitz: 720", 675)],
)
def test_the_estimate_alone_leads_to_the_best_known_design(name, first, products):
    ring = standard_rings()[name].ring
    chain = texts(
        designs(Quotient(ring.q, ring.modulus), target_named(DEFAULT).prices.lanes(ring.q))[0]
    )
    spec = parse(spec_text(ring.q, ring.modulus, chain), "toy.yaml")
    *_, last = plan(ring, spec.kernels[0]).levels()
    assert (chain[0], last.total(), {p.problem.size for p in last}) == (first, products, {8})


def test_each_standard_ring_has_its_spec():
    assert len({each.name for each in standard_rings().values()}) == 12
    assert standard_rings()["ntrulpr857"].name == "sntrup857"
    for alias, standard in standard_rings().items():
        spec = load(alias)
        kinds = tuple(kernel.contract.kind for kernel in spec.kernels)
        assert (spec.name, spec.ring, kinds) == (standard.name, standard.ring, standard.kinds)


def test_the_table_has_the_figures_of_the_benchmark():
    result = run(f"{TOY_OPTIONS} --top 2 --name null --save a.yaml")
    assert "q - 1 = 2^5 * 3 " in result.stdout and "q + 1 = 2 * 7^2 " in result.stdout
    rows = re.findall(r"(?m)^ +[12] +([\d,]+) +([\d,]+) +([\d,]+)  ", result.stdout)
    first, second = ([int(cell.replace(",", "")) for cell in row] for row in rows)
    (cost,) = ntrugen.benchmark("a.yaml", effort="quick").kernels
    assert cost.name == "null_mul" and first <= second
    assert first[1:] == [cost.stack, cost.code]
    assert cost.counted or first[0] == cost.modelled["cortex-a72"]


def test_hardware_outranks_the_model(monkeypatch):
    counts = iter([900, 5])

    def counted(subject, hosts):
        name = re.search(r"KERNEL\((\w+),", subject.files["contracts.h"])[1]
        return Measured("a core", None, "cc", {name: Timing(next(counts), 1.0, 99, False)})

    monkeypatch.setattr("ntrugen.targets.neon.target.time_here", counted)
    found = ntrugen.explore(**TOY, top=2)
    assert [(r["cycles"], r["basis"]) for r in ranked(found)] == [(5, "counted"), (900, "counted")]
    assert ranked(found)[1]["chain"] == found.data["kernels"]["mul"]["lowered"][0]["chain"]


def test_the_answer_does_not_depend_on_the_jobs(without_arm):
    printed = json.loads(run(f"{TOY_OPTIONS} --top 1 --jobs 2 --json").stdout)
    assert printed == ntrugen.explore(**TOY, top=1).data
    assert printed["kernels"]["mul"]["ranked"][0]["basis"] == "estimated"


def test_kernels_share_a_chain_and_keep_the_target(without_arm):
    options = "--kernel MUL3 --kernel mul --target portable --top 1 --save a.yaml"
    assert run(f"--q 4591 --modulus x^8+1 --effort quick {options}").exit_code == 0
    spec = load("a.yaml")
    assert [k.contract.kind for k in spec.kernels] == ["mul", "mul3"] and spec.target == "portable"
    assert "chain: *mul" in Path("a.yaml").read_text()


@pytest.mark.parametrize("size", ["stack", "code"])
def test_a_limit_rules_out_the_fastest(without_arm, size):
    options = {"q": 64, "modulus": "x^31 - 1", "effort": "quick", "top": 1}
    (free,) = ranked(ntrugen.explore(**options))
    (bound,) = ranked(ntrugen.explore(**options, **{f"max_{size}": free[size] - 1}))
    # To fit, a chain is cut in other ways, and one of those may schedule a little better.
    assert bound[size] < free[size] and bound["cycles"] >= 0.95 * free["cycles"]


def test_cortex_m4_keeps_to_both_limits_in_the_saved_spec():
    options = {"q": 2048, "modulus": "x^59 - 1", "target": "cortex-m4", "top": 1}
    (free,) = ranked(ntrugen.explore(**options))
    limits = {"max_code": free["code"] * 2 // 3, "max_stack": 2 * free["stack"]}
    found = ntrugen.explore(**options, **limits, save="a.yaml")
    (cost,) = ntrugen.benchmark("a.yaml").kernels
    assert cost.code <= limits["max_code"] and cost.stack <= limits["max_stack"]
    assert cost.cycles == ranked(found)[0]["cycles"] and "modelled for Cortex-M4" in str(found)


def test_a_chain_is_fitted_to_less_stack_than_it_would_take():
    options = {"q": 2048, "modulus": "x^139 - 1", "target": "cortex-m4", "top": 1}
    (free,) = ranked(ntrugen.explore(**options))
    ntrugen.explore(**options, max_stack=free["stack"] * 3 // 4, save="a.yaml")
    (cost,) = ntrugen.benchmark("a.yaml").kernels
    assert cost.stack <= free["stack"] * 3 // 4 == load("a.yaml").kernels[0].max_stack


def test_a_chain_that_is_not_proved_does_not_win(without_arm, monkeypatch):
    refused = []

    def proved(text, *options):
        if not refused:
            refused.append(text)
            raise ProofError("it overflows", "Mend it.")
        return trials.proved(text, *options)

    monkeypatch.setattr(search, "proved", proved)
    found = ntrugen.explore(**TOY, top=1)
    assert found.data["kernels"]["mul"]["proved"] and not found.spec.endswith(refused[0])


def test_the_page_plots_every_chain(without_arm):
    found = ntrugen.explore(**TOY, top=2, html="a.html")
    page = Path("a.html").read_text()
    assert not re.search("<script|href=|src=", page)
    rows = found.data["kernels"]["mul"]["lowered"]
    plots = re.findall("(?s)<svg.*?</svg>", page)
    assert len(plots) == 2
    for plot in map(ElementTree.fromstring, plots):
        dots = sorted(plot.iter("circle"), key=lambda dot: -float(dot.get("cy")[:-1]))
        cycles = [int(dot.find("title").text.split()[0].replace(",", "")) for dot in dots]
        assert cycles == [row["cycles"] for row in rows]
        assert all(0 < float(dot.get(axis)[:-1]) < 100 for dot in dots for axis in ("cx", "cy"))
        assert sum(dot.get("class") == "ranked" for dot in dots) == 2


def test_ctrl_c_leaves_the_best_so_far():
    options = "explore --q 65536 --modulus x^190-1 --jobs 2 --save a.yaml --json"
    with subprocess.Popen(
        [sys.executable, "-c", "from ntrugen.cli import main; main()", *options.split()],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        next(line for line in process.stderr if "best" in line)
        os.killpg(process.pid, signal.SIGINT)
        printed, errors = process.communicate(
            timeout=120
        )  # a worker left over would hold the pipes
    assert process.returncode == 130 and "Traceback" not in errors
    assert (
        json.loads(printed)["interrupted"] and not json.loads(printed)["kernels"]["mul"]["proved"]
    )
    assert "interrupted" in Path("a.yaml").read_text()
    assert_multiplies(*lowered(Path("a.yaml").read_text()))


DENSE = "+".join(f"x^{e}" for e in range(400, -1, -1))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("", "no ring was given"),
        ("--q 17", "no modulus was given"),
        ("--modulus x^8+1", "no q was given"),
        ("sntrup858", "Did you mean `sntrup857`"),
        ("NTRU-HPS-2048-509 --q 17", "ntruhps2048509 has its own q"),
        ("--q 15 --modulus x^8+1", "15 = 3 * 5 is not a prime"),
        ("--q 16411 --modulus x^8+1", "16411 is out of range"),
        ("--q 2^17 --modulus x^8+1", "131072 is out of range"),
        ("--q 17 --modulus x^4097+1", "degree from 1 to 4096"),
        ("--q 17 --modulus 2x^8+1", "is not monic"),
        ("--q 17 --modulus exit(1)", "modulus: "),
        pytest.param(f"--q 17 --modulus {DENSE}", "fewer terms", id="dense"),
        ("--q 17 --modulus x^9+1 --kernel mul --kernel mul3", "tells apart integers up to 8"),
        (f"{TOY_OPTIONS} --kernel mul4", "there is no kernel `mul4`"),
        (f"{TOY_OPTIONS} --name int", "keyword"),
        (f"{TOY_OPTIONS} --target m4", "expected a target"),
        (f"{TOY_OPTIONS} --top 0", "top: `0` is out of range"),
        (f"{TOY_OPTIONS} --jobs 65", "Choose from 1 to 64"),
        (f"{TOY_OPTIONS} --max-code -1", "max-code: `-1` is out of range"),
        (f"{TOY_OPTIONS} --html ./a.yaml", "the page would replace the spec"),
        (f"{TOY_OPTIONS} --html .", "not a regular file"),
        ("--q 17 --modulus x^9+1 --max-code 10", "needs more than the 10 bytes"),
        ("--q 17 --modulus x^9+1 --target cortex-m4 --max-stack 10", "the least stack is"),
    ],
)
def test_a_refusal_gives_its_reason_and_writes_nothing(without_arm, options, words):
    Path("a.yaml").write_text("mine")
    result = run(f"--save a.yaml {options}")
    assert (result.exit_code, result.stdout) == (2, "") and words in result.stderr
    assert os.listdir() == ["a.yaml"] and Path("a.yaml").read_text() == "mine"


@pytest.mark.parametrize("kernel", ["", "{}", "{chain: []}", "{ranges: {g: [0, 1]}}"])
def test_a_kernel_with_no_chain_gets_a_command_that_finds_one(without_arm, kernel):
    ring = "ring: {q: 17, modulus: x^3 - x - 1}"
    with pytest.raises(ntrugen.Error, match="a.yaml:4: mul_small has no chain") as refusal:
        parse(f"version: 1\nname: a\n{ring}\nkernels: {{mul_small: {kernel}}}", "a.yaml")
    command = shlex.split(re.search("`ntrugen (explore .*)`", refusal.value.remedy)[1])
    result = CliRunner().invoke(commands, [*command, "--effort=quick", "--jobs=1", "--top=1"])
    assert "Z_17[x]/(x^3 - x - 1)" in result.stdout and "mul_small: " in result.stdout
