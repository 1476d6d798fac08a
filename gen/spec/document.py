"""YAML to nodes with line numbers.

The nodes are built from the parser's events, so that limits apply before a large document is
held, and so that YAML guesses no types: `010`, `1.10` and `no` stay as they were written.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError

from ..errors import Place, SpecError
from .model import Node
from .text import clean, normalise, quote

MAX_DEPTH = 32
MAX_VALUES = 20_000  # counting every use of an alias in full

_NULLS = ("", "~", "null", "Null", "NULL")
_DECIMAL = re.compile("0|-?[1-9][0-9]{0,17}")


def read_document(text: str, file: str) -> Node:
    text = clean(text, file)
    # The parser asserts, instead of reporting, that it knows the version in this directive.
    text = re.sub(r"^%YAML\b.*", "", text, flags=re.MULTILINE)
    try:
        return _Builder(YAML(typ="base", pure=True).parse(text), file).document()
    except MarkedYAMLError as error:
        raise _syntax_error(error, file) from None
    except (ValueError, OverflowError):  # the scanner passes any \U escape to chr()
        line = text.count("\n", 0, max(text.find("\\U"), 0)) + 1
        cause = "this is not valid YAML: an escape names no character"
        raise SpecError(cause, "Remove the backslash.", Place(file, line)) from None


def _syntax_error(error: MarkedYAMLError, file: str) -> SpecError:
    context, mark = error.context or "", error.problem_mark
    problem = error.problem[:200]
    remedy = "Check the indentation, and that each key is followed by a colon and a space."
    if "flow" in context or "quoted" in context:
        remedy = "Close each bracket and quote. Inside [...] or {...}, put x^{n} in quotes."
        mark = error.context_mark  # where it opens, which may be far above where the parser stops
    elif "simple key" in context:
        mark = error.context_mark
    elif "'`'" in problem:
        remedy = "Remove the backticks, and any Markdown fence around the spec."
    elif "next token" in context:
        remedy = "Remove that character. A comment starts with #."
    return SpecError(f"this is not valid YAML: {problem}", remedy, Place(file, mark.line + 1))


class _Builder:
    def __init__(self, stream: Iterator[events.Event], file: str) -> None:
        self.stream, self.file = stream, file
        self.anchors: dict[str, Node] = {}
        self.values = 0

    def document(self) -> Node:
        root = None
        for event in self.stream:
            if not isinstance(event, events.NodeEvent):
                continue
            node = self.node(event, depth=0)
            if node.data is None:  # a stray `---`
                continue
            if root is not None:
                cause = "a second YAML document starts here"
                raise SpecError(cause, "Put each spec in a file of its own.", node.place)
            root = node
        if root is None:
            remedy = "A spec needs version, name, ring and kernels. `ntrugen list` shows examples."
            raise SpecError("the spec is empty", remedy, Place(self.file, 1))
        return root

    def node(self, event: events.NodeEvent, depth: int) -> Node:
        place = Place(self.file, event.start_mark.line + 1)
        if isinstance(event, events.AliasEvent):
            return self.alias(event.anchor, place, depth)
        self.count(place, depth)
        if tag := getattr(event, "tag", None):
            raise SpecError(f"a spec takes no YAML tags, such as {quote(tag)}", "Remove it.", place)
        self.anchors.pop(event.anchor, None)
        if isinstance(event, events.ScalarEvent):
            node = Node(_scalar(event), place)
        elif isinstance(event, events.SequenceStartEvent):
            items = list(self.children(depth))
            node = Node([item.data for item in items], place, dict(enumerate(items)))
        else:
            entries = _entries(self.children(depth))
            node = Node({key: entry.data for key, entry in entries.items()}, place, entries)
        if event.anchor:
            self.anchors[event.anchor] = node
        return node

    def children(self, depth: int) -> Iterator[Node]:
        while isinstance(event := next(self.stream), events.NodeEvent):
            yield self.node(event, depth + 1)

    def alias(self, name: str, place: Place, depth: int) -> Node:
        if name not in self.anchors:
            raise SpecError(
                f"the alias {quote('*' + name)} names no value that ends before it",
                f"Mark an earlier value with {quote('&' + name)}. A value cannot contain itself.",
                place,
            )
        pending = [(self.anchors[name], depth)]
        while pending:
            node, depth = pending.pop()
            self.count(place, depth)
            pending += ((part, depth + 1) for part in node.parts.values())
        return replace(self.anchors[name], place=place)

    def count(self, place: Place, depth: int) -> None:
        self.values += 1
        if depth > MAX_DEPTH:
            cause = f"the spec is nested more than {MAX_DEPTH} levels deep"
            raise SpecError(cause, "Nest less: steps follow each other in one list.", place)
        if self.values > MAX_VALUES:
            cause = f"the spec holds more than {MAX_VALUES:,} values, with its aliases written out"
            raise SpecError(cause, "Shorten it, or use fewer aliases inside aliases.", place)


def _scalar(event: events.ScalarEvent) -> str | int | None:
    text: str = event.value.strip()
    if not event.style and text in _NULLS:
        return None
    return int(text) if _DECIMAL.fullmatch(text) else text


def _entries(keys_and_values: Iterator[Node]) -> dict[str | int, Node]:
    """Each value under its normalised key, and placed on that key's line."""
    entries: dict[str | int, Node] = {}
    for key in keys_and_values:
        if not isinstance(key.data, str | int):
            cause = f"a key must be a word, not {quote(key.data)}"
            raise SpecError(cause, "Write `key: value`.", key.place)
        if key.data == "<<":
            remedy = "Share a whole value instead: `chain: &main [...]`, then `chain: *main`."
            raise SpecError("a spec takes no merge keys (<<)", remedy, key.place)
        name = normalise(str(key.data))
        if name in entries:
            cause = f"duplicate key {quote(name)}, first given on line {entries[name].place.line}"
            raise SpecError(cause, "Keep one of them.", key.place)
        entries[name] = replace(next(keys_and_values), place=key.place)
    return entries
