"""Scheduling: the same programs, ordered for the core's pipes, with registers assigned."""

from .passes import schedule

__all__ = ["schedule"]
