"""`ntrugen prove --kem` on our own KEMs: python -m verify kem_proofs [--all] [SCHEME...]

By default it takes one scheme and one compiler, and with --all each under gcc and clang at -O2 and
-Os. A stopped run resumes. It needs the packages that .ci/run installs.
"""

import argparse
import sys
from functools import partial
from itertools import product

from ntrugen import Error
from ntrugen.kem.schemes import schemes
from verify.memo import ROOT, generator_sources, remembered, sources
from verify.objects import measured_proof
from verify.tools import CLANG, GCC


def check(name, compiler, level, effort):
    arguments = ["--kem", name, "--cc", compiler.name, f"--cflags={level}", "--effort", effort]
    inputs = [*arguments, *generator_sources(), *sources("specs/*.yaml", "specs/*.toml")]
    try:
        finding, passed = remembered(inputs, partial(measured_proof, ROOT, *arguments)), True
    except Error as error:
        finding, passed = error, False
    print(
        f"{'proved' if passed else 'FAILED'}  {name}, {compiler.name} {level}: {finding}",
        flush=True,
    )
    return passed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help="every scheme, compiler and level")
    parser.add_argument("--effort", default="quick", help="of the kernels")
    parser.add_argument("names", nargs="*", metavar="SCHEME", help="only these")
    options = parser.parse_args()
    names = options.names or (list(schemes()) if options.all else ["sntrup761"])
    settings = [*product((GCC, CLANG), ("-O2", "-Os"))] if options.all else [(CLANG, "-O2")]
    results = [check(name, *each, options.effort) for name in names for each in settings]
    print(f"{sum(results)} of {len(results)} KEMs proved")
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
