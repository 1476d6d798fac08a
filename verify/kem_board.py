"""The checks of kem_matrix.py that only a KEM for Cortex-M4 gets."""

from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

from elftools.elf.elffile import ELFFile

from ntrugen.cores.cortex_m4 import CORE
from ntrugen.kem.budget import other_code
from ntrugen.kem.emulated import EmulatedKem, written
from ntrugen.targets import target_named
from ntrugen.toolchain.emulator import flash_bytes
from ntrugen.toolchain.primitives import HOST_FUNCTIONS, Host
from ntrugen.toolchain.workspace import folder_with
from tests.support.kem_answers import ANSWERS, digest, key_stream, records
from tests.support.kem_stand_in import with_stand_in
from verify.board import CLANG, GCC, HARD, SOFT, Board
from verify.checks import C99, expect, expect_no_writable_data, expect_silence
from verify.memo import ROOT

COMPILERS = GCC, CLANG
_HARNESS = {
    name: (ROOT / "c_harness" / name).read_text()
    for name in ("harness.h", "m4/board.c", "bare/string.c", "bare/string.h")
} | {
    "exchange.c": Path(__file__).with_suffix(".c").read_text(),
    "contracts.h": "enum { DEGREE = 1, LONGEST = 1 };\n",  # harness.h needs them
}


@dataclass
class Recording(Host):
    """Keeps what each primitive read, and then its answer."""

    tape: bytearray = field(default_factory=bytearray)

    def answer(self, name, second, third, read):
        def noted(address, length):
            self.tape += (data := read(address, length))
            return data

        answer = super().answer(name, second, third, noted)
        self.tape += answer
        return answer


def known_answer_on_the_board(kem, compiler):
    """And with its last bit flipped, the board must notice."""
    host = Recording(None, key_stream)
    (record,) = records(EmulatedKem(kem, compiler, ["-O2", *HARD], host), 1)
    expect(digest([record]) == ANSWERS[kem.scheme.name]["first"], "a wrong answer under Unicorn")
    right = host.tape + b"".join(record[part] for part in ("pk", "sk", "ct", "ss", "ss"))
    for tape, status in (right, 0), ([*right[:-1], right[-1] ^ 1], 2):
        header = (
            f'#include "{kem.scheme.name}_kem.h"\n#define KEM(name) {kem.prefix}_##name\n'
            f"static const uint8_t tape[] = {{{','.join(map(str, tape))}}};\n"
        )
        with folder_with(kem.files | _HARNESS | {"tape.h": header}) as folder:
            objects = compiler.compile_each(folder, ["-O2", *HARD], kem.sources)
            outcome = Board().start(folder, ["-O1", *HARD, "exchange.c", *objects])
        expect(outcome.status == status, f"status {outcome.status}: {outcome.output}")


def freestanding(kem, compiler):
    """No warning, no writable data, and nothing from outside but the primitives."""
    with written(kem) as folder:
        for flags in ["-Os", *SOFT], ["-O2", *HARD]:
            expect_silence(compiler, folder, [*C99, *flags, "-c", *kem.sources])
            for path in folder.glob("*.o"):
                with path.open("rb") as stream:
                    elf = ELFFile(stream)
                    expect_no_writable_data(elf)
                    for each in elf.get_section_by_name(".symtab").iter_symbols():
                        own = each.name in HOST_FUNCTIONS or each.name.startswith(kem.prefix)
                        local = each["st_info"]["bind"] == "STB_LOCAL"
                        expect(own or local, f"{path.name} exports or needs {each.name}")


def other_code_is_within_its_allowance(scheme):
    """`--max-code` counts on that."""
    kem = with_stand_in(scheme, CORE.name, max_code=1)
    allowed = other_code(scheme, target_named(CORE.name).kem)
    sources = [name for name in kem.sources if "_ring" not in name]
    with written(kem) as folder:
        for compiler, level in product(COMPILERS, ("-O2", "-Os")):
            objects = compiler.compile_each(folder, [level, *HARD], sources)
            size = sum(flash_bytes(folder / each) for each in objects)
            expect(size <= allowed, f"{size:,} bytes by {compiler.name} {level}")


CHECKS = {
    "the known answer on the board": known_answer_on_the_board,
    "warnings and symbols": freestanding,
}
