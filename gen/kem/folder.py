"""From a scheme and a spec to the files of a KEM."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from ..canonical import spec_hash
from ..effort import Effort
from ..emit.generated import Generated
from ..emit.stamp import Stamp
from ..emit.text import fill, fill_plain
from ..pipeline import generate
from ..spec.files import bundled, load
from ..spec.model import Spec
from ..targets import FOLDERS, target_named
from ..targets.target import KemVectors
from .budget import Limits, check_flash, within_limits
from .inversion import PAIR_BATCH, Field, sliced_inversions
from .packing import bit_moves, trit_rows
from .schemes import Scheme
from .scope import scoped
from .stack import OTHER_STACK, Stack, array_stack
from .word_products import word_product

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
    def is_hosted(self) -> bool:
        """Whether it is for machines that have OpenSSL, as the examples need."""
        return self.target not in FOLDERS or bool(target_named(self.target).hosts)

    @property
    def sources(self) -> list[str]:
        """C and assembly, without the examples."""
        return [name for name in self.files if name.endswith((".c", ".S")) and "/" not in name]


def whole_kem(scheme: Scheme, spec: Spec, prefix: str, stamp: Stamp) -> Kem:
    return with_examples(for_target(scheme, spec, stamp.target, prefix, stamp), stamp)


def with_examples(kem: Kem, stamp: Stamp) -> Kem:
    files = kem.files | for_users(kem.scheme, kem.prefix, stamp) if kem.is_hosted else kem.files
    return replace(kem, files=dict(sorted(files.items())))


def for_target(
    scheme: Scheme, spec: Spec, target: str, prefix: str, stamp: Stamp, tag: str = ""
) -> Kem:
    """A whole KEM but for its examples. The tag goes into its names, of files and in C."""
    limits, vectors = Limits(stamp.max_code, stamp.max_stack), target_named(target).kem
    scheme, wanted = within_limits(scheme.on(target), spec, limits, [target], vectors)
    wanted, prefix = replace(wanted, name=f"{scheme.name}{tag}_ring"), prefix + tag
    ring = generate(
        wanted, target=target, prefix=f"{prefix}_ring", effort=stamp.effort, part_of=stamp
    )
    check_flash(scheme, ring, stamp.max_code)
    kem = Kem(scheme, prefix, target, ring.files)
    return completed(kem, stack_bytes([ring]), stamp, tag)


def completed(kem: Kem, ring_stack: Mapping[str, int], stamp: Stamp, tag: str = "") -> Kem:
    """From one that has only its kernels. `ring_stack` has the bytes of each one's arrays."""
    stack = {
        operation: Stack(*(arrays + other for other in OTHER_STACK))
        for operation, arrays in array_stack(
            kem.scheme, target_named(kem.target).kem, ring_stack
        ).items()
    }
    rest = _around_kernels(kem, stack, stamp, tag)
    return replace(kem, files=kem.files | rest, stack=stack)


def stamp_of(scheme: Scheme, spec: Spec, target: str, prefix: str | None, effort: Effort) -> Stamp:
    usual = spec_hash(spec) == spec_hash(load(bundled()[scheme.spec]))
    file, prefix = None if usual else spec.file_name, None if prefix == scheme.name else prefix
    return Stamp(target, effort, file, prefix, scheme=scheme.name)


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
    scheme, prefix, vectors = kem.scheme, kem.prefix, target_named(kem.target).kem
    stem = scheme.name + tag
    values = _values(scheme, vectors) | {
        "banner": banner_of(scheme, stamp),
        "stem": stem,
        "prefix": prefix,
        "stack": stack,
        "compact": bool(stamp.max_code),
        "fourfold": "FOURFOLD " if vectors.loops else "",  # for a loop whose branch costs much
    }
    kind, own = "prime" if scheme.is_prime else "ntru", "words/" * bool(vectors.loops)
    templates = {
        "kem.c": f"{kind}.c",
        "internal.h": "internal.h",
        "vector.h": vectors.template,
        "codec.c": "prime_codec.c" if scheme.is_prime else f"{own}ntru_codec.c",
    }
    if values["sorting"]:
        templates["sort.c"] = f"{own}sort.c"
    if values["mul3"]:
        templates["mul3.c"] = "words/mul3.c"
    if scheme.family == "sntrup":
        templates["invert_q.c"] = "invert_q.c" if scheme.jumps else f"{own}invert_q_steps.c"

    files = {
        f"{stem}_{name}": fill(f"kem/{template}.j2", **values)
        for name, template in templates.items()
    }
    for job in sliced_inversions(scheme, vectors):
        files[f"{stem}_{job.name}.c"] = fill(f"kem/{own}invert_sliced.c.j2", job=job, **values)
    plain = {f"{stem}_kem.h": fill("kem/kem.h.j2", **values)}
    if vectors.loops:
        plain[f"{stem}_loops.S"] = fill_plain(f"kem/{vectors.loops}.j2", **values)
    return plain | scoped(files, stem, prefix, banner_of(scheme, stamp))


def banner_of(scheme: Scheme, stamp: Stamp, whole: bool = False) -> str:
    if whole:
        proved = "The functions with _ring_ in their names are proved. The rest is only tested."
        return stamp.banner([f"The KEM {scheme.name}.", proved])
    proved = "Its multipliers, in the _ring file, are proved. This file is tested, not proved."
    return stamp.banner([f"Part of the KEM {scheme.name}.", proved])


def _values(scheme: Scheme, vectors: KemVectors) -> dict[str, object]:
    values: dict[str, object] = {
        "scheme": scheme,
        "vectors": vectors,
        "lanes": vectors.lanes,
        "sliced": sliced_inversions(scheme, vectors),
        "sorting": scheme.sorting(vectors),
        "mul3": word_product(scheme, vectors),
        "pair_batch": PAIR_BATCH,
    }
    if scheme.is_prime:
        return {**values, "field": Field(scheme.q)}
    spare_bits = 8 * scheme.public_key_bytes - (scheme.n - 1) * scheme.log_q
    tables = {"moves": bit_moves(scheme.log_q), "trits": trit_rows(vectors.lanes)}
    return {**values, **tables, "last_byte_mask": f"0x{0xFF >> spare_bits:02X}"}
