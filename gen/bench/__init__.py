"""What compiled kernels cost: cycles, stack and code, beside the published records."""

from .benchmark import measure
from .m4 import M4Benchmark, measure_m4
from .report import Benchmark

__all__ = ["Benchmark", "M4Benchmark", "measure", "measure_m4"]
