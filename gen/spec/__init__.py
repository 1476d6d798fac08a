"""Read a spec file into a typed model with line numbers."""

from .fields import bind, suggest
from .files import load
from .reader import parse
from .values import Integer, Point, PolynomialText

__all__ = ["Integer", "Point", "PolynomialText", "bind", "load", "parse", "suggest"]
