"""A review as Markdown that fits a pull-request comment."""

import html
from collections.abc import Iterator

from pytest_gates.core.words import count, printable, shorten
from pytest_gates.report.markdown_text import code, plain
from pytest_gates.tools.review import wording
from pytest_gates.tools.review.results import Excused, Loosening, Review

# GitHub refuses a comment of over 65,536 characters, and the gates' own report may take 40,000.
_MAX_BYTES = 24_000
# Past this, loosenings come without their code, so that many more can at least be named.
_BYTES_WITH_CODE = 16_000


def review_markdown(review: Review) -> str:
    shown, counted = wording.listed(review)
    since = f"Since {code(shorten(review.since, 200))} (base `{review.base[:9]}`)."
    blocks = [f"## Gates review: {review.status.replace('-', ' ')}"]
    blocks += [f"{since} {wording.conclusion(review)}", *_fitting(shown), counted]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _fitting(loosenings: list[Loosening]) -> Iterator[str]:
    used = 0
    for number, loosening in enumerate(loosenings):
        block = "\n\n".join(filter(None, (_heading(loosening), *_evidence(loosening))))
        if used + _size(block) > _BYTES_WITH_CODE:
            block = f"{_heading(loosening)} {_reason(loosening)}".strip()
        used += _size(block)
        if used > _MAX_BYTES:
            yield f"And {count(len(loosenings) - number, 'more loosening')}; {wording.SEE_JSON}."
            return
        yield block


def _size(block: str) -> int:
    return len(block.encode()) + len("\n\n")


def _heading(loosening: Loosening) -> str:
    heading = (
        f"{code(shorten(str(loosening.place), 300))}: {plain(shorten(loosening.message, 500))}."
    )
    if loosening.refusal:
        return f"{heading} **Refused:** {plain(shorten(loosening.refusal, 500))}."
    return heading


def _reason(loosening: Loosening) -> str:
    return f"Reason: {plain(shorten(loosening.reason, 300))}" if loosening.reason else ""


def _evidence(loosening: Loosening) -> list[str]:
    """An HTML table, since a Markdown one cannot hold lines of code."""
    if not loosening.code:
        return [_reason(loosening)]
    reason = shorten(" ".join(loosening.reason.split()), 1000) or "No reason is recorded."
    rows = [_row(reason, excused) for excused in loosening.code[: wording.FINDINGS_SHOWN]]
    return [f"<table>{''.join(rows)}</table>", wording.findings_left_out(loosening)]


def _row(reason: str, excused: Excused) -> str:
    cells = [f"<b>{_escaped(wording.summary_of(excused))}</b><br>{_escaped(reason)}"]
    for snippet in excused.snippets[: wording.FUNCTIONS_SHOWN]:
        lines = [_escaped(shorten(line, 100)) for line in wording.code_lines(snippet)]
        # An entity for each line end, as a blank line would end the HTML block.
        caption = _escaped(wording.caption(snippet))
        cells.append(f"<code>{caption}</code><pre>{'&#10;'.join(lines)}</pre>")
    return "<tr>" + "".join(f'<td valign="top">{cell}</td>' for cell in cells) + "</tr>"


def _escaped(text: str) -> str:
    """Text for inside HTML, where it mentions no one."""
    return html.escape(printable(text)).replace("@", "@&#8203;")
