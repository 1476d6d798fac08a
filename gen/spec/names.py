"""Names that are safe as a file stem and as the start of C identifiers."""

import re

from .text import quote
from .values import Invalid

MAX_NAME = 64
NAME_SCHEMA = {"type": "string", "pattern": "^[A-Za-z][A-Za-z0-9_]*$", "maxLength": MAX_NAME}

# Of C23 and of C++17, as the output compiles as either language.
_KEYWORDS = """
    alignas alignof and and_eq asm auto bitand bitor bool break case catch char char16_t char32_t
    class compl const const_cast constexpr continue decltype default delete do double dynamic_cast
    else enum explicit export extern false float for friend goto if inline int long mutable
    namespace new noexcept not not_eq nullptr operator or or_eq private protected public register
    reinterpret_cast restrict return short signed sizeof static static_assert static_cast struct
    switch template this thread_local throw true try typedef typeid typename typeof typeof_unqual
    union unsigned using virtual void volatile wchar_t while xor xor_eq
"""
_HEADERS = ("arm_neon", "stddef", "stdint", "stdio", "stdlib", "string")


def read_name(value: object) -> str:
    if not isinstance(value, str) or not re.fullmatch("[A-Za-z_][A-Za-z0-9_]*", value):
        raise Invalid(
            f"expected a C identifier, found {quote(value)}",
            "Start with a letter, and use only ASCII letters, digits and underscores.",
        )
    if value.startswith("_"):
        raise Invalid(f"C reserves names such as {quote(value)}", "Start with a letter.")
    if len(value) > MAX_NAME:
        raise Invalid(f"{quote(value)} is too long", f"Use at most {MAX_NAME} characters.")
    if value in _KEYWORDS.split():
        raise Invalid(f"{quote(value)} is a keyword of C or C++", "Choose another name.")
    if value.lower() in _HEADERS:
        raise Invalid(f"{quote(value)} is the name of a system header", "Choose another name.")
    return value
