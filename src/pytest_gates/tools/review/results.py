"""What a review finds."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from pytest_gates.core.verdict import Place, Remark, Verdict

Kind = Literal["entry", "setting", "finding", "unscanned", "pytest", "registry", "pinned"]
Status = Literal["passed", "needs-approval", "approved", "refused"]


class Snippet(NamedTuple):
    """The first lines of the code at a place, and how many more it has."""

    place: Place
    lines: tuple[str, ...]
    more_lines: int


class Excused(NamedTuple):
    """Code that was let in: a few words on it, and each of its functions, new ones first."""

    summary: str
    snippets: tuple[Snippet, ...]


@dataclass(frozen=True)
class Loosening:
    """One thing for a person to see. With a `refusal`, no approval lets it pass."""

    kind: Kind
    message: str
    place: Place
    gate: str = ""
    reason: str = ""
    code: tuple[Excused, ...] = ()
    refusal: str = ""
    # Whether it pins code that the base had already, as adoption does by the hundred.
    is_inherited: bool = False


@dataclass(frozen=True)
class Review:
    """`base` is the commit where this branch left `since`. The gravest loosenings come first.

    Paths start at `root`.
    """

    root: Path
    base: str
    loosenings: list[Loosening]
    # The questions of each project. They have no say in the status.
    asked: list[Verdict]
    since: str = ""
    is_approved: bool = False

    @property
    def questions(self) -> list[Remark]:
        return [remark for verdict in self.asked for remark in verdict.remarks]

    @property
    def status(self) -> Status:
        if any(loosening.refusal for loosening in self.loosenings):
            return "refused"
        if not self.loosenings:
            return "passed"
        return "approved" if self.is_approved else "needs-approval"
