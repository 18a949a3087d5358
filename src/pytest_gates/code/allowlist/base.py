"""What the code held before the change at hand. An old entry allows no more than that.

The tree alone cannot tell a copy that has moved from a new one in the place of a deleted one, or
a function that was always complex from one that has grown back. A base can.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence, Set
from functools import cached_property

from pytest_gates.code.allowlist.entries import Entry
from pytest_gates.code.compare import Snapshot, compare
from pytest_gates.code.identity import Identity
from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.scan.index import Scan


class Base:
    """An `earlier` scan and the entries that it had, set against today's `scan`."""

    def __init__(
        self, scan: Scan, earlier: Callable[[], Scan], entries: Iterable[Entry], changed: Set[str]
    ) -> None:
        """Only the files in `changed` differ, so the earlier scan is made only if one matters."""
        self._scan = scan
        self._make_earlier = earlier
        self._entries = Counter(entries)
        self._changed = changed

    @classmethod
    def of(cls, scan: Scan, earlier: Scan, entries: Iterable[Entry]) -> "Base":
        """From a scan that is at hand."""
        paths = scan.files.keys() | earlier.files.keys()
        changed = {path for path in paths if scan.files.get(path) is not earlier.files.get(path)}
        return cls(scan, lambda: earlier, entries, changed)

    @cached_property
    def earlier(self) -> Scan:
        return self._make_earlier().with_lambdas

    def old_among(self, entries: Sequence[Entry]) -> set[Entry]:
        """Any other is a new decision, and counts in full. So is an entry that was repeated."""
        return set(entries).difference(Counter(entries) - self._entries)

    def has_changed(self, unit: Unit) -> bool:
        """Whether its file has. Nothing is known of one that could not be read then."""
        if unit.path not in self._changed:
            return False
        return all(problem.path != unit.path for problem in self.earlier.problems)

    def forerunner(self, unit: Unit) -> Unit | None:
        """What the unit was, or was a part of. None is for new code."""
        return self._forerunners.get(unit) if self.has_changed(unit) else unit

    def is_untouched(self, unit: Unit) -> bool:
        old = self.forerunner(unit)
        return old is not None and old.text_hash == unit.text_hash

    def edited(self) -> dict[Unit, Unit]:
        """Each function whose code differs, and what it was. One that was split off is left out."""
        return {
            unit: old
            for unit, old in self._forerunners.items()
            if unit.is_function and old.name == unit.name and not self.is_untouched(unit)
        }

    def added(self) -> list[Unit]:
        """The functions that are new code."""
        functions = self._changed_today.functions
        return [unit for unit in functions if unit.is_function and not self.forerunner(unit)]

    def code_of(self, name: str, unit: Unit | None) -> Identity | None:
        """What a name meant, if its file has changed. `unit` is what it means today."""
        if unit and unit.path not in self._changed:
            return None
        meant = self.earlier.find(name)
        return Identity.of(meant[0], self.earlier) if len(meant) == 1 else None

    @cached_property
    def _forerunners(self) -> dict[Unit, Unit]:
        before, after = self.earlier.only(self._changed), self._changed_today
        comparison = compare(Snapshot.of(before, ()), Snapshot.of(after, ()))
        old_units = {unit.id: unit for unit in before.units}
        old_ids = {unit: comparison.old_id(unit.id) for unit in after.units}
        return {unit: old_units[old_id] for unit, old_id in old_ids.items() if old_id}

    @cached_property
    def _changed_today(self) -> Scan:
        return self._scan.only(self._changed).with_lambdas
