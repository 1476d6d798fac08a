"""The functions of tests/objects/ordinary.c, each with the spec that it keeps."""

import re
from pathlib import Path

from ntrugen.spec import parse
from tests.support.chains import spec_text

SOURCE = (Path(__file__).parents[1] / "objects" / "ordinary.c").read_text()
NAMES = re.findall(r"^(?:PRODUCT\(|void )(\w+)", SOURCE, re.MULTILINE)


def spec_for(name):
    q, kind = 2048 if name == "toom_mul" else 4591, name.rpartition("_")[2]
    return parse(spec_text(q, "x^8 - x - 1", ["schoolbook"], kind), "ordinary.yaml")
