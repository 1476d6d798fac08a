"""One of our own assembly files as statements of C, for a KEM in a single file."""

import re

# The C compiler has said these for the whole unit, and nothing here is exported.
_LEFT_OUT = re.compile(r"\.(cpu|fpu|global) |\.section \.note")
_PIECE = re.compile(r"/\*.*?\*/|#[a-z].*?\n|(?:[^/\n]|/(?!\*))+|\n", re.DOTALL)


def in_c(text: str) -> str:
    """Comments and the preprocessor's lines stay as they are."""
    inside = "".join(map(_statement, _PIECE.findall(text)))
    return f'__asm__(".pushsection .text");\n{inside}__asm__(".popsection");\n'


def _statement(piece: str) -> str:
    if piece.startswith(("/*", "#", "\n")) or not piece.strip():
        return piece
    if _LEFT_OUT.match(code := piece.strip()):
        return ""
    return '__asm__("{}");'.format(code.replace('"', '\\"')) + " " * piece.endswith(" ")
