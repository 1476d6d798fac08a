"""A KEM's folder as one source file, which exports the three operations and nothing else."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

from .assembly import in_c
from .names import locals_of, macros

_INCLUDE = re.compile(r'^#include "(\w+\.h)"\n', re.MULTILINE)
_SCOPED = re.compile(
    r'#define NTRUGEN_OWN\(name\) name##(?P<ending>\w+)\n#include "(?P<stem>\w+)_enter\.h"\n'
    r'(?P<code>.*)#include "\w+_leave\.h"\n#undef NTRUGEN_OWN\n',
    re.DOTALL,
)
_EXPORTED = re.compile(r"^(?=OUTLINE |void (?!ntrugen_)|int )", re.MULTILINE)


def one_source(files: Mapping[str, str], header: str) -> str:
    """It has no banner, and expects the public `header` before it."""
    bodies = {name: text.partition("*/\n")[2] for name, text in files.items() if "/" not in name}
    # A _ring.c has its own declarations.
    seen = {header, *(name[:-1] + "h" for name in bodies if name.endswith("_ring.c"))}

    def inlined(found: re.Match[str]) -> str:
        if (name := found[1]) in seen:
            return ""
        seen.add(name)
        # A function that is declared static stays so. C cannot say that of one in assembly.
        in_assembly = name.endswith("_ring.h")
        return _INCLUDE.sub(inlined, _EXPORTED.sub("" if in_assembly else "static ", bodies[name]))

    sources = {name: text for name, text in bodies.items() if name.endswith((".c", ".S"))}
    whole = header.removesuffix("_kem.h")
    stems = [name[: -len("_ring.c")] for name in sources if name[:-1].endswith("_ring.")]
    parts = [in_c(text) for name, text in sources.items() if name.endswith(".S")]
    parts += (part for stem in stems for part in _target(stem, sources))
    if whole not in stems:  # it chooses among several targets
        parts.append(sources[f"{whole}_kem.c"])
    return re.sub(r"\n{3,}", "\n\n", _INCLUDE.sub(inlined, "\n".join(parts)))


def _target(stem: str, sources: Mapping[str, str]) -> Iterator[str]:
    """Its kernels, and then the other files in one scope, so that they share their headers."""
    yield _EXPORTED.sub("static ", sources.get(f"{stem}_ring.c", ""))
    found = (_SCOPED.search(text) for text in sources.values())
    first, *others = files = [each for each in found if each and each["stem"] == stem]
    uses = Counter(name for each in files for name in locals_of(each["code"]))
    yield re.sub(r"/\*.*?\*/", "", first.string[: first.start()], flags=re.DOTALL)
    yield first.string[first.start() : first.start("code")]
    for each in (first, *others):
        code = each["code"]
        yield "".join(re.findall(r"/\*.*?\*/\n", each.string[: each.start()], re.DOTALL))
        shared = sorted(name for name in locals_of(code) if uses[name] > 1)
        yield "".join(f"#undef {n}\n#define {n} {n}{each['ending']}\n" for n in shared)
        yield code
        yield "".join(f"#undef {name}\n" for name in sorted(macros(code)))
    yield first.string[first.end("code") :]
