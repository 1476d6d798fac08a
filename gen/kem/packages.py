"""The forms in which a KEM is handed over: a folder, one file, or as a host wants it."""

import tomllib
from importlib.resources import files
from typing import NamedTuple

from ..emit.stamp import Stamp
from ..emit.text import fill, fill_plain
from ..errors import Error
from ..version import VERSION
from .folder import Kem, banner_of
from .schemes import Scheme, schemes
from .single import one_source

_TEMPLATES = "kem/vendoring"


class Liboqs(NamedTuple):
    """A scheme's names in liboqs."""

    family: str
    name: str
    prefix: str

    @classmethod
    def of(cls, scheme: Scheme) -> "Liboqs":
        upper = scheme.name.upper()
        if scheme.is_prime:
            return cls("ntruprime", f"ntruprime_{scheme.name}", f"OPENSSH_{upper}")
        return cls("ntru", scheme.name.replace("ntru", "ntru_"), f"PQCLEAN_{upper}_CLEAN")


def host_prefix(host: str, scheme: Scheme, prefix: str | None) -> str:
    """What the host's names for the operations start with. Refuses a scheme that it lacks."""
    if host not in scheme.hosts:
        names = ", ".join(name for name, each in schemes().items() if host in each.hosts)
        raise Error(f"{host} has no {scheme.name}", f"Choose from: {names}.")
    if host == "liboqs":
        return f"{prefix or Liboqs.of(scheme).prefix}_crypto_kem"
    if prefix:
        raise Error(f"{host} has its own names for the functions", "Leave out --prefix.")
    return f"crypto_kem_{scheme.name}" if host == "openssh" else "crypto_kem"


def packaged(kem: Kem, stamp: Stamp) -> dict[str, str]:
    """The text of each file, by its path."""
    scheme, host = kem.scheme, stamp.adapter
    header, banner = f"{scheme.name}_kem.h", banner_of(scheme, stamp, whole=True)
    values = {"scheme": scheme, "prefix": kem.prefix, "stamp": stamp, "version": VERSION}
    if not host and not stamp.single_file:
        return dict(sorted((kem.files | _for_vendoring(kem, stamp, values)).items()))

    source, declarations = one_source(kem.files, header), kem.files[header].partition("*/\n")[2]
    if not host:
        code = f'{banner}\n\n#include "{header}"\n{source}'
        return {f"{scheme.name}_kem.c": code, header: f"{banner}\n{declarations}"}

    values |= {"banner": banner, "code": declarations + source, "liboqs": Liboqs.of(scheme)}
    templates = {
        "openssh": {f"{scheme.name}.c": "openssh.c"},
        "liboqs": {f"{scheme.name}_kem.c": "liboqs.c", "liboqs.cmake": "liboqs.cmake"},
        "supercop": {
            "api.h": "api.h",
            "goal-constbranch": "goal",
            "goal-constindex": "goal",
            "kem.c": "supercop.c",
        },
    }[host]
    return {path: fill_plain(f"kem/hosts/{name}.j2", **values) for path, name in templates.items()}


def _for_vendoring(kem: Kem, stamp: Stamp, values: dict[str, object]) -> dict[str, str]:
    answers = tomllib.loads((files("ntrugen.specs") / "answers.toml").read_text(encoding="utf-8"))
    values = values | {
        "banner": banner_of(kem.scheme, stamp),
        "answers": answers[kem.scheme.name],
        "sources": kem.sources,
        "stack": kem.stack,
        "is_hosted": kem.is_hosted,
    }
    found = {
        "CMakeLists.txt": fill_plain(f"{_TEMPLATES}/CMakeLists.txt.j2", **values),
        "README.md": fill_plain(f"{_TEMPLATES}/README.md.j2", **values),
    }
    if kem.is_hosted:
        found["examples/selftest/selftest.c"] = fill(f"{_TEMPLATES}/selftest.c.j2", **values)
    return found
