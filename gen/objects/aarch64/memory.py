"""What a kernel may touch: its arrays, its own stack, and the file's tables."""

from .call import ROLES, Call, Role
from .stops import Fault, NotPublic, Refusal, Stop
from .tables import Tables
from .words import Word, Words

MAX_STACK = 1 << 20
_UNWRITTEN = -1


class Memory:
    """An address is a node, and its base says which of these it may reach.

    A constructor has no call, and so no arrays.
    """

    def __init__(self, graph: Words, tables: Tables, call: Call | None) -> None:
        self._graph, self._tables, self._call = graph, tables, call
        self._arrays = _arrays(graph, call) if call else {}
        self._written = bytearray(len(self._arrays.get("result", ())))
        self._stack, self._sp = [_UNWRITTEN] * MAX_STACK, 0
        self.stack_used = self.stack_freed = 0
        self.input_writes: list[str] = []  # but for those that the call allows
        self.read_late: set[str] = set()  # operands that sharing the result's array would change

    def move_stack(self, node: int) -> None:
        base, offset = self._graph.pointers.get(node, (None, 0))
        if base != "stack":
            raise NotPublic("the stack pointer", node)
        if offset > 0 or offset % 16:
            raise Stop(f"the stack pointer is {offset:+} from where it started")
        if offset < -MAX_STACK:
            raise Refusal(f"the stack grows past {MAX_STACK >> 20} MiB", "Use smaller arrays.")
        # A signal handler may overwrite what lies below it.
        freed = offset - self._sp
        if freed > 0:
            self._stack[MAX_STACK + self._sp : MAX_STACK + offset] = [_UNWRITTEN] * freed
            self.stack_freed += freed
        self._sp, self.stack_used = offset, max(self.stack_used, -offset)

    def return_address(self, call: int) -> Word:
        return self._tables.after(call)

    def destination(self, node: int) -> int | None:
        """Of an indirect branch, or None if that returns to the caller."""
        returns = self._graph.pointers.get(node) == ("return", 0)
        return None if returns else self._tables.destination(node)

    def load(self, node: int, offset: int, size: int) -> Word:
        if self._tables.holds(node):
            return self._tables.load(node, offset, size)
        base, cells, start = self._locate(node, offset, size, "reads")
        if base in ("left", "right") and any(self._written[start : start + size]):
            self.read_late.add(base)
        word = cells[start : start + size]
        if _UNWRITTEN in word:
            self._invent(cells, start, size)
            word = cells[start : start + size]
        return tuple(word)

    def store(self, node: int, offset: int, word: Word) -> None:
        size = len(word)
        if self._tables.holds(node):
            self._tables.store(node, offset, word)
            return
        base, cells, start = self._locate(node, offset, size, "writes")
        cells[start : start + size] = word
        if base == "result":
            self._written[start : start + size] = b"\1" * size
        elif self._call and base in ("left", "right"):
            self.read_late.add(base)
            role = ROLES[1 + (base == "right")]
            padding = self._call.size(role) * self._call.element_size(role)
            if not (self._call.writes_padding and start >= padding and not any(word)):
                self.input_writes.append(_describe_write(self._call, role, start, size))

    def note_copy(self, target: int, source: int) -> None:
        """A memcpy from an operand to the result would overlap if they shared an array."""
        to, origin = (self._graph.pointers.get(node, ("", 0))[0] for node in (target, source))
        if to == "result" and isinstance(origin, str):
            self.read_late.add(origin)

    def result(self, call: Call) -> list[int]:
        size, graph = call.element_size("result"), self._graph
        places = range(0, size * call.size("result"), size)
        return [graph.node(self.load(graph.pointer("result"), at, size)) for at in places]

    def _locate(self, node: int, offset: int, size: int, verb: str) -> tuple[str, list[int], int]:
        base, start = self._graph.pointers.get(node, ("", 0))
        start += offset
        if base == "stack":
            if start < self._sp:
                raise Fault(f"it {verb} {self._sp - start} bytes below the stack pointer")
            if start + size > 0:
                raise Fault(f"it {verb} its caller's stack, up to byte {start + size - 1}")
            return "stack", self._stack, MAX_STACK + start
        if not self._call or base not in ROLES:
            raise NotPublic("an address", node)
        cells = self._arrays[base]
        if not 0 <= start <= len(cells) - size:
            span = f"bytes {start}..{start + size - 1} of {self._call.argument(base).name}"
            raise Fault(f"it {verb} {span}, which has only {len(cells)}")
        return base, cells, start

    def _invent(self, cells: list[int], start: int, size: int) -> None:
        """Unwritten memory holds something, and the same each time it is read."""
        for pair in range(start - start % 2, start + size, 2):
            for at, byte in enumerate(self._graph.word(self._graph.undefined(16), 2), pair):
                if at < len(cells) and cells[at] == _UNWRITTEN:
                    cells[at] = byte


def _arrays(graph: Words, call: Call) -> dict[str, list[int]]:
    arrays: dict[str, list[int]] = {}
    for role in ROLES:
        size = call.element_size(role)
        array = arrays[role] = [_UNWRITTEN if role == "result" else 0] * (size * call.length(role))
        for i in range(call.size(role) if role != "result" else 0):
            node = graph.input(8 * size, int(role == "right"), i)
            array[size * i : size * (i + 1)] = graph.word(node, size)
    if call.shared:
        operand = arrays[call.shared]
        arrays["result"][: len(operand)] = operand
    return arrays


def _describe_write(call: Call, role: Role, start: int, size: int) -> str:
    first, last = (at // call.element_size(role) for at in (start, start + size - 1))
    part = "the padding of " if first >= call.size(role) else ""
    return f"it writes to {part}the input {call.argument(role).name}, at elements {first}..{last}"
