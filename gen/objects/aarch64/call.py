"""How a kernel is called."""

from dataclasses import dataclass, replace
from typing import Literal, Self

from ...contract import Argument, Contract

Role = Literal["result", "left", "right"]
ROLES: tuple[Role, ...] = ("result", "left", "right")


@dataclass(frozen=True)
class Call:
    contract: Contract
    entry: int
    padding: int  # elements after each array's own, where the operands hold zeros
    order: tuple[Role, ...] = ROLES
    shared: Role | None = None  # the operand whose array is also the result
    writes_padding: bool = False  # whether it may store zeros over that of the operands
    in_place: bool = True  # whether the result may be an operand
    constant_tables: bool = False  # whether only constructors write to the data that it reads

    def argument(self, role: Role) -> Argument:
        contract = self.contract
        return {"result": contract.result, "left": contract.left, "right": contract.right}[role]

    def size(self, role: Role) -> int:
        return self.contract.sizes[ROLES.index(role)]

    def length(self, role: Role) -> int:
        return self.size(role) + self.padding

    def element_size(self, role: Role) -> int:
        return 1 if self.argument(role).ctype == "int8_t" else 2

    def home(self, role: Role) -> Role:
        """Whose array the argument points to."""
        return "result" if role == self.shared else role

    def over(self, operand: Role) -> Self:
        return replace(self, shared=operand)
