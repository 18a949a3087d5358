"""What a review finds."""

from dataclasses import dataclass, replace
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

    def below(self, folder: str) -> "Loosening":
        """With `folder` before each place. Ids stay as the project's allowlist spells them."""

        def moved_code(excused: Excused) -> Excused:
            snippets = [
                snippet._replace(place=snippet.place.below(folder)) for snippet in excused.snippets
            ]
            return excused._replace(snippets=tuple(snippets))

        place, message = self.place.below(folder), self.message
        if message.startswith(f"{self.place.path} "):
            message = place.path + message.removeprefix(self.place.path)
        return replace(self, place=place, message=message, code=tuple(map(moved_code, self.code)))


@dataclass(frozen=True)
class Review:
    """`base` is the commit where this branch left `since`. The gravest loosenings come first."""

    since: str
    base: str
    loosenings: tuple[Loosening, ...]
    is_approved: bool = False
    # The questions of each project. They have no say in the status.
    asked: tuple[Verdict, ...] = ()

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

    @property
    def passed(self) -> bool:
        return self.status in ("passed", "approved")
