"""Spoil compiled kernels, and check that none that misbehaves is proved.

python -m verify object_mutants rewrites the counts in docs/objects.md. What a mutant really does is
found under Unicorn, with a schoolbook product and hooks that share nothing with the lifter.
"""

import random
from collections import Counter
from copy import copy
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import unicorn
from unicorn import arm64_const as arm

from ntrugen import Error
from ntrugen.objects import Request, judge_content
from ntrugen.objects.aarch64 import Call, lifting, loading, native
from ntrugen.objects.aarch64.native import ARRAYS, STACK_TOP, Native
from ntrugen.objects.aarch64.relocations import RULES
from ntrugen.objects.kernel import Judge
from ntrugen.objects.symbols import find_kernel
from ntrugen.pipeline import generate
from ntrugen.spec import load, parse
from tests.support.chains import schoolbook, spec_text
from tests.support.ordinary import NAMES, SOURCE, spec_for
from verify.memo import ROOT, remembered, sources
from verify.tables import Section as Part
from verify.tables import table

FOURIER = ["wrap: x^80 - 1", "good_thomas: [2, 5]", "cooley_tukey: 2", "rader: 5", "schoolbook"]
TOOM = ["toeplitz: 48", "toom: 3", "karatsuba", "schoolbook"]
SWITCH = ["switch: {order: 48}", "embed: x^48 - 1", "cooley_tukey: [3, 2, 2]", "schoolbook"]
SMALL = {
    "degree 43, q = 4591": spec_text(4591, "x^43 - x - 1", FOURIER),
    "degree 43, q = 2048": spec_text(2048, "x^43 - 1", TOOM),
    "degree 43, `mul3`": spec_text(4591, "x^43 - x - 1", FOURIER, "mul3"),
    "degree 19, `switch`": spec_text(4591, "x^19 - x - 1", SWITCH, "mul_small"),
}
PORTABLE = [name for name in SMALL if "switch" not in name]
KINDS = ["constant", "opcode", "dropped instruction", "secret branch", "overrun"]
IN_ARITHMETIC = ["immediate", "opcode", "dropped instruction"]  # for ordinary.c, which has no table
IMMEDIATES = {0b100101: 5, 0b100010: 10, 0b100110: 16, 0b011110: 16}  # by bits 28 to 23
NOP, SPACING = 0xD503201F, 1 << 16
KEPT = [*range(arm.UC_ARM64_REG_X19, arm.UC_ARM64_REG_X28 + 1), arm.UC_ARM64_REG_FP]
KEPT += range(arm.UC_ARM64_REG_D8, arm.UC_ARM64_REG_D15 + 1)


