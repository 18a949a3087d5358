"""Verdicts as Markdown that fits a pull-request comment."""

from collections.abc import Iterator, Sequence

from pytest_gates.core.verdict import Remark, Verdict, overall_status
from pytest_gates.core.words import count, shorten, some
from pytest_gates.report.folding import fold
from pytest_gates.report.markdown_text import code, plain
from pytest_gates.report.terminal import distinct_remarks, gate_rows

# The levels that are listed, the gravest first.
_LEVELS = ("error", "fail", "warn", "info")
# GitHub refuses a comment of over 65,536 characters, and `gates log --since` may share it.
_MAX_CHARACTERS = 40_000
_MAX_GATES = 60


def markdown_report(verdicts: Sequence[Verdict]) -> str:
    """A table of the gates, then a table of as many findings as there is room for."""
    lines = [f"## Gates: {overall_status(verdicts)}", "", *_gates_table(verdicts)]
    remarks = [remark for remark, _ in fold(distinct_remarks(verdicts)) if remark.level in _LEVELS]
    remarks.sort(key=lambda remark: _LEVELS.index(remark.level))
    if remarks:
        lines += ["", "| # | Status | Where | Finding |", "|---|---|---|---|"]
        room = _MAX_CHARACTERS - sum(map(len, lines))
        lines += _finding_rows(remarks, room)
    return "\n".join(lines) + "\n"


def _gates_table(verdicts: Sequence[Verdict]) -> Iterator[str]:
    yield "| Gate | Verdict | Summary |"
    yield "|---|---|---|"
    failures_first = sorted(
        gate_rows(verdicts), key=lambda row: row.status in ("passed", "skipped")
    )
    for row in failures_first[:_MAX_GATES]:
        yield _row([plain(shorten(cell, 200)) for cell in row])


def _finding_rows(remarks: list[Remark], room: int) -> Iterator[str]:
    for listed, remark in enumerate(remarks):
        row = _finding_row(listed + 1, remark)
        room -= len(row) + 1
        if room < 0:
            rest = count(len(remarks) - listed, "more finding")
            yield ""
            yield f"And {rest}: `--format html` has them all."
            return
        yield row


def _finding_row(rank: int, remark: Remark) -> str:
    places = [code(f"{place} {place.name}".strip(), in_table=True) for place in remark.places]
    status = f"**{remark.level}**" if remark.is_failure else remark.level
    return _row([str(rank), status, some(places, 4), plain(shorten(remark.message, 300))])


def _row(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"
