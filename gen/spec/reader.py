"""The grammar of a spec: from YAML nodes to the model."""

from collections.abc import Iterable
from dataclasses import replace
from math import isqrt
from typing import Annotated, Any, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, WithJsonSchema

from ..contract import SINGLE, Argument, Kind, Ring, Shape, default_contract
from ..errors import SpecError
from ..polynomial import Polynomial
from ..targets import ALIASES, DEFAULT, WORDS
from .document import read_document
from .fields import check_keys, fill, suggest
from .model import Chain, Choice, Kernel, Node, Spec, Step, Variant
from .names import NAME_SCHEMA, read_name
from .text import normalise, quote
from .values import MAX_DEGREE, Integer, Invalid, PolynomialText, read_integer, read_polynomial

VERSION = 1
PRIME_LIMIT = 2**14
POWER_LIMIT = 2**16
MAX_SIDE, MAX_MATRIX = 16, 2**14  # of a shape: polynomials in a line, and coefficients in all

_Q_RULE = f"Use an odd prime below {PRIME_LIMIT} or a power of two up to {POWER_LIMIT}."


def _check_q(q: int) -> int:
    is_power = q.bit_count() == 1
    if not 2 <= q <= (POWER_LIMIT if is_power else PRIME_LIMIT):
        raise Invalid(f"{q} is out of range", _Q_RULE)
    factor = next((d for d in range(2, isqrt(q) + 1) if q % d == 0), None)
    if factor and not is_power:
        raise Invalid(f"{q} = {factor} * {q // factor} is not a prime or a power of two", _Q_RULE)
    return q


def _check_modulus(modulus: Polynomial) -> Polynomial:
    if not 1 <= modulus.degree <= MAX_DEGREE:
        cause = f"{quote(modulus)} has degree {max(modulus.degree, 0)}"
        raise Invalid(cause, f"Use a degree from 1 to {MAX_DEGREE}.")
    if (leading := modulus[modulus.degree]) != 1:
        cause = f"{quote(modulus)} is not monic: its leading coefficient is {leading}"
        raise Invalid(cause, f"Multiply it by the inverse of {leading} modulo q.")
    return modulus


def read_q(value: object) -> int:
    return _check_q(read_integer(value))


def read_modulus(value: object) -> Polynomial:
    return _check_modulus(read_polynomial(value))


def read_target(value: object) -> str:
    for word in WORDS:
        if isinstance(value, str) and normalise(value) == normalise(word):
            return ALIASES.get(word, word)
    raise Invalid(f"expected a target, found {quote(value)}", suggest(str(value), list(WORDS)))


def read_shape(value: object, ring: Ring) -> Shape:
    if not isinstance(value, list | tuple) or len(value) != 2:
        cause = f"expected rows and columns, found {quote(value)}"
        raise Invalid(cause, "Give two numbers, as in `shape: [3, 2]` or `--shape 3,2`.")
    rows, columns = map(read_integer, value)
    if not 1 <= min(rows, columns) <= max(rows, columns) <= MAX_SIDE:
        raise Invalid(f"{rows} x {columns} is out of range", f"Give each from 1 to {MAX_SIDE}.")
    if (size := rows * columns * ring.degree) > MAX_MATRIX:
        cause = f"the matrix has {size:,} coefficients, and the limit is {MAX_MATRIX:,}"
        raise Invalid(cause, "Give fewer rows, and call the kernel several times.")
    return Shape(rows, columns)


def _check_size(size: int) -> int:
    if size < 1:
        raise Invalid(f"{size} is not a size", "Give it in bytes, such as 16384.")
    return size


class SpecFields(BaseModel, extra="forbid"):
    """A ring and, for each kernel, a chain of transforms."""

    version: Annotated[Integer, WithJsonSchema({"const": VERSION})] = Field(
        description="The version of the spec language."
    )
    name: Annotated[str, BeforeValidator(read_name), WithJsonSchema(NAME_SCHEMA)] = Field(
        description="The stem of the output files and the start of the C names."
    )
    ring: Any
    target: Annotated[str, BeforeValidator(read_target)] = Field(
        DEFAULT, description="The kind of code to write.", json_schema_extra={"enum": [*WORDS]}
    )
    kernels: Any = Field(description="The functions to generate.")


