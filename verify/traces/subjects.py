"""The code that is tried: its files, calls with differing secrets, and the right results."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from ntrugen.contract import Argument, Contract
from ntrugen.kem.adapters import wrappers_for
from ntrugen.kem.folder import Kem
from ntrugen.kem.schemes import Scheme
from ntrugen.pipeline import generate
from ntrugen.spec import load
from ntrugen.toolchain.primitives import Host
from tests.support import printing
from tests.support.chains import promised
from tests.support.kem_answers import flip, key_stream
from tests.support.kem_checks import script
from tests.support.kem_leaks import key_starts
from tests.support.kem_model import model
from tests.support.kem_stand_in import contracts_of, with_stand_in
from tests.support.random_programs import operands
from tests.support.simd_programs import every_operation, meant
from verify.checks import expect
from verify.memo import generator_sources, remembered, sources
from verify.traces.machines import Program


@dataclass(frozen=True)
class Call:
    function: str
    results: Sequence[np.ndarray]  # its first arguments, as they must end up
    inputs: Sequence[np.ndarray]
    randomness: Callable[[], Callable[[int], bytes]] = script


@dataclass(frozen=True)
class Subject:
    files: dict[str, str]
    calls: Sequence[Call]
    served: Mapping[str, Contract] = field(default_factory=dict)  # multipliers with no code

    def leaks(self, program: Program) -> list[str]:
        """Makes every call, insists on its results, and says which functions' traces differ."""
        host, traces = Host(script(), key_stream), {}
        _serve_host(program, host)
        for function, contract in self.served.items():
            program.serve(function, partial(_served_product, program, contract))
        for call in self.calls:
            host.random = call.randomness()
            results, inputs = ([*map(program.packed, each)] for each in (call.results, call.inputs))
            blanks = [b"\xa5" * len(each) for each in results]
            after, trace = program.call(call.function, blanks + inputs)
            expect(after == results + inputs, f"{call.function} gives a wrong result")
            traces.setdefault(call.function, []).append(trace)
        expect(all(len(each) > 1 for each in traces.values()), "nothing to compare with")
        return program.differences(traces)


def _serve_host(program: Program, host: Host) -> None:
    read = program.read
    program.serve("ntrugen_randombytes", lambda n, _: host.random(n))
    program.serve("ntrugen_sha512", lambda at, n: hashlib.sha512(read(at, n)).digest())
    program.serve("ntrugen_sha3_256", lambda at, n: hashlib.sha3_256(read(at, n)).digest())
    program.serve("ntrugen_aes256_ctr", lambda n, key: host.key_stream(n, read(key, 32)))


def _served_product(program: Program, contract: Contract, left: int, right: int) -> bytes:
    f = program.unpacked(left, _dtype(contract.left), contract.sizes.left)
    g = program.unpacked(right, _dtype(contract.right), contract.sizes.right)
    return program.packed(promised(contract, f, g).astype(_dtype(contract.result)))


def _dtype(argument: Argument) -> np.dtype:
    return np.dtype(argument.ctype.removesuffix("_t"))


def _kernel_calls(function: str, contract: Contract, products, batch: int) -> list[Call]:
    """On extremes, random operands and zeros."""
    lefts, rights = operands(contract, batch)
    lefts[-1] = rights[-1] = 0
    types = list(map(_dtype, (contract.result, contract.left, contract.right)))
    rows = zip(products(lefts, rights), lefts, rights, strict=True)
    typed = (list(map(np.array, row, types)) for row in rows)
    return [Call(function, arrays[:1], arrays[1:]) for arrays in typed]


def _products(contract: Contract, lefts, rights):
    return np.array(list(map(partial(promised, contract), lefts, rights)))


def operations() -> Subject:
    """Every operation of portable kernels. Each kernel is a fixed series of calls to these."""

    def tried(op, immediates):
        """Which lane is taken matters little, but the longest shifts make masks."""
        return immediates[-2:] if op.unit == "shift" else immediates[-1:]

    given, calls = every_operation("portable", tried), []
    for kernel in given:
        meaning = partial(meant, "portable", kernel)
        calls += _kernel_calls(f"k_{kernel.contract.kind}", kernel.contract, meaning, batch=16)
    return Subject(printing.files("portable", given), calls)


