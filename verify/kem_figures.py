"""Rewrites the modelled tables in docs/kem.md: every scheme, and those with published figures.

It needs the packages that .ci/run installs.
"""

from functools import partial

from ntrugen.kem.benchmark import measure_kem, published_cycles
from ntrugen.kem.schemes import OPERATIONS, schemes
from verify.kem_matrix import built
from verify.memo import ROOT, remembered, sources
from verify.pool import each
from verify.tables import Section, table
from verify.tools import COMPILERS, CORE

FIGURES = Section(ROOT / "docs" / "kem.md", "figures")
PUBLISHED = Section(ROOT / "docs" / "kem.md", "published")
MODEL = sources("gen/bench/**/*.py", "gen/cores/*.py", "gen/kem/profile.py", "c_harness/kem/*")


def measured(name):
    """By compiler, the cycles and the stack of each operation."""
    kem = built(name, CORE.name, "full")

    def work(compiler):
        result = measure_kem(kem, compiler=compiler)
        print(result, flush=True)
        return {op: [cost.cycles.total(), cost.stack] for op, cost in result.operations.items()}

    return {
        label: remembered([label, *kem.files.values(), *MODEL], partial(work, compiler))
        for label, compiler in COMPILERS.items()
    }


def scheme_row(name, results):
    cycles = {
        f"{operation}, {label}": result[operation][0]
        for operation in OPERATIONS
        for label, result in results.items()
    }
    stack = max(stack for result in results.values() for _, stack in result.values())
    return {"Scheme": f"`{name}`", **cycles, "Stack": stack}


def published_row(name, published, results):
    row = {"Scheme": f"`{name}`"}
    for operation, theirs in published.items():
        ours = max(result[operation][0] for result in results.values())
        row |= {f"Published {operation}": theirs, f"Our {operation}, as a ratio": ours / theirs}
    return row


if __name__ == "__main__":
    found = dict(zip(schemes(), each(measured, schemes()), strict=True))
    FIGURES.write(table([scheme_row(*pair) for pair in found.items()]))
    published = published_cycles(CORE.name).items()
    PUBLISHED.write(table([published_row(name, row, found[name]) for name, row in published]))
