"""From a scheme and a spec to the files of a KEM."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from ..canonical import spec_hash
from ..effort import Effort
from ..emit.generated import Generated
from ..emit.stamp import Stamp
from ..emit.text import fill
from ..errors import Error
from ..pipeline import generate
from ..spec.files import bundled, load
from ..spec.model import Spec
from ..targets import FOLDERS, target_named
from ..targets.target import KemVectors
from .budget import within_budget
from .inversion import Field, sliced_inversions
from .packing import bit_moves, trit_rows
from .schemes import Scheme
from .scope import scoped
from .stack import OTHER_STACK, Stack, array_stack

_EXAMPLES = "openssl.c", "exchange.c"


@dataclass(frozen=True)
class Kem:
    """The output for one scheme, not yet written."""

    scheme: Scheme
    prefix: str
    target: str
    files: dict[str, str]  # by their paths within the folder
    stack: Mapping[str, Stack] = field(default_factory=dict)  # that each operation wipes

    @property
    def sources(self) -> list[str]:
        """The C files, without the examples."""
        return [name for name in self.files if name.endswith(".c") and "/" not in name]


def generate_kem(
    scheme: Scheme, spec: Spec, target: str | None, prefix: str | None, effort: Effort
) -> Kem:
    stamp = stamp_of(scheme, spec, target or spec.target, prefix, effort)
    return whole_kem(scheme, spec, prefix or scheme.name, stamp)


def whole_kem(scheme: Scheme, spec: Spec, prefix: str, stamp: Stamp) -> Kem:
    return with_examples(for_target(scheme, spec, stamp.target, prefix, stamp), stamp)


def with_examples(kem: Kem, stamp: Stamp) -> Kem:
    files = kem.files | for_users(kem.scheme, kem.prefix, stamp)
    return replace(kem, files=dict(sorted(files.items())))


def for_target(
    scheme: Scheme, spec: Spec, target: str, prefix: str, stamp: Stamp, tag: str = ""
) -> Kem:
    """A whole KEM but for its examples. The tag goes into its names, of files and in C."""
    _vectors(target)  # so that a refusal does not wait for the build
    scheme, wanted = within_budget(scheme.on(target), spec, [target])
    wanted, prefix = replace(wanted, name=f"{scheme.name}{tag}_ring"), prefix + tag
    ring = generate(
        wanted, target=target, prefix=f"{prefix}_ring", effort=stamp.effort, part_of=stamp
    )
    kem = Kem(scheme, prefix, target, ring.files)
    return completed(kem, stack_bytes([ring]), stamp, tag)


def completed(kem: Kem, ring_stack: Mapping[str, int], stamp: Stamp, tag: str = "") -> Kem:
    """From one that has only its kernels. `ring_stack` has the bytes of each one's arrays."""
    stack = {
        operation: Stack(*(arrays + other for other in OTHER_STACK))
        for operation, arrays in array_stack(kem.scheme, _vectors(kem.target), ring_stack).items()
    }
    rest = _around_kernels(kem, stack, stamp, tag)
    return replace(kem, files=kem.files | rest, stack=stack)


def stamp_of(scheme: Scheme, spec: Spec, target: str, prefix: str | None, effort: Effort) -> Stamp:
    usual = spec_hash(spec) == spec_hash(load(bundled()[scheme.spec]))
    file, prefix = None if usual else spec.file_name, None if prefix == scheme.name else prefix
    return Stamp(target, effort, file, prefix, scheme=scheme.name, max_code=spec.max_code)


def _vectors(target: str) -> KemVectors:
    if vectors := target_named(target).kem:
        return vectors
    *others, last = (name for name in FOLDERS if target_named(name).kem)
    remedy = (
        f"Use --target {', '.join(others)} or {last}. For {target}, `build` makes the multiplier."
    )
    raise Error(f"there is no whole KEM for {target}", remedy)


def stack_bytes(rings: Iterable[Generated]) -> dict[str, int]:
    """The most that each kernel takes, on any of their targets."""
    sizes = (
        (kernel.contract.name, target_named(ring.target).prices.estimate(kernel.program).stack)
        for ring in rings
        for kernel in ring.kernels
    )
    return dict(sorted(sizes))


def for_users(scheme: Scheme, prefix: str, stamp: Stamp) -> dict[str, str]:
    """The header and the examples, which are the same for every target."""
    paths = {f"{scheme.name}_kem.h": "kem.h", **{f"examples/{name}": name for name in _EXAMPLES}}
    values = {
        "banner": banner_of(scheme, stamp),
        "scheme": scheme,
        "prefix": prefix,
    }
    return {path: fill(f"kem/{template}.j2", **values) for path, template in paths.items()}


def _around_kernels(kem: Kem, stack: Mapping[str, Stack], stamp: Stamp, tag: str) -> dict[str, str]:
    scheme, prefix, vectors = kem.scheme, kem.prefix, _vectors(kem.target)
    stem = scheme.name + tag
    values = _values(scheme, vectors) | {
        "banner": banner_of(scheme, stamp),
        "stem": stem,
        "prefix": prefix,
        "stack": stack,
    }
    kind = "prime" if scheme.is_prime else "ntru"
    templates = {
        "kem.c": f"{kind}.c",
        "internal.h": "internal.h",
        "vector.h": vectors.template,
        "codec.c": f"{kind}_codec.c",
    }
    if values["sorting"]:
        templates["sort.c"] = "sort.c"
    if scheme.family == "sntrup":
        templates["invert_q.c"] = "invert_q.c" if scheme.jumps else "invert_q_steps.c"

    files = {
        f"{stem}_{name}": fill(f"kem/{template}.j2", **values)
        for name, template in templates.items()
    }
    for job in sliced_inversions(scheme, vectors.lanes):
        files[f"{stem}_{job.name}.c"] = fill("kem/invert_sliced.c.j2", job=job, **values)
    header = {f"{stem}_kem.h": fill("kem/kem.h.j2", **values)}
    return header | scoped(files, stem, prefix, banner_of(scheme, stamp))


def banner_of(scheme: Scheme, stamp: Stamp, whole: bool = False) -> str:
    if whole:
        proved = "The functions with _ring_ in their names are proved. The rest is only tested."
        return stamp.banner([f"The KEM {scheme.name}.", proved])
    proved = "Its multipliers, in _ring.c, are proved. This file is tested, not proved."
    return stamp.banner([f"Part of the KEM {scheme.name}.", proved])


def _values(scheme: Scheme, vectors: KemVectors) -> dict[str, object]:
    values: dict[str, object] = {
        "scheme": scheme,
        "vectors": vectors,
        "lanes": vectors.lanes,
        "sliced": sliced_inversions(scheme, vectors.lanes),
        "sorting": scheme.sorting(vectors),
    }
    if scheme.is_prime:
        return {**values, "field": Field(scheme.q)}
    spare_bits = 8 * scheme.public_key_bytes - (scheme.n - 1) * scheme.log_q
    tables = {"moves": bit_moves(scheme.log_q), "trits": trit_rows(vectors.lanes)}
    return {**values, **tables, "last_byte_mask": f"0x{0xFF >> spare_bits:02X}"}
