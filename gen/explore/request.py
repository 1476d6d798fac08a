"""What to search for, from the options of the command. A bad one is refused before any work."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import get_args

from ..contract import SINGLE, Kind, Ring, Shape
from ..effort import Effort
from ..errors import Error
from ..spec import suggest
from ..spec.fields import read_option
from ..spec.names import read_name
from ..spec.reader import read_shape, read_target
from ..spec.rings import read_ring
from ..spec.text import normalise, plain, quote
from ..targets import DEFAULT

MAX_TOP = 20
MAX_JOBS = 64


@dataclass(frozen=True)
class Request:
    name: str
    ring: Ring
    kinds: tuple[Kind, ...]
    target: str
    effort: Effort
    top: int
    max_stack: int | None
    max_code: int | None
    jobs: int
    shape: Shape = SINGLE


def read_request(
    ring: str | None,
    q: int | str | None,
    modulus: str | None,
    name: str | None,
    kernels: str | Iterable[str],
    target: str | None,
    effort: Effort,
    top: int,
    max_stack: int | None,
    max_code: int | None,
    jobs: int,
    shape: str | Sequence[int] | None = None,
) -> Request:
    found = read_ring(ring, q, modulus)
    _check_count("top", top, MAX_TOP)
    _check_count("jobs", jobs, MAX_JOBS)
    for option, limit in (("max-stack", max_stack), ("max-code", max_code)):
        if limit is not None:
            _check_count(option, limit, 1 << 31)
    return Request(
        read_option("name", name, read_name) or found.name,
        found.ring,
        _kinds(kernels) or found.kinds,
        read_option("target", target, read_target) or DEFAULT,
        effort,
        top,
        max_stack,
        max_code,
        jobs,
        read_option("shape", shape, lambda value: _shape(value, found.ring)) or SINGLE,
    )


def _shape(value: object, ring: Ring) -> Shape:
    """As text, it may be typed 3,2 or 3x2, or as in a spec."""
    if isinstance(value, str):
        value = re.split(r"\s*[,x× ]\s*", plain(value).lower().strip("[] "))
    return read_shape(value, ring)


def _kinds(kernels: str | Iterable[str]) -> tuple[Kind, ...]:
    known: tuple[Kind, ...] = get_args(Kind)
    wanted = [normalise(word) for word in ([kernels] if isinstance(kernels, str) else kernels)]
    for word in wanted:
        if word not in known:
            raise Error(f"there is no kernel {quote(word)}", suggest(word, known))
    return tuple(kind for kind in known if kind in wanted)


def _check_count(option: str, value: int, most: int) -> None:
    if not isinstance(value, int) or not 1 <= value <= most:
        raise Error(f"{option}: {quote(value)} is out of range", f"Choose from 1 to {most:,}.")
