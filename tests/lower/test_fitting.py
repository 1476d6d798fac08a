"""Chains whose plainest loops are too long still fit. Small rings with a small limit show it."""

import pytest

from ntrugen import pipeline
from ntrugen.cores.cortex_a72 import CORE
from ntrugen.errors import SpecError
from ntrugen.lower import lower
from ntrugen.plan import plan
from ntrugen.spec import parse
from ntrugen.targets import target_named
from ntrugen.targets.neon.lower import Neon
from ntrugen.targets.neon.lower.costs import code_size
from ntrugen.targets.neon.target import NeonTarget
from tests.support.chains import assert_multiplies, lowered, spec_text
from tests.support.shortcuts import prove

RADER = ["embed: x^408 - 1", "good_thomas: [17, 3]", "rader: 17", "cooley_tukey: 3", "schoolbook"]
CASES = {
    "butterflies with unlike zeros": (4591, "x^190 - x - 1", RADER, 1800),
    "a gather of single lanes": (
        4591,
        "x^135 - 1",
        ["good_thomas: [5, 27]", "cooley_tukey: [5, 27]", "schoolbook"],
        2500,
    ),
    "irregular accesses": (65536, "x^256 - 1", ["karatsuba"] * 5 + ["schoolbook"], 1200),
}


def parts(q, modulus, chain):
    spec = parse(spec_text(q, modulus, chain), "toy.yaml")
    return plan(spec.ring, spec.kernels[0]), spec.kernels[0]


@pytest.mark.parametrize("name", CASES)
def test_it_fits_and_is_right(name):
    *ring_and_chain, most = CASES[name]
    tree, kernel = parts(*ring_and_chain)
    program = lower(tree, kernel, Neon(CORE), 0, most)
    assert code_size(program) <= most
    assert_multiplies(kernel.contract, program)
    prove(kernel.contract, program)


def test_butterflies_are_made_alike_where_most_inputs_pass_through():
    """Bytes, words and the scratch array would each take their own copy of Rader's butterfly."""
    chain = ["wrap: x^448 - 1", "good_thomas: [4, 7]", "cooley_tukey: 2", "rader: 7"]
    chain += ["first_of: [cooley_tukey: 2, quadratic]", "schoolbook"]
    spec = parse(spec_text(6343, "x^233 - x - 1", chain, "mul_small"), "toy.yaml")
    (kernel,) = spec.kernels
    program = lower(plan(spec.ring, kernel), kernel, Neon(CORE), 0, 1500)
    assert_multiplies(kernel.contract, program)


@pytest.mark.parametrize("target", ["cortex-a72", "cortex-m4"])
def test_max_stack_gives_a_shallower_kernel_or_a_refusal(target):
    text = spec_text(2048, "x^144 - 1", ["toom: 3", "toom: 3", "schoolbook"])

    def stack(line):
        spec = parse(f"{text}    {line}\n", "toy.yaml")
        (kernel,) = pipeline.generate(spec, target=target, effort="quick").kernels
        return target_named(target).prices.estimate(kernel.program).stack

    with pytest.raises(SpecError, match=r"bytes of stack, and its `max_stack` is 8\b") as refusal:
        stack("max_stack: 8")
    least = int(refusal.value.remedy.split()[-1].rstrip("."))
    assert stack(f"max_stack: {least}") <= least
    assert least < stack("") or target == "cortex-a72"  # whose fastest cut is its smallest


def test_max_code_gives_a_smaller_kernel_or_a_refusal():
    text = spec_text(2048, "x^144 - 1", ["toom: 3", "toom: 3", "schoolbook"])

    def size(line):
        spec = parse(f"{text}    {line}\n", "toy.yaml")
        return 4 * code_size(pipeline.generate(spec, effort="quick").kernels[0].program)

    assert size("max_code: 2^12") <= 4096 < size("")
    with pytest.raises(SpecError, match="more than the 200 bytes of its `max_code`"):
        size("max_code: 200")
    with pytest.raises(SpecError, match="toy.yaml:12: .*0 is not a size"):
        size("max_code: 0")


def test_what_cannot_fit_is_refused():
    with pytest.raises(SpecError, match="needs more than the 24 KiB"):
        lower(*parts(4591, "x^190 - x - 1", RADER), Neon(CORE), 0, 500)


def test_a_kernel_that_grows_in_scheduling_is_made_again(monkeypatch):
    spec = parse(spec_text(2048, "x^144 - 1", ["toom: 3", "toom: 3", "schoolbook"]), "toy.yaml")

    def size():
        return code_size(pipeline.unproved(spec)[0])

    most = size() + 100
    monkeypatch.setattr(Neon, "most", most)
    monkeypatch.setattr(NeonTarget, "code_size", lambda _, program: code_size(program) + 400)
    assert size() + 400 <= most


@pytest.mark.parametrize(("block", "across"), [(2, True), (8, False), (16, False)])
def test_only_problems_that_waste_lanes_are_transposed(block, across):
    chain = ["cooley_tukey: [3, 5]", "schoolbook"]
    _, program = lowered(spec_text(4591, f"x^{15 * block} - 1", chain))
    assert any("whole" in each.op.label for s in program.stages for each in s.body) == across
