"""What a ratchet gate holds down: one whole number for each function."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter

from pytest_gates.code.allowlist.entries import Section
from pytest_gates.code.allowlist.reasons import PIN_BLANK
from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.scan.index import Scan

_PIN_KEYS = ("function", "limit", "date", "reason", "expires", "inherited", "shape")


@dataclass(frozen=True)
class Metric:
    """A number and the words for it.

    `name` is that of its gate, `noun` stands before a score in messages, and `rule` marks a score
    that is too high. `is_optional` is that of its section.
    """

    name: str
    noun: str
    rule: str
    score: Callable[[Unit], int]
    rank: Callable[[int], str] | None = None
    is_optional: bool = True
    scores_lambdas: bool = False
    # Called with a scan before any of its units is scored.
    prepare: Callable[[Scan], None] = lambda scan: None
    # Whether `noqa: C901` speaks of this number.
    heeds_noqa: bool = True

    @property
    def section(self) -> Section:
        return pin_section(self.name, is_optional=self.is_optional)

    def figure(self, score: int) -> str:
        """A score for a person to read, such as `12 (C)`."""
        return f"{score} ({self.rank(score)})" if self.rank else str(score)


def pin_section(name: str, *, is_optional: bool = True) -> Section:
    return Section(name, _PIN_KEYS, PIN_BLANK, is_optional)


def letter_rank(complexity: int) -> str:
    """radon's rank, from A to F."""
    # `check-originality` loads this module for the allowlist's sake, and does not need radon.
    from radon.complexity import cc_rank

    return str(cc_rank(complexity))


COMPLEXITY = Metric(
    "complexity",
    "complexity",
    "too-complex",
    attrgetter("complexity"),
    rank=letter_rank,
    is_optional=False,
)
COGNITIVE = Metric(
    "cognitive",
    "cognitive complexity",
    "hard-to-follow",
    attrgetter("cognitive"),
    scores_lambdas=True,
)
