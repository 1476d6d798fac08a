"""Each step against a schoolbook product, and each way in which a chain is refused."""

import random

import pytest
from chains import assert_multiplies, lowered, random_spec, spec_text

from ntrugen.errors import SpecError
from ntrugen.plan import plan
from ntrugen.prove import prove
from ntrugen.spec import parse

TRINOMIAL = "x^43 - x - 1"
COMPLEX_OR_REAL = "first_of: [[cooley_tukey: 2], [quadratic]]"
FIVE_WAYS = "toom: {points: [0, 1, -1, 2, inf], factors: [z^2 + z + 1, z^2 - z + 1]}"

WORKING = {
    "degree 1": (3, "x + 1", []),
    "shorter than a vector": (65536, "x^5 - x - 1", []),
    "q = 2": (2, "x^11 - 1", []),
    "dense modulus": (7, "x^4 + x^3 + x^2 + x + 1", []),
    "twisted": (3329, "x^24 - 17", []),
    "largest prime, long sums": (16381, "x^40 + 1", []),
    "embed": (4591, TRINOMIAL, ["embed: x^96 - 1", "cooley_tukey: [3, 2]"]),
    "embed, q = 2^k": (2048, "x^19 - x - 1", ["embed: x^48 + 1", "karatsuba"]),
    "wrap": (4591, TRINOMIAL, ["wrap: x^80 - 1", "rader: 5"]),
    "wrap, negacyclic": (3329, TRINOMIAL, ["wrap: x^64 + 1", "cooley_tukey: 8"]),
    "wrap, low only": (4591, TRINOMIAL, ["wrap: {modulus: x^72 - 1, low: 13}", "winograd: 9"]),
    "wrap, high only": (4591, TRINOMIAL, ["wrap: {modulus: x^72 - 1, low: 0}", "winograd: 9"]),
    "good_thomas": (4591, "x^120 - 1", ["good_thomas: [5, 3]", "rader: 3", "rader: 5"]),
    "good_thomas, negacyclic": (73, "x^96 + 1", ["good_thomas: [3, 4]", "cooley_tukey: [3, 4]"]),
    "rader 7": (43, "x^56 - 1", ["rader: 7"]),
    "rader 17, generator 3": (4591, "x^136 - 1", ["rader: {prime: 17, generator: 3}"]),
    "rader 5, all given": (4591, "x^40 - 1", ["rader: {prime: 5, generator: 3, root: 1610}"]),
    "winograd 25": (101, "x^200 - 1", ["winograd: 25"]),
    "winograd 27": (4591, "x^216 - 1", ["winograd: 27"]),
    "down to scalars": (17, "x^8 + 1", ["cooley_tukey: 8"]),
    "bruun": (4591, "x^16 + 1", ["bruun: {alpha: 1229}"]),
    "bruun twice": (4591, "x^32 + 1", ["bruun", "bruun"]),
    "quadratic": (
        4591, "x^96 - 1", ["good_thomas: [4, 3]", "cooley_tukey: [2, 3]", COMPLEX_OR_REAL]
    ),
    "toom, odd q": (4591, "x^24 + 1", ["toom: 3"]),
    "toom, by points": (2048, "x^23 - 1", ["toeplitz: 24", "toom: {points: [0, 1, -1, 1/2, inf]}"]),
    "toom, factors": (32768, "x^40 - 1", [FIVE_WAYS]),
}  # fmt: skip


@pytest.mark.parametrize("name", WORKING)
def test_chain_multiplies_and_is_proved(name):
    q, modulus, chain = WORKING[name]
    contract, program = lowered(spec_text(q, modulus, [*chain, "schoolbook"]))
    assert_multiplies(contract, program)
    prove(contract, program)


@pytest.mark.parametrize("seed", range(40))
def test_random_chain_multiplies_and_is_proved(seed):
    contract, program = lowered(random_spec(random.Random(seed)))
    assert_multiplies(contract, program)
    prove(contract, program)


@pytest.mark.parametrize("ranges", ["{f: [0, 1], g: [7, 7]}", "{f: [1000, 1010], g: [0, 10890]}"])
def test_lopsided_ranges(ranges):
    chain = ["toeplitz: 64", "toom: 4", "karatsuba", "schoolbook"]
    contract, program = lowered(spec_text(10891, "x^25 - 1", chain, ranges=ranges))
    assert_multiplies(contract, program)
    prove(contract, program)


def test_a_written_generator_changes_the_program():
    programs = {
        lowered(
            spec_text(4591, "x^40 - 1", [f"rader: {{prime: 5, generator: {g}}}", "schoolbook"])
        )[1]
        for g in (2, 3)
    }
    assert len(programs) == 2


