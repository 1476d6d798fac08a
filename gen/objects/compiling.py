"""Compiles a spec's own output, to judge that."""

import os
import shlex
import shutil
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

from ..errors import Error, ToolError
from ..toolchain.compilers import CROSS_GCC, Compiler, bare_compiler
from ..toolchain.workspace import harness_files, scratch_folder

_LINES_SHOWN = 20
_NO_LIBRARY = ("-ffreestanding", "-fbuiltin")  # for a compiler that may lack the target's headers
_TARGET = "--target=aarch64-linux-gnu"
_PROBE = {"probe.c": "typedef int probe;\n"}
_REMEDY = f"Give a compiler for AArch64 ELF, such as {CROSS_GCC}, or a clang, and no -flto."


@dataclass(frozen=True)
class Compilation:
    compiler: Compiler
    flags: tuple[str, ...]

    @classmethod
    def of(cls, cc: str | None, cflags: str | None) -> Self:
        """Each is split into words as a shell would, but no shell runs."""
        try:
            words, flags = shlex.split(cc or ""), shlex.split("-O2" if cflags is None else cflags)
        except ValueError as error:
            raise Error(f"cannot split the compiler's words: {error}", "Mend the quotes.") from None
        if not words:
            return cls(bare_compiler(), (*_NO_LIBRARY, *flags))
        if not (program := shutil.which(words[0])):
            raise ToolError(f"there is no compiler {words[0]!r}", "Give its name or its path.")
        command = os.path.abspath(program), *words[1:]
        given = cls(Compiler(shlex.join(words), command), (*flags,))
        aimed = cls(
            Compiler(shlex.join([*words, _TARGET]), (*command, _TARGET)), (*_NO_LIBRARY, *flags)
        )
        # Neither the name nor the host says what it makes: on a Mac even gcc is a clang for Mach-O.
        has_target = any(word.startswith(("-target", "--target")) for word in words + flags)
        for each in [given] if has_target else [given, aimed]:
            with suppress(ToolError):
                if _is_aarch64_elf(each.run(_PROBE)):
                    return each
        given.run(_PROBE)  # which reports it, if it makes nothing at all
        raise ToolError(f"{given.describe(_PROBE)} makes no AArch64 ELF object", _REMEDY)

    def describe(self, files: Mapping[str, str]) -> str:
        return f"{self.compiler.name} {shlex.join(self._arguments(files))}"

    def with_headers(self) -> tuple[Self, dict[str, str]]:
        """For code that includes string.h, and the files that it then needs."""
        try:
            self.run({"probe.c": "#include <string.h>\n"})
        except ToolError:  # it has no C library for AArch64
            ours = {"string.h": harness_files()["bare/string.h"]}
            return replace(self, flags=(*self.flags, "-I.")), ours
        return self, {}

    def run(self, files: Mapping[str, str]) -> bytes:
        """The object of the one C file among them."""
        with scratch_folder() as folder:
            for name, text in files.items():
                (folder / name).write_text(text, encoding="utf-8")
            outcome = self.compiler.invoke(folder, [*self._arguments(files), "-o", "kernel.o"])
            if outcome.status or not (folder / "kernel.o").is_file():
                said = outcome.output.splitlines()[:_LINES_SHOWN]
                cause = "\n".join([f"{self.describe(files)} made no object:", *said])
                raise ToolError(cause, "Check that it compiles C for AArch64.")
            return (folder / "kernel.o").read_bytes()

    def _arguments(self, files: Mapping[str, str]) -> list[str]:
        return [*self.flags, "-c", *(name for name in files if name.endswith(".c"))]


def _is_aarch64_elf(content: bytes) -> bool:
    """By the magic number and e_machine, which is 183."""
    return content.startswith(b"\x7fELF") and content[18:20] == b"\xb7\0"
