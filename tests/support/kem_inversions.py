"""The inversions of a compiled KEM, on operands that random keys never give, against Euclid's."""

import numpy as np

from ntrugen.kem.inversion import sliced_inversions
from ntrugen.targets import target_named
from tests.support.kem_model import centre, inverse

LONG = 5  # a quotient of this degree takes 10 steps, and so more than a pair or a vector of them


def times(a, b, modulus, prime):
    product, degree = np.convolve(a, b) % prime, len(modulus) - 1
    for top in reversed(range(degree, len(product))):
        product[top - degree : top + 1] -= product[top] % prime * modulus
    return centre(product[:degree], prime)


def with_quotient(start, length, modulus, prime, random):
    """An operand for which Euclid meets a quotient of that degree, once `start` degrees are gone.

    It is w / v, so one remainder is w, and the one before has the modulus's degree less v's.
    """
    degree = len(modulus) - 1

    def drawn(highest):
        lower = random.integers(prime, size=highest)
        return np.pad(np.append(lower, 1), (0, degree - 1 - highest))

    while (reciprocal := inverse(drawn(start), modulus, prime)) is None:
        pass
    return times(drawn(degree - start - length), reciprocal, modulus, prime)


def planted(boundaries, modulus, prime):
    """For each of these counts of steps, quotients that end at it, start at it and span it.

    Steps first skip a quotient's length of zeros, and then take as long to find its coefficients.
    """
    degree, random = len(modulus) - 1, np.random.default_rng(prime)
    cases = {(0, length) for length in (2, 3, 8, 9, degree // 2, degree - 1, degree)}
    cases |= {(degree // 3, degree // 2), (degree // 2, degree - degree // 2), (degree - 2, 2)}
    for number, steps in enumerate(boundaries):
        for length in (LONG + number % 2, max(boundaries[0], 2 * LONG) + number % 2):
            befores = (0, length // 2, length) if length < 2 * LONG else (length * 3 // 4,)
            cases |= {(steps // 2 - before, length) for before in befores}
    for start, length in sorted(cases):
        if 0 <= start <= degree - length:
            yield with_quotient(start, length, modulus, prime, random)
    for place in (0, 1, degree // 2, degree - 1):
        yield np.eye(degree, dtype=int)[place]
    yield from (np.full(degree, value) for value in (0, prime // 2, -(prime // 2)))


def multiples_of_factors(modulus, prime, factors):
    random = np.random.default_rng(0)
    for factor in factors:
        cofactor = random.integers(prime, size=len(modulus) - len(factor))
        yield centre(np.convolve(factor, cofactor), prime)


def dense(polynomial):
    return np.array([polynomial[exponent] for exponent in range(polynomial.degree + 1)])


class Emulated:
    """Calls an emulated KEM's inversions, on arrays that end at an unmapped page."""

    def __init__(self, emulated):
        self.kem, self._emulator = emulated.kem, emulated.emulator
        self._ends = [self._emulator.allocate(4096) + 4096 for _ in range(2)]

    def invert(self, name, operand):
        cpu, (out, given) = self._emulator.cpu, (end - len(operand) for end in self._ends)
        cpu.mem_write(given, operand)
        self._emulator.call(f"{self.kem.prefix}_{name}", out, given)
        return cpu.mem_read(out, len(operand)), cpu.reg_read(
            self._emulator.processor.arguments[0]
        ) & 0xFFFFFFFF


def inversion_names(kem):
    sliced = sliced_inversions(kem.scheme, target_named(kem.target).kem)
    return [job.name for job in sliced] + ["invert_mod_q"] * (kem.scheme.family == "sntrup")


def check_inversion(kem, name, dtype, modulus, prime, operands):
    """Counts those with no inverse."""
    scheme, singular = kem.kem.scheme, 0
    for number, a in enumerate(operands):
        padded = np.pad(a, (0, scheme.padded - len(a))).astype(dtype)
        result, answer = kem.invert(name, padded.tobytes())
        found, wanted = np.frombuffer(result, dtype), inverse(a, modulus, prime)
        if prime <= 3:
            assert answer == (wanted is not None), f"{name} misjudges operand {number}"
        if wanted is None:
            singular += 1
        else:
            wanted = np.pad(wanted % 2 if prime == 2 else wanted, (0, scheme.padded - len(a)))
            assert (found == wanted).all(), f"{name} is wrong for operand {number}"
    return singular


def check_inversions(kem, factors=()):
    """`kem` can `invert`. `factors` are of the modulus, modulo 3. Counts those with no inverse."""
    scheme, singular = kem.kem.scheme, 0
    for job in sliced_inversions(scheme, target_named(kem.kem.target).kem):
        modulus, each = dense(job.polynomial), 16 * job.words - 1
        rounds = [each * k for k in range(1, job.shared_rounds + 1)]
        rounds = rounds or [
            *range(64, job.degree, 192)
        ]  # where a sweep of words changes its length
        boundaries = [*rounds, *(2 * job.degree - 1 - steps for steps in rounds)]
        operands = [
            *planted(boundaries, modulus, job.prime),
            *multiples_of_factors(modulus, job.prime, factors),
        ]
        dtype = np.int8 if scheme.is_prime else np.int16
        singular += check_inversion(kem, job.name, dtype, modulus, job.prime, operands)
    if scheme.family == "sntrup":
        modulus = dense(scheme.ring.modulus)
        shortest = scheme.jumps.shortest if scheme.jumps else scheme.n // 2
        operands = planted(range(shortest, 2 * scheme.n, shortest), modulus, scheme.q)
        singular += check_inversion(kem, "invert_mod_q", np.int16, modulus, scheme.q, operands)
    return singular
