"""What a replay of history found."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from pytest_gates.code.questions.asking import Question
from pytest_gates.core.errors import Problem
from pytest_gates.core.git.log import Commit
from pytest_gates.core.verdict import Place, Remark


class Failure(NamedTuple):
    """A gate's failing remark. `names` has its places in the code, each with the name to show.

    A function that is over several limits `is_joint`: one failure, under the first of those gates.
    """

    gate: str
    remark: Remark
    names: dict[Place, str]
    is_joint: bool


@dataclass(frozen=True)
class Outcome:
    """What became of a commit that touched code. With `problems`, it was passed over.

    `commands` are those that were run on its failures, and `is_cleared` says if they were enough.
    """

    commit: Commit
    failures: Sequence[Failure] = ()
    commands: Sequence[str] = ()
    is_cleared: bool = True
    problems: Sequence[Problem] = ()

    @property
    def status(self) -> str:
        if self.problems:
            return "skipped"
        return "failed" if self.failures else "passed"


class TrendPoint(NamedTuple):
    """At one commit: how many of the functions each gate would fail, if it had no allowlist.

    `duplicated_share` is of the lines of code, and None if the originality gate is off.
    """

    commit: Commit
    functions: int
    failing: dict[str, int]
    duplicated_share: float | None


class CauseTotal(NamedTuple):
    """The commits that were red for a cause, those red for it `alone`, and its findings."""

    gate: str
    rule: str
    commits: int
    alone: int
    findings: int


class OpenFix(NamedTuple):
    """A fix that a twin still lacks. The fix has the lines of its commit, and the twin today's."""

    commit: Commit
    question: Question


@dataclass(frozen=True)
class History:
    """`commits` are the whole range, oldest first. The first of `trend` is the adoption."""

    settings: Mapping[str, Any]
    settings_origin: str
    commits: Sequence[Commit]
    outcomes: list[Outcome]
    trend: list[TrendPoint]
    open_fixes: list[OpenFix]

    @property
    def adopted_at(self) -> Commit:
        return self.trend[0].commit

    @property
    def replayed(self) -> int:
        """How many commits came after the adoption."""
        return len(self.commits) - 1 - self.commits.index(self.adopted_at)

    @property
    def judged(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if not outcome.problems]

    @property
    def reds(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.failures]

    @property
    def passed_over(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.problems]

    @property
    def most_commands(self) -> int:
        return max((len(red.commands) for red in self.reds), default=0)

    @property
    def cause_totals(self) -> list[CauseTotal]:
        """The commonest cause first."""
        commits, alone, findings = (Counter[tuple[str, str]]() for _ in range(3))
        for red in self.reds:
            causes = [(failure.gate, failure.remark.rule) for failure in red.failures]
            findings.update(causes)
            commits.update(set(causes))
            if len(set(causes)) == 1 and not any(failure.is_joint for failure in red.failures):
                alone[causes[0]] += 1

        totals = [CauseTotal(*key, commits[key], alone[key], findings[key]) for key in commits]
        return sorted(totals, key=lambda total: (-total.commits, total))
