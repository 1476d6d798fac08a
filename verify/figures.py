"""Checks the kernels in out/ against the figures in docs/performance.md.

With --write it builds every spec in specs/ instead, those with a record for each core, and
rewrites those figures and the README's.
It needs the packages that .ci/run installs.
"""

import argparse
import sys
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ntrugen.bench.records import record_for
from ntrugen.cores import CORES
from ntrugen.errors import Error
from ntrugen.pipeline import generate
from ntrugen.spec import load
from ntrugen.spec.model import Spec
from ntrugen.toolchain.tools import installed
from verify.matrix import ROOT, committed
from verify.measurement import Measured, measure_kernels
from verify.pool import each
from verify.tables import Row, Section, read_table, table
from verify.tools import COMPILERS, CORE, LLVM_MCA

FIGURES = Section(ROOT / "docs" / "performance.md", "figures")
HEADLINE = Section(ROOT / "README.md", "figures")

OTHER_CORES = [core for core in CORES.values() if core != CORE]
LLVM_MCA_CORES = {"llvm-mca A72": "cortex-a72", "llvm-mca V2": "neoverse-v2"}

GROWTH_PERCENT = 2
SLOWER_PERCENT = 10  # by which one compiler may trail the other
CODE_LIMIT = 24 * 1024
STACK_LIMIT, STACK_LIMIT_DEGREE = 16 * 1024, 900  # larger rings have no limit


def ratio(ours: int, theirs: int | None) -> float | None:
    return ours / theirs if theirs else None


def against_record(kernel: Measured, cycles: int) -> Row:
    record = kernel.record.modelled[CORE.name] if kernel.record else None
    return {"Record": record, "Ratio": ratio(cycles, record)}


def own_cores(builds: Mapping[str, Sequence[Measured]]) -> str:
    """`builds` has the kernels that were built for each core."""
    rows: dict[str, dict[str, str]] = {}
    for core, kernels in builds.items():
        for kernel in kernels:
            if kernel.record:
                cycles = min(kernel.modelled[core].values())
                row = rows.setdefault(kernel.name, {"Kernel": f"`{kernel.name}`"})
                row[CORES[core].title] = f"{cycles:,} ({cycles / kernel.record.modelled[core]:.2f})"
    return table([rows[name] for name in sorted(rows)])


def main_row(kernel: Measured) -> Row:
    cycles = kernel.modelled[CORE.name]
    return {
        "Kernel": f"`{kernel.name}`",
        **cycles,
        **against_record(kernel, min(cycles.values())),
        "Stack": kernel.stack,
        "Code": kernel.code,
    }


def other_models_row(kernel: Measured) -> Row:
    modelled = kernel.record.modelled if kernel.record else {}
    llvm_mca = kernel.record.llvm_mca if kernel.record else {}
    row: dict[str, str | float | None] = {"Kernel": f"`{kernel.name}`"}
    for core in OTHER_CORES:
        row[core.title] = ratio(max(kernel.modelled[core.name].values()), modelled.get(core.name))
    for heading, core in LLVM_MCA_CORES.items():
        row[heading] = ratio(max(kernel.llvm_mca[core].values()), llvm_mca.get(core))
    return row


def figures(builds: Mapping[str, Sequence[Measured]]) -> str:
    kernels = builds[CORE.name]
    parts = [
        f"Modelled {CORE.title} cycles, with the faster compiler's ratio to the record, and bytes:",
        table([main_row(kernel) for kernel in kernels]),
        "Each built for its own core: the faster compiler's modelled cycles, and their ratio to "
        "the record's:",
        own_cores(builds),
        f"Built for {CORE.title}: the slower compiler's ratio to the record in other models:",
        table([other_models_row(kernel) for kernel in kernels if kernel.record]),
    ]
    return "\n\n".join(parts)


def listed_cycles(text: str, compilers: Iterable[str]) -> dict[str, dict[str, int]]:
    """By kernel, then by compiler."""
    return {
        row["Kernel"].strip("`"): {by: int(row[by].replace(",", "")) for by in compilers}
        for row in read_table(text)
    }


