"""A review for the terminal: each reason on the left, and its code on the right."""

from collections.abc import Iterator
from itertools import zip_longest
from textwrap import wrap

from pytest_gates.core.words import printable, shorten
from pytest_gates.tools.review import wording
from pytest_gates.tools.review.results import Loosening, Review

_REASON_WIDTH = 30
_CODE_WIDTH = 84


def review_text(review: Review) -> str:
    shown, counted = wording.listed(review)
    lines = [f"Review since {review.since} (base {review.base[:9]})", ""]
    for loosening in shown:
        lines += [*_lines_of(loosening), ""]
    lines += filter(None, (counted, wording.conclusion(review)))
    return "".join(printable(line).rstrip() + "\n" for line in lines)


def _lines_of(loosening: Loosening) -> Iterator[str]:
    place = str(loosening.place)
    message = loosening.message.removeprefix(f"{place} ")
    yield f"{place}: {message}"
    if loosening.refusal:
        yield f"  REFUSED: {loosening.refusal}"
    code = list(_code(loosening))
    if not code and not loosening.reason:
        return
    reason = f"Reason: {loosening.reason}" if loosening.reason else "No reason is recorded."
    left = wrap(printable(" ".join(reason.split())), _REASON_WIDTH)
    for words, line in zip_longest(left, code, fillvalue=""):
        yield f"  {words:<{_REASON_WIDTH}} | {line}"


def _code(loosening: Loosening) -> Iterator[str]:
    for excused in loosening.code[: wording.FINDINGS_SHOWN]:
        yield wording.summary_of(excused)
        for snippet in excused.snippets[: wording.FUNCTIONS_SHOWN]:
            yield wording.caption(snippet)
            yield from (f"  {shorten(line, _CODE_WIDTH)}" for line in wording.code_lines(snippet))
    yield from filter(None, [wording.findings_left_out(loosening)])
