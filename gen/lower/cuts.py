"""Choose which phases run together in registers, and shape their loops.

Fusing phases saves trips through memory, but makes tasks larger and less alike, which costs code.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from .costs import spills, work
from .fusion import fused
from .modulus import Modulus
from .order import depth_first
from .tasks import Loop, Task, Tasks
from .terms import Term, terms_of

_STAGE_TENTHS, _STAGE_SIZE = 400, 24  # to call a stage, load its constants and fill the pipes
_ROUND_TENTHS = 60  # for which the pipes idle between rounds
_GOOD_BODY = 200  # instructions: enough for a scheduler to overlap things


@dataclass(frozen=True)
class _Option:
    tenths: int
    size: int
    passes: tuple[tuple[tuple[Loop, int], ...], ...]  # loops, each with the size of its body

    def __add__(self, other: "_Option") -> "_Option":
        return _Option(
            self.tenths + other.tenths, self.size + other.size, self.passes + other.passes
        )


def body(loop: Loop, modulus: Modulus) -> list[Term]:
    return depth_first(fused(terms_of(loop), modulus))


class Cuts:
    def __init__(self, tasks: Tasks, modulus: Modulus, most: int) -> None:
        """Find the ways to cut that no other beats in both time and size, up to `most` instructions."""
        self._tasks, self._modulus = tasks, modulus
        phases = tasks.phases
        best: list[list[_Option]] = [[_Option(0, 0, ())]] + [[] for _ in phases]
        for first in range(len(phases)):
            best[first] = _frontier(best[first], most)
            for last, option in self._passes_from(first, most) if best[first] else ():
                best[last + 1] += [before + option for before in best[first]]
        self._options = _frontier(best[-1], most)

    def within(self, size: int) -> list[Loop] | None:
        """The fastest loops that are expected to fit that many instructions."""
        fitting = [option for option in self._options if option.size <= size]
        if not fitting:
            return None
        room, loops = size - fitting[-1].size, []
        for sized in fitting[-1].passes:
            longer = []
            for loop, length in sized:
                times = _unrolling(len(loop.rounds), length, room)
                room -= (times - 1 + len(loop.rounds) % times) * length
                longer += _unrolled(loop, length, times)
            loops += _jammed(longer)
        return loops

    def _passes_from(self, first: int, most: int) -> Iterator[tuple[int, _Option]]:
        tasks = self._tasks
        start = tasks.phases[first]
        reads_input = start <= tasks.last_input
        for share_inputs in (False, True) if first == 0 else (False,):
            # The result may be an operand, so the pass that writes it must not read them.
            for last in range(first, len(tasks.phases) - reads_input):
                option = self._priced(
                    tasks.loops(range(start, tasks.phases[last] + 1), share_inputs), most
                )
                if option is None:
                    break
                yield last, option

    def _priced(self, loops: Sequence[Loop], most: int) -> _Option | None:
        tenths = size = 0
        sized = []
        for loop in loops:
            count = len(loop.rounds)
            sample = tuple(loop.rounds[i] for i in sorted({0, count // 2, count - 1}))
            terms = body(Loop(loop.phases, sample), self._modulus)
            cost = work(terms, self._modulus, spills(terms))
            idle = _ROUND_TENTHS * min(cost.instructions, _GOOD_BODY) // _GOOD_BODY
            tenths += count * (cost.tenths + idle)
            size += cost.instructions
            sized.append((loop, cost.instructions))
            if size > most:
                return None
        stages = len({len(loop.rounds) for loop in loops})
        return _Option(
            tenths + stages * _STAGE_TENTHS, size + stages * _STAGE_SIZE, (tuple(sized),)
        )


def _frontier(options: Sequence[_Option], most: int) -> list[_Option]:
    """Smallest and slowest first."""
    kept: list[_Option] = []
    for option in sorted(options, key=lambda option: (option.size, option.tenths)):
        if option.size <= most and (not kept or option.tenths < kept[-1].tenths):
            kept.append(option)
    return kept


def _unrolling(rounds: int, length: int, room: int) -> int:
    most = min(rounds, max(1, _GOOD_BODY // length))
    fitting = [n for n in range(1, most + 1) if (n - 1 + rounds % n) * length <= max(room, 0)]
    return max(fitting, key=lambda n: n - rounds % n)


def _unrolled(loop: Loop, length: int, times: int) -> list[tuple[Loop, int]]:
    whole = len(loop.rounds) // times * times
    rounds = tuple(_joined(loop.rounds[at : at + times]) for at in range(0, whole, times))
    rest = [(Loop(loop.phases, (task,)), length) for task in loop.rounds[whole:]]
    return [(Loop(loop.phases, rounds), times * length), *rest]


def _jammed(sized: Sequence[tuple[Loop, int]]) -> Iterator[Loop]:
    """Short loops of one pass with equally many rounds become one."""

    def kind(entry: tuple[Loop, int]) -> tuple[int, bool]:
        return len(entry[0].rounds), entry[1] > 2 * _GOOD_BODY

    for (_, long), entries in groupby(sorted(sized, key=kind), key=kind):
        loops = [loop for loop, _ in entries]
        if long:
            yield from loops
        else:
            rounds = zip(*(loop.rounds for loop in loops), strict=True)
            yield Loop(loops[0].phases, tuple(map(_joined, rounds)))


def _joined(tasks: Sequence[Task]) -> Task:
    return tuple(node for task in tasks for node in task)
