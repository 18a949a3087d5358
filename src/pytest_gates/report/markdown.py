"""Verdicts as Markdown that fits a pull-request comment."""

from collections.abc import Sequence

from pytest_gates.core.verdict import Verdict, distinct_remarks, overall_status
from pytest_gates.core.words import count, shorten, some
from pytest_gates.report.folding import fold
from pytest_gates.report.markdown_text import code, plain
from pytest_gates.report.terminal import gate_rows

# GitHub refuses a comment of over 65,536 characters, and `gates log --since` may share it.
_MAX_CHARACTERS = 40_000
_MAX_GATES = 60


def markdown_report(verdicts: Sequence[Verdict]) -> str:
    """A table of the gates, then a table of as many findings as there is room for."""
    lines = [
        f"## Gates: {overall_status(verdicts)}",
        "",
        "| Gate | Verdict | Summary |",
        "|---|---|---|",
    ]
    failures_first = sorted(
        gate_rows(verdicts), key=lambda row: row.status in ("passed", "skipped")
    )
    for gate in failures_first[:_MAX_GATES]:
        lines.append(_row([plain(shorten(cell, 200)) for cell in gate]))

    remarks = [
        remark for remark, _ in fold(distinct_remarks(verdicts)) if remark.level != "allowed"
    ]
    remarks.sort(key=lambda remark: remark.gravity)
    if remarks:
        lines += ["", "| # | Status | Where | Finding |", "|---|---|---|---|"]
    room = _MAX_CHARACTERS - sum(map(len, lines))
    for listed, remark in enumerate(remarks):
        places = [code(place.caption, in_table=True) for place in remark.places]
        status = f"**{remark.level}**" if remark.is_failure else remark.level
        row = _row([str(listed + 1), status, some(places, 4), plain(shorten(remark.message, 300))])
        room -= len(row) + 1
        if room < 0:
            rest = count(len(remarks) - listed, "more finding")
            lines += ["", f"And {rest}: `--format html` has them all."]
            break
        lines.append(row)
    return "\n".join(lines) + "\n"


def _row(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"