class Subject:
    """A right kernel, with inputs and their products."""

    def __init__(self, content, spec, symbol=None):
        self.image, self.q = loading.load(content, "mutant.o"), spec.ring.q
        self.contract = contract = spec.kernels[0].contract
        entry = find_kernel(self.image, symbol or f"{spec.name}_{contract.kind}", None).address
        self.call = Call(contract, entry, 0)
        self.arguments = contract.result, contract.left, contract.right
        generator, n = np.random.default_rng(7), contract.ring.degree

        def operands(x):
            ends = generator.choice([x.low, x.high], (40, n))
            flat = ends[:8, :1].repeat(n, 1)
            return [*generator.integers(x.low, x.high + 1, (40, n)), *ends, *flat]

        pairs = zip(operands(contract.left), operands(contract.right), strict=True)
        self.cases = [(f, g, schoolbook(contract.ring, f, g)) for f, g in pairs]
        self.trace = self.watch(self.image, self.cases[0])
        self.executed = sorted({at for kind, at, _ in self.trace if kind == "run"})
        reads = (range(at, at + size) for kind, at, size in self.trace if kind == "read")
        self.constants = sorted({at for span in reads for at in span if self.image.section(at)})
        assert not self.misbehaves(self.image)

    def machine(self, image):
        machine = Native(image)
        machine.cpu.mem_map(ARRAYS - SPACING, 4 * SPACING)
        return machine

    def is_right(self, machine, case, over=0):
        """`over` is the argument whose array takes the result."""
        cpu, places = machine.cpu, [ARRAYS + SPACING * n for n in (over, 1, 2)]
        types = [np.dtype(x.ctype.removesuffix("_t")) for x in self.arguments]
        for place, values, kind in zip(places, (case[2] + 1, *case[:2]), types, strict=True):
            cpu.mem_write(place, values.astype(kind).tobytes())
        for register in KEPT:
            cpu.reg_write(register, register)
        if not machine.call(self.call.entry, *places):
            return False
        kept = [*map(cpu.reg_read, [*KEPT, arm.UC_ARM64_REG_SP])] == [*KEPT, STACK_TOP]
        expected = case[2].astype(types[0]).tobytes()
        return kept and cpu.mem_read(places[0], len(expected)) == expected

    def watch(self, image, case):
        """Each instruction and access of one call."""
        machine, trace = self.machine(image), []
        hooks = {
            unicorn.UC_HOOK_CODE: lambda _, at, size, __: trace.append(("run", at, size)),
            unicorn.UC_HOOK_MEM_READ: lambda *x: trace.append(("read", *x[2:4])),
            unicorn.UC_HOOK_MEM_WRITE: lambda *x: trace.append(("write", *x[2:4])),
        }
        for kind, hook in hooks.items():
            machine.cpu.hook_add(kind, hook)
        self.is_right(machine, case)
        return trace

    def is_allowed(self, image, kind, at, size):
        sizes = (self.call.element_size(role) * self.call.length(role) for role in self.call.order)
        spans = [(ARRAYS + SPACING * n, length) for n, length in enumerate(sizes)]
        spans = [(STACK_TOP - SPACING, SPACING), *(spans[:1] if kind == "write" else spans)]
        inside = any(start <= at and at + size <= start + length for start, length in spans)
        return inside or (kind != "write" and image.section(at, size))

    def misbehaves(self, image):
        machine = self.machine(image)
        layouts = [(case, 0) for case in self.cases] + [(self.cases[0], 1), (self.cases[0], 2)]
        if not all(self.is_right(machine, *layout) for layout in layouts):
            return True
        first, *others = (self.watch(image, case) for case in self.cases[::16])
        strays = not all(self.is_allowed(image, *event) for event in set(first))
        return strays or any(other != first for other in others)

    def mutant(self, kind, chance):
        image = copy(self.image)
        image.sections = [
            replace(each, data=each.data[:], links={**each.links}, patched={*each.patched})
            for each in image.sections
        ]
        at = chance.choice(self.executed)
        if kind == "constant":
            flip(image, chance.choice(self.constants), chance.randrange(8))
        elif kind == "immediate":
            # A low bit of what a mov, an addition or a comparison takes, or of a shift's length.
            fields = {at: IMMEDIATES.get(word(image, at) >> 23 & 63) for at in self.executed}
            at = chance.choice([at for at, field in fields.items() if field])
            flip(image, at, fields[at] + chance.randrange(3))
        elif kind == "opcode":
            flip(image, at, chance.randrange(32))
        elif kind == "dropped instruction":
            put(image, at, NOP)
        elif kind == "secret branch":
            # After a Neon instruction: keep x9, take a lane of the result, and branch on its bit.
            at = chance.choice([at for at in self.executed if word(image, at) >> 25 & 15 == 7])
            take = 0x0E023C09 | chance.randrange(8) << 18 | (word(image, at) & 31) << 5
            branch = 0x36000049 | chance.randrange(16) << 19
            detour(image, at, [word(image, at), 0xF81F0FE9, take, branch, NOP, 0xF84107E9])
        else:
            # On entry, read or write one byte near an end of an array.
            register, at = chance.randrange(3), self.call.entry
            role = self.call.order[register]
            size = self.call.element_size(role) * self.call.length(role)
            access = chance.choice([0x3900001F, 0x3940001F]) | register << 5
            before = access & ~(1 << 24) | -chance.randint(1, 4) % 512 << 12
            after = access | size + chance.randrange(-1, 4) << 10
            detour(image, at, [chance.choice([before, after]), word(image, at)])
        return image

    def campaign(self, rounds, kinds=KINDS):
        """For each kind, how many mutants were tried, misbehaved, and got each verdict."""
        counts, chance, steps = Counter(), random.Random(6), 4 * len(self.trace)
        with patch.object(lifting, "MAX_STEPS", steps), patch.object(native, "MAX_STEPS", steps):
            for kind in kinds * rounds:
                image = self.mutant(kind, chance)
                try:
                    verdict = Judge(image, self.q).kernel("mutant", self.call).verdict
                except Error:
                    verdict = "refused"
                misbehaves = self.misbehaves(image)
                assert not (misbehaves and verdict == "proved"), f"a bad {kind} was proved"
                counts.update([f"{kind}: {each}" for each in ("Mutants", verdict)])
                counts[f"{kind}: Misbehave"] += misbehaves
        return counts


