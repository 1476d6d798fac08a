"""All that version 0.1.0 offered is still there. The record is never written again."""

import json
import os
from pathlib import Path
from types import SimpleNamespace

import pytest

from ntrugen import api
from tests.released.interface import PARTS, toy
from tests.support.commands import run, run_apart

RELEASED = json.loads(Path(__file__).with_name("interface.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("part", RELEASED)
def test_nothing_is_gone(part):
    facts = set(PARTS[part]())
    for fact in RELEASED[part]:
        subject, requires, _ = fact.partition(" requires ")
        needs_less = requires and f"{subject} requires []" in facts
        assert fact in facts or needs_less


def test_a_function_outlives_the_import_of_its_folder():
    program = "import ntrugen.explore; assert callable(ntrugen.explore)"
    assert run_apart("--version", before=program).returncode == 0


def test_exit_codes_of_a_build(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    build = f"build --effort quick --spec {toy(tmp_path, q=16).name}"
    lines = [f"{build} --check", build, f"{build} --check", f"{build} none.yaml", f"{build} --no"]
    assert [run(line).exit_code for line in lines] == [1, 0, 0, 2, 2]


@pytest.mark.parametrize(
    ("command", "function", "result", "code"),
    [
        ("test", "test", {"passed": True}, 0),
        ("test", "test", {"passed": False}, 1),
        ("prove", "prove_object", {"verdict": "proved"}, 0),
        ("prove", "prove_object", {"verdict": "wrong"}, 1),
        ("prove", "prove_object", {"verdict": "could not prove"}, 3),
        ("explain", "explain", None, 130),
    ],
)
def test_exit_codes_of_verdicts(tmp_path, monkeypatch, command, function, result, code):
    def answer(*arguments, **options):
        if result is None:
            raise KeyboardInterrupt
        return SimpleNamespace(**result)

    monkeypatch.setattr(api, function, answer)
    assert run([command, "--spec", str(toy(tmp_path))]).exit_code == code


def test_the_exit_code_of_a_closed_pipe():
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb") as pipe:
        assert run_apart("list", stdout=pipe).returncode == 141
