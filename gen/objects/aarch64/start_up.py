"""Whether the file fixes the writable data that a kernel reads.

It does if nothing can write to those bytes but its constructors, and if the same holds for all that
those constructors read. They are traced as a kernel is, so they can learn nothing from the system.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .image import Image
from .lifting import MAX_EFFORT, Trace
from .references import References
from .stops import Refusal, Stop, Unfixed
from .tables import Filled

_SETTING_UP = 2000  # a trace's effort before its first instruction
_UNLESS = ". If it is never changed, add --constant-tables"

Reads = dict[tuple[int, int], int]


@dataclass
class Constructor:
    failure: str | None
    code: set[int]
    reads: Reads
    written: set[int]


class StartUp:
    """Runs the constructors. One that cannot be followed counts as any other code does."""

    def __init__(self, image: Image) -> None:
        self._image, self.filled = image, Filled()
        self.library: set[str] = set()
        self._constructors: dict[int, Constructor] = {}  # by the place that names each
        steps = effort = 0
        for place, entry in image.constructors.items():
            if effort > MAX_EFFORT:
                break
            trace, failure = Trace(image, entry, self.filled.graph, self.filled), None
            trace.steps, trace.effort = steps, effort + _SETTING_UP  # they share one limit
            try:
                trace.run()
            except Stop as stop:
                failure = f"at {image.describe(trace.address)}, {stop}"
            except Refusal as refusal:
                failure = f"at {image.describe(trace.address)}, {refusal.cause}"
            steps, effort, tables = trace.steps, trace.spent, trace.tables
            self.library |= trace.library
            self._constructors[place] = Constructor(
                failure, {entry, *trace.code}, tables.reads, tables.written
            )
        self._references = References(image, self.filled)

    def check(self, kernel: Trace, left_alone: bool) -> None:
        """Raises Unfixed if it has read what is not fixed, and leaves it at that instruction.

        With `left_alone`, the user vouches for all code but the constructors.
        """
        search = _Search(self._image, self._references, self._constructors, kernel)
        for extent, reads in search.by_variable(kernel.tables.reads).items():
            (first, _), address = next(iter(reads.items()))
            last, kernel.address = kernel.address, address
            if doubt := next(search.doubts(extent, reads, left_alone), None):
                raise Unfixed(f"it reads the writable {self._image.describe(first)}, {doubt}")
            kernel.address = last


class _Search:
    """Goes back from a variable through all that may write to it, and through their callers."""

    def __init__(
        self,
        image: Image,
        references: References,
        constructors: dict[int, Constructor],
        kernel: Trace,
    ) -> None:
        self._image, self._references, self._constructors = image, references, constructors
        extent = references.extent
        followed = [kernel.code, *(each.code for each in constructors.values())]
        self._followed = {extent(address) for code in followed for address in code}
        self._seen_functions, self._seen_constructors = set[range](), set[int]()
        self._entry = kernel.entry
        self._filled_by = defaultdict[range, set[int]](set)
        for place, each in constructors.items():
            for address in each.written:
                self._filled_by[extent(address)].add(place)
        self._exported = defaultdict[range, list[range]](list)
        for symbol in () if image.linked else image.symbols:
            if not symbol.is_local and image.section(start := symbol.address):
                stop = start + symbol.size if symbol.size else extent(start).stop
                self._exported[extent(start)].append(range(start, stop))
        for name, span in () if image.linked else image.areas:
            # The linker offers __start_NAME to every file.
            if name.isidentifier() and not image.code(span.start):
                self._exported[extent(span.start)].append(span)

    def by_variable(self, reads: Reads) -> dict[range, Reads]:
        grouped = defaultdict[range, Reads](dict)
        for (start, size), address in reads.items():
            stop = start + size
            while start < stop:
                extent = self._references.extent(start)
                grouped[extent][start, min(stop, extent.stop) - start] = address
                start = extent.stop
        return grouped

    def doubts(self, extent: range, reads: Reads, left_alone: bool) -> Iterator[str]:
        """Each ends a sentence about the variable. Only the first is meant to be taken."""
        image, pending = self._image, [("which", extent, reads)]
        while pending:
            subject, extent, reads = pending.pop()
            used = sorted({at for start, size in reads for at in range(start, start + size)})
            if not left_alone and any(_meets(used, span) for span in self._exported[extent]):
                yield f"{subject} other files may change{_UNLESS}"
            places = [place for place, span in self._references.to(extent) if _meets(used, span)]
            for place in self._origins([*self._filled_by[extent], *places]):
                if not (constructor := self._constructors.get(place)):
                    holder = "" if image.code(place) else "a pointer at "
                    way = f"{holder}{image.describe(place)}{_UNLESS}"
                    yield from [f"{subject} may be changed through {way}"] * (not left_alone)
                elif constructor.failure:
                    yield f"{subject} is left to a constructor, and {constructor.failure}"
                elif place not in self._seen_constructors:
                    self._seen_constructors.add(place)
                    for other, part in self.by_variable(constructor.reads).items():
                        name = image.describe(next(iter(part))[0])
                        pending.append((f"whose constructor reads {name}, which", other, part))
            section = image.section(extent.start, len(extent))
            is_blank = not (section and any(section.read(extent.start, len(extent))))
            if image.linked and is_blank and not self._filled_by[extent]:
                yield f"{subject} neither the file nor a constructor gives a value"

    def _origins(self, places: list[int]) -> Iterator[int]:
        """The places, but for a function that has been followed, whatever may call it.

        Every call of the kernel itself is the traced one. But code that has no symbol counts as
        part of the function before it, and that may be entered elsewhere.
        """
        while places:
            function = self._references.extent(place := places.pop())
            if function in self._seen_functions:
                continue
            is_open = any(span.start != self._entry for span in self._exported[function])
            if function not in self._followed or is_open:
                yield place
                continue
            self._seen_functions.add(function)
            parts = [function]
            if self._entry in function:
                parts = [range(function.start, self._entry), range(self._entry + 4, function.stop)]
            for part in filter(None, parts):
                places += (at for at, span in self._references.to(part) if _meets(part, span))


def _meets(addresses: Sequence[int], span: range) -> bool:
    """The addresses are in order."""
    index = bisect_left(addresses, span.start)
    return index < len(addresses) and addresses[index] < span.stop