class RingFields(BaseModel, extra="forbid"):
    """The ring Z_q[x]/(modulus)."""

    q: Annotated[Integer, AfterValidator(_check_q)] = Field(
        description=_Q_RULE, json_schema_extra={"minimum": 2, "maximum": POWER_LIMIT}
    )
    modulus: Annotated[PolynomialText, AfterValidator(_check_modulus)] = Field(
        description=f"A monic polynomial of degree 1 to {MAX_DEGREE}."
    )


MaxCode = Annotated[
    Annotated[Integer, AfterValidator(_check_size)] | None,
    Field(description="A lower limit on its code than the target's own, in bytes."),
]


class KernelFields(BaseModel, extra="forbid"):
    """One function of the output."""

    chain: Any = Field(description="The steps. Each applies to all that the one before it leaves.")
    ranges: Any = Field(None, description="Other bounds for the operands, each as [low, high].")
    shape: Any = Field(None, description="[rows, columns], for a matrix times a vector.")
    max_code: MaxCode = None
    max_stack: Annotated[Integer, AfterValidator(_check_size)] | None = Field(
        None, description="The most bytes of stack for its arrays and spills."
    )
    targets: Any = Field(None, description="Another chain or limit, for each target named here.")


class VariantFields(BaseModel, extra="forbid"):
    """What is different on one target."""

    chain: Any = Field(None, description="The steps, in place of the kernel's own.")
    max_code: MaxCode = None


def parse(text: str, file: str) -> Spec:
    """Read a spec's text. Messages call it `file`."""
    root = read_document(text, file)
    if "version" in root.parts:  # first, because another version may have other keys
        _check_version(root.parts["version"])
    fields = fill(SpecFields, root, "the spec")
    ring_fields = fill(RingFields, root.parts["ring"], "ring")
    ring = Ring(ring_fields.q, ring_fields.modulus)
    kernels = _kernels(root.parts["kernels"], ring)
    return Spec(fields.name, ring, fields.target, kernels, root.parts["name"].place)


def _check_version(node: Node) -> None:
    if node.data == VERSION:
        return
    remedy = f"Write `version: {VERSION}`."
    if isinstance(node.data, int) and node.data > VERSION:
        cause = f"the spec has version {node.data}, but this ntrugen reads only version {VERSION}"
        raise SpecError(cause, "Upgrade ntrugen.", node.place)
    raise SpecError(f"expected a spec version, found {quote(node.data)}", remedy, node.place)


def _kernels(node: Node, ring: Ring) -> tuple[Kernel, ...]:
    kinds = list(get_args(Kind))
    check_keys(node, kinds, "kernels")
    if not node.parts:
        remedy = f"Indent at least one of these under it: {', '.join(kinds)}."
        raise SpecError("`kernels` is empty", remedy, node.place)
    return tuple(_kernel(kind, node.parts[kind], ring) for kind in kinds if kind in node.parts)


def _kernel(kind: Kind, node: Node, ring: Ring) -> Kernel:
    check_keys(node, list(KernelFields.model_fields), kind)
    if not (chain := node.parts.get("chain")) or not chain.data:
        remedy = (
            f"List its steps under `chain:`, or find some with `{explore_command(ring, kind)}`."
        )
        raise SpecError(f"{kind} has no chain", remedy, (chain or node).place)
    contract = default_contract(kind, ring)
    if ranges := node.parts.get("ranges"):
        check_keys(ranges, [contract.left.name, contract.right.name], f"the ranges of {kind}")
        left, right = (_ranged(operand, ranges) for operand in (contract.left, contract.right))
        contract = replace(contract, left=left, right=right)
    if (shape := node.parts.get("shape")) and shape.data is not None:
        try:
            contract = replace(contract, shape=read_shape(shape.data, ring))
        except Invalid as error:
            raise SpecError(f"the shape of {kind}: {error}", error.remedy, shape.place) from None
    steps, limits = _chain(chain), fill(KernelFields, node, kind)
    kernel = Kernel(contract, steps, node.place, limits.max_code, max_stack=limits.max_stack)
    targets = node.parts.get("targets")
    return replace(kernel, variants=_variants(targets, kernel)) if targets else kernel


