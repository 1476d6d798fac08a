"""Chains, written as a spec. The search reads its own candidates back from this text."""

from collections.abc import Iterator, Mapping
from textwrap import wrap

from ..contract import SINGLE, Kind
from ..targets import DEFAULT
from .designs import Steps, listed
from .request import Request

_WIDTH = 100
_INDENT = " " * 6


def spec_text(request: Request, chains: Mapping[Kind, Steps], comment: str = "") -> str:
    lines = [f"# {line}" for line in wrap(comment, _WIDTH - 2)]
    # YAML reads the word null as nothing.
    name = f'"{request.name}"' if request.name.lower() == "null" else request.name
    lines += ["version: 1", f"name: {name}", "ring:", f"  q: {request.ring.q}"]
    lines += _wrapped(f"modulus: {request.ring.modulus}", "  ")
    lines += [] if request.target == DEFAULT else [f"target: {request.target}"]
    lines.append("kernels:")
    for kind, steps in chains.items():
        first, *others = (each for each in chains if chains[each] == steps)
        lines.append(f"  {kind}:")
        lines += [f"    shape: {listed(request.shape)}"] * (request.shape != SINGLE)
        lines += [f"    max_code: {request.max_code}"] if request.max_code else []
        lines += [f"    max_stack: {request.max_stack}"] if request.max_stack else []
        if kind == first:
            lines += [f"    chain: &{kind}" if others else "    chain:", *_chain(steps)]
        else:
            lines.append(f"    chain: *{first}")
    return "\n".join(lines) + "\n"


def _chain(steps: Steps) -> Iterator[str]:
    for step in steps:
        yield from (f"{_INDENT}# {line}" for line in wrap(step.note, _WIDTH - len(_INDENT) - 2))
        yield from _wrapped(f"- {step.text}", _INDENT)


def _wrapped(text: str, indent: str) -> list[str]:
    further = indent + " " * 4
    return wrap(
        text, _WIDTH, initial_indent=indent, subsequent_indent=further, break_on_hyphens=False
    )
