"""The steps of a chain. Each file here defines one, and is found without being listed."""

import importlib
import pkgutil
from functools import cache

from .base import Transform


@cache
def transforms() -> dict[str, type[Transform]]:
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    return dict(sorted((kind.name, kind) for kind in Transform.__subclasses__()))
