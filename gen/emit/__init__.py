"""Printing: proved programs as a C file, its header and a report."""

from .files import render
from .kernel import ProvedKernel

__all__ = ["ProvedKernel", "render"]
