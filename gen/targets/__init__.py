"""The only list of targets. Each is loaded on demand, so that naming one costs nothing."""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .target import Target

# A user's word, and the folder whose target.py serves it.
FOLDERS = {
    "cortex-a55": "neon",
    "cortex-a72": "neon",
    "cortex-a76": "neon",
    "neoverse-v1": "neon",
    "apple-m1": "neon",
    "cortex-m4": "m4",
    "avx2": "avx2",
    "portable": "portable",
}
# Other words for them, which go no further than the reader.
ALIASES = {"neoverse-n1": "cortex-a76", "neoverse-v2": "neoverse-v1"}
WORDS = (*FOLDERS, *ALIASES)
DEFAULT = "cortex-a72"
ANYWHERE = "portable"
ALL = (DEFAULT, "avx2", ANYWHERE)  # between them, these run on any machine


@cache
def target_named(name: str) -> "Target[Any]":
    target: Target[Any] = import_module(f".{FOLDERS[name]}.target", __name__).make(name)
    return target
