"""What a KEM asks of its host, answered in Python for an emulator."""

import hashlib
import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

# How many arguments each takes. The first is where its answer goes.
HOST_FUNCTIONS = {
    "ntrugen_randombytes": 2,
    "ntrugen_sha512": 3,
    "ntrugen_sha3_256": 3,
    "ntrugen_aes256_ctr": 3,
}


@dataclass
class Host:
    random: Callable[[int], bytes]  # from a length
    key_stream: Callable[[int, bytes], bytes]  # from a length and a key

    @classmethod
    def seeded(cls, seed: int) -> Self:
        """No path depends on the key stream, so any function of the key will do for AES."""
        return cls(random.Random(seed).randbytes, lambda n, key: hashlib.shake_128(key).digest(n))

    def answer(
        self, name: str, second: int, third: int, read: Callable[[int, int], bytes]
    ) -> bytes:
        """To a call with these arguments. `read` takes an address and a length."""
        match name:
            case "ntrugen_randombytes":
                return self.random(second)
            case "ntrugen_sha512":
                return hashlib.sha512(read(second, third)).digest()
            case "ntrugen_sha3_256":
                return hashlib.sha3_256(read(second, third)).digest()
        return self.key_stream(second, read(third, 32))
