"""Choose which phases run together in registers.

Fusing phases saves trips through memory, but makes tasks larger and less alike, which costs code.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from ..algebra.graph import Part, step_of
from .costs import ROUND_TENTHS, STAGE_SIZE, STAGE_TENTHS, spills, work
from .fusion import fused
from .modulus import Modulus
from .order import depth_first
from .tasks import Loop, Tasks
from .terms import Term, terms_of

_GOOD_BODY = 200  # instructions; a shorter one is likely to be unrolled
_LONG_STEP = 400  # instructions; a longer one is worth taking apart
_MOST_LOADS, _MOST_STORES = 64, 40  # past these, a fused task would spill more than it saves


@dataclass(frozen=True)
class Option:
    tenths: int  # of a cycle
    size: int  # in instructions
    passes: tuple[tuple[tuple[Loop, int], ...], ...]  # loops, each with the size of its body

    def __add__(self, other: "Option") -> "Option":
        return Option(
            self.tenths + other.tenths, self.size + other.size, self.passes + other.passes
        )


def body(loop: Loop, modulus: Modulus) -> list[Term]:
    return depth_first(fused(terms_of(loop), modulus))


class Cuts:
    def __init__(self, tasks: Tasks, modulus: Modulus, most: int) -> None:
        """Find the ways that no other beats in both time and size, up to `most` instructions."""
        self._tasks, self._modulus, self._most = tasks, modulus, most
        self.copies: dict[int, int] = {}  # by step, the code that unlike instances add
        self._long: set[int] = set()
        self._cuts = [*self._places(), tasks.phases[-1] + 1]
        best: dict[int, list[Option]] = {cut: [] for cut in self._cuts}
        best[self._cuts[0]].append(Option(0, 0, ()))
        for start in self._cuts[:-1]:
            before = _frontier(best[start], most)
            for stop, option in self._passes_from(start) if before else ():
                best[stop] += [earlier + option for earlier in before]
        self.options = _frontier(best[self._cuts[-1]], most)

    def _places(self) -> Iterator[int]:
        """A step is cut within only where lanes move irregularly, which is so at the operands."""
        for step, found in groupby(self._tasks.phases, key=step_of):
            phases = list(found)
            loops = self._tasks.between(range(phases[0], phases[-1] + 1), 0).loops
            sizes = [len(terms_of(Loop(loop.phases, loop.rounds[:1]))) for loop in loops]
            self.copies[step] = sum(sizes) - max(sizes)
            if sum(sizes) > _LONG_STEP:
                self._long.add(step)
            transposes = {Part.TRANSPOSE.of(step), Part.TRANSPOSE_BACK.of(step)} & {*phases}
            first = phases[0] == self._tasks.phases[0]
            yield from phases if first or transposes or step in self._long else phases[:1]

    def _passes_from(self, start: int) -> Iterator[tuple[int, Option]]:
        stops = [cut for cut in self._cuts if cut > start]
        if start <= self._tasks.last_input:
            stops.pop()  # the result may be an operand, so the pass that writes it cannot read them
        for stop in stops:
            phases = range(start, stop)
            if stop == stops[0] and step_of(start) in self._long:
                found = self._tasks.singly(phases)
                if option := self._priced(found.loops):
                    yield stop, option
            for shared in (0,) if self._tasks.overlapping.isdisjoint(phases) else (0, 2, 3):
                found = self._tasks.between(phases, shared)
                if stop != stops[0] and found.loads > _MOST_LOADS:
                    return
                if stop != stops[0] and found.stores > _MOST_STORES:
                    break  # not for good: it narrows again on the way back
                if option := self._priced(found.loops):
                    yield stop, option

    def _priced(self, loops: Sequence[Loop]) -> Option | None:
        tenths = size = 0
        sized = []
        for loop in loops:
            count = len(loop.rounds)
            sample = tuple(loop.rounds[i] for i in sorted({0, count // 2, count - 1}))
            terms = body(Loop(loop.phases, sample), self._modulus)
            cost = work(terms, self._modulus, spills(terms))
            idle = ROUND_TENTHS * min(cost.instructions, _GOOD_BODY) // _GOOD_BODY
            tenths += count * (cost.tenths + idle)
            # Reductions are not placed yet. Expect one, of two instructions, for each store.
            length = cost.instructions + 2 * cost.stores * self._modulus.odd
            size += length
            sized.append((loop, length))
            if size > self._most:
                return None
        stages = len({len(loop.rounds) for loop in loops})
        return Option(tenths + stages * STAGE_TENTHS, size + stages * STAGE_SIZE, (tuple(sized),))


def _frontier(options: Sequence[Option], most: int) -> list[Option]:
    """Smallest and slowest first."""
    kept: list[Option] = []
    for option in sorted(options, key=lambda option: (option.size, option.tenths)):
        if option.size <= most and (not kept or option.tenths < kept[-1].tenths):
            kept.append(option)
    return kept
