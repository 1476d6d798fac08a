"""Find spec files, the user's and the bundled ones, and read them."""

import os
from importlib.resources import files
from pathlib import Path

from ..errors import Place, SpecError
from .fields import suggest
from .model import Spec
from .reader import parse
from .text import decode

MAX_BYTES = 2**20

_SUFFIXES = (".yaml", ".yml")


def bundled() -> dict[str, Path]:
    """The specs that come with ntrugen, by the name that stands for each."""
    folder = Path(str(files("ntrugen.specs")))
    return dict(sorted((path.stem, path) for path in folder.rglob("*.yaml")))


def expand(path: str | os.PathLike[str]) -> list[Path]:
    """The spec files in a folder and its subfolders, or else just the path."""
    path = Path(path)
    if not os.path.isdir(path):
        return [path]
    found = sorted(
        file
        for file in path.rglob("*")
        if file.suffix.lower() in _SUFFIXES
        and not file.is_dir()
        and not any(part.startswith(".") for part in file.relative_to(path).parts)
    )
    if not found:
        cause = f"{path}: this folder holds no .yaml or .yml file"
        raise SpecError(cause, "Name a spec, or a folder of specs.")
    return found


def load(path: str | os.PathLike[str]) -> Spec:
    """Read a spec file. A path that does not exist may be the name of a bundled spec."""
    file = os.fspath(path)
    try:
        with open(_locate(file), "rb") as stream:
            content = stream.read(MAX_BYTES + 1)
    except IsADirectoryError:
        raise SpecError(f"{file}: this is a folder", "Name one spec file in it.") from None
    except OSError as error:
        cause = f"{file}: cannot read this spec: {error.strerror}"
        raise SpecError(cause, "Check the path and its permissions.") from None
    if len(content) > MAX_BYTES:
        remedy = "Check that this is the right file: a spec has a few dozen lines."
        raise SpecError("the file is larger than 1 MiB", remedy, Place(file, 1))
    return parse(decode(content, file), file)


def _locate(file: str) -> Path:
    if os.path.lexists(file):
        return Path(file)
    specs, name = bundled(), file.removesuffix(".yaml")
    if name in specs:
        return specs[name]
    remedy = "Check the path."
    if specs and not os.path.dirname(file):
        remedy = f"Check the path, or name a bundled spec. {suggest(name, specs)}"
    raise SpecError(f"{file}: no such spec", remedy)
