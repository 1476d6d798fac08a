"""Each file says where it came from, and `--check` says first what has changed since."""

import json
import re
import shlex
import subprocess
import tomllib
from collections import Counter
from pathlib import Path

import pytest

import ntrugen
from ntrugen import pipeline
from ntrugen.emit.generated import Generated
from ntrugen.emit.stamp import LICENCE, Stamp
from ntrugen.kem import folder as kem_folder
from ntrugen.spec import load
from ntrugen.version import VERSION
from tests.support.chains import spec_text
from tests.support.commands import run

ROOT = Path(__file__).parents[2]
TOY = spec_text(17, "x^8 + 1", ["schoolbook"])


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("toy.yaml").write_text(TOY)


@pytest.fixture
def only_banners(monkeypatch):
    """For real rings, whose kernels take too long."""

    def generate(spec, *, target=None, prefix=None, effort="full", part_of=None):
        origin = pipeline.Origin(spec, target or spec.target, prefix or spec.name, effort, part_of)
        files = {f"{spec.name}.h": origin.stamp.banner([origin.prefix])}
        return Generated(spec, origin.prefix, origin.target, files)

    monkeypatch.setattr(pipeline, "generate", generate)
    monkeypatch.setattr("ntrugen.cache.Entry.write", lambda *_: None)
    monkeypatch.setattr(kem_folder, "generate", generate)
    monkeypatch.setattr(kem_folder, "stack_bytes", lambda _: Counter())
    monkeypatch.setattr(kem_folder, "fill", lambda _, **values: values["banner"])


def command_in(text):
    (command,) = re.findall(r"(?m)^(?: \*|#| )   (ntrugen .*)", text)
    return command


def as_a_shell_reads(command):
    script = f'ntrugen() {{ printf "%s\\0" "$@"; }}; {command}'
    done = subprocess.run(["sh", "-c", script], capture_output=True, check=True)
    return done.stdout.decode().split("\0")[:-1]


def contents(folder):
    files = (path for path in Path(folder).rglob("*.*") if path.suffix != ".yaml")
    return {str(path.relative_to(folder)): path.read_text() for path in files}


def test_the_project_has_one_version_and_one_licence():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    assert project["tool"]["setuptools"]["dynamic"]["version"]["attr"] == "ntrugen.version.VERSION"
    assert project["project"]["license"] == LICENCE


@pytest.mark.parametrize(
    "options", ["--effort quick", "--target portable --prefix own", "--target cortex-m4"]
)
def test_the_command_in_a_file_makes_it_again(options):
    Path("in").mkdir()
    for place in ("in", "."):
        Path(place, "it's a $toy.yml").write_text(TOY)
    assert run(f"""build --spec "in/it's a $toy.yml" --out first {options}""").exit_code == 0
    first = contents("first")
    report = json.loads(first["toy.json"])
    for text in (first["toy.h"], first.get("toy.c") or first["toy.S"]):
        assert command_in(text) == report["command"]
        assert text.splitlines()[1] == " * SPDX-License-Identifier: MIT-0"
        said = f"ntrugen {VERSION} for the target {report['target']}, at {report['effort']} effort"
        assert said in text
    assert report["version"] == VERSION
    assert run(shlex.join(as_a_shell_reads(report["command"]))).exit_code == 0
    assert contents("out") == first


@pytest.mark.parametrize("name", ["a b.yaml", "*??/", "-é\\\n%s'\".yaml", "$(x)`y`;#"])
def test_a_files_name_stays_text(name):
    banner = Stamp("portable", "quick", name).banner([])
    assert as_a_shell_reads(command_in(banner))[:3] == ["build", "--spec", name]
    assert banner.isascii() and banner.count("*/") == 1 and "??" not in banner


def test_a_spec_has_one_name_however_it_is_given():
    given = ["sntrup761", "sntrup761.yaml", "ntrulpr761", ROOT / "specs" / "sntrup761.yaml"]
    assert {load(each).file for each in given} == {"sntrup761.yaml"}


def test_the_files_of_a_kem_give_its_command(only_banners, monkeypatch):
    line = "kem ntruhps2048509 --out . --target portable --effort quick"
    ntrugen.build_kem("ntruhps2048509", "usual", target="portable", effort="quick")
    assert set(map(command_in, contents("usual").values())) == {f"ntrugen {line}"}

    Path("own").mkdir()
    Path("own/my.yaml").write_text(spec_text(2048, "x^509 - 1", ["schoolbook"]))
    ntrugen.build_kem("ntruhps2048509", "first", spec="own/my.yaml", prefix="p")
    first = contents("first")
    (command,) = set(map(command_in, first.values()))
    monkeypatch.chdir("own")
    assert run(command.removeprefix("ntrugen ")).exit_code == 0
    assert contents(".") == first and "--spec my.yaml" in command


def test_a_wrapper_gives_its_command_and_a_check_names_its_host(only_banners):
    ntrugen.build("sntrup761", "first", adapter="pqclean", prefix="P", effort="quick")
    command = command_in(contents("first")["sntrup761_pqclean.c"])
    assert run(command.removeprefix("ntrugen ")).exit_code == 0
    assert contents("out") == contents("first")

    def complaints(adapter):
        return list(
            ntrugen.check("sntrup761", adapter=adapter, prefix="P", effort="quick").values()
        )

    assert complaints(None) == []
    other = "made with --adapter pqclean, but checked with --adapter openssh\nmissing"
    assert complaints("openssh") == [other]
    Path("out/sntrup761_pqclean.c").unlink()
    none = "made without --adapter, but checked with --adapter pqclean\nmissing"
    assert complaints("pqclean") == [none]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--effort full", "made with --effort quick, but checked with --effort full"),
        ("--prefix p", "made without --prefix, but checked with --prefix p"),
        ("--target cortex-m4", "made with --target portable, but checked with --target cortex-m4"),
    ],
)
def test_a_check_names_the_option_first(options, cause):
    line = "build --spec toy.yaml --target portable --effort quick"
    assert run(line).exit_code == 0
    result = run(f"{line} {options} --check")
    assert result.exit_code == 1
    assert result.stdout.splitlines()[0].endswith(f": {cause}")
    assert result.stdout.count(cause) == 3


@pytest.mark.parametrize(
    ("banner", "earlier"),
    [
        ("Generated by ntrugen 0.1.9 for the target portable", "0.1.9"),
        ("Generated by ntrugen. Do not edit.", "0.1.0, which stated no version"),
        ("Written by hand.", None),
    ],
)
def test_a_check_names_the_version_first(banner, earlier):
    for path in ntrugen.build("toy.yaml", effort="quick")[:2]:
        path.write_text(f"/*\n * {banner}\n */\n")
    first, _ = ntrugen.check("toy.yaml", effort="quick").values()
    cause = f"made by ntrugen {earlier}, but this is ntrugen {VERSION}\n" if earlier else ""
    assert first.startswith(f"{cause}stale from line 2")


def test_an_edited_spec_is_not_blamed_on_an_option():
    ntrugen.build("toy.yaml", effort="quick")
    Path("toy.yaml").write_text(TOY.replace("+ 1", "- 1"))
    found = ntrugen.check("toy.yaml", effort="quick")
    assert [text[:15] for text in found.values()] == ["stale from line"] * 3
