"""A KEM in a process of its own, natively or under qemu, with the host's part played here."""

import hashlib
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

from ntrugen.kem.emulated import written
from ntrugen.toolchain.primitives import Host
from ntrugen.toolchain.tools import run
from tests.support.kem_answers import key_stream

_HERE = Path(__file__).parent


class PipedKem:
    """The other end of kem_piped.c."""

    def __init__(self, kem, process, inversions):
        self._inversions = list(inversions)
        self.kem, self.process, self.host = kem, process, Host(None, key_stream)

    def keypair(self):
        return self._order(b"k", results=2)

    def enc(self, pk):
        return self._order(b"e" + pk, results=2)

    def dec(self, ct, sk):
        return self._order(b"d" + ct + sk, results=1)[0]

    def invert(self, name, operand):
        """The result, and the lowest byte of what the function returns."""
        header = bytes([self._inversions.index(name), *divmod(len(operand), 256)])
        result, answer = self._order(b"i" + header + operand, results=2)
        return result, answer[0]

    def _order(self, message, results):
        found = []
        while len(found) < results:
            self.process.stdin.write(message)
            self.process.stdin.flush()
            header = self.process.stdout.readline().split()
            assert header, "the program stopped"
            what, wanted, data = header[0], int(header[1]), self.process.stdout.read(int(header[2]))
            message = b"" if what == b"=" else self._answer(what, wanted, data)
            found += [data] * (what == b"=")
        return found

    def _answer(self, what, wanted, data):
        if what == b"r":
            return self.host.random(wanted)
        if what == b"a":
            return key_stream(wanted, data)
        return (hashlib.sha512 if what == b"2" else hashlib.sha3_256)(data).digest()


@contextmanager
def piped(kem, compiler, runner, flags, inversions=()):
    """`inversions` names those that `invert` may call."""
    flags = [*flags, "-DINVERSIONS=" + "".join(f"INVERSION({name})" for name in inversions)]
    with written(kem) as folder:
        program = program_of(kem, compiler, folder, flags, _HERE / "kem_piped.c")
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        # The leak detector does not work under qemu, and the KEM has no heap.
        environment = {**os.environ, "ASAN_OPTIONS": "detect_leaks=0"}
        with subprocess.Popen([*runner, program], env=environment, **pipes) as process:
            yield PipedKem(kem, process, inversions)
        assert process.returncode == 0, f"status {process.returncode}"


def residues(kem, compiler, runner, flags):
    """The operations after which the stack depends on the secrets."""
    with written(kem) as folder:
        program = program_of(kem, compiler, folder, flags, _HERE / "kem_residues.c")
        outcome = run([*runner, str(program)], folder)
    assert outcome.status == 0, outcome.output
    return outcome.output.split()


def program_of(kem, compiler, folder, flags, main):
    names = [f'-DKEM_HEADER="{kem.scheme.name}_kem.h"', f"-DKEM(name)={kem.prefix}_##name", "-I."]
    files = [*kem.sources, str(main)]
    return compiler.build(folder, [*flags, *names, *files])
