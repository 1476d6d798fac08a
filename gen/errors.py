"""Refusals: what went wrong, where, and what to do about it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Place:
    """A line of a spec file."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class Error(Exception):
    """Anything that ntrugen refuses to do. `str(error)` is the message for the user."""

    def __init__(self, cause: str, remedy: str, place: Place | None = None) -> None:
        super().__init__(cause, remedy, place)
        self.cause, self.remedy, self.place = cause, remedy, place

    def __str__(self) -> str:
        where = f"{self.place}: " if self.place else ""
        return f"{where}{self.cause}\n  {self.remedy}"


class SpecError(Error):
    """The spec cannot be read, or asks for something that cannot work."""


class ProofError(Error):
    """The checker could not prove a program, so nothing is written."""


class ToolError(Error):
    """A compiler, an emulator or the file system is missing or has failed."""
