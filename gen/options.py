"""Check what a command was given, before any long work and without loading the compiler."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from .effort import Effort
from .errors import Error, SpecError
from .targets import ALL, target_named

if TYPE_CHECKING:
    from .bundle import Bundle
    from .spec.model import Spec

StrPath = str | os.PathLike[str]

EFFORTS = ("quick", "full")
ADAPTERS = ("openssh", "pqclean", "supercop", "boringssl")
KEM_ADAPTERS = ("openssh", "liboqs", "supercop")

_ALL = "all"


def load_all(paths: StrPath | Iterable[StrPath]) -> list[Spec]:
    from .spec.files import expand, load

    specs: dict[str, Spec] = {}
    for spec in map(load, expand([paths] if isinstance(paths, str | os.PathLike) else paths)):
        # Some file systems ignore case, and so do include guards.
        first = specs.setdefault(spec.name.lower(), spec)
        if first is not spec:
            cause = f"the name `{spec.name}` is already taken by {first.place}"
            raise SpecError(cause, "Rename one, or build them into different folders.", spec.place)
    return list(specs.values())


def read_options(
    target: str | None, prefix: str | None, effort: Effort
) -> tuple[str | None, str | None]:
    from .spec.fields import read_option
    from .spec.names import read_name
    from .spec.reader import read_target

    check_effort(effort)
    if names_several(target):
        raise Error("only `build` and `kem` take several targets at once", "Name one target.")
    return read_option("target", target, read_target), read_option("prefix", prefix, read_name)


def names_several(target: object) -> bool:
    return isinstance(target, str) and ("," in target or target.strip().lower() == _ALL)


def read_bundle(text: str, own: str) -> Bundle:
    """`all`, or a list of targets. In `all`, the spec's `own` target stands for its kind."""
    from .bundle import Bundle
    from .spec.fields import read_option
    from .spec.reader import read_target

    everything = text.strip().lower() == _ALL
    words = ALL if everything else [word.strip() for word in text.split(",") if word.strip()]
    by_rank: dict[int, str] = {}
    for word in words:
        name = read_option("target", word, read_target) or own
        if (choice := target_named(name).choice) is None:
            raise Error(f"{name} cannot share its files with other targets", "Build it on its own.")
        if by_rank.setdefault(choice.rank, name) != name:
            cause = f"{by_rank[choice.rank]} and {name} run on the same machines"
            raise Error(cause, "Keep one of them.")
    if not by_rank:
        raise Error("the list of targets is empty", "Write one such as apple-m1,portable.")
    if everything and (choice := target_named(own).choice):
        by_rank[choice.rank] = own
    targets = tuple(name for _, name in sorted(by_rank.items()))
    return Bundle(_ALL if everything else ",".join(targets) + "," * (len(targets) == 1), targets)


def limited(spec: Spec, max_code: int | None) -> Spec:
    check_size("code", max_code)
    return replace(spec, max_code=max_code)


def check_size(what: str, size: int | None) -> None:
    if size is not None and (type(size) is not int or size < 1):
        raise Error(f"--max-{what} {size!r} is not a size", "Give it in bytes, such as 12288.")


def check_effort(effort: Effort) -> None:
    if effort not in EFFORTS:
        raise Error(f"unknown effort {effort!r}", f"Choose from: {', '.join(EFFORTS)}.")


def check_chains(specs: Iterable[Spec], target: str | None) -> None:
    """Plan every kernel, so that a bad chain in the last spec does not wait for the others."""
    from .canonical import spec_content
    from .plan import plan

    for spec in specs:
        for kernel in spec.kernels:
            plan(spec.ring, kernel.on(target or spec.target))
        spec_content(spec)  # which reads the steps of other targets too


def readable_specs(paths: Iterable[StrPath], targets: Iterable[str | None]) -> list[str]:
    """The spec files, each checked now so that a slip in the last does not wait for the first."""
    from .spec.files import expand, load

    files = expand(paths)
    specs = [load(file) for file in files]
    for target in targets:
        check_chains(specs, target)
    return files


def bench_choices(
    specs: StrPath | Iterable[StrPath], scheme: str | None, targets: str | Iterable[str]
) -> list[tuple[str | None, str | None]]:
    """Each spec with each target, checked. None is the scheme's own spec, or the spec's target."""
    paths = [specs] if isinstance(specs, str | os.PathLike) else list(specs)
    words = [targets] if isinstance(targets, str) else targets
    names = [*dict.fromkeys(read_options(word, None, "quick")[0] for word in words)] or [None]
    if scheme is not None and not paths:
        return [(None, name) for name in names]
    return [(file, name) for file in readable_specs(paths, names) for name in names]