# The last step is the one that is refused.
REFUSED = [
    (4591, "x^152 - 1", ["rader: 19"], "19 does not divide q - 1 = 4590.*\n.*2, 3, 5, 17"),
    (4591, "x^72 - 1", ["rader: 9"], "9 is not an odd prime"),
    (4591, "x^136 - 1", ["rader: {prime: 17, generator: 2}"], "reach 8 of the 16.*\n.*such as 3"),
    (4591, "x^40 - 1", ["rader: {prime: 5, root: 4590}"], "root 4590 has order 2"),
    (4591, "x^40 - 1", ["rader: {prime: 5, root: 0}"], "root 0 is zero"),
    (4591, "x^120 - 1", ["winograd: 15"], "15 is not a power of an odd prime"),
    (4591, "x^16 + 1", ["cooley_tukey: 2"], "-1 has no nonzero root of degree 2 modulo 4591"),
    (4591, "x^16 - 1", ["cooley_tukey: 3"], "3 does not divide the degree 16"),
    (4591, "x^16 - 1", ["cooley_tukey: 1"], "each from 2 to 128"),
    (4591, TRINOMIAL, ["cooley_tukey: 2"], r"needs a modulus of the form x\^n - c"),
    (2048, "x^16 - 1", ["cooley_tukey: 2"], "factors, which needs an odd prime q, not 2048"),
    (4591, "x^96 - 1", ["good_thomas: [6, 4]"], "6 and 4 are not coprime: both are multiples of 2"),
    (4591, "x^96 - 1", ["good_thomas: [5, 3]"], "multiply to 15, which does not divide 96"),
    (4591, "x^96 - 1", ["good_thomas: [0, 3]"], "dimensions of 2 or more"),
    (4591, "x^96 - 11", ["good_thomas: [2, 3]"], r"r\^6, and 11 is no such power modulo 4591"),
    (4591, "x^96 - 1", ["good_thomas: [2, 3]", "schoolbook"], "unsplit, of degree 2 and 3"),
    (4591, "x^96 - 1", ["good_thomas: [2, 3]", "quadratic"], "just one axis, of degree 2"),
    (4591, "x^96 - 1", ["good_thomas: [2, 3]", "embed: x^192 - 1"], "a ring in one variable"),
    (4591, "x^16 + 1", ["bruun: 1230"], "1230 squares to -2130 modulo 4591.*\n.*Write 1229"),
    (4591, "x^18 + 1", ["bruun"], r"needs a modulus x\^\(4k\)"),
    (4591, "x^16 - 1", ["bruun"], r"no s has s\^2 = -1"),
    (4591, TRINOMIAL, ["embed: x^84 - 1"], "85 coefficients, and degree 84 holds too few"),
    (4591, TRINOMIAL, ["embed: 2x^96 - 1"], "leading coefficient is 2"),
    (4591, TRINOMIAL, ["wrap: x^85 - 1"], "wraps at 43 to 84"),
    (4591, TRINOMIAL, ["wrap: x^80 - 2"], r"not x\^m - 1 or x\^m \+ 1"),
    (4591, TRINOMIAL, ["wrap: {modulus: x^80 - 1, low: 6}"], "only 5 coefficients overlap"),
    (4591, "x^400 + x^399 + 1", ["embed: x^800 - 1"], "798 shifted sums, and the limit is 300"),
    (2048, TRINOMIAL, ["toeplitz: 48"], r"only a modulus x\^n - c"),
    (2048, "x^43 - 1", ["toeplitz: 40"], "size is 40, and the problem's is 43"),
    (2048, "x^43 - 1", ["toom: 3"], "3 does not divide 43"),
    (2048, "x^48 - 1", ["toom: 9"], "2 to 8 ways, not 9"),
    (2048, "x^48 - 1", ["toom: {points: [0, 1, 2, inf]}"], "and it has 4"),
    (2048, "x^48 - 1", ["toom: {points: [0, 1, 1]}"], "1 and 1 are not coprime"),
    (2048, "x^48 - 1", ["toom: {points: [0, 1, 99]}"], "99 holds a number above 16"),
    (2048, "x^48 - 1", ["toom: {points: [1], factors: [z^2 - 1]}"], r"z\^2 - 1 are not coprime"),
    (2048, "x^48 - 1", ["toom: {points: [1], factors: [z^3 + 2]}"], r"is not z\^2 \+ b z \+ c"),
    (3, "x^48 - 1", ["toom: 3"], "divides by 6, a multiple of q = 3"),
    (8192, "x^96 - 1", ["toom: 3", "toom: 4"], "3 here and 1 before, and q = 8192 leaves 3 spare"),
    (8192, "x^64 - 1", ["toom: {points: [0, 1, -1, 2, -2, 4, inf]}"], "4 here and 0 before"),
    (2048, "x^48 - 1", ["karatsuba"], "ends with a Toeplitz product of size 24 unsolved"),
    (2048, "x^48 - 1", ["schoolbook", "karatsuba"], "nothing is left for this step"),
    (2048, "x^48 - 1", ["karatsuber"], "no step `karatsuber`\n.*Did you mean `karatsuba`"),
    (4591, "x^16 + 1", ["first_of: [rader: 3, rader: 5]"], "(?s)no branch.*3 does not.*5 does not"),
    (2048, "x^48 - 1", ["toeplitz"] * 34, "32 steps deep"),
]  # fmt: skip


@pytest.mark.parametrize(("q", "modulus", "chain", "message"), REFUSED)
def test_refusal_names_the_line_and_the_numbers(q, modulus, chain, message):
    text = spec_text(q, modulus, chain)
    spec = parse(text, "toy.yaml")
    with pytest.raises(SpecError, match=message) as refusal:
        plan(spec.ring, spec.kernels[0])
    assert str(refusal.value.place) == f"toy.yaml:{len(text.splitlines())}"


def test_mul3_needs_room_for_the_integer_product():
    # x^n = x + 1 adds a second copy of nearly every term, so a coefficient sums up to 2n - 1.
    lowered(spec_text(173, TRINOMIAL, ["schoolbook"], "mul3"))
    with pytest.raises(SpecError, match="up to 83, but .* can reach 85"):
        lowered(spec_text(167, TRINOMIAL, ["schoolbook"], "mul3"))


def test_a_chain_that_needs_too_much_code_is_refused():
    with pytest.raises(SpecError, match="more than the 24 KiB of code"):
        lowered(spec_text(4591, "x^200 - x - 1", ["schoolbook"]))
