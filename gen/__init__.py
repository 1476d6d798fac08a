"""Generate proved multipliers for NTRU and NTRU Prime.

Each function does what a command does, and raises `Error` where the command would refuse.
"""

from .api import (
    benchmark,
    benchmark_kem,
    build,
    build_kem,
    bundled_specs,
    check,
    explain,
    explore,
    prove_object,
    schema,
    test,
)
from .errors import Error

__all__ = [
    "Error",
    "benchmark",
    "benchmark_kem",
    "build",
    "build_kem",
    "bundled_specs",
    "check",
    "explain",
    "explore",
    "prove_object",
    "schema",
    "test",
]