def _variants(node: Node, kernel: Kernel) -> tuple[Variant, ...]:
    kind = kernel.contract.kind
    if node.data is not None and not isinstance(node.data, dict):
        cause = f"the targets of {kind} must be a mapping, not {quote(node.data)}"
        raise SpecError(cause, "Write each as `TARGET: {chain: [...]}`.", node.place)
    variants: dict[str, Variant] = {}
    for name, entry in node.parts.items():
        try:
            target = read_target(str(name).replace("_", "-"))
        except Invalid as error:
            raise SpecError(f"the targets of {kind}: {error}", error.remedy, entry.place) from None
        if target in variants:
            cause = f"{target} is already given on line {variants[target].place.line}"
            raise SpecError(cause, "Keep one of them.", entry.place)
        fields = fill(VariantFields, entry, f"{kind} on {target}")
        written = entry.parts.get("chain")
        if written and not written.data:
            remedy = "List its steps, or leave `chain` out to keep the kernel's own."
            raise SpecError(f"the chain of {kind} on {target} is empty", remedy, written.place)
        chain = _chain(written) if written else kernel.chain
        variants[target] = Variant(target, chain, fields.max_code or kernel.max_code, entry.place)
    return tuple(variants.values())


def explore_command(ring: Ring, kind: Kind, shape: Shape = SINGLE) -> str:
    command = f'ntrugen explore --q {ring.q} --modulus "{ring.modulus}" --kernel {kind}'
    return command + f" --shape {shape.rows},{shape.columns}" * (shape != SINGLE)


def _ranged(operand: Argument, ranges: Node) -> Argument:
    node = ranges.parts.get(operand.name)
    if node is None:
        return operand
    try:
        return read_range(operand, node.data, f"Write `{operand.name}: [low, high]`.")
    except Invalid as error:
        raise SpecError(str(error), error.remedy, node.place) from None


def read_range(argument: Argument, ends: object, remedy: str) -> Argument:
    """With these bounds. The remedy says how to write them."""
    subject = f"the range of {argument.name}"
    if not isinstance(ends, list | tuple) or len(ends) != 2:
        raise Invalid(f"{subject} must be a list of two numbers", remedy)
    try:
        low, high = map(read_integer, ends)
    except Invalid as error:
        raise Invalid(f"{subject}: {error}", error.remedy) from None
    if low > high:
        raise Invalid(f"{subject} is empty: {low} is above {high}", remedy)
    whole = argument.widest
    if low < whole.low or high > whole.high:
        cause = f"{subject}, {low}..{high}, does not fit its type, {argument.ctype}"
        raise Invalid(cause, f"Keep it within {whole.low}..{whole.high}.")
    return replace(argument, low=low, high=high)


def read_steps(steps: Iterable[str]) -> Chain:
    """Each is what would follow the dash of a line in a chain."""
    return tuple(_step(read_document(step, step)) for step in steps)


def read_chain(text: str, file: str) -> Chain:
    """A chain on its own, as a YAML list."""
    return _chain(read_document(text, file))


def _chain(node: Node) -> Chain:
    entries = node.parts.values() if isinstance(node.data, list) else [node]
    return tuple(map(_step, entries))


def _step(node: Node) -> Step | Choice:
    remedy = "Write each step on its own line, as `- name` or `- name: arguments`."
    if isinstance(node.data, str):
        written, arguments = node.data, Node(None, node.place)
    elif isinstance(node.data, dict) and node.data:
        written, *others = node.data
        if others:
            raise SpecError(
                f"{quote(written)} and {quote(others[0])} share one entry of the chain",
                "Start each step with `- `, and indent its arguments further than its name.",
                node.parts[others[0]].place,
            )
        arguments = node.parts[written]
    else:
        raise SpecError(f"expected a step, found {quote(node.data)}", remedy, node.place)
    name = normalise(written)
    if not (name.isidentifier() and len(name) <= 64):
        remedy = "Put a space after the colon." if ":" in name else remedy
        raise SpecError(f"{quote(written)} is not the name of a step", remedy, node.place)
    if name == "first_of":
        return _choice(arguments)
    return Step(name, arguments.data, arguments.place, arguments.parts)


def _choice(node: Node) -> Choice:
    if not (isinstance(node.data, list) and node.data):
        remedy = "Indent each branch under it, as `- [step, step]`."
        raise SpecError("first_of needs a list of one or more branches", remedy, node.place)
    return Choice(tuple(map(_chain, node.parts.values())), node.place)
