"""A KEM for several targets, in one folder."""

from dataclasses import replace

from ..bundle import Bundle, Forwarded, forwarding, guarded, joined, members, selection
from ..emit.generated import Origin
from ..emit.stamp import Stamp
from ..spec.model import Spec
from ..targets import ANYWHERE, target_named
from .budget import Limits, within_limits
from .folder import Kem, completed, for_target, for_users, stack_bytes, with_examples
from .schemes import OPERATIONS, Scheme
from .stack import Stack


def bundled_kem(scheme: Scheme, spec: Spec, bundle: Bundle, prefix: str, stamp: Stamp) -> Kem:
    build = _sharing if stamp.max_code else _apart
    return build(scheme, spec, bundle, prefix, stamp)


def _sharing(scheme: Scheme, spec: Spec, bundle: Bundle, prefix: str, stamp: Stamp) -> Kem:
    """Only the kernels differ. The code around them is the one that runs anywhere."""
    limits, vectors = Limits(stamp.max_code, stamp.max_stack), target_named(ANYWHERE).kem
    scheme, wanted = within_limits(scheme.on(ANYWHERE), spec, limits, bundle.targets, vectors)
    wanted = replace(wanted, name=f"{scheme.name}_ring")
    origin = Origin(wanted, bundle.word, f"{prefix}_ring", stamp.effort, stamp)
    rings = members(origin, bundle)
    kem = Kem(scheme, prefix, ANYWHERE, joined(origin, bundle, rings))
    return with_examples(completed(kem, stack_bytes(rings), stamp), stamp)


def _apart(scheme: Scheme, spec: Spec, bundle: Bundle, prefix: str, stamp: Stamp) -> Kem:
    """Each target has its own files, and its tag in their names."""
    name = scheme.name
    start = f'#include "{name}_targets.h"\n'
    files = for_users(scheme, prefix, stamp)
    headers = []
    stack: dict[str, Stack] = {}
    for target, choice in bundle.members:
        part = for_target(scheme, spec, target, prefix, stamp, f"_{choice.tag}")
        stack = {op: max(each, stack.get(op, each)) for op, each in part.stack.items()}
        for file, text in part.files.items():
            if file.endswith(".c"):
                banner, end, code = text.partition("*/\n")
                text = f"{banner}{end}\n{start}\n{guarded(code, prefix, choice)}"
            files[file] = text
        headers.append(f'#include "{name}_{choice.tag}_kem.h"\n')
    banner = stamp.banner([f"Part of the KEM {name}. It chooses the code for the machine."])
    functions = [_forwarded(prefix, operation) for operation in OPERATIONS]
    chosen = f'#include "{name}_kem.h"\n', selection(prefix, bundle)
    files[f"{name}_targets.h"] = "\n".join([f"{banner}\n", *chosen])
    parts = start, "".join(headers), forwarding(prefix, bundle, functions)
    files[f"{name}_kem.c"] = "\n".join([f"{banner}\n", *parts])
    return Kem(scheme, prefix, bundle.word, dict(sorted(files.items())), stack)


def _forwarded(prefix: str, operation: str) -> Forwarded:
    results, inputs = OPERATIONS[operation]
    parameters = [f"uint8_t *{each}" for each in results] + [f"const uint8_t *{x}" for x in inputs]
    signature = f"int {prefix}_{operation}({', '.join(parameters)})"
    return Forwarded(signature, operation, ", ".join(results + inputs), returns=True)
