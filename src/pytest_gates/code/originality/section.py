"""The originality gate's section of the allowlist."""

import datetime
from collections.abc import Iterable
from fractions import Fraction

from pytest_gates.code.allowlist.entries import Entry, Section
from pytest_gates.code.allowlist.reasons import COPIES_BLANK
from pytest_gates.core.config.tables import OriginalityOptions
from pytest_gates.core.exact import figure

SECTION = Section(
    "originality",
    keys=("functions", "date", "reason", "score", "expires", "inherited"),
    blank=COPIES_BLANK,
)


def copies_entry(
    ids: Iterable[str],
    score: Fraction,
    reason: str,
    today: datetime.date,
    options: OriginalityOptions,
) -> Entry:
    """An entry for a group, with the score rounded so that it stays on its side of the line."""
    recorded = Fraction(figure(score, options.fail, 1, digits=3))
    return Entry(SECTION, tuple(sorted(ids)), today, reason, recorded)
