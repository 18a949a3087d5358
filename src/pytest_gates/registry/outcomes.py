"""Which cases a gate got right, and how that differs from when it was locked."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from pytest_gates.core.words import excerpt
from pytest_gates.registry.case_files import Case

_NAME_LENGTH = 60

ChangeKind = Literal["lost", "gone", "flipped", "gained", "new"]


@dataclass(frozen=True)
class Outcome:
    """How a gate did on one case. `name` is the start of the case, which outlives its deletion."""

    positive: bool
    right: bool
    name: str
    place: str = ""


@dataclass(frozen=True)
class Outcomes:
    """A gate's outcomes by the hash of each case. `built_in` cases come with pytest-gates."""

    by_hash: Mapping[str, Outcome]
    built_in: bool


@dataclass(frozen=True)
class CaseChange:
    """One case that differs from the lock, with its latest outcome."""

    kind: ChangeKind
    hash: str
    outcome: Outcome

    @property
    def is_loss(self) -> bool:
        return self.kind in ("lost", "gone", "flipped")

    def __str__(self) -> str:
        side = "positive" if self.outcome.positive else "negative"
        name = repr(self.outcome.name) if self.outcome.name else self.hash
        phrases = {
            "lost": f"lost the {side} case {name}: it was right, and is wrong now",
            "gone": f"the {side} case {name} is gone",
            "flipped": f"the case {name} was relabelled as {side}",
            "gained": f"gained the {side} case {name}: it was wrong, and is right now",
            "new": f"the {side} case {name} is new",
        }
        place = f"{self.outcome.place}: " if self.outcome.place else ""
        return place + phrases[self.kind]


def case_hash(case: Case) -> str:
    """What identifies a case, whatever its file, line, format or line ends."""
    text = case.spelling.replace("\r\n", "\n")
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:16]


def case_name(case: Case) -> str:
    return excerpt(" ".join(case.spelling.split()), _NAME_LENGTH)


def case_changes(before: Outcomes, now: Outcomes) -> list[CaseChange]:
    """Every case that differs, with the losses first."""
    changes = []
    for key, outcome in now.by_hash.items():
        kind = _kind_of_change(before.by_hash.get(key), outcome)
        if kind:
            changes.append(CaseChange(kind, key, outcome))
    for key, outcome in before.by_hash.items():
        if key not in now.by_hash:
            changes.append(CaseChange("gone", key, outcome))
    if before.built_in and now.built_in:
        # Only an upgrade adds, drops or relabels a built-in case.
        changes = [change for change in changes if change.kind in ("lost", "gained")]
    return sorted(changes, key=lambda change: not change.is_loss)


def _kind_of_change(before: Outcome | None, now: Outcome) -> ChangeKind | None:
    if before is None:
        return "new"
    if before.positive != now.positive:
        return "flipped"
    if before.right == now.right:
        return None
    return "gained" if now.right else "lost"
