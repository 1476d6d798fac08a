"""Output is written whole or not at all, and `--check` says how it differs."""

import errno
import os
from pathlib import Path

import pytest

from ntrugen import Error, output


def snapshot(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_only_changed_files_are_touched(tmp_path):
    out = tmp_path / "new" / "out"
    output.write({out / "a.c": b"same", out / "a.h": b"old"}, out)
    (out / "mine.c").write_bytes(b"mine")
    os.utime(out / "a.c", (1, 1))
    output.write({out / "a.c": b"same", out / "a.h": b"new"}, out)
    assert snapshot(out) == {"a.c": b"same", "a.h": b"new", "mine.c": b"mine"}
    assert (out / "a.c").stat().st_mtime == 1
    assert (out / "a.h").stat().st_mode == (out / "mine.c").stat().st_mode


@pytest.mark.parametrize("victim", ["a.c", "a.h", "a.json"])
@pytest.mark.parametrize(
    ("failure", "raised"),
    [(OSError(errno.EIO, "I/O error"), Error), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_failure_part_way_is_undone(tmp_path, monkeypatch, victim, failure, raised):
    before = {"a.c": b"old c", "a.json": b"old json"}
    output.write({tmp_path / name: content for name, content in before.items()}, tmp_path)
    replace = os.replace

    def failing(source, destination):
        if destination.name == victim:
            raise failure
        replace(source, destination)

    monkeypatch.setattr(os, "replace", failing)
    with pytest.raises(raised):
        output.write({tmp_path / name: b"new" for name in ("a.c", "a.h", "a.json")}, tmp_path)
    assert snapshot(tmp_path) == before


def test_a_full_disk_leaves_no_new_folder(tmp_path, monkeypatch):
    def full(path, content):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", full)
    out = tmp_path / "new" / "out"
    with pytest.raises(Error, match="No space left"):
        output.write({out / "a.c": b"new"}, out)
    assert not list(tmp_path.iterdir())


def test_a_folder_in_the_way_stops_everything(tmp_path):
    (tmp_path / "a.h").mkdir()
    with pytest.raises(Error, match="not a regular file"):
        output.write({tmp_path / "a.c": b"", tmp_path / "a.h": b""}, tmp_path)
    assert not (tmp_path / "a.c").exists()


def test_bad_output_folders(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    for out, words in [("", "empty"), (tmp_path / "file" / "below", "file is not a folder")]:
        with pytest.raises(Error, match=words):
            output.folder(out, writable=False)
    monkeypatch.setattr(os, "access", lambda path, mode: False)  # chmod does not stop root
    assert output.folder(tmp_path, writable=False) == tmp_path
    with pytest.raises(Error, match="permission denied"):
        output.folder(tmp_path / "out", writable=True)


@pytest.mark.parametrize(
    ("present", "expected"),
    [
        (b"a\nb\nc\n", None),
        (b"a\nB\nc\n", "stale from line 2\n- B\n+ b"),
        (b"a\nc\n", "stale from line 2\n+ b"),
        (b"a\nb\nc\n\x1b\xff\n", "stale from line 4\n- ?\ufffd"),
        (b"a\r\nb\r\nc\r\n", "stale: only its line endings differ"),
        (b"x\n" * 9999, "stale from line 1\n- x\n- x\n- x\n- x\n+ a\n+ b\n+ c"),
    ],
    ids=["same", "changed", "dropped", "junk", "crlf", "long"],
)
def test_differences(tmp_path, present, expected):
    path, absent = tmp_path / "a.c", tmp_path / "a.h"
    path.write_bytes(present)
    found = output.differences({path: b"a\nb\nc\n", absent: b""})
    assert (found.get(path), found[absent]) == (expected, "missing")
