"""The generated kernels that a scheme calls."""

from dataclasses import replace

from ..contract import Contract, Kind
from ..errors import SpecError
from ..spec.model import Kernel, Spec
from .schemes import Scheme


def ring_spec(scheme: Scheme, spec: Spec) -> Spec:
    """The kernels that the scheme calls, with the spec's chains and its own contracts."""
    if spec.ring != scheme.ring:
        raise SpecError(
            f"{scheme.name} works in {scheme.ring}, but this spec is for {spec.ring}",
            f"Give a spec for that ring, or leave it out to use `{scheme.spec}`.",
            spec.place,
        )
    kernels = tuple(_kernel(spec, contract) for contract in scheme.contracts)
    if scheme.jumps:
        kernels += tuple(scheme.jumps.kernels(scheme.q, scheme.padded))
    return replace(spec, kernels=kernels)


def _kernel(spec: Spec, contract: Contract) -> Kernel:
    """A chain for wider operands serves narrower ones too."""
    given, kind = {kernel.contract.kind: kernel for kernel in spec.kernels}, contract.kind
    stand_ins: list[Kind] = ["mul3", "mul_small", "mul"]
    for each in stand_ins[stand_ins.index(kind) :]:
        if each in given:
            return replace(given[each], contract=contract)
    raise SpecError(f"the KEM needs a `{kind}` kernel", "Add one under `kernels`.", spec.place)
