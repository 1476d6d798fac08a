"""Schoolbook multipliers, which build at once, for tests of the code around the real ones."""

from dataclasses import replace
from functools import cache

from ntrugen.emit.stamp import Stamp
from ntrugen.kem.folder import Kem, completed, with_examples
from ntrugen.kem.jumps import Jumps, Level
from ntrugen.kem.schemes import Scheme, schemes

# It has the largest q, moduli of each form, and a last jump that is mostly past the end.
JUMPS = Jumps(16, (Level("x^32 - 1"), Level("x^72 - 5 x^24"), Level("x^144 - 3 x^72 + 2")))
SMALL = {
    "sntrup": Scheme("sntrup", "sntrup", "", 133, 7879, 40, jumps=JUMPS),
    "ntrulpr": replace(schemes()["ntrulpr761"], name="ntrulpr", n=257, weight=80),
    "ntruhps": Scheme("ntruhps", "ntruhps", "", 101, 2048, 40),
    "ntruhrss": Scheme("ntruhrss", "ntruhrss", "", 139, 8192),
}

BANNER = "/* A stand-in. */"
# It traps on an operand that the real kernel's proof would not cover.
BODY = """{{
  int64_t sums[{rows}][2 * {n}];
  for (int i = 0; i < {sizes.left}; i++) if ({left}) __builtin_trap();
  for (int i = 0; i < {sizes.right}; i++) if ({right}) __builtin_trap();
  for (int row = 0; row < {rows}; row++) {{
    int64_t *sum = sums[row];
    for (int i = 0; i < 2 * {n}; i++) sum[i] = 0;
    for (int column = 0; column < {columns}; column++, f += {lengths.left})
      for (int i = 0; i < {lengths.left}; i++)
        for (int j = 0; j < {lengths.right}; j++)
          sum[i + j] += (int64_t)f[i] * g[column * {lengths.right} + j];
    for (int i = {n} - 1; i >= 0; i--) {{
      int64_t top = stand_in_remainder(sum[i + {n}], {q}, {reciprocal});
      {folds}
    }}
  }}
  for (int row = 0; row < {rows}; row++)
    for (int i = 0; i < {lengths.result}; i++)
      *h++ = ({result})(stand_in_remainder(sums[row][i] + {half}, {q}, {reciprocal}) - {half});
}}
"""
REMAINDER = """
static int64_t stand_in_remainder(int64_t value, uint64_t q, uint64_t reciprocal) {
  uint64_t positive = (uint64_t)value + (q << 35), mask = 0xFFFFFFFF;
  uint64_t low = positive & mask, high = positive >> 32, least = reciprocal & mask;
  uint64_t first = high * least + (low * least >> 32);
  uint64_t second = low * (reciprocal >> 32) + (first & mask);
  return (int64_t)(positive - q * (high * (reciprocal >> 32) + (first >> 32) + (second >> 32)));
}
"""


def contracts_of(scheme):
    """Of all the kernels that the scheme calls."""
    jumps = scheme.jumps.contracts(scheme.q, scheme.padded) if scheme.jumps else ()
    return (*scheme.contracts, *jumps)


def stand_in(name, contracts):
    """NAME.h and NAME.c."""
    header = [BANNER, f"#ifndef {name}_H", f"#define {name}_H", "#include <stdint.h>"]
    source = [REMAINDER]
    for contract in contracts:
        ring = contract.ring
        signature = (
            f"void {name}_{contract.name}({contract.result.ctype} *h, "
            f"const {contract.left.ctype} *f, const {contract.right.ctype} *g)"
        )
        operands = (("f", contract.left), ("g", contract.right))
        left, right = (f"{x}[i] + {-a.low}u > {a.high - a.low}u" for x, a in operands)
        body = BODY.format(
            **contract.shape._asdict(),
            n=ring.degree,
            q=ring.q,
            half=-contract.result.low,
            sizes=contract.sizes,
            lengths=contract.lengths,
            result=contract.result.ctype,
            left=left,
            right=right,
            folds=" ".join(f"sum[i + {e}] -= {c} * top;" for e, c in ring.modulus.terms[1:]),
            reciprocal=f"{-(-(2**64) // ring.q)}u",
        )
        header.append(f"{signature};")
        source.append(f"{signature} {body}")
    declared = "\n".join(header) + "\n#endif\n"
    return {f"{name}.h": declared, f"{name}.c": declared + "\n".join(source)}


def stand_in_stack(scheme):
    return {each.name: 16 * each.shape.rows * each.ring.degree for each in contracts_of(scheme)}


@cache
def with_stand_in(scheme, target, max_code=None):
    scheme = scheme.on(target)
    ring = stand_in(f"{scheme.name}_ring", contracts_of(scheme))
    stamp = Stamp(target, "quick", None, scheme=scheme.name, max_code=max_code)
    kem = completed(Kem(scheme, scheme.name, target, ring), stand_in_stack(scheme), stamp)
    return with_examples(kem, stamp)
