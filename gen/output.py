"""Put generated files on disk, all of them or none, or say how the disk differs."""

import os
import shutil
from contextlib import ExitStack, suppress
from difflib import SequenceMatcher
from itertools import zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory

from .errors import ToolError

_WINDOW = 200  # lines compared after the first that differs
_SHOWN = 4  # lines of each side
_WIDTH = 120


def folder(out: str | os.PathLike[str], *, writable: bool) -> Path:
    """The output folder, which need not exist yet. A bad one is refused before a long build."""
    remedy = "Choose another output folder."
    if not os.fspath(out):
        raise ToolError("the name of the output folder is empty", "Use . for the current folder.")
    path = Path(out)
    nearest = next(part for part in (path, *path.parents) if os.path.lexists(part))
    if not os.path.isdir(nearest):
        raise ToolError(f"{nearest} is not a folder", remedy)
    if writable and not os.access(nearest, os.W_OK | os.X_OK):
        raise ToolError(f"cannot write to {nearest}: permission denied", remedy)
    return path


def file(name: str | os.PathLike[str]) -> Path:
    """Where one output file goes, past any links. A bad place is refused before a long build."""
    if not os.path.basename(name):
        raise ToolError(f"{os.fspath(name)!r} is not the name of a file", "Add a file name.")
    _read(Path(name))  # refuses a folder or a device
    path = Path(os.path.realpath(name))
    folder(path.parent, writable=True)
    return path


def write(files: dict[Path, bytes], out: Path) -> None:
    """Files that already hold the right bytes keep their dates, so that `make` leaves them be.

    They may lie in subfolders of `out`, but no two may have the same name.
    """
    changed = {path: content for path, content in files.items() if _read(path) != content}
    if not changed:
        return
    try:
        with ExitStack() as undo:
            for parent in sorted({parent for path in changed for parent in path.parents}):
                if not parent.exists():
                    parent.mkdir(exist_ok=True)
                    undo.callback(_remove_if_empty, parent)
            with TemporaryDirectory(prefix=".ntrugen-", dir=out) as staging:
                _swap_in(changed, Path(staging))
            undo.pop_all()
    except OSError as error:
        cause = f"cannot write to {out}: {error.strerror}"
        raise ToolError(cause, "Check its permissions and free space. Nothing changed.") from None


def _swap_in(files: dict[Path, bytes], staging: Path) -> None:
    """Everything that needs disk space comes first. What is left is renames, which are undone."""
    for path, content in files.items():
        (staging / path.name).write_bytes(content)
    with ExitStack() as undo:
        for path in files:
            if os.path.lexists(path):
                backup = staging / f"{path.name}.old"
                shutil.copy2(path, backup, follow_symlinks=False)
                undo.callback(_restore, backup, path)
            else:
                undo.callback(path.unlink, missing_ok=True)
        for path in files:
            os.replace(staging / path.name, path)
        undo.pop_all()


def _restore(backup: Path, path: Path) -> None:
    if not backup.with_name(path.name).exists():  # the new file has left the staging folder
        os.replace(backup, path)


def _remove_if_empty(path: Path) -> None:
    with suppress(OSError):
        path.rmdir()


def differences(files: dict[Path, bytes]) -> dict[Path, str]:
    found = {}
    for path, content in files.items():
        present = _read(path)
        if present is None:
            found[path] = "missing"
        elif present != content:
            found[path] = _diff(present, content)
    return found


def _diff(present: bytes, wanted: bytes) -> str:
    """The first change only: after it, a rescheduled kernel differs on nearly every line."""
    old, new = present.splitlines(), wanted.splitlines()
    if old == new:
        return "stale: only its line endings differ"
    first = next(index for index, (a, b) in enumerate(zip_longest(old, new)) if a != b)
    old, new = old[first : first + _WINDOW], new[first : first + _WINDOW]
    opcodes = SequenceMatcher(None, old, new).get_opcodes()
    _, _, old_end, _, new_end = opcodes[0]
    lines = [f"stale from line {first + 1}"]
    for sign, block in (("-", old[:old_end]), ("+", new[:new_end])):
        lines += (f"{sign} {_printable(line[:_WIDTH])}" for line in block[:_SHOWN])
    return "\n".join(lines)


def _printable(line: bytes) -> str:
    return "".join(char if char.isprintable() else "?" for char in line.decode(errors="replace"))


def _read(path: Path) -> bytes | None:
    try:
        if path.exists() and not path.is_file():
            raise ToolError(f"{path} is not a regular file", "Move it out of the way.")
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        cause = f"cannot read {path}: {error.strerror}"
        raise ToolError(cause, "Check the path and its permissions.") from None
