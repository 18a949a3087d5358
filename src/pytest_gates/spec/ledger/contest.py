"""Working out which of the entries under one key is in force."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from pytest_gates.core.words import shorten
from pytest_gates.spec.ledger.entry import (
    IN_FORCE,
    Entry,
    Provenance,
    Source,
    Status,
    folded,
    key_of,
)

_SOURCES = list(Source)


def standings(recorded: Iterable[Entry]) -> list[Entry]:
    """Entries under any keys, each with today's status."""
    contests: dict[tuple[str, str], Contest] = defaultdict(Contest)
    places = []
    for entry in recorded:
        contest = contests[key_of(entry)]
        places.append((contest, contest.add(entry)))
    return [contest.standing(position) for contest, position in places]


class Contest:
    """The entries under one key, each known by its position in `recorded`.

    Entries are kept as they were recorded. Their standing is worked out from the best one and
    is never stored, so that an earlier demotion cannot change a later result. Each new entry
    costs the same, however many came before.
    """

    def __init__(self) -> None:
        self.recorded: list[Entry] = []
        self._best: Entry | None = None
        self._is_tied = False
        self._blocker: Entry | None = None
        # By position, the first answer after an entry and a person's first decision after it.
        self._next_answer: list[Entry] = []
        self._next_decision: list[Entry] = []

    @property
    def active(self) -> Entry | None:
        """The entry in force. A tie or a blocker leaves none."""
        return None if self._is_tied or self._blocker else self._best

    def add(self, entry: Entry) -> int:
        """Record an entry, and give its position."""
        position = len(self.recorded)
        self.recorded.append(entry)
        if entry.status is Status.BLOCKED:
            self._blocker = entry
        elif entry.status in (*IN_FORCE, Status.CONFLICTING):
            self._next_answer += [entry] * (position - len(self._next_answer))
            if _supersedes(entry):
                self._next_decision += [entry] * (position - len(self._next_decision))
                if not _outlasts(self.active, entry):
                    self._best = None
            self._blocker = None
            self._compete(entry)
        return position

    def standing(self, position: int) -> Entry:
        """An entry with today's status, and a note if it is not in force.

        An answer stands unless it is superseded, tied, outranked or held back, in that order.
        """
        entry = self.recorded[position]
        best = self._best or entry
        if entry.status is Status.WEAK:
            note = "was weak already in the file that it came from"
        elif entry.status is Status.BLOCKED and position < len(self._next_answer):
            note = f"retired by a later answer, {_describe(self._next_answer[position])}"
        elif entry.status in (Status.BLOCKED, Status.OBSERVED) or entry is self.active:
            return entry
        elif entry is not best and position < len(self._next_decision):
            later = self._next_decision[position]
            note = f"superseded by {_describe(later)}, which a person decided later"
        elif self._is_tied and _rank(entry) == _rank(best):
            note = "ties with another value of the same source and confidence"
            return replace(entry, status=Status.CONFLICTING, note=note)
        elif entry is best and self._blocker:
            note = f"held back by {_describe(self._blocker)}, until a later answer"
        else:
            note = f"outranked by {_describe(best)}: {_why_it_wins(best, entry)}"
        return replace(entry, status=Status.WEAK, note=note)

    def _compete(self, entry: Entry) -> None:
        """The stronger entry wins. Equals tie unless they say the same."""
        best = self._best
        is_disputed = entry.status is Status.CONFLICTING
        if best is None or _rank(entry) < _rank(best):
            self._best = entry
            self._is_tied = is_disputed
        elif _rank(entry) == _rank(best):
            self._is_tied |= is_disputed or not _same_value(entry, best)
            self._best = min(best, entry, key=_tie_break)


def _rank(entry: Entry) -> tuple[bool, int, float]:
    """An entry's strength. The lower rank is the stronger."""
    return not _is_settlement(entry), _SOURCES.index(entry.source), -entry.confidence


def _is_settlement(entry: Entry) -> bool:
    return entry.settled and _supersedes(entry)


def _tie_break(entry: Entry) -> tuple[object, ...]:
    """What decides among equals: their content, and never their order."""
    provenance = list(Provenance).index(entry.provenance)
    return provenance, entry.value, entry.rationale, entry.key, entry.status


def _supersedes(entry: Entry) -> bool:
    """Whether an entry is a person's decision, which replaces all before it."""
    if entry.provenance is not Provenance.USER_CONFIRMED or entry.status is Status.CONFLICTING:
        return False
    return entry.settled or entry.source in (Source.USER_GOAL, Source.NON_GOAL)


def _outlasts(active: Entry | None, decision: Entry) -> bool:
    """Whether the entry in force stands after a decision: it is stronger and not contradicted."""
    if not active or decision.settled:
        return False
    return _rank(active) < _rank(decision) and _same_value(active, decision)


def _same_value(one: Entry, other: Entry) -> bool:
    return folded(one.value) == folded(other.value)


def _describe(entry: Entry) -> str:
    return f"{entry.source} '{shorten(entry.value, 60)}'"


def _why_it_wins(winner: Entry, loser: Entry) -> str:
    reasons = ["the same value"] if _same_value(winner, loser) else []
    if _is_settlement(winner) != _is_settlement(loser):
        reasons.append("a person settled on it")
    elif winner.source is not loser.source:
        reasons.append("a stronger source")
    elif winner.confidence != loser.confidence:
        reasons.append(f"confidence {winner.confidence:g} over {loser.confidence:g}")
    return ", and ".join(reasons)
