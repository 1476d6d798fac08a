"""Rewrites the tables of whole KEMs in docs/cortex-m4.md. It needs arm-none-eabi-gcc."""

from functools import partial

from ntrugen.bench.records import listed
from ntrugen.cores.cortex_m4 import CORE
from ntrugen.kem.benchmark import measure_kem
from ntrugen.kem.schemes import OPERATIONS, schemes
from ntrugen.making import KemRequest, kem_of
from verify.kem_matrix import GENERATOR
from verify.memo import ROOT, remembered, sources
from verify.pool import each
from verify.tables import Section, table

PAGE = ROOT / "docs" / "cortex-m4.md"
LIMITED = {
    "sntrup761 --max-code 65536": KemRequest("sntrup761", max_code=65536),
    "sntrup761 --max-stack 16384": KemRequest("sntrup761", max_stack=16384),
}
REQUESTS = {name: KemRequest(name) for name in schemes()} | LIMITED


def measure(label):
    kem, _ = kem_of(request := REQUESTS[label]._replace(target=CORE.name))
    print(result := measure_kem(kem), flush=True)
    costs = [result.operations[operation] for operation in OPERATIONS]
    stack = [cost.stack for cost in costs]
    assert result.flash <= (request.max_code or result.flash)
    assert max(stack) <= (request.max_stack or max(stack))
    return {
        "cycles": [cost.cycles.total() for cost in costs],
        "stack": stack,
        "flash": result.flash,
    }


def measured(label):
    return remembered([label, *GENERATOR, *sources("c_harness/kem/*")], partial(measure, label))


def scheme_row(label, ours):
    cycles = dict(zip(OPERATIONS, ours["cycles"], strict=True))
    return {"Scheme": f"`{label}`", **cycles, "Stack": max(ours["stack"]), "Flash": ours["flash"]}


def record_rows(found):
    theirs = listed("kem_m4")
    for name, cycles in theirs["cycles"].items():
        for at, operation in enumerate(OPERATIONS):
            yield {
                "Operation": f"`{name}` {operation}",
                "pqm4's cycles": cycles[at],
                "Ours, as a ratio": found[name]["cycles"][at] / cycles[at],
                "pqm4's stack": theirs["stack"][name][at],
                "Our stack": found[name]["stack"][at],
            }


if __name__ == "__main__":
    found = dict(zip(REQUESTS, each(measured, REQUESTS), strict=True))
    Section(PAGE, "kems").write(table([scheme_row(*pair) for pair in found.items()]))
    Section(PAGE, "pqm4").write(table(list(record_rows(found))))
