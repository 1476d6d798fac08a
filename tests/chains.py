"""Specs for small rings, made at random, and a schoolbook product to compare them with."""

from math import prod

import numpy as np
from sympy import factorint, primerange

from ntrugen.lower import lower
from ntrugen.plan import plan
from ntrugen.prove import execute
from ntrugen.spec import parse


def spec_text(q, modulus, chain, kind="mul", ranges=None):
    steps = "".join(f"      - {step}\n" for step in chain)
    widened = f"    ranges: {ranges}\n" if ranges else ""
    ring = f"ring:\n  q: {q}\n  modulus: {modulus}\n"
    return f"version: 1\nname: toy\n{ring}kernels:\n  {kind}:\n{widened}    chain:\n{steps}"


def lowered(text):
    spec = parse(text, "toy.yaml")
    (kernel,) = spec.kernels
    return kernel.contract, lower(plan(spec.ring, kernel), kernel)


def schoolbook(ring, a, b):
    q, n = ring.q, ring.degree
    product = np.convolve(a.astype(np.int64), b.astype(np.int64)) % q
    for top in range(2 * n - 2, n - 1, -1):
        for exponent, coefficient in ring.modulus.terms[1:]:
            product[top - n + exponent] -= coefficient * product[top]
            product[top - n + exponent] %= q
    product = product[:n]
    return np.where(2 * product > q, product - q, product) if q % 2 else product


def assert_multiplies(contract, program):
    """On random operands, random extremes, and each constant extreme."""
    random, n = np.random.default_rng(0), contract.ring.degree
    left, right = (
        np.concatenate(
            [
                random.integers(x.low, x.high + 1, (3, n)),
                random.choice([x.low, x.high], (3, n)),
                np.full((1, n), x.low),
                np.full((1, n), x.high),
            ]
        )
        for x in (contract.left, contract.right)
    )
    expected = [schoolbook(contract.ring, a, b) for a, b in zip(left, right, strict=True)]
    np.testing.assert_array_equal(execute(contract, program, left, right), expected)


def random_spec(random):
    """A chain that should work, on a ring of degree up to about 150."""
    q, modulus, n, chain = random.choice([_fourier, _fourier, _toeplitz])(random)
    kind = random.choice(["mul", "mul", "mul_small"] + ["mul3"] * (q > 6 * n))
    names = "fg" if q % 2 or kind == "mul3" else "ab"
    ends = {"mul3": "[-128, 127]"}.get(kind, "[-32768, 32767]" if q % 2 else "[3, 40000]")
    ranges = f"{{{names[0]}: {ends}}}" if random.randrange(4) == 0 else None
    return spec_text(q, modulus, chain, kind, ranges)


def _any_modulus(random, n):
    tails = ["- 1", "+ 1"] + ["- x - 1", f"+ x^{n // 2} + 1", "- x^2 + x"] * (n > 4)
    return f"x^{n} {random.choice(tails)}"


def _fourier(random):
    sizes = random.choice(
        [[2], [3], [4], [5], [7], [9], [3, 2], [5, 3], [9, 2], [4, 3], [7, 2], [8, 3], [2, 3, 5]]
    )
    primes = [q for q in primerange(3, 1 << 14) if (q - 1) % prod(sizes) == 0]
    q = random.choice(primes[: random.choice([3, len(primes)])])
    block = random.choice([1, 2, 4, 6, 8, 8, 8, 12, 16])
    size = block * prod(sizes)
    start = random.choice(["embed", "wrap", None]) if size > 3 else None
    n = {"embed": (size + 1) // 2 - random.randrange(2), "wrap": size // 2 + 1 + size // 16}.get(
        start, size
    )
    chain = [f"{start}: x^{size} - 1"] if start else []
    chain += [f"good_thomas: {sizes}"] * (len(sizes) > 1 and random.randrange(4) > 0)
    for radix in random.sample(sizes, len(sizes)):
        steps = ["cooley_tukey"] + ["winograd"] * (radix % 2)
        steps += ["rader"] * (radix % 2 and sum(factorint(radix).values()) == 1)
        chain.append(f"{random.choice(steps)}: {radix}")
    if block % 2 == 0:
        chain += random.choice([[], ["karatsuba"], ["first_of: [[cooley_tukey: 2], [bruun], []]"]])
    return q, _any_modulus(random, n) if start else f"x^{n} - 1", n, [*chain, "schoolbook"]


def _toeplitz(random):
    splits = {
        "karatsuba": (2, 0),
        "toom: 3": (3, 1),
        "toom: {points: [inf, -1, 1/2, 0, 1]}": (3, 1),
        "toom: {points: [0, 1, inf], factors: [z^2 + z + 1]}": (3, 0),
        "toom: 4": (4, 3),
    }
    chain = random.choices(list(splits), k=random.randrange(3))
    size = random.choice([1, 3, 8, 8, 8, 11, 16]) * prod(splits[step][0] for step in chain)
    spare = sum(splits[step][1] for step in chain)
    q = random.choice([1 << 16 - spare, 1 << random.randint(1, 16 - spare), 11, 3329, 16381])
    n = max(1, size - random.randrange(size // 4 + 1))
    modulus = f"x^{n} {random.choice(['- 1', '+ 1', '- 1', '+ 1'])}"
    return q, modulus, n, [f"toeplitz: {size}", *chain, "schoolbook"]
