"""The checker: proves that a machine program keeps its contract, trusting nothing else."""

from .evaluate import execute

__all__ = ["execute"]
