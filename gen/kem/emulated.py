"""A KEM under Unicorn, with Python as its host. Importing this needs the [arm] extra."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from importlib.resources import files
from pathlib import Path

import unicorn

from ..toolchain.compilers import BARE, Compiler
from ..toolchain.emulator import Crash, Emulator, flash_bytes
from ..toolchain.primitives import HOST_FUNCTIONS, Host
from ..toolchain.workspace import folder_with
from .folder import Kem

_SUPERVISOR_CALL = 2
_BUFFER = 4096  # a page, which holds any key


def written(kem: Kem) -> AbstractContextManager[Path]:
    """A temporary folder with the KEM's files."""
    return folder_with(kem.files)


class EmulatedKem:
    """Each key, ciphertext and secret ends where an unmapped page begins."""

    def __init__(self, kem: Kem, compiler: Compiler, flags: Sequence[str], host: Host) -> None:
        self.kem, self.host = kem, host
        harness = files("ntrugen.c_harness")
        with written(kem) as folder:
            (folder / "bare").mkdir()
            (folder / "bare/string.h").write_bytes((harness / "bare" / "string.h").read_bytes())
            (folder / "bare/string.c").write_bytes((harness / "kem" / "bare.c").read_bytes())
            objects = compiler.compile_each(folder, [*BARE, *flags], kem.sources)
            program = compiler.build_bare(folder, [*flags, *objects], f"{kem.prefix}_keypair")
            self.emulator = Emulator(program)
            self.flash = sum(flash_bytes(folder / each) for each in objects)
        self._cpu = self.emulator.cpu
        self._cpu.hook_add(unicorn.UC_HOOK_INTR, self._serve)
        self._ends = [self.emulator.allocate(_BUFFER) + _BUFFER for _ in range(3)]

    def keypair(self) -> list[bytes]:
        scheme = self.kem.scheme
        return self._call("keypair", [scheme.public_key_bytes, scheme.secret_key_bytes])

    def enc(self, pk: bytes) -> list[bytes]:
        scheme = self.kem.scheme
        return self._call("enc", [scheme.ciphertext_bytes, scheme.shared_secret_bytes], pk)

    def dec(self, ct: bytes, sk: bytes) -> bytes:
        return self._call("dec", [self.kem.scheme.shared_secret_bytes], ct, sk)[0]

    def _call(self, operation: str, lengths: Sequence[int], *inputs: bytes) -> list[bytes]:
        arrays = [*(b"\xa5" * length for length in lengths), *inputs]
        addresses = [end - len(array) for end, array in zip(self._ends, arrays, strict=False)]
        for address, array in zip(addresses, arrays, strict=True):
            self._cpu.mem_write(address, array)
        self.emulator.call(f"{self.kem.prefix}_{operation}", *addresses)
        return list(map(self._read, addresses, lengths))

    def _read(self, address: int, length: int) -> bytes:
        return bytes(self._cpu.mem_read(address, length))

    def _serve(self, _cpu: object, number: int, _data: object) -> None:
        processor = self.emulator.processor
        if number != _SUPERVISOR_CALL:
            raise Crash(f"a trap, or an instruction that {processor.name} lacks")
        counter = self._cpu.reg_read(processor.counter)
        out, second, third = map(self._cpu.reg_read, processor.arguments[:3])
        name = next(name for name in HOST_FUNCTIONS if counter in self.emulator.functions[name])
        self._cpu.mem_write(out, self.host.answer(name, second, third, self._read))
