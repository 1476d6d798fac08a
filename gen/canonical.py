"""What a spec says, in one spelling.

It holds all that can change the code, and nothing of how the spec was written: no comment, place,
anchor or shorthand. So it identifies a spec in the output, and can be the key of a cache.
"""

import hashlib
import json
from dataclasses import asdict
from fractions import Fraction

from .polynomial import Polynomial
from .spec.model import Chain, Choice, Kernel, Spec
from .transforms import transform_of
from .transforms.base import Transform


def spec_hash(spec: Spec) -> str:
    return hashlib.sha256(json.dumps(spec_content(spec), sort_keys=True).encode()).hexdigest()


def spec_content(spec: Spec) -> dict[str, object]:
    """Plain data, fit for JSON. A step that cannot be read is refused, as the planner would."""
    return {
        "name": spec.name,
        "ring": str(spec.ring),
        "target": spec.target,
        "kernels": [kernel_content(kernel) for kernel in spec.kernels],
    }


def kernel_content(kernel: Kernel) -> dict[str, object]:
    """It takes the spec's ring as well to fix the code: the contract of `mul3` does not hold q."""
    content: dict[str, object] = {
        "contract": asdict(kernel.contract),
        "chain": _chain(kernel.chain),
        "max_code": kernel.max_code,
    }
    content |= {"max_stack": kernel.max_stack} if kernel.max_stack else {}
    variants = {each.target: [_chain(each.chain), each.max_code] for each in kernel.variants}
    return {**content, "variants": variants} if variants else content


def _chain(chain: Chain) -> list[object]:
    steps: list[object] = []
    for step in chain:
        if isinstance(step, Choice):
            steps.append({"first_of": [_chain(branch) for branch in step.branches]})
        else:
            steps += map(_step, transform_of(step).layers())
    return steps


def _step(transform: Transform) -> object:
    """Without defaults, so that giving a transform one more optional argument changes no hash."""
    fields = type(transform).model_fields
    given = {name: _value(value) for name, value in transform if value != fields[name].default}
    return {transform.name: given}


def _value(value: object) -> object:
    if isinstance(value, tuple):
        return [_value(item) for item in value]
    return str(value) if isinstance(value, Fraction | Polynomial) else value
