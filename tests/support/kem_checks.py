"""What the known answers miss. Each check holds a compiled KEM to the model in kem_model.py."""

import random
from itertools import product

import numpy as np
from sympy import ZZ
from sympy.polys.galoistools import gf_rem

from ntrugen.toolchain.primitives import Host
from tests.support.kem_answers import flip, key_stream
from tests.support.kem_model import centre, model


def script(*answers, seed=0):
    """Randomness that starts with these answers. A short one repeats to fill its call."""
    queue, rest = list(answers), random.Random(seed)
    return lambda length: (queue.pop(0) * length)[:length] if queue else rest.randbytes(length)


class Pair:
    """Runs each operation on both, and insists on one result."""

    def __init__(self, kem):
        self.kem, self.scheme = kem, kem.kem.scheme
        self.model = model(self.scheme, Host(script(), key_stream))

    def run(self, operation, *arguments, randomness=(), seed=0):
        results = []
        for each in (self.kem, self.model):
            each.host.random = script(*randomness, seed=seed)
            results.append(getattr(each, operation)(*arguments))
        assert results[0] == results[1], f"{operation} differs from the model"
        return results[0]

    def exchange(self, **options):
        pk, sk = self.run("keypair", **options)
        ct, ss = self.run("enc", pk, seed=1)
        return pk, sk, ct, ss


def check_rejection(kem, stride):
    """A flipped bit in every so many bytes, and each bit of the bytes where a part may end."""
    pair = Pair(kem)
    _, sk, ct, ss = pair.exchange()
    assert pair.run("dec", ct, sk) == ss
    last = len(ct) - 1
    ends = {"sntrup": (last, last - 32), "ntrulpr": (last, last - 32, last - 160)}
    bits = {8 * byte + byte % 8 for byte in range(0, len(ct), stride)}
    bits |= {8 * byte + bit for byte in ends.get(pair.scheme.family, [last]) for bit in range(8)}
    for bit in sorted(bits):
        assert pair.run("dec", flip(ct, bit), sk) != ss
    for forged in (bytes(len(ct)), b"\xff" * len(ct), script()(len(ct))):
        pair.run("dec", forged, sk)


def check_forged_messages(kem):
    """Ciphertexts that decrypt well, but to what the scheme never samples."""
    pair = Pair(kem)
    pk, sk, _, _ = pair.exchange()
    oracle, n, weight = pair.model, pair.scheme.n, pair.scheme.weight

    def signs(ones, minus_ones):
        return np.repeat([1, -1, 0], [ones, minus_ones, n - ones - minus_ones])

    if pair.scheme.family == "sntrup":
        # What stands in for a wrong weight is itself short, and so must be accepted.
        for ones, accepted in ((weight, True), (weight - 1, False), (weight + 1, False)):
            secret = oracle.encode_small(signs(ones, 0))
            ct = oracle.hide(secret, pk, sk[-32:])
            other_rho = flip(sk, 8 * (len(sk) - 33))
            assert (pair.run("dec", ct, sk) == pair.run("dec", ct, other_rho)) == accepted
    elif not pair.scheme.is_prime:
        half = (weight or 2) // 2
        r, m = signs(3, 4), signs(half, half)
        cases = [(r, m, True), *((r + k * signs(1, 0), m, False) for k in (1, -3))]
        if weight:
            cases += [(r, signs(half + k, half + k), False) for k in (1, -1)]
            cases.append((r, signs(half + 1, half - 1), False))
        for r, m, accepted in cases:
            secret = pair.run("dec", oracle.encrypt(r, m, pk), sk)
            assert (secret == oracle.secret(r, m)) == accepted


def check_malformed_keys(kem):
    pair = Pair(kem)
    pk, sk, ct, _ = pair.exchange()
    for filler in (b"\x00", b"\xff", script()(len(sk))):
        pair.run("enc", (filler * len(pk))[: len(pk)])
        pair.run("dec", ct, (filler * len(sk))[: len(sk)])
    # 0xFF holds coefficients of 2 for NTRU Prime, and is past five digits in base 3 for NTRU.
    small = pair.scheme.small_bytes
    for byte in (0, small - 1, small, 2 * small - 1, len(sk) - 33, len(sk) - 1):
        pair.run("dec", ct, sk[:byte] + b"\xff" + sk[byte + 1 :])
    # A field of 2 for one of -1 is the same modulo 3, so this key still works if 2 counts as 2.
    if pair.scheme.family == "sntrup":
        g_inverse = pair.model.decode_small(sk[small:])
        twos = pair.model.encode_small(np.where(g_inverse < 0, 2, g_inverse))
        assert pair.run("dec", ct, sk[:small] + twos + sk[2 * small :]) == pair.run("dec", ct, sk)


def words_for_small(coefficients):
    return (2**29 + np.array(coefficients) * 2**28).astype("<u4").tobytes()


def check_extreme_randomness(kem):
    """Ties for the sort, and long runs of zeros at either end for the inversions."""
    pair = Pair(kem)
    n, family = pair.scheme.n, pair.scheme.family
    rising = (np.arange(n, dtype="<u4") << 16).tobytes()
    if family == "sntrup":
        one, top = (words_for_small(np.eye(n, dtype=int)[i]) for i in (0, -1))
        cases = [(one, rising), (top, b"\x00"), (one, b"\xff"), (top, rising[::-1])]
    elif family == "ntrulpr":
        cases = [(b"\x00", rising), (b"\xff", b"\xff")]
    else:
        ends = (b"\x01" + bytes(n - 2), bytes(n - 2) + b"\x02")
        cases = [(f + g,) for f in ends for g in (f, b"\xfe" * 4 * n)]
    for randomness in cases:
        pk, sk = pair.run("keypair", randomness=randomness)
        ct, _ = pair.run("enc", pk, randomness=randomness[-1:])
        pair.run("dec", ct, sk)


def small_factor(n, highest_degree=5):
    """Of x^n - x - 1 modulo 3, lowest coefficient first."""
    modulus = [1, *[0] * (n - 2), 2, 2]
    candidates = (
        [1, *rest] for k in range(1, highest_degree + 1) for rest in product(range(3), repeat=k)
    )
    return next((each[::-1] for each in candidates if not gf_rem(modulus, each, 3, ZZ)), None)


def check_retry(kem):
    """A g with no inverse leaves no trace in the keys. Returns how many were tried."""
    pair = Pair(kem)
    n = pair.scheme.n
    singular = [np.zeros(n, int)]
    if factor := small_factor(n):
        cofactor = np.random.default_rng(0).integers(3, size=n + 1 - len(factor))
        singular.append(centre(np.convolve(factor, cofactor), 3))
    keys = pair.run("keypair")
    assert pair.run("keypair", randomness=list(map(words_for_small, singular))) == keys
    return len(singular)


def check_against_model(kem, stride):
    check_rejection(kem, stride)
    check_forged_messages(kem)
    check_malformed_keys(kem)
    check_extreme_randomness(kem)
    if kem.kem.scheme.family == "sntrup":
        check_retry(kem)
