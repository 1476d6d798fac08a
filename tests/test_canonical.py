"""A spec's hash follows all that the spec says, and nothing of how it is written."""

import json
from dataclasses import fields, replace

import pytest

from ntrugen.canonical import kernel_content, spec_content, spec_hash
from ntrugen.contract import Shape
from ntrugen.pipeline import generate
from ntrugen.spec import load, parse
from ntrugen.spec.model import Kernel, Spec, Variant
from ntrugen.transforms import transforms
from tests.support.chains import spec_text

SPEC = """\
version: 1
name: toy
ring: {q: 4591, modulus: x^16 + 1}
kernels:
  mul:
    chain: &main
      - first_of: [[bruun: 1229, karatsuba], [toom: {points: [0, 1/2, inf]}], []]
      - cooley_tukey: [2, 3]
      - schoolbook
  mul_small: {chain: *main, ranges: {g: [-1, 1]}, max_code: 4096}
"""
LONGHAND = """[first_of: [[bruun: 1229, karatsuba], [toom: {points: [0, 1/2, inf]}], []],
    cooley_tukey: [2, 3], schoolbook]"""

# Two values for each argument of any step. Neither is a default.
VALUES = {
    "alpha": (5, [5, 7]),
    "block": (4, 8),
    "dimensions": ([2, 3], [3, 2]),
    "factors": (["x^2 + 1", "x^2 + 2"], ["x^2 + 2", "x^2 + 1"]),
    "generator": (2, 3),
    "low": (0, 8),
    "modulus": ("x^8 - 1", "x^8 + 1"),
    "order": (4, 8),
    "points": ([0, 1, "inf"], [0, "inf", 1]),
    "prime": (3, 5),
    "radix": (3, 5),
    "root": (2, 3),
    "size": (16, 32),
    "ways": (3, 4),
}


def hash_of(text):
    return spec_hash(parse(text, "toy.yaml"))


def edited(old, new):
    assert old in SPEC
    return SPEC.replace(old, new, 1)


def hash_of_step(name, arguments):
    return hash_of(spec_text(17, "x^8 + 1", [json.dumps({name: arguments})]))


def test_every_step_and_every_argument_counts():
    hashes = []
    for name, kind in transforms().items():
        given = {key: VALUES[key][0] for key in kind.model_fields}
        variants = [given]
        for key, field in kind.model_fields.items():
            variants.append(given | {key: VALUES[key][1]})
            if not field.is_required():
                variants.append({other: given[other] for other in given if other != key})
        hashes += [hash_of_step(name, arguments) for arguments in variants]
    assert len(set(hashes)) == len(hashes) > 3 * len(transforms())


@pytest.mark.parametrize("name", [name for name, kind in transforms().items() if kind.shorthand])
def test_shorthand_is_longhand(name):
    key = transforms()[name].shorthand
    assert hash_of_step(name, VALUES[key][0]) == hash_of_step(name, {key: VALUES[key][0]})


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("toy", "other"),
        ("4591", "4621"),
        ("x^16 + 1", "x^16 - 1"),
        ("kernels:", "target: portable\nkernels:"),
        ("  mul:", "  mul3:"),
        ("[-1, 1]", "[-1, 2]"),
        ("[-1, 1]", "[0, 1]"),
        ("g: [-1, 1]", "g: [-1, 1], f: [0, 9]"),
        ("4096", "8192"),
        (", max_code: 4096", ""),
        ("max_code: 4096", "max_code: 4096, max_stack: 4096"),
        ("1229", "-1229"),
        ("1/2", "2"),
        ("[2, 3]", "[3, 2]"),
        (", []]", "]"),
        ("karatsuba], [toom", "karatsuba, toom"),
        ("[bruun: 1229, karatsuba]", "[karatsuba, bruun: 1229]"),
        ("[[bruun", "[[], [bruun"),
        ("*main", "schoolbook"),
    ],
)
def test_what_the_spec_says_counts(old, new):
    assert hash_of(edited(old, new)) != hash_of(SPEC)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("name: toy", "# A note.\n\nName:   'toy'  # another"),
        ("{q: 4591, modulus: x^16 + 1}", "\n  modulus: 1 + T**16\n  q: 0x11ef"),
        ("kernels:", "target: Cortex_A72\nkernels:"),
        ("*main", LONGHAND),
        ("1229", "{alpha: [1229]}"),
        ("karatsuba", "Karatsuba: {ways: 2}"),
        ("[toom: {points: [0, 1/2, inf]}]", "toom: {points: [0, 0.5, ∞]}"),
        ("[2, 3]", "6"),
        ("[2, 3]", "2\n      - Cooley-Tukey: 3"),
        ("g: [-1, 1]", "g: [-1, 1], f: [-2295, 2295]"),
        ("4096", "2^12"),
    ],
)
def test_how_it_is_written_does_not_count(old, new):
    assert hash_of(edited(old, new)) == hash_of(SPEC)


def test_nor_do_the_file_and_its_encoding(tmp_path):
    path = tmp_path / "elsewhere.yml"
    path.write_text(SPEC, encoding="utf-16", newline="\r\n")
    assert spec_hash(load(path)) == hash_of(SPEC)


def test_no_field_of_the_model_is_forgotten():
    spec = parse(SPEC, "toy.yaml")
    kernel = spec.kernels[0]
    # A command's limit is in the banner, and reaches the content of each kernel by `within`.
    no_part = {"place", "file", "max_code"}
    assert {field.name for field in fields(Spec)} == {*spec_content(spec), *no_part}
    assert kernel_content(kernel.within(8)) != kernel_content(kernel)
    kernel = replace(kernel, variants=(Variant("portable", kernel.chain, 9, kernel.place),))
    assert {field.name for field in fields(Kernel)} == {
        *kernel_content(kernel.within_stack(99)),
        "place",
        "limited_by",
    }
    shaped = replace(kernel.contract, shape=Shape(2, 1))
    assert kernel_content(replace(kernel, contract=shaped)) != kernel_content(kernel)


def test_the_output_carries_the_hash():
    spec = parse(spec_text(17, "x^8 + 1", ["schoolbook"]), "toy.yaml")
    files = generate(spec, target="portable", effort="quick").files
    assert json.loads(files["toy.json"])["sha256"]["spec"] == spec_hash(spec)
    assert spec_hash(spec) in files["toy.c"] and spec_hash(spec) in files["toy.h"]
