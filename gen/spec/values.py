"""The types of a spec's values. Text is matched against patterns and never evaluated."""

import re
from collections import Counter
from fractions import Fraction
from typing import Annotated

from pydantic import BeforeValidator, PlainValidator, WithJsonSchema

from ..polynomial import Polynomial
from .text import plain, quote

MAX_DEGREE = 4096  # of a ring
MAX_EXPONENT = 4 * MAX_DEGREE  # a chain may embed the ring in a larger one
MAX_DIGITS = 18

_INTEGER = re.compile(
    r"(?P<sign>[-+]?) ?(?:(?P<hex>0[xX][0-9a-fA-F]+)|(?P<base>[0-9]+)"
    r"(?: ?(?:\^|\*\*) ?(?P<power>[0-9]+|\{[0-9]+\}|\([0-9]+\)))?)"
)
_TERM = re.compile(
    r" ?(?P<sign>[-+]?) ?(?P<size>[0-9]+)?"
    r"(?:(?(size) ?\*? ?)(?P<variable>[^\W\d_])"
    r"(?: ?(?:\^|\*\*) ?(?P<power>[0-9]+|\{ ?[0-9]+ ?\}|\( ?[0-9]+ ?\)))?)?"
)
_DECIMAL_FRACTION = re.compile(rf"[-+]?[0-9]{{0,{MAX_DIGITS}}}\.[0-9]{{1,{MAX_DIGITS}}}")
_INFINITY = ("inf", ".inf", "infinity", "∞", "\\infty")


class Invalid(ValueError):
    """A bad value. Whoever validates its field adds the place."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause)
        self.remedy = remedy


def _text(value: object) -> str:
    """A scalar with single spaces, and "" for anything else."""
    if not isinstance(value, str | int | float | Fraction):
        return ""
    return " ".join(plain(str(value)).split())


def _digits(digits: str) -> int:
    digits = digits.strip("{( )}")
    if len(digits) > MAX_DIGITS:
        raise _too_large(digits)
    return int(digits)


def _too_large(text: str) -> Invalid:
    return Invalid(f"{quote(text)} is too large", f"A number has at most {MAX_DIGITS} digits.")


def read_integer(value: object) -> int:
    text = _text(value)
    match = _INTEGER.fullmatch(text)
    if not match:
        remedy = "Write it in digits with no point or separator, or as a power such as 2^10."
        raise Invalid(f"expected a whole number, found {quote(value)}", remedy)
    if match["hex"]:
        size = int(match["hex"], 16)
    elif re.match("0[0-9]", match["base"]):
        raise Invalid(f"{quote(text)} could be octal or decimal", "Remove the leading zero.")
    else:
        # Any base but 0 and 1 is too large well before its 64th power.
        size = _digits(match["base"]) ** min(_digits(match["power"] or "1"), 64)
    if size >= 10**MAX_DIGITS:
        raise _too_large(text)
    return -size if match["sign"] == "-" else size


def read_point(value: object) -> Fraction | None:
    text = _text(value)
    if text.lower().removeprefix("+") in _INFINITY:
        return None
    if _DECIMAL_FRACTION.fullmatch(text):
        return Fraction(text)
    remedy = "A point is a whole number, a fraction such as -1/2, or inf."
    top, slash, bottom = text.partition("/")
    parts = top.strip(), bottom.strip() if slash else "1"
    if not all(map(_INTEGER.fullmatch, parts)):
        raise Invalid(f"expected a point, found {quote(value)}", remedy)
    numerator, denominator = map(read_integer, parts)
    if not denominator:
        raise Invalid(f"{quote(text)} divides by zero", remedy)
    return Fraction(numerator, denominator)


def read_polynomial(value: object) -> Polynomial:
    if isinstance(value, Polynomial):
        return value
    text = _text(value).strip("$ ")  # as copied from LaTeX
    remedy = "Write a sum of terms with whole coefficients and no brackets: x^16 - 3 x^2 + 1."
    if not text:
        raise Invalid(f"expected a polynomial, found {quote(value)}", remedy)
    terms: Counter[int] = Counter()
    variable, position = None, 0
    while position < len(text):
        term = _TERM.match(text, position)
        if not term or not (term["size"] or term["variable"]) or (position and not term["sign"]):
            rest = quote(text[position:].strip())
            where = f" from {rest} on" if position else ""
            raise Invalid(f"cannot read {quote(text)} as a polynomial{where}", remedy)
        variable = variable or term["variable"]
        if term["variable"] not in (None, variable):
            cause = f"{quote(text)} has two variables, {variable} and {term['variable']}"
            raise Invalid(cause, "Use one letter throughout.")
        exponent = _digits(term["power"] or "1") if term["variable"] else 0
        if exponent > MAX_EXPONENT:
            raise Invalid(
                f"degree {exponent} is too high",
                f"The limit is {MAX_DEGREE} for a ring and {MAX_EXPONENT} within a chain.",
            )
        terms[exponent] += _digits(term["size"] or "1") * (-1 if term["sign"] == "-" else 1)
        position = term.end()
    return Polynomial.of(terms)


# For editors, whose patterns have no named groups.
_NUMBER = re.sub(r"\?P<\w+>", "", _INTEGER.pattern)
INTEGER_SCHEMA = {"type": ["integer", "string"], "pattern": f"^{_NUMBER}$"}
_POINT_SCHEMA = {
    "type": ["number", "string"],
    "pattern": f"^({_NUMBER}( ?/ ?{_NUMBER})?|[+]?({'|'.join(map(re.escape, _INFINITY))}))$",
}

Integer = Annotated[int, BeforeValidator(read_integer), WithJsonSchema(INTEGER_SCHEMA)]
# None is the point at infinity.
Point = Annotated[Fraction | None, PlainValidator(read_point), WithJsonSchema(_POINT_SCHEMA)]
PolynomialText = Annotated[
    Polynomial, PlainValidator(read_polynomial), WithJsonSchema({"type": "string"})
]
