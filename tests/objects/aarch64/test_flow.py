"""The labels' rules against Unicorn: what they call public does not change with the secrets."""

import random
from collections import Counter

import numpy as np
import unicorn
from unicorn import arm64_const as arm

from ntrugen.objects.aarch64 import Image
from ntrugen.objects.aarch64.access import ACCESS
from ntrugen.objects.aarch64.decode import SP, Address, decode
from ntrugen.objects.aarch64.flow import effect
from ntrugen.objects.aarch64.labels import SECRET, Array, Labels
from ntrugen.objects.aarch64.stops import Refusal, Stop
from verify.meanings import CODE, DATA, GENERAL, MEMORY, VECTORS, assemble, edges, seeds

OTHERS = """adc x0, x1, x2; sbcs w0, w1, w2; ngc x0, x1; cls w0, w1; cnt v0.8b, v1.8b
sabd v0.8h, v1.8h, v2.8h; uaba v0.8h, v1.8h, v2.8h; sabal2 v0.4s, v1.8h, v2.8h; umaxv h0, v1.8h
sminp v0.8h, v1.8h, v2.8h; uqsub v0.8h, v1.8h, v2.8h; sqabs v0.8h, v1.8h; sqxtn2 v0.8h, v1.4s
sqrshrun2 v0.8h, v1.4s, #3; uqshrn v0.4h, v1.4s, #3; sqxtun2 v0.8h, v1.4s"""
REGISTERS = [*GENERAL, *VECTORS, arm.UC_ARM64_REG_NZCV]
SIZES = [8] * 33 + [16] * 32 + [1]
ROOM = 512


def outcome(machine, address, state, accesses):
    """The registers and memory, and then where it went and what it accessed."""
    *registers, flags, memory = (each.tobytes() for each in state)
    for register, data in zip(REGISTERS, [*registers, bytes(3) + flags], strict=True):
        if register != arm.UC_ARM64_REG_XZR:
            machine.reg_write(register, int.from_bytes(data, "little"))
    machine.mem_write(DATA, memory)
    accesses.clear()
    machine.emu_start(address, 0, count=1)
    values = [r != arm.UC_ARM64_REG_XZR and machine.reg_read(r) for r in REGISTERS]
    values[-1] >>= 24
    after = [value.to_bytes(size, "little") for value, size in zip(values, SIZES, strict=True)]
    everything = np.frombuffer(b"".join([*after, machine.mem_read(DATA, ROOM)]), np.uint8)
    return everything, (machine.reg_read(arm.UC_ARM64_REG_PC), accesses[:])


def two_states(instruction, chance):
    """They differ in just the bytes that the third marks as secret."""
    first = [np.frombuffer(edges(chance, size), np.uint8).copy() for size in SIZES]
    first.append(np.frombuffer(chance.randbytes(ROOM), np.uint8))
    shares = [chance.choice([0, 0, 0.15, 1]) for _ in first[:-1]] + [0.3]
    for where in instruction.operands:
        if isinstance(where, Address):
            offset = getattr(where.offset, "operand", where.offset)
            for register, value in (offset, 8), (where.base, DATA + ROOM // 2):
                if not isinstance(register, int):
                    first[register.number][:] = list(value.to_bytes(8, "little"))
    draw = np.random.default_rng(chance.getrandbits(32))
    secret = [draw.random(len(x)) < share for x, share in zip(first, shares, strict=True)]
    secret[SP][:] = secret[31][:] = False
    changes = (draw.integers(1, 256, len(x), np.uint8) * x for x in secret)
    return first, [x ^ change for x, change in zip(first, changes, strict=True)], secret


def test_public_bytes_branches_and_addresses_do_not_change_with_secret_bytes():
    chance, accesses, agreed, stopped = random.Random(2), [], Counter(), Counter()
    machine = unicorn.Uc(unicorn.UC_ARCH_ARM64, unicorn.UC_MODE_ARM)
    machine.mem_map(MEMORY.start, len(MEMORY))
    kinds = unicorn.UC_HOOK_MEM_READ | unicorn.UC_HOOK_MEM_WRITE
    machine.hook_add(kinds, lambda _, __, at, *___: accesses.append(at))
    words = [*seeds(), *assemble(OTHERS + "\n")]
    words += [word ^ 1 << chance.randrange(32) for word in words * 2]
    machine.mem_write(CODE, np.array(words, "<u8").tobytes())
    for number, word in list(enumerate(words)) * 2:
        address = CODE + 8 * number
        labels = Labels(Image("none", ""), {DATA: Array("memory", ROOM, True)}, 1 << 40)
        labels.move_stack = lambda _: None
        try:
            instruction = decode(word.to_bytes(4, "little"), address)
            follow = effect(instruction, labels, lambda: None)
            first, second, secret = two_states(instruction, chance)
            one, path = outcome(machine, address, first, accesses)
        except (Refusal, unicorn.UcError):
            continue
        *marks, cells = ((each * SECRET).astype(np.uint8).tobytes() for each in secret)
        labels.registers[:] = [int.from_bytes(each, "little") for each in marks]
        labels.arrays[DATA][1][:] = cells
        try:
            follow(path[1][0] if path[1] else 0)
        except Stop as stop:
            stopped[str(stop)] += 1
            continue
        other, other_path = outcome(machine, address, second, accesses)
        after = (
            n.to_bytes(size, "little") for n, size in zip(labels.registers, SIZES, strict=True)
        )
        public = np.frombuffer(b"".join([*after, labels.arrays[DATA][1]]), np.uint8) == 0
        assert path == other_path and (one == other)[public].all(), instruction.text
        agreed[instruction.mnemonic] += 1
    assert len(agreed) > 200 and len(agreed.keys() & ACCESS) > 25
    assert min(stopped[what] for what in ("a branch", "an address", "a division")) >= 3
