"""`compare`: what is new or worse in one run, against an earlier one."""

import json
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import combinations_with_replacement
from typing import NamedTuple

from pytest_gates.code.fates import forerunners
from pytest_gates.code.identity import Identity
from pytest_gates.code.ids import path_of
from pytest_gates.code.scan.index import Scan
from pytest_gates.core.verdict import LEVELS, Level

_Functions = dict[str, Identity]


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
    """A run's debts, and the content key of each file. Nothing is known of the `unread` files.

    One that was stored has no `scan`, and can only be the earlier of two. It has each file's
    functions as JSON, which is opened only for the few files that differ.
    """

    keys: Mapping[str, str]
    debts: Sequence[Debt] = ()
    unread: Sequence[str] = ()
    stored: Mapping[str, str] = {}
    scan: Scan | None = None

    @classmethod
    def of(cls, scan: Scan, debts: Sequence[Debt]) -> "Snapshot":
        keys = {path: units[0].source_key.hex() for path, units in scan.files.items() if units}
        unread = [problem.path for problem in scan.problems if problem.path]
        return cls(keys, debts, unread, scan=scan.with_lambdas)

    def functions_in(self, paths: Iterable[str], sketched: Container[str] = ()) -> _Functions:
        """It takes a sketch to follow a function through an edit, and sketches take time."""
        functions = {}
        for path in sorted(self.keys.keys() & paths):
            if self.scan is None:
                rows = json.loads(self.stored[path])
                functions.update({name: Identity(*code) for name, code in rows.items()})
                continue

            for unit in self.scan.files[path]:
                if unit.id in sketched:
                    functions[unit.id] = Identity.of(unit, self.scan)
                else:
                    functions[unit.id] = Identity.unsketched(unit)
        return functions

    def to_store(self) -> "Snapshot":
        """In plain values. Only the members of a debt have a sketch."""
        members = {member for debt in self.debts for member in debt.members}
        stored = {path: json.dumps(self.functions_in([path], members)) for path in self.keys}
        return self._replace(stored=stored, scan=None)


class Comparison:
    """What became of the functions of one snapshot in another, and which debts are new or worse.

    Only in the files that differ can a function have become another, so no other is opened.
    """

    def __init__(self, before: Snapshot, after: Snapshot) -> None:
        self._before = before
        self._after = after
        differing = {path for path, _ in before.keys.items() ^ after.keys.items()}
        old, today = before.functions_in(differing), after.functions_in(differing)
        self._edited = {name for name, code in old.items() if not code.equals(today.get(name))}
        self._edited |= today.keys() - old.keys()

        self._paths = set(map(path_of, self._edited))
        self._known = before.functions_in(self._paths, self._edited)
        found = forerunners(self._known, after.scan.only(self._paths)) if after.scan else {}
        self._old_ids = {unit.id: name for unit, name in found.items()}

    def old_id(self, function_id: str) -> str | None:
        """None is for new code."""
        if path_of(function_id) in self._paths:
            return self._old_ids.get(function_id)
        return function_id

    def is_added(self, function_id: str) -> bool:
        return self.old_id(function_id) is None

    def is_untouched(self, function_id: str) -> bool:
        return function_id not in self._edited

    @property
    def lost(self) -> list[str]:
        """The old ids of the functions that are no longer there, under any name."""
        kept = set(self._old_ids.values())
        return [old_id for old_id in self._known if old_id not in kept]

    @cached_property
    def new(self) -> list[Debt]:
        """A debt stays the same one when its functions are edited, moved or renamed."""
        holding: dict[tuple[str, str | None], list[Debt]] = {}
        for debt in self._before.debts:
            for member in debt.members or [debt.key]:
                holding.setdefault((debt.gate, member), []).append(debt)

        new = []
        for debt in self._after.debts:
            if any(path_of(member) in self._before.unread for member in debt.members):
                continue
            old_ids = list(map(self.old_id, debt.members)) or [debt.key]
            earlier = {_as_grave(holding.get((debt.gate, old_id), []), debt) for old_id in old_ids}
            # Every two of its members must have stood in one debt before.
            if not all(one & other for one, other in combinations_with_replacement(earlier, 2)):
                new.append(debt)
        return new


def compare(before: Snapshot, after: Snapshot) -> Comparison:
    return Comparison(before, after)


def _as_grave(earlier: list[Debt], debt: Debt) -> frozenset[int]:
    level = LEVELS.index(debt.level)
    return frozenset(
        id(old) for old in earlier if LEVELS.index(old.level) <= level and old.size >= debt.size
    )
