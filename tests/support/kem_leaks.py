"""What a KEM gives away under Unicorn: its branches and addresses, and the stack that it leaves."""

from ntrugen.toolchain.emulator import STACK
from ntrugen.toolchain.primitives import Host
from tests.support.kem_answers import flip, key_stream
from tests.support.kem_checks import script, words_for_small
from tests.support.kem_model import model
from tests.support.tracer import Tracer

WATCHED_STACK = 256 * 1024


class Observer:
    def __init__(self, kem):
        self.kem, self.cpu = kem, kem.emulator.cpu
        self.traces, self.stacks = {}, {}
        self.tracer = Tracer(self.cpu, kem.emulator.image)

    def run(self, operation, *arguments, randomness=None):
        self.kem.host.random = randomness
        bottom = STACK.stop - WATCHED_STACK
        self.cpu.mem_write(bottom, b"\xa5" * WATCHED_STACK)
        result = getattr(self.kem, operation)(*arguments)
        self.traces.setdefault(operation, set()).add(self.tracer.take())
        self.stacks.setdefault(operation, set()).add(
            bytes(self.cpu.mem_read(bottom, WATCHED_STACK))
        )
        return result


def leaks(kem):
    """Each operation whose trace, or whose stack afterwards, differs from one secret to another."""
    observer = Observer(kem)
    try:
        for seed, start in enumerate(key_starts(kem.kem.scheme)):
            pk, sk = observer.run("keypair", randomness=script(*start, seed=seed))
            ct, _ = observer.run("enc", pk, randomness=script(seed=seed))
            observer.run("dec", ct, sk)
        observer.run("enc", b"\xff" * len(pk), randomness=script(b"\x00"))
        for bit in (0, 8 * len(ct) - 1):
            observer.run("dec", flip(ct, bit), sk)
        observer.run("dec", ct, b"\xff" * len(sk))
    finally:
        observer.tracer.close()
    seen = {"trace": observer.traces, "stack": observer.stacks}
    return [f"{what} of {op}" for what, by in seen.items() for op in by if len(by[op]) > 1]


def key_starts(scheme):
    """How two key generations start. Each g has an inverse, so that neither tries again."""
    if scheme.family != "sntrup":
        return [[], []]
    return [[words_for_small([1] + [0] * (scheme.n - 1))], [invertible_words(scheme)]]


def invertible_words(scheme):
    """For a dense g. The model says which is the first that key generation keeps."""
    drawn, source = [], script()

    def record(length):
        drawn.append(source(length))
        return drawn[-1]

    model(scheme, Host(record, key_stream)).keypair()
    return drawn[-3]
