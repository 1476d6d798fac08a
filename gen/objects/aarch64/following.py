"""One call of a KEM's operation under Unicorn, with the labels of its bytes beside it.

As long as no branch and no address has a secret label, every call takes these very steps.
"""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
from unicorn import UcError  # type: ignore[attr-defined]
from unicorn import arm64_const as arm

from ...bench.aarch64.recorder import STACK_MOVED, recording
from ...jit import Integers
from ...toolchain.primitives import HOST_FUNCTIONS, Host
from .cpu import LINK
from .decode import SP, decode
from .flow import Effect, effect
from .image import Image
from .labels import ANSWER, FLAGS, ONES, PUBLIC, SECRET, VECTORS, Array, Labels
from .memory import MAX_STACK
from .native import ARRAYS, DATA, RETURN, STACK_TOP, Native
from .stops import Fault, Refusal, Stop
from .tables import Filled, require_settled

MAX_STEPS = 200_000_000  # room for the largest key generation, compiled at -O0

_SPACING = 1 << 20  # between arrays
_ANSWERED = RETURN + 8  # where the function that gives the answer returns to
_GENERAL = [*range(arm.UC_ARM64_REG_X0, arm.UC_ARM64_REG_X28 + 1), arm.UC_ARM64_REG_FP]
_REGISTERS = [*_GENERAL, arm.UC_ARM64_REG_LR, arm.UC_ARM64_REG_XZR, arm.UC_ARM64_REG_SP]
_REGISTERS += [*range(arm.UC_ARM64_REG_Q0, arm.UC_ARM64_REG_Q31 + 1), arm.UC_ARM64_REG_NZCV]


def placements(count: int) -> list[list[int]]:
    """Of so many arrays: rising and aligned, and then falling, odd and below the stack."""
    rising = [ARRAYS + _SPACING * (2 * number + 1) for number in range(count)]
    return [rising, [STACK_TOP - _SPACING * (2 * number + 4) + 1 for number in range(count)]]


