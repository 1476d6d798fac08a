"""Contracts other than ours that code may keep: how a user states one, and which to suggest."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ..contract import Argument, Contract
from ..errors import Error
from ..spec.fields import read_option
from ..spec.reader import read_range
from ..spec.text import plain, quote
from .aarch64.call import ROLES, Call, Role

Ranges = Mapping[str, str | Sequence[int]] | Iterable[str]

_ANY = "any"
_REMEDY = f"Write it as NAME=LOW..HIGH or NAME={_ANY}, such as right=-1..1."


@dataclass(frozen=True)
class Conventions:
    ranges: Ranges = field(default_factory=dict)
    writes_padding: bool = False
    in_place: bool = True
    constant_tables: bool = False

    def stated(self, call: Call) -> Call:
        contract, roles = call.contract, roles_by_name(call.contract)
        for name, ends in self._entries():
            if name not in roles:
                known = ", ".join(roles)
                raise Error(
                    f"--range: {contract.kind} has no {quote(name)}", f"Choose from: {known}."
                )
            contract = _with(contract, roles[name], _ranged(call.argument(roles[name]), ends))
        return replace(
            call,
            contract=contract,
            writes_padding=self.writes_padding,
            in_place=self.in_place,
            constant_tables=self.constant_tables,
        )

    def _entries(self) -> Iterator[tuple[str, object]]:
        if isinstance(self.ranges, Mapping):
            yield from self.ranges.items()
            return
        for text in [self.ranges] if isinstance(self.ranges, str) else self.ranges:
            name, sign, ends = plain(str(text)).partition("=")
            if not sign:
                raise Error(f"--range {quote(text)} names no array", _REMEDY)
            yield name.strip().lower(), ends


def roles_by_name(contract: Contract) -> dict[str, Role]:
    names = [each.name for each in (contract.result, contract.left, contract.right)]
    return dict(zip([*ROLES, *names], ROLES * 2, strict=True))


def other_ranges(contract: Contract) -> Iterator[tuple[Contract, list[str]]]:
    """The usual ones, each with the options that state it."""
    ternary, options = contract, []
    for role, operand in zip(ROLES[1:], (contract.left, contract.right), strict=True):
        if (operand.ctype, operand.low, operand.high) == ("int8_t", -1, 2):
            ternary = _with(ternary, role, replace(operand, high=1))
            options.append(f"--range {operand.name}=-1..1")
    narrower = [(ternary, options)] * bool(options)
    yield from narrower
    if (result := contract.result.widest) != contract.result:
        for each, stated in (contract, []), *narrower:
            yield replace(each, result=result), [*stated, f"--range {result.name}={_ANY}"]


def _with(contract: Contract, role: Role, argument: Argument) -> Contract:
    arguments = dict(zip(ROLES, (contract.result, contract.left, contract.right), strict=True))
    result, left, right = (arguments | {role: argument}).values()
    return replace(contract, result=result, left=left, right=right)


def _ranged(argument: Argument, ends: object) -> Argument:
    if isinstance(ends, str):
        if ends.strip().lower() == _ANY:
            return argument.widest
        ends = re.split(r"\s*(?:\.\.+|[,:…])\s*", ends.strip("[] "))
    return read_option("--range", ends, lambda x: read_range(argument, x, _REMEDY)) or argument
