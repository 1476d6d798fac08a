"""Generate proved multipliers for NTRU and NTRU Prime.

Each function does what a command does, and raises `Error` where the command would refuse.
"""

import sys
from types import ModuleType

from .api import (
    benchmark,
    benchmark_kem,
    build,
    build_kem,
    bundled_specs,
    check,
    check_kem,
    explain,
    explore,
    export_benchmark,
    load,
    prove_kem,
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
    "check_kem",
    "explain",
    "explore",
    "export_benchmark",
    "load",
    "prove_kem",
    "prove_object",
    "schema",
    "test",
]


class _Package(ModuleType):
    """Importing the folder `explain` or `explore` would put it in the place of that function."""

    def __setattr__(self, name: str, value: object) -> None:
        if not (name in __all__ and isinstance(value, ModuleType)):
            super().__setattr__(name, value)


sys.modules[__name__].__class__ = _Package
