"""What a chain costs: estimated from its program, or measured on its compiled code."""

from dataclasses import replace

from ..effort import Effort
from ..errors import Error, ToolError
from ..lower import TooDeep
from ..pipeline import generate, unproved
from ..spec import parse
from ..targets import target_named
from ..targets.prices import Figures

FILE = "explore"  # what refusals call the text of a candidate


def estimated(text: str) -> Figures | Error:
    """Lower the spec's one kernel, without the long searches and without a proof."""
    try:
        spec = parse(text, FILE)
        try:
            (program,) = unproved(spec)
        except TooDeep as deep:  # its figures with the least stack still tell what to allow
            kernel = replace(spec.kernels[0], max_stack=deep.size)
            (program,) = unproved(replace(spec, kernels=(kernel,)))
        return target_named(spec.target).prices.estimate(program)
    except Error as refusal:
        return Error(refusal.cause, refusal.remedy)  # its traceback would keep the graph alive


def proved(text: str, effort: Effort, compiled: bool) -> Figures:
    """Build the spec's one kernel as `build` would."""
    generated = generate(parse(text, FILE), effort=effort)
    target = target_named(generated.target)
    if compiled:
        return target.measure(generated)
    return target.prices.estimate(generated.kernels[0].program)


def can_measure(target: str) -> bool:
    """Not without the [arm] extra."""
    try:
        target_named(target).require_measuring()
    except ToolError:
        return False
    return True
