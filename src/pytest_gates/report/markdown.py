"""Verdicts as Markdown that fits a pull-request comment, and users' text that must stay text."""

import re
from collections.abc import Sequence

from pytest_gates.core.verdict import Verdict, distinct_remarks, overall_status
from pytest_gates.core.words import count, printable, shorten, some
from pytest_gates.report.folding import fold
from pytest_gates.report.terminal import gate_rows

# GitHub refuses a comment of over 65,536 characters, and `gates log --since` may share it.
_MAX_CHARACTERS = 40_000
_MAX_GATES = 60

# An underscore between two letters or digits starts no emphasis, so snake_case is left alone.
_MARKUP = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])")
_MENTION = re.compile(r"(?<!\w)@(?=\w)")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_ZERO_WIDTH_SPACE = "&#8203;"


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
        status = f"**{remark.level}**" if remark.is_failure else remark.tag
        row = _row([str(listed + 1), status, some(places, 4), plain(shorten(remark.message, 300))])
        room -= len(row) + 1
        if room < 0:
            rest = count(len(remarks) - listed, "more finding")
            lines += ["", f"And {rest}: `--format html` has them all."]
            break
        lines.append(row)
    return "\n".join(lines) + "\n"


def plain(text: str) -> str:
    """Escape text so that it stays on one line, makes no markup and mentions no one."""
    one_line = printable(" ".join(text.split()))
    escaped = _MARKUP.sub(r"\\\g<0>", one_line.translate(_ENTITIES))
    return _MENTION.sub(f"@{_ZERO_WIDTH_SPACE}", escaped)


def code(text: str, *, in_table: bool = False) -> str:
    """Put text in a code span, or escape it if it could end one or fool a lax renderer."""
    ends_span = re.search(r"[`<>]", text) is not None
    ends_cell = in_table and "|" in text
    if ends_span or ends_cell or not text.strip():
        return plain(text)
    return f"`{printable(text)}`"


def _row(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"
