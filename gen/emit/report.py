"""NAME.json: what was built, what was proved of it, and the hashes that tie the two together."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict

from ..machine import Stage
from ..spec.model import Spec, Target
from .kernel import ProvedKernel


def spec_hash(spec: Spec, kernels: Sequence[ProvedKernel]) -> str:
    """A hash of what the spec says, which its comments, layout and encoding do not change."""
    content = [spec.name, str(spec.ring), [_request(kernel) for kernel in kernels]]
    return _sha256(json.dumps(content, sort_keys=True))


def report(
    spec: Spec, target: Target, prefix: str, kernels: Sequence[ProvedKernel], c: str, header: str
) -> str:
    content = {
        "name": spec.name,
        "ring": str(spec.ring),
        "target": target,
        "prefix": prefix,
        "sha256": {"spec": spec_hash(spec, kernels), "c": _sha256(c), "h": _sha256(header)},
        "kernels": {kernel.contract.kind: _kernel(prefix, kernel) for kernel in kernels},
    }
    return json.dumps(content, indent=2) + "\n"


def _request(kernel: ProvedKernel) -> dict[str, object]:
    contract = kernel.contract
    return {
        "kind": contract.kind,
        "ring": str(contract.ring),
        "result": asdict(contract.result),
        "left": asdict(contract.left),
        "right": asdict(contract.right),
        "chain": kernel.chain,
    }


def _kernel(prefix: str, kernel: ProvedKernel) -> dict[str, object]:
    stages = kernel.program.stages
    return {
        "function": f"{prefix}_{kernel.contract.kind}",
        **_request(kernel),
        "proof": kernel.certificate.summary(),
        "scratch_bytes": 2 * kernel.program.scratch,
        "operations": _operations(stages),
        "stages": [
            {
                "name": stage.name,
                "rounds": stage.rounds,
                "bounds": bounds,
                "spill_bytes": 2 * stage.spill,
                "operations": _operations([stage]),
            }
            for stage, bounds in zip(stages, kernel.certificate.stage_bounds, strict=True)
        ],
    }


def _operations(stages: Iterable[Stage]) -> dict[str, int]:
    """How often each operation runs in one call."""
    counts: Counter[str] = Counter()
    for stage in stages:
        counts.update(each.op.label for each in stage.setup)
        for each in stage.body:
            counts[each.op.label] += stage.rounds
    return dict(sorted(counts.items()))


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
