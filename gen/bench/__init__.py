"""What compiled kernels cost: cycles, stack and code, beside the published records."""

from .benchmark import measure
from .report import Benchmark

__all__ = ["Benchmark", "measure"]