def past_limits(kernel: Measured) -> Iterator[str]:
    limits = [("code", kernel.code, CODE_LIMIT)]
    if kernel.degree <= STACK_LIMIT_DEGREE:
        limits.append(("stack", kernel.stack, STACK_LIMIT))
    for what, size, limit in limits:
        if size > limit:
            yield f"{kernel.name} uses {size:,} bytes of {what}, and the limit is {limit:,}."


def far_apart(kernel: Measured, core: str) -> Iterator[str]:
    """The tables give the faster compiler's figure, which must not hide a slow one."""
    cycles = kernel.modelled[core]
    if 100 * max(cycles.values()) > (100 + SLOWER_PERCENT) * min(cycles.values()):
        yield f"{kernel.name} takes over {SLOWER_PERCENT}% more by one compiler: {cycles}."


def past_table(kernel: Measured, listed: dict[str, int]) -> Iterator[str]:
    for by, cycles in kernel.modelled[CORE.name].items():
        print(f"{kernel.name}, {by}: {cycles:,} modelled cycles, {listed[by]:,} in the table")
        if 100 * cycles > (100 + GROWTH_PERCENT) * listed[by]:
            yield (
                f"{kernel.name}, by {by}, takes {cycles:,} modelled cycles: over {GROWTH_PERCENT}% "
                f"more than the table's {listed[by]:,}. If that is meant, run `make bench`."
            )


def specs() -> list[Spec]:
    """One for each standard ring."""
    names = tomllib.loads((ROOT / "specs" / "rings.toml").read_text())
    return [load(ROOT / "specs" / f"{name}.yaml") for name in sorted(names)]


def cores_for(spec: Spec) -> list[str]:
    has_record = any(record_for(kernel.contract, CORE.name) for kernel in spec.kernels)
    return list(CORES) if has_record else [CORE.name]


def built_and_measured(job: tuple[Spec, str]) -> list[Measured]:
    spec, core = job
    print(f"Building and measuring {spec.name} for {core}", flush=True)
    second_opinions = [*LLVM_MCA_CORES.values()] if core == CORE.name else []
    return measure_kernels(generate(spec, target=core), COMPILERS, second_opinions)


def check() -> Iterator[str]:
    listed = listed_cycles(FIGURES.read(), COMPILERS)
    for name in (f"{spec.name}_{k.contract.kind}" for spec in specs() for k in spec.kernels):
        if name not in listed:
            yield f"{name} is missing from the table in {FIGURES.page.name}. Run `make bench`."
    everything = committed()
    if not everything:
        yield "out/ holds no kernels. Run `make` first."
    for generated in everything:
        for kernel in measure_kernels(generated, COMPILERS):
            yield from past_limits(kernel)
            if kernel.name in listed:
                yield from past_table(kernel, listed[kernel.name])


def write() -> Iterator[str]:
    # What is missing should come to light before the long builds.
    for section in FIGURES, HEADLINE:
        section.read()
    for tool in (*(compiler.command[0] for compiler in COMPILERS.values()), LLVM_MCA):
        if not installed(tool):
            raise Error(f"{tool} is not on the PATH", "Install the packages that .ci/run lists.")

    largest_first = sorted(specs(), key=lambda spec: -spec.ring.degree * len(spec.kernels))
    jobs = [(spec, core) for spec in largest_first for core in cores_for(spec)]
    builds: dict[str, list[Measured]] = {core: [] for core in CORES}
    results = zip(jobs, each(built_and_measured, jobs), strict=True)
    for (_, core), kernels in sorted(results, key=lambda result: result[0][0].name):
        builds[core] += kernels
    FIGURES.write(figures(builds))
    HEADLINE.write(own_cores(builds))
    for core, kernels in builds.items():
        for kernel in kernels:
            faults = (*past_limits(kernel), *far_apart(kernel, core))
            yield from (f"For {core}, {fault}" for fault in faults)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="rewrite the tables; takes minutes")
    try:
        faults = list(write() if parser.parse_args().write else check())
    except Error as error:
        faults = [str(error)]
    sys.exit("\n".join(faults) or 0)


if __name__ == "__main__":
    main()
