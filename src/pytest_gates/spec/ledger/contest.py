"""Working out which of the entries under one key is in force."""

from bisect import bisect_right
from dataclasses import replace
from typing import NamedTuple

from pytest_gates.core.words import shorten
from pytest_gates.spec.ledger.entry import IN_FORCE, Entry, Provenance, Source, Status, folded

_SOURCE_RANK = {source: rank for rank, source in enumerate(Source)}
_PROVENANCE_RANK = {provenance: rank for rank, provenance in enumerate(Provenance)}


class Contest:
    """The entries under one key, each known by its position in `recorded`.

    Entries are kept as they were recorded. Their standing is worked out from the best one and
    is never stored, so that an earlier demotion cannot change a later result. Each new entry
    costs the same, however many came before.
    """

    def __init__(self) -> None:
        self.recorded: list[Entry] = []
        self._is_tied = False
        # The rest are positions.
        self._best: int | None = None
        self._blocker: int | None = None
        self._superseding: list[int] = []
        self._unblocking: list[int] = []

    @property
    def active(self) -> Entry | None:
        """The entry in force. A tie or a blocker leaves none."""
        if self._best is None or self._is_tied or self._blocker is not None:
            return None
        return self.recorded[self._best]

    def add(self, entry: Entry) -> int:
        """Record an entry, and give its position."""
        position = len(self.recorded)
        self.recorded.append(entry)
        if entry.status is Status.BLOCKED:
            self._blocker = position
        elif entry.status in IN_FORCE or entry.status is Status.CONFLICTING:
            if self._blocker is not None:
                self._unblocking.append(position)
            if _supersedes(entry):
                self._supersede(entry, position)
            self._blocker = None
            self._compete(entry, position)
        return position

    def standing(self, position: int) -> Entry:
        """An entry with today's status, and a note if it is not in force."""
        entry = self.recorded[position]
        if entry.status is Status.OBSERVED:
            return entry
        if entry.status is Status.WEAK:
            return _weak(entry, "was weak already in the file that it came from")
        if entry.status is Status.BLOCKED:
            return self._standing_of_blocker(position)
        return self._standing_of_answer(position)

    def _supersede(self, entry: Entry, position: int) -> None:
        """Put all earlier entries out of the contest."""
        self._superseding.append(position)
        active = self.active
        if active is not None and _outlasts(active, entry):
            return
        self._best = None
        self._is_tied = False

    def _compete(self, entry: Entry, position: int) -> None:
        best = None if self._best is None else self.recorded[self._best]
        is_disputed = entry.status is Status.CONFLICTING
        if best is None or _rank(entry) < _rank(best):
            self._best = position
            self._is_tied = is_disputed
        elif _rank(entry) == _rank(best):
            if is_disputed or not _same_value(entry, best):
                self._is_tied = True
            if _tie_break(entry) < _tie_break(best):
                self._best = position

    def _standing_of_blocker(self, position: int) -> Entry:
        blocker = self.recorded[position]
        answer = self._first_after(position, self._unblocking)
        if answer is None:
            return blocker
        return _weak(blocker, f"retired by a later answer, {_describe(answer)}")

    def _standing_of_answer(self, position: int) -> Entry:
        assert self._best is not None
        entry = self.recorded[position]
        best = self.recorded[self._best]
        is_best = position == self._best
        later = self._first_after(position, self._superseding)
        if later is not None and not is_best:
            return _weak(entry, f"superseded by {_describe(later)}, which a person decided later")
        if self._is_tied and _rank(entry) == _rank(best):
            note = "ties with another value of the same source and confidence"
            return replace(entry, status=Status.CONFLICTING, note=note)
        if not is_best:
            return _weak(entry, f"outranked by {_describe(best)}: {_why_it_wins(best, entry)}")
        if self._blocker is not None:
            blocker = self.recorded[self._blocker]
            return _weak(entry, f"held back by {_describe(blocker)}, until a later answer")
        return entry

    def _first_after(self, position: int, among: list[int]) -> Entry | None:
        index = bisect_right(among, position)
        if index == len(among):
            return None
        return self.recorded[among[index]]


class _Rank(NamedTuple):
    """An entry's strength. The lower rank is the stronger."""

    is_unsettled: bool
    source: int
    negated_confidence: float


def _rank(entry: Entry) -> _Rank:
    is_settled = entry.settled and _supersedes(entry)
    return _Rank(not is_settled, _SOURCE_RANK[entry.source], -entry.confidence)


def _tie_break(entry: Entry) -> tuple[int, str, str, str, str]:
    """What decides among equals: their content, and never their order."""
    return _PROVENANCE_RANK[entry.provenance], entry.value, entry.rationale, entry.key, entry.status


def _supersedes(entry: Entry) -> bool:
    """Whether an entry is a person's decision, which replaces all before it."""
    if entry.provenance is not Provenance.USER_CONFIRMED or entry.status is Status.CONFLICTING:
        return False
    return entry.settled or entry.source in (Source.USER_GOAL, Source.NON_GOAL)


def _outlasts(active: Entry, decision: Entry) -> bool:
    """Whether the entry in force stands after a decision: it is stronger and not contradicted."""
    if decision.settled:
        return False
    return _same_value(active, decision) and _rank(active) < _rank(decision)


def _same_value(one: Entry, other: Entry) -> bool:
    return folded(one.value) == folded(other.value)


def _weak(entry: Entry, note: str) -> Entry:
    return replace(entry, status=Status.WEAK, note=note)


def _describe(entry: Entry) -> str:
    return f"{entry.source} '{shorten(entry.value, 60)}'"


def _why_it_wins(winner: Entry, loser: Entry) -> str:
    reasons = []
    if _same_value(winner, loser):
        reasons.append("the same value")
    if _rank(winner).is_unsettled != _rank(loser).is_unsettled:
        reasons.append("a person settled on it")
    elif winner.source is not loser.source:
        reasons.append("a stronger source")
    elif winner.confidence != loser.confidence:
        reasons.append(f"confidence {winner.confidence:g} over {loser.confidence:g}")
    return ", and ".join(reasons)
