"""The sentences that a review's formats share."""

from pytest_gates.core.words import count
from pytest_gates.tools.review.results import Excused, Loosening, Review, Snippet

# For a reviewer with one minute. JSON has everything.
FINDINGS_SHOWN = 3
FUNCTIONS_SHOWN = 2
INHERITED_SHOWN = 10
SEE_JSON = "`--format json` has them all"


def conclusion(review: Review) -> str:
    things = count(len(review.loosenings), "loosening")
    refused = sum(bool(loosening.refusal) for loosening in review.loosenings)
    return {
        "passed": "Nothing was loosened.",
        "approved": f"{things}, approved.",
        "needs-approval": f"{things} for a person to approve. CI then passes --approved.",
        "refused": f"{things}, of which {refused:,} cannot be approved as written.",
    }[review.status]


def listed(review: Review) -> tuple[list[Loosening], str]:
    """Those to show, and a sentence on the inherited entries that are only counted."""
    inherited = [loosening for loosening in review.loosenings if loosening.is_inherited]
    others = [loosening for loosening in review.loosenings if not loosening.is_inherited]
    if len(inherited) <= INHERITED_SHOWN:
        return others + inherited, ""
    return others, f"{len(inherited):,} new entries pin inherited code; {SEE_JSON}."


def caption(snippet: Snippet) -> str:
    return f"{snippet.place} {snippet.place.name}"


def code_lines(snippet: Snippet) -> list[str]:
    rest = [f"... {count(snippet.more_lines, 'more line')}"] if snippet.more_lines else []
    return [*snippet.lines, *rest]


def summary_of(excused: Excused) -> str:
    hidden = len(excused.snippets) - FUNCTIONS_SHOWN
    return f"{excused.summary}; {hidden:,} not shown" if hidden > 0 else excused.summary


def findings_left_out(loosening: Loosening) -> str:
    hidden = len(loosening.code) - FINDINGS_SHOWN
    return f"And {count(hidden, 'more finding')}; {SEE_JSON}." if hidden > 0 else ""