def word(image, at):
    return int.from_bytes(image.code(at), "little")


def put(image, at, value):
    section = image.section(at)
    section.data[at - section.address : at - section.address + 4] = value.to_bytes(4, "little")
    unlink(section, at)


def flip(image, at, bit):
    section = image.section(at)
    section.data[at - section.address + bit // 8] ^= 1 << bit % 8
    unlink(section, at)


def unlink(section, at):
    """What has been changed is run as it stands, so no relocation may say what it means."""
    if at in section.patched:
        start = max(place for place in section.links if place <= at)
        section.patched -= {*range(start, start + RULES[section.links.pop(start).kind].size)}


def detour(image, at, code):
    """Runs the code in place of one instruction."""

    def jump(origin, target):
        return 0x14000000 | (target - origin) // 4 % (1 << 26)

    section = image.section(at)
    start = section.address + len(section.data)
    code = [*code, jump(start + 4 * len(code), at + 4)]
    section.data += np.array(code, "<u4").tobytes()
    put(image, at, jump(at, start))


def small(name, target=None):
    spec = parse(SMALL[name], "toy.yaml")
    return spec, generate(spec, target=target, effort="quick").files["toy.c"]


def main():
    from verify.objects import CHECKER, CLANG, GCC, compiled

    subjects = [(*small(name), cc, 20) for name in SMALL for cc in (GCC, CLANG)]
    subjects += [(*small(name, "portable"), cc, 10) for name in PORTABLE for cc in (GCC, CLANG)]
    for path, cc in zip(sorted((ROOT / "out").glob("*.c")), (GCC, CLANG), strict=True):
        subjects.append((load(ROOT / "specs" / f"{path.stem}.yaml"), path.read_text(), cc, 10))
    tools = [*CHECKER, *sources("verify/object_mutants.py")]

    def tried(source, compiler, spec, rounds, kinds, symbol=None):
        content = compiled(source, compiler, "-O2")
        title = f"{symbol or spec.ring}, {compiler.name}"

        def work():
            report = judged(content, spec, symbol)
            if symbol and "a branch" in str(report):
                print(f"the compiler made a branch: {title}")
                return {}
            assert report.verdict == "proved", str(report)
            return Subject(bytes.fromhex(content), spec, symbol).campaign(rounds, kinds)

        counts = remembered([content, title, *tools], work)
        print(f"no misbehaving mutant is proved: {title}", flush=True)
        return Counter(counts)

    ours = sum((tried(text, cc, spec, n, KINDS) for spec, text, cc, n in subjects), Counter())
    pairs = ((name, cc) for name in NAMES for cc in (GCC, CLANG))
    others = (tried(SOURCE, cc, spec_for(name), 8, IN_ARITHMETIC, name) for name, cc in pairs)
    ordinary = sum(others, Counter())
    named = {kind: row(ours, kind) for kind in KINDS}
    named |= {f"ordinary C, {kind}": row(ordinary, kind) for kind in IN_ARITHMETIC}
    named["all"] = {h: sum(each[h] for each in named.values()) for h in named[KINDS[0]]}
    rows = [{"Change": name} | each for name, each in named.items()]
    Part(ROOT / "docs" / "objects.md", "mutants").write(table(rows))


def judged(content, spec, symbol):
    return judge_content(bytes.fromhex(content), "ordinary.o", Request(spec, symbol))


def row(counts, kind):
    headings = ["Mutants", "Misbehave", "wrong", "could not prove", "refused", "proved"]
    return {heading.capitalize(): counts[f"{kind}: {heading}"] for heading in headings}


if __name__ == "__main__":
    main()
