"""What is said of a chain that is too large: its size, and its largest stage."""

from collections import Counter
from collections.abc import Iterable
from fractions import Fraction
from itertools import chain
from math import ceil, prod
from typing import Any

from ..algebra.graph import MAX_NODES, Node, TooLarge, computed_for
from ..errors import SpecError
from ..plan import Plan
from ..purpose import Way
from ..spec.model import Kernel
from .candidate import Candidate

# More than the largest graph has lanes, so that only products of padding can make up this many.
MAX_PRODUCTS = 4_000_000

_WORTH_COUNTING = 2  # times the limit. A longer program is slow to make, and its estimate will do.
_ADVISED = Fraction(
    5, 4
)  # of the size: another limit leads to other cuts, and scheduling adds some
_KIB = 1024
_WAYS = {
    Way.FORWARD: "the way forward through",
    Way.MULTIPLY: "the products of",
    Way.BACK: "the way back through",
}


class Unfit(SpecError):
    """The chain is too large. With no remedy, it takes another chain."""

    size: int | None = None  # the bytes that it would take, if that is known


def check_products(tree: Plan, kernel: Kernel) -> None:
    """The plan tells at once what would take long to expand."""
    products: Counter[str] = Counter()
    entries = prod(kernel.contract.shape)
    for level in tree.levels():
        for plan, count in level.items():
            if direct := len(plan.split.direct):
                products[plan.words[0]] += entries * count * direct
    if products.total() > MAX_PRODUCTS:
        ((step, count),) = products.most_common(1)
        raise Unfit(
            f"with this chain, {kernel.contract.kind} takes {products.total():,} base products, "
            f"and the limit is {MAX_PRODUCTS:,}. Its largest stage, with {count:,}, is "
            f"{_WAYS[Way.MULTIPLY]} {step}",
            "",
            kernel.place,
        )


def too_many_nodes(kernel: Kernel, outgrown: TooLarge) -> Unfit:
    name, count = _busiest(outgrown.nodes)
    return Unfit(
        f"with this chain, {kernel.contract.kind} takes more than the {MAX_NODES:,} operations on "
        f"vectors that a kernel may have. Its largest stage, with {count:,} of those, is {name}",
        "",
        kernel.place,
    )


def too_much_code(kernel: Kernel, smallest: Candidate[Any], limit: int, added: int) -> Unfit:
    """It would come to `added` instructions more than the candidate has."""
    backend, unit = smallest.backend, smallest.backend.instruction_bytes
    if smallest.option.size <= _WORTH_COUNTING * backend.most:
        loops = smallest.sized_loops()
    else:
        loops = list(chain(*smallest.option.passes))
    passes: Counter[range] = Counter()
    for loop, length in loops:
        passes[loop.phases] += unit * length
    ((phases, largest),) = passes.most_common(1)
    stored = (node for loop, _ in loops if loop.phases == phases for node in loop.rounds[0])
    name, _ = _busiest(computed_for(stored, phases.start))
    size = max(passes.total() + unit * added, unit * (limit + 1))

    allowed, remedy = f"{unit * backend.most // _KIB} KiB of code that a kernel may have", ""
    if limit < backend.most:
        allowed = f"{kernel.max_code:,} bytes of its {kernel.limited_by}"
        advised = ceil(size * _ADVISED / _KIB) * _KIB
        if size <= unit * backend.most:
            fits = advised < unit * backend.most
            name_of_limit = kernel.limited_by
            remedy = f"Raise {name_of_limit} to {advised}." if fits else f"Remove {name_of_limit}."
    unfit = Unfit(
        f"with this chain, {kernel.contract.kind} needs more than the {allowed}: about {size:,} "
        f"bytes. Its largest stage, with {largest:,}, is {name}",
        remedy,
        kernel.place,
    )
    unfit.size = size
    return unfit


def _busiest(nodes: Iterable[Node]) -> tuple[str, int]:
    """What most of the nodes were made for, and how many were."""
    firsts = (node.doing[0] for node in nodes if node.doing)
    (((way, _, step), count),) = Counter(each[:3] for each in firsts).most_common(1)
    return "the writing of the result" if way is Way.FINISH else f"{_WAYS[way]} {step}", count


class TooDeep(Unfit):
    """Its `size` is the least stack that was reached."""


def too_much_stack(kernel: Kernel, least: int) -> TooDeep:
    needs = f"with this chain, {kernel.contract.name} needs {least:,} bytes of stack"
    cause = f"{needs}, and its `max_stack` is {kernel.max_stack:,}"
    unfit = TooDeep(cause, f"Raise `max_stack` to {least}.", kernel.place)
    unfit.size = least
    return unfit