def kernels(name: str, target: str) -> Subject:
    spec, calls = load(name), []
    build = partial(generate, spec, target=target, effort="quick")
    inputs = [name, target, *generator_sources(), *sources(f"specs/{name}.yaml")]
    for contract in (kernel.contract for kernel in spec.kernels):
        function = f"{name}_{contract.kind}"
        calls += _kernel_calls(function, contract, partial(_products, contract), batch=3)
    return Subject(remembered(inputs, lambda: build().files), calls)


def _around_multipliers(contracts, prefix: str) -> tuple[dict[str, str], dict[str, Contract]]:
    """Files of empty multipliers, and the contracts by which the emulator does their work."""
    served = {f"{prefix}_{contract.name}": contract for contract in contracts}
    arrays = "void *h, const void *f, const void *g"
    header = "#include <stdint.h>\n" + "".join(f"void {name}({arrays});\n" for name in served)
    source = "".join(f"void {name}({arrays}) {{}}\n" for name in served)
    return {f"{prefix}.h": header, f"{prefix}.c": source}, served


def adapter(scheme: Scheme) -> Subject:
    """NTRU Prime's cores, which are the only adapters with arithmetic of their own."""
    name, calls = scheme.spec, []
    files, served = _around_multipliers(scheme.contracts, name)
    for core, contract in zip(("mult", "mult3"), served.values(), strict=True):
        calls += _core_calls(f"{name}_crypto_core_{core}{name}", contract)
    return Subject(files | wrappers_for("pqclean", [load(name)], name), calls, served=served)


def _core_calls(function: str, contract: Contract) -> list[Call]:
    """A core takes any bytes, little-endian, and folds those of a small operand to -1..1."""

    def folded(values, argument):
        return np.array([0, 1, 0, -1])[values & 3] if argument.ctype == "int8_t" else values

    def products(lefts, rights):
        return _products(contract, folded(lefts, contract.left), folded(rights, contract.right))

    def whole(argument):
        limits = np.iinfo(_dtype(argument))
        return replace(argument, low=limits.min, high=limits.max)

    def little(arrays):
        return [each.astype(each.dtype.newbyteorder("<")).view(np.uint8) for each in arrays]

    anything = replace(contract, left=whole(contract.left), right=whole(contract.right))
    calls = _kernel_calls(function, anything, products, batch=4)
    return [Call(function, little(call.results), little(call.inputs)) for call in calls]


def whole_kem(kem: Kem) -> Subject:
    """Two honest exchanges, then a malformed key of each kind and a forged ciphertext."""
    oracle, calls = model(kem.scheme, Host(script(), key_stream)), []

    def call(operation, *inputs, randomness=script):
        oracle.host.random = randomness()
        answer = getattr(oracle, operation)(*inputs)
        results = [answer] if operation == "dec" else answer
        arrays = ([np.frombuffer(each, np.uint8) for each in group] for group in (results, inputs))
        calls.append(Call(f"{kem.prefix}_{operation}", *arrays, randomness))
        return results

    for seed, start in enumerate(key_starts(kem.scheme)):
        pk, sk = call("keypair", randomness=partial(script, *start, seed=seed))
        ct, _ = call("enc", pk, randomness=partial(script, seed=seed))
        call("dec", ct, sk)
    call("enc", b"\xff" * len(pk), randomness=partial(script, b"\x00"))
    call("dec", flip(ct, 8 * len(ct) - 1), sk)
    call("dec", ct, b"\xff" * len(sk))
    files = {name: text for name, text in kem.files.items() if "/" not in name}
    return Subject(files, calls)


def kem_without_multipliers(scheme: Scheme) -> Subject:
    """Multipliers take most of a whole KEM's time, to generate, to compile and to run."""
    subject = whole_kem(with_stand_in(scheme, "portable"))
    files, served = _around_multipliers(contracts_of(scheme), f"{scheme.name}_ring")
    return replace(subject, files=subject.files | files, served=served)


# Each copies a byte. Two give away the next one as well.
LEAKY = """
void branches(volatile char *out, const char *in) { if (in[1]) *out = 0; *out = in[0]; }
void looks_up(volatile char *out, const char *in) { *out = in[in[1] & 1]; *out = in[0]; }
void keeps_quiet(volatile char *out, const char *in) { *out = in[1]; *out = in[0]; }
"""


def leaky() -> Subject:
    calls = [
        Call(function, [np.int8([7])], [np.int8([7, secret])])
        for function in ("branches", "looks_up", "keeps_quiet")
        for secret in (0, 1)
    ]
    return Subject({"leaky.c": LEAKY}, calls)
