"""Compiling generated C and running it, with whichever tools this machine has."""

from .harness import HarnessReport, run_harness

__all__ = ["HarnessReport", "run_harness"]
