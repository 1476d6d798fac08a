"""Every constant has a label, and the label is worth the constant."""

import re
from fractions import Fraction
from math import floor

import pytest

from ntrugen.emit import files
from ntrugen.pipeline import generate
from ntrugen.spec import parse
from tests.support.chains import spec_text
from tests.support.reading import built, sections, source
from tests.support.shortcuts import run_harness

# The ring and chain, and a label that it must have on every target.
CHAINS = [
    ((7681, "x^64 + 1", "cooley_tukey: 2", "cooley_tukey: 2", "schoolbook"), r"^-?w\^\d"),
    ((4591, "x^40 - 1", "rader: 5", "schoolbook"), r"\(w5\^2 - w5\^3\)/2"),
    ((4591, "x^72 - 1", "winograd: 9", "schoolbook"), r"\(w9 \+ w9\^8\)/2"),
    ((4591, "x^16 + 1", "bruun", "schoolbook"), r"^-?1/2\b"),
    ((4591, "x^24 - x - 1", "product", "toom: 3", "schoolbook"), r"^q$"),
    ((2048, "x^24 - 1", "toeplitz: 24", "toom: 3", "schoolbook"), r"\(1/3 mod q\)"),
    (
        (
            2048,
            "x^32 + 1",
            "switch: {order: 8}",
            "cooley_tukey: 2",
            "cooley_tukey: 2",
            "schoolbook",
        ),
        r"^-1/q mod 2\^32",
    ),
]
NOT_A_NUMBER = "padding", "offset in bytes", "mask"


def centred(value, q):
    return (value + q // 2) % q - q // 2


def worth(label, symbols):
    """By the rules that the file states: a factor stands for its residue of least size."""
    q = symbols["q"]

    def exact(text):
        text = re.sub(r"(?<=[\w)]) (?=[\w(])", " * ", text).replace("^", "**")
        return eval(re.sub(r"\b\d+", r"F(\g<0>)", text), {"F": Fraction, **symbols})

    def residue(text, modulus):
        value, modulus = Fraction(exact(text)), int(modulus)
        return centred(value.numerator * pow(value.denominator, -1, modulus), modulus)

    def factor(text):
        return residue(text, q) if re.search("[w/]", text) else exact(text)

    label = label.removeprefix("the factor ").removeprefix("the modulus ").partition(", ")[0]
    if found := re.fullmatch(r"round\((-?)2\^(\d+)(?: \*)?(.*) / (\w+)\)", label):
        sign, point, c, modulus = found.groups()
        scaled = factor(sign + (c.strip() or "1")) * 2 ** int(point) / Fraction(exact(modulus))
        return floor(scaled + Fraction(1, 2))
    if found := re.fullmatch(r"\((.*) mod q\) / q mod 2\^16", label):
        return residue(f"{residue(found[1], q)} / q", 2**16)
    if found := re.fullmatch(r"(?:(\S+) )?\((\S+) mod q\)", label):
        return Congruent(exact(found[1] or "1"), residue(found[2], q), q)
    if found := re.fullmatch(r"(.*) mod (\S+)", label):
        return residue(found[1], exact(found[2]))
    return exact(label) if "q" in label else factor(label)


class Congruent:
    """Equal to `times` any number that is the residue modulo q."""

    def __init__(self, times, residue, q):
        self.times, self.residue, self.q = times, residue, q

    def __eq__(self, number):
        return (number - self.times * self.residue) % (self.times * self.q) == 0


def in_c(code):
    """The label of each number, and the ways to read that number."""
    for table in re.findall(r"(?s)constants\[\] = \{(.*?)\}", code):
        for line in table.strip().splitlines():
            entry = r" *(?:/\* \[\d+\] \*/ )?([-\d, ]+), /\* (.*) \*/"
            numbers, label = re.fullmatch(entry, line).groups()
            values = list(map(int, numbers.split(",")))
            if label.endswith(", in 32 bits"):
                pairs = zip(values[::2], values[1::2], strict=True)
                values = [low % 2**16 + high * 2**16 for low, high in pairs]
            yield from ((label, [value]) for value in values)


def in_assembly(code):
    """A product by a half of a register does not see the other half."""
    moves = r"movw \w+, #(\d+)(?:\n +movt \w+, #(\d+))? /\* (.*) \*/"
    words = [
        (int(low) + int(high or 0) * 2**16, label) for low, high, label in re.findall(moves, code)
    ]
    for line in re.findall(r"\.word .*", code):
        numbers, label = re.fullmatch(r"\.word (.*) /\* (.*) \*/", line).groups()
        words += ((int(number), label) for number in numbers.split(","))
    for word, label in words:
        yield label, [centred(word, 2**32), *[centred(word, 2**16)] * (0 <= word < 2**16)]


def checked_labels(text):
    labels = []
    for section in sections(text):
        said = " ".join(section.said("Symbols"))
        symbols = {name: Fraction(value) for name, value in re.findall(r"(\w+) = (-?\d+)", said)}
        for root, order in re.findall(r"= (-?\d+), of order (\d+)", said):
            powers = [pow(int(root), k, int(symbols["q"])) for k in range(1, int(order) + 1)]
            assert powers.index(1) + 1 == int(order)
        for label, readings in (*in_c(section.code), *in_assembly(section.code)):
            if label not in NOT_A_NUMBER:
                assert worth(label, symbols) in readings, label
                labels.append(label)
            assert label != "padding" or readings == [0]
    return labels


@pytest.mark.parametrize("target", ["cortex-a72", "cortex-m4"])
@pytest.mark.parametrize(("chain", "wanted"), CHAINS)
def test_labels_are_worth_their_constants(target, chain, wanted):
    assert any(re.search(wanted, each) for each in checked_labels(source(built(target, *chain))))


@pytest.mark.parametrize("chain", [chain for chain, _ in CHAINS])
def test_labels_of_montgomerys_products_are_worth_their_constants(chain):
    assert checked_labels(source(built("avx2", *chain)))


@pytest.mark.parametrize("target", ["portable", "cortex-m4"])
def test_another_modulus_is_given_as_a_number(target):
    labels = checked_labels(source(built(target, 4591, "x^8 - x - 1", "schoolbook", kind="mul3")))
    assert "the modulus 3" in labels


@pytest.mark.parametrize(("right", "wrong"), [("w^", "w^1"), ("2^15", "2^14"), ("/ q", "/ 17")])
def test_a_wrong_label_is_noticed(right, wrong):
    with pytest.raises(AssertionError):
        checked_labels(source(built("cortex-a72", *CHAINS[0][0])).replace(right, wrong))


def test_no_constant_of_the_assembly_goes_without():
    generated = built("cortex-m4", *CHAINS[1][0])
    for stage, section in zip(
        generated.kernels[0].program.stages, sections(source(generated)), strict=True
    ):
        made = [each for each in stage.body if each.op.label == "constant" and each.immediates[0]]
        assert len(list(in_assembly(section.code))) == len(made) + sum(map(len, stage.table))


def test_kernels_share_a_long_table(monkeypatch):
    monkeypatch.setattr(files, "_SHORT_TABLE", 0)
    text = spec_text(7681, "x^16 + 1", ["cooley_tukey: 2", "schoolbook"])
    text += "  mul_small:" + text.partition("  mul:")[2]
    generated = generate(parse(text, "toy.yaml"), effort="quick")
    code = source(generated)
    assert code.count("constants = toy_mul_") > code.count("_constants[] =") > 0
    assert checked_labels(code)
    assert run_harness(generated).passed
