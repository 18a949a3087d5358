"""Which of some copies is the new one, so that a failure points at it and not at the original."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from pytest_gates.code.parse.unit import content_key
from pytest_gates.code.scan.index import Scan
from pytest_gates.core.config.finding import find_repository
from pytest_gates.core.errors import GatesError
from pytest_gates.core.verdict import Place

if TYPE_CHECKING:
    from pytest_gates.core.git.blame import RecentPast

# Each takes a git process. Further findings go by which files were touched, which takes none.
_MAX_BLAMED_FILES = 24


class Age(NamedTuple):
    """How old some code is. The youngest sorts first.

    Code is as old as most of its lines, so that a small edit does not make the original new.
    """

    is_mostly_old: bool
    is_untouched: bool
    commits_ago: int = 0
    last_edit: int = 0


_UNKNOWN = Age(is_mostly_old=True, is_untouched=True)
_ALL_NEW = Age(is_mostly_old=False, is_untouched=False)


class Ages:
    """Asks git, at the first question. Where git cannot tell, all places are of one age."""

    def __init__(self, scan: Scan) -> None:
        self._scan = scan
        self._blamed: dict[str, list[int]] = {}

    def of(self, places: Sequence[Place]) -> list[Age]:
        """The age of each place of one finding."""
        paths = {place.path for place in places}
        if not all(map(self._scan.tree.is_on_disk, paths)) or not self._past:
            return [_UNKNOWN] * len(places)
        tracked = {path for path in paths if path not in self._past.untracked}
        if self._blame(tracked, self._past):
            return [self._by_lines(place, self._past) for place in places]
        return [self._by_file(place.path, self._past) for place in places]

    def changed_last(self, places: Sequence[Place]) -> Place | None:
        """The place with the youngest line, if git tells it from all the others."""
        edits = [age.last_edit for age in self.of(places)]
        latest = min(edits)
        return places[edits.index(latest)] if edits.count(latest) == 1 else None

    @cached_property
    def _past(self) -> "RecentPast | None":
        root = self._scan.config.root
        if not find_repository(root):
            return None
        from pytest_gates.core.git.blame import RecentPast  # A green run starts no process.

        try:
            return RecentPast(root, self._scan.selection.since)
        except GatesError:  # There is no git, or no commit.
            return None

    def _blame(self, paths: set[str], past: "RecentPast") -> bool:
        """Learn the age of every line of these files, or say that it cannot be done."""
        unasked = paths - self._blamed.keys()
        if len(self._blamed) + len(unasked) > _MAX_BLAMED_FILES:
            return False

        for path in unasked:
            self._blamed[path] = self._line_ages(path, past)
        return all(self._blamed[path] for path in paths)

    def _line_ages(self, path: str, past: "RecentPast") -> list[int]:
        """In a long history, to blame a few files takes longer than all the rest of a check."""
        key = path, content_key(self._scan.tree.content(path) or b"")
        known = self._stored.setdefault(past.key, {})
        if key not in known:
            known[key] = past.line_ages(path)
            self._scan.cache.save({past.key: known}, "blame")
        return known[key]

    @cached_property
    def _stored(self) -> dict[str, dict[tuple[str, bytes], list[int]]]:
        return self._scan.cache.load("blame")

    def _by_lines(self, place: Place, past: "RecentPast") -> Age:
        if place.path not in self._blamed:
            return _ALL_NEW
        stored = self._scan.tree.in_file(place)
        ages = self._blamed[place.path][(stored.line or 1) - 1 : stored.end_line]
        if not ages:
            return _UNKNOWN
        typical = sorted(ages)[(len(ages) - 1) // 2]  # `statistics` is slow to import.
        if past.is_new(typical):
            return _ALL_NEW._replace(commits_ago=typical, last_edit=min(ages))
        return Age(True, not past.is_new(min(ages)), typical, min(ages))

    def _by_file(self, path: str, past: "RecentPast") -> Age:
        if path in past.untracked:
            return _ALL_NEW
        return Age(is_mostly_old=True, is_untouched=path not in past.changed)
