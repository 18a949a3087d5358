"""`compare`: what is new or worse in one run, against an earlier one."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import combinations_with_replacement
from typing import NamedTuple

from pytest_gates.code.fates import forerunners
from pytest_gates.code.identity import Identity
from pytest_gates.code.ids import path_of
from pytest_gates.code.scan.index import Scan
from pytest_gates.core.verdict import LEVELS, Level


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
    """A run's functions by id, and its debts. Nothing is known of the `unread` files.

    One that was stored has no `scan`, and can only be the earlier of two.
    """

    functions: Mapping[str, Identity]
    debts: Sequence[Debt] = ()
    unread: Sequence[str] = ()
    scan: Scan | None = None

    @classmethod
    def of(cls, scan: Scan, debts: Sequence[Debt]) -> "Snapshot":
        unread = [problem.path for problem in scan.problems if problem.path]
        return cls(_identities(scan.with_lambdas), debts, unread, scan.with_lambdas)

    def sketched(self, ids: Iterable[str]) -> dict[str, Identity]:
        """Its functions, with all that it takes to follow these through an edit."""
        functions = dict(self.functions)
        if self.scan:
            for function_id in ids:
                for unit in self.scan.find(function_id):
                    functions[function_id] = Identity.of(unit, self.scan)
        return functions

    def to_store(self) -> "Snapshot":
        """In plain values. Sketches take time, so only the members of a debt have one."""
        members = {member for debt in self.debts for member in debt.members}
        return self._replace(functions=self.sketched(members), scan=None)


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
        old = self.before.functions.get(function_id)
        return old is not None and old.equals(self.after.functions.get(function_id))


def compare(before: Snapshot, after: Snapshot) -> Comparison:
    """A debt stays the same one when its functions are edited, moved or renamed."""
    old_id_of = _old_ids(before, after)
    holding: dict[tuple[str, str], list[Debt]] = {}
    for debt in before.debts:
        for member in debt.members or [debt.key]:
            holding.setdefault((debt.gate, member), []).append(debt)

    new = []
    for debt in after.debts:
        if any(path_of(member) in before.unread for member in debt.members):
            continue
        old_ids = [old_id_of.get(member, "") for member in debt.members] or [debt.key]
        earlier = [_as_grave(holding.get((debt.gate, old_id), []), debt) for old_id in old_ids]
        # Every two of its members must have stood in one debt before.
        if not all(one & other for one, other in combinations_with_replacement(set(earlier), 2)):
            new.append(debt)
    return Comparison(before, after, old_id_of, new)


# Those of a change's two sides, whole and of the changed files. A review asks gate by gate.
@lru_cache(maxsize=4)
def _identities(scan: Scan) -> dict[str, Identity]:
    return {unit.id: Identity.unsketched(unit) for unit in scan.units}


def _old_ids(before: Snapshot, after: Snapshot) -> dict[str, str]:
    old_ids = {name: name for name in after.functions}
    if after.scan is None or before.functions is after.functions:
        return old_ids

    # Only in the files that differ can a function have become another.
    today = after.functions
    touched = [name for name, code in before.functions.items() if not code.equals(today.get(name))]
    paths = set(map(path_of, [*touched, *today.keys() - before.functions.keys()]))
    known = {
        name: code for name, code in before.sketched(touched).items() if path_of(name) in paths
    }
    changed = after.scan.only(paths)
    for unit in changed.units:
        old_ids.pop(unit.id, None)
    return old_ids | {unit.id: name for unit, name in forerunners(known, changed).items()}


def _as_grave(earlier: list[Debt], debt: Debt) -> frozenset[int]:
    level = LEVELS.index(debt.level)
    return frozenset(
        id(old) for old in earlier if LEVELS.index(old.level) <= level and old.size >= debt.size
    )
