"""Code for several targets under one set of names, with the C that chooses among them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from .effort import Effort
from .emit.common import banner, declaration
from .emit.generated import Generated, Origin
from .emit.report import report_of
from .emit.text import fill
from .pipeline import generate
from .spec.model import Spec
from .targets import target_named
from .targets.target import Choice


@dataclass(frozen=True)
class Bundle:
    word: str  # as the command has it
    targets: tuple[str, ...]  # the first that suits a machine runs on it

    @property
    def choices(self) -> list[Choice]:
        return [choice for name in self.targets if (choice := target_named(name).choice)]

    @property
    def members(self) -> list[tuple[str, Choice]]:
        return list(zip(self.targets, self.choices, strict=True))

    def __str__(self) -> str:
        return self.word


@dataclass(frozen=True)
class Forwarded:
    """A function that calls its like for one of the targets."""

    signature: str
    name: str  # without the prefix
    arguments: str
    returns: bool = False


def bundled_kernels(
    spec: Spec, bundle: Bundle, prefix: str | None, effort: Effort
) -> dict[str, str]:
    """NAME.c, NAME.h and NAME.json, as for one target."""
    origin = Origin(spec, bundle.word, prefix or spec.name, effort)
    return joined(origin, bundle, members(origin, bundle))


def members(origin: Origin, bundle: Bundle) -> list[Generated]:
    """For each target, with its tag in the names."""
    return [
        generate(
            origin.spec,
            target=target,
            prefix=f"{origin.prefix}_{choice.tag}",
            effort=origin.effort,
            part_of=origin.stamp,
        )
        for target, choice in bundle.members
    ]


def joined(origin: Origin, bundle: Bundle, generated: Sequence[Generated]) -> dict[str, str]:
    spec, parts = origin.spec, dict(zip(bundle.choices, generated, strict=True))
    contracts = [kernel.contract for kernel in spec.kernels]
    declared = [declaration(origin.prefix, contract) for contract in contracts]
    functions = [
        Forwarded(each.signature, c.name, f"{c.result.name}, {c.left.name}, {c.right.name}")
        for each, c in zip(declared, contracts, strict=True)
    ]
    values = {"banner": banner(origin), "prefix": origin.prefix, "drivers": declared}
    sections = (
        guarded(part.files[f"{spec.name}.c"].removeprefix(banner(origin)), origin.prefix, choice)
        for choice, part in parts.items()
    )
    header = fill("header.h.j2", **values)
    code = (
        header,
        selection(origin.prefix, bundle),
        *sections,
        forwarding(origin.prefix, bundle, functions),
    )
    texts = {"c": "\n".join(code), "h": header}
    reports = {
        p.target: json.loads(p.files[f"{spec.name}.json"])["kernels"] for p in parts.values()
    }
    texts["json"] = report_of(origin, texts, targets=reports)
    return {f"{spec.name}.{suffix}": text for suffix, text in texts.items()}


def selection(prefix: str, bundle: Bundle) -> str:
    """Defines PREFIX_WITH_TAG for each target whose code is to be compiled."""
    return fill("selection.j2", prefix=prefix, choices=bundle.choices)


def guarded(code: str, prefix: str, choice: Choice) -> str:
    return f"#ifdef {prefix}_WITH_{choice.tag.upper()}\n\n{code.strip()}\n\n#endif\n"


def forwarding(prefix: str, bundle: Bundle, functions: Sequence[Forwarded]) -> str:
    return fill("forwarding.j2", prefix=prefix, choices=bundle.choices, functions=functions)
