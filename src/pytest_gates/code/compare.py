"""`compare`: what is new or worse in one run, against an earlier one."""

from collections.abc import Mapping, Sequence
from itertools import combinations_with_replacement
from typing import NamedTuple

from pytest_gates.code.allowlist.ids import path_of
from pytest_gates.code.identity import Identity, match
from pytest_gates.core.verdict import Level

_LEVELS = ("info", "warn", "fail", "error")


class Debt(NamedTuple):
    """Something that a gate says and no entry accepts, in plain values that can be stored.

    `members` are the ids of its functions. One with none, such as a stale entry, is known by `key`.
    `size` is what must not grow in a single function, such as its complexity.
    """

    gate: str
    level: Level
    members: tuple[str, ...]
    size: int = 0
    key: str = ""

    @property
    def fails(self) -> bool:
        return self.level in ("fail", "error")


class Snapshot(NamedTuple):
    """A run's functions by id, and its debts. Nothing is known of the `unread` files."""

    functions: Mapping[str, Identity]
    debts: Sequence[Debt] = ()
    unread: Sequence[str] = ()


class Comparison(NamedTuple):
    """`new` are the debts that are new or worse. `forerunners` has each old function's old id."""

    before: Snapshot
    after: Snapshot
    forerunners: Mapping[str, str]
    new: list[Debt]

    @property
    def lost(self) -> list[str]:
        """The old ids of the functions that are no longer there, under any name."""
        kept = set(self.forerunners.values())
        return [old_id for old_id in self.before.functions if old_id not in kept]

    def is_added(self, function_id: str) -> bool:
        return function_id not in self.forerunners

    def is_untouched(self, function_id: str) -> bool:
        return self.before.functions.get(function_id) == self.after.functions.get(function_id)


def compare(before: Snapshot, after: Snapshot) -> Comparison:
    """A debt stays the same one when its functions are edited, moved or renamed."""
    forerunners = match(before.functions, after.functions)
    holding: dict[tuple[str, str], list[Debt]] = {}
    for debt in before.debts:
        for member in debt.members or [debt.key]:
            holding.setdefault((debt.gate, member), []).append(debt)

    new = []
    for debt in after.debts:
        if any(path_of(member) in before.unread for member in debt.members):
            continue
        old_ids = [forerunners.get(member, "") for member in debt.members] or [debt.key]
        earlier = [_as_grave(holding.get((debt.gate, old_id), []), debt) for old_id in old_ids]
        # Every two of its members must have stood in one debt before.
        if not all(one & other for one, other in combinations_with_replacement(set(earlier), 2)):
            new.append(debt)
    return Comparison(before, after, forerunners, new)


def _as_grave(earlier: list[Debt], debt: Debt) -> frozenset[int]:
    level = _LEVELS.index(debt.level)
    return frozenset(
        id(old) for old in earlier if _LEVELS.index(old.level) >= level and old.size >= debt.size
    )