class Following:
    """If `run` raises, `address` is that of the instruction."""

    def __init__(
        self, image: Image, arrays: Mapping[int, Array], host: Host, labelled: bool
    ) -> None:
        """Unless `labelled`, it only runs, and notes the path in `trace`."""
        self.cpu, self.labels = Native(image, Filled()).cpu, Labels(image, dict(arrays), STACK_TOP)
        self.on_pause: Callable[[], None] | None = None
        self.address = self.steps = 0
        self.trace, self.library = hashlib.sha256(), set[str]()
        self.ways = defaultdict[int, set[int]](set)  # where each declared branch has led
        self.states: list[bytes] = []  # as each answer found it
        self._image, self._host, self._labelled = image, host, labelled
        self._effects: dict[int, Effect] = {STACK_MOVED: self.labels.move_stack}
        self._decided = False
        self._outside = dict(image.library)
        self._outside |= {at: each.name for at, each in image.externals.items()}
        for symbol in image.symbols:
            if symbol.is_code and symbol.name in HOST_FUNCTIONS:
                self._outside[symbol.address] = symbol.name
                self.cpu.mem_write(symbol.address, bytes(4))  # which is no instruction
        for address in arrays:
            self.cpu.mem_map(address // _SPACING * _SPACING - _SPACING // 2, _SPACING, DATA)

    def read(self, address: int, size: int) -> bytes:
        return bytes(self.cpu.mem_read(address, size))

    def run(self, entry: int, inputs: Sequence[bytes], asks: int | None, retries: int) -> bool:
        """The function at `asks` answers no so many times, and then yes.

        It stops and gives False if an answer finds all as an earlier one did.
        """
        cpu, registers, places = self.cpu, self.labels.registers, list(self.labels.arrays)
        for address, content in zip(places[len(places) - len(inputs) :], inputs, strict=True):
            cpu.mem_write(address, content)
        for number, value in *enumerate(places), (LINK, RETURN), (SP, STACK_TOP):
            cpu.reg_write(_REGISTERS[number], value)
            registers[number] = PUBLIC
        address, back, states = entry, None, self.states
        with recording(self, self._consume, arm.UC_ARM64_REG_SP):
            while address != RETURN:
                address = self._advance(address, asks if asks and back is None else RETURN)
                if address == asks and back is None:
                    back = cpu.reg_read(arm.UC_ARM64_REG_LR)
                    cpu.reg_write(arm.UC_ARM64_REG_LR, _ANSWERED)
                elif address == _ANSWERED and back is not None:
                    cpu.reg_write(arm.UC_ARM64_REG_LR, back)
                    if self._labelled and (state := self._state()) in states:
                        return False
                    states.append(state if self._labelled else b"")
                    cpu.reg_write(arm.UC_ARM64_REG_X0, int(len(states) > retries))
                    registers[0], self.labels.may_decide = ANSWER * ONES[8], True
                    address, back = back, None
                elif address in self._outside:
                    address = self._stand_in(address)
        return True

    def _advance(self, address: int, until: int) -> int:
        """Runs and follows as far as the next place where Python has something to do."""
        self.cpu.ctl_remove_cache(until, until + 4)  # or it would run on past a place that it knows
        try:
            self.cpu.emu_start(address, until)
            failure = None
        except UcError as error:
            failure = error
        assert self.on_pause
        self.on_pause()
        if self._labelled:
            self.labels.move_stack(self.cpu.reg_read(arm.UC_ARM64_REG_SP))
        address = int(self.cpu.reg_read(arm.UC_ARM64_REG_PC))
        if failure and address not in (RETURN, _ANSWERED, *self._outside):
            raise Stop(f"Unicorn stops at {self._image.describe(address)}: {failure}")
        if self.steps > MAX_STEPS:
            remedy = "Check that the function returns, or compile it with more optimisation."
            raise Refusal(f"the call runs past {MAX_STEPS:,} instructions", remedy)
        return address

    def _consume(self, events: Integers) -> None:
        self.trace.update(events.tobytes())
        places = np.flatnonzero(events >= 0)
        steps, following = events[places], np.append(events, 0)[places + 1]
        is_move = steps >= STACK_MOVED
        accesses = np.where(is_move, steps - STACK_MOVED, np.maximum(~following, 0))
        self.steps += len(steps) - int(is_move.sum())
        if not self._labelled:
            return
        effects, step = self._effects, self.address
        try:
            pairs = zip(np.minimum(steps, STACK_MOVED).tolist(), accesses.tolist(), strict=True)
            for step, access in pairs:
                if self._decided:
                    self.ways[self.address].add(step)
                    self._decided = False
                (effects.get(step) or self._decode(step))(access)
        finally:
            if step != STACK_MOVED and self._image.code(step) and step not in self._outside:
                self.address = step

    def _decode(self, address: int) -> Effect:
        if address in (RETURN, _ANSWERED, *self._outside):
            return lambda _: None
        if (code := self._image.code(address)) is None:
            raise Fault(f"it goes on to {self._image.describe(address)}, where there is no code")
        declared = partial(self._decide, address)
        self._effects[address] = effect(decode(code, address), self.labels, declared)
        return self._effects[address]

    def _decide(self, address: int) -> None:
        self.address, self._decided = address, True

    def _stand_in(self, address: int) -> int:
        """Does what the host or the library would, and gives the address that it returns to."""
        cpu, labels, name = self.cpu, self.labels, self._outside[address]
        if name not in HOST_FUNCTIONS and address not in self._image.library:
            require_settled(self._image.externals[address])
        name = self._image.library.get(address, name)
        target, second, third = map(cpu.reg_read, _GENERAL[:3])
        numbers = [0, 2] if name == "memset" else range(HOST_FUNCTIONS.get(name, 3))
        for number in (*numbers, LINK) if self._labelled else ():
            labels.require_public(labels.registers[number], f"an argument of {name}")
        length = second if name.endswith(("bytes", "ctr")) else third
        if length > MAX_STACK:
            raise Fault(f"it calls {name} on {length} bytes")
        if name == "memcpy" and 0 < abs(target - second) < length:
            raise Fault("it calls memcpy on arrays that overlap")
        if name in HOST_FUNCTIONS:
            data = self._host.answer(name, second, third, self._checked_read)
            marks = bytearray([SECRET]) * len(data)
        elif name == "memset":
            data, marks = (bytearray([x & 255]) * length for x in (second, labels.registers[1]))
        else:
            data = self._checked_read(second, length)
            marks = labels.load(second, length) if self._labelled and length else bytearray()
        self.library.add(name)
        if self._labelled and data:
            labels.store(target, marks)
        cpu.mem_write(target, bytes(data))
        self._forget(returns=name not in HOST_FUNCTIONS)
        return int(cpu.reg_read(arm.UC_ARM64_REG_LR))

    def _checked_read(self, address: int, size: int) -> bytes:
        if self._labelled and size:
            self.labels.load(address, size)
        return self.read(address, size)

    def _forget(self, returns: bool) -> None:
        """It may leave what it has worked on in every register that a callee need not keep."""
        registers = self.labels.registers
        registers[returns:19], registers[FLAGS] = [SECRET * ONES[8]] * (19 - returns), SECRET
        for number in range(32):
            kept = 255 * ONES[8] * (8 <= number < 16)
            registers[VECTORS + number] = registers[VECTORS + number] & kept | ONES[16] & ~kept

    def _state(self) -> bytes:
        """The labels, and the values that are public."""
        labels, digest = self.labels, hashlib.sha256()
        for register, label in zip(_REGISTERS, labels.registers, strict=True):
            shown = 0 if register == arm.UC_ARM64_REG_XZR else self.cpu.reg_read(register)
            hidden = -label if register == arm.UC_ARM64_REG_NZCV else _hidden(label)
            digest.update(repr((label, shown & ~hidden)).encode())
        parts = [(at, cells) for at, (_, cells) in labels.arrays.items()]
        for address, cells in (labels.bottom, labels.stack), *parts:
            values = np.frombuffer(self.read(address, len(cells)), np.uint8)
            digest.update(cells + (values * (np.array(cells) == PUBLIC)).tobytes())
        return digest.digest()


def _hidden(label: int) -> int:
    """A mask of the bytes that are not public."""
    return int.from_bytes(bytes(255 * bool(each) for each in label.to_bytes(16)))
