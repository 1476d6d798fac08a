"""Improve an order by simulated annealing, in sweeps from the start of the body to its end.

Only integers and our own random numbers are used, so every machine finds the same order.
"""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from .graph import Graph, Room
from .replica import Integers, Replica, compiled, run, trailing_zeros

_SWEEPS = 20
_STRIDE = 32  # a move begins within so many places of the window's start
_WINDOW = 80  # and ends within so many
_TAIL = 40  # the instructions that run after the window, to show what a move did
_COUNTED = 20  # the last of them, whose mean issue time is the score
_CYCLE = 256  # in the units of scores and temperatures
_HOT, _COLD = 100, 8
_SPARE_WORTH = 4  # a register left spare for so many places is worth one unit: it allows more moves

# One integer counts all registers, and from this bit up the low ones.
_LOW = 1 << 16
_NEGATIVE = (1 + _LOW) << 15  # one of these bits is set if either count is below zero


class _Search(NamedTuple):
    """A graph as arrays, and an order for it. The instruction after the last stands for none."""

    before: Integers  # for instruction i, the entries from starts[i] up to starts[i + 1]
    starts: Integers
    sources: Integers  # three for each
    takes: Integers  # the registers that each result takes
    unread: Integers  # how often each result is read from the window's start on
    marked: Integers  # the instructions that a move carries along
    order: Integers
    trial: Integers  # the same order, except while a move is tried
    seed: Integers


def improve(graph: Graph, room: Room, moves: int) -> list[int]:
    """The best order found in so many moves for each instruction."""
    code, size = graph.code, len(graph.code)
    takes = [(e.result is not None) + _LOW * low for e, low in zip(code, graph.low, strict=True)]
    sources = np.array([each + [size] * (3 - len(each)) for each in graph.sources], np.int64)
    search = _Search(
        before=np.array([place for each in graph.before for place in each], np.int64),
        starts=np.array([0, *accumulate(map(len, graph.before))], np.int64),
        sources=sources,
        takes=np.array([*takes, 0], np.int64),
        unread=np.zeros(size + 1, np.int64),
        marked=np.zeros(size, np.int64),
        order=np.arange(size, dtype=np.int64),
        trial=np.arange(size, dtype=np.int64),
        seed=np.ones(1, np.int64),
    )
    replica = Replica.of(graph, _TAIL)
    state = replica.state.copy()
    best, best_cycles = search.order.copy(), replica.cycles(search.order)
    for left in reversed(range(_SWEEPS)):
        heat = _COLD + (_HOT - _COLD) * left**2 // _SWEEPS**2
        search.unread[:] = np.bincount(sources.ravel(), minlength=size + 1)
        state[:] = 0
        spare = room.registers + _LOW * room.low
        _sweep(search, replica, state, spare, heat, moves * _STRIDE // _SWEEPS)
        if (cycles := replica.cycles(search.order)) <= best_cycles:
            best, best_cycles = search.order.copy(), cycles
    return [int(place) for place in best]


@compiled
def _sweep(
    search: _Search, replica: Replica, state: Integers, spare: int, heat: int, tries: int
) -> None:
    """`state` and `spare` follow the window's start, in the loop's second round."""
    order, trial, size = search.order, search.trial, len(search.order)
    run(replica, order, state, size, size, 2 * size)
    start = int(np.int64(0))  # a literal would make numba compile the callees twice
    while start < size - 1:
        stop = min(size, start + _WINDOW)
        score = _score(search, replica, state, start, stop, spare)
        for _ in range(tries):
            low = start + _below(search, min(_STRIDE, stop - start - 1))
            high = low + 2 + _below(search, 1 + _below(search, stop - low - 1))
            if not _move(search, low, high):
                continue
            new = _score(search, replica, state, start, stop, spare)
            # A rise is allowed with a chance that halves for each `heat` in it.
            noise = _below(search, (heat + 1) << 12)
            accepted = new <= score + heat * trailing_zeros(noise | 1 << 12) + (noise >> 12)
            score = new if accepted else score
            for place in range(low, high):
                order[place] = trial[place] = trial[place] if accepted else order[place]
        stop = min(size, start + 1 + _below(search, 2 * _STRIDE - 1))
        run(replica, order, state, 2 * size + start, size, 2 * size + stop)
        for place in range(start, stop):
            spare += _freed(search, order[place])
        start = stop


@compiled
def _move(search: _Search, low: int, high: int) -> bool:
    """Take the instruction at one end of low..high to the other, with all that it cannot pass."""
    order, trial, marked = search.order, search.trial, search.marked
    forwards = _below(search, 2) == 1
    origin, beyond, step = (low, high, 1) if forwards else (high - 1, low - 1, -1)
    mark = search.seed[0]  # it is new, so no old marks need to be cleared
    marked[order[origin]] = mark
    free = origin
    for place in range(origin, beyond, step):
        each = order[place]
        for k in range(search.starts[each], search.starts[each + 1]):
            leader, follower = (search.before[k], each) if forwards else (each, search.before[k])
            marked[follower] = mark if marked[leader] == mark else marked[follower]
        trial[free] = each
        free += step * (marked[each] != mark)
    moved = free != origin
    for place in range(origin, beyond, step):
        if marked[order[place]] == mark:
            trial[free] = order[place]
            free += step
    return moved


@compiled
def _score(
    search: _Search, replica: Replica, state: Integers, start: int, stop: int, spare: int
) -> int:
    """How late the trial order leaves the instructions after the window. Less is better."""
    trial, size = search.trial, len(search.trial)
    spare_sum = seen = 0
    for place in range(start, stop):
        spare += _freed(search, trial[place])
        spare_sum += spare & _LOW - 1
        seen |= spare
    for place in range(start, stop):
        for k in range(3):
            search.unread[search.sources[trial[place], k]] += 1
    if seen & _NEGATIVE:
        return 1 << 62
    for k in range(len(state)):
        replica.state[k] = state[k]
    end = 2 * size + stop + _TAIL
    lateness = run(replica, trial, replica.state, 2 * size + start, end - _COUNTED, end)
    return _CYCLE * lateness // _COUNTED - spare_sum // _SPARE_WORTH


@compiled
def _freed(search: _Search, each: int) -> int:
    """Note that an instruction has run, and return the registers that this gains."""
    freed: int = -search.takes[each]
    for k in range(3):
        source = search.sources[each, k]
        search.unread[source] -= 1
        freed += search.takes[source] * (search.unread[source] == 0)
    return freed


@compiled
def _below(search: _Search, bound: int) -> int:
    """A random number, from the generator of drand48."""
    search.seed[0] = (search.seed[0] * 0x5DEECE66D + 11) & (1 << 48) - 1
    number: int = (search.seed[0] >> 24) * bound >> 24
    return number
