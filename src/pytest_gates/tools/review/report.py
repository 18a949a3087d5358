"""A review as text, Markdown, GitHub annotations and JSON."""

import html
from collections.abc import Iterator
from itertools import zip_longest
from textwrap import wrap
from typing import Any

from pytest_gates.core.config.loading import Config
from pytest_gates.core.verdict import Level, Remark, Verdict, place_json
from pytest_gates.core.words import count, printable, shorten, some
from pytest_gates.report.ci import github_report
from pytest_gates.report.json_report import to_json
from pytest_gates.report.markdown import code, plain
from pytest_gates.report.terminal import question_blocks
from pytest_gates.tools.review.results import Excused, Loosening, Review, Snippet

FORMATS = ("text", "markdown", "github", "json")

# For a reviewer with one minute. JSON has everything.
_FINDINGS_SHOWN = 3
_FUNCTIONS_SHOWN = 2
_INHERITED_SHOWN = 10
_SEE_JSON = "`--format json` has them all"
# The two columns of the text.
_REASON_WIDTH = 30
_CODE_WIDTH = 84
# GitHub refuses a comment of over 65,536 characters, and the gates' own report may take 40,000.
_MAX_BYTES = 24_000
# Past this, loosenings come without their code, so that many more can at least be named.
_BYTES_WITH_CODE = 16_000


def render_review(review: Review, name: str, config: Config) -> str:
    match name:
        case "markdown":
            return _markdown(review)
        case "github":
            return github_report([_as_verdict(review), *review.asked], config)
        case "json":
            return _json(review)
    return _text(review)


def _text(review: Review) -> str:
    """Each reason on the left, and its code on the right."""
    shown, counted = _listed(review)
    lines = [f"Review since {review.since} (base {review.base[:9]})", ""]
    for loosening in shown:
        place = str(loosening.place)
        lines.append(f"{place}: {loosening.message.removeprefix(f'{place} ')}")
        if loosening.refusal:
            lines.append(f"  REFUSED: {loosening.refusal}")
        if loosening.code or loosening.reason:
            reason = f"Reason: {loosening.reason}" if loosening.reason else "No reason is recorded."
            left = wrap(printable(" ".join(reason.split())), _REASON_WIDTH)
            for words, line in zip_longest(left, _code_column(loosening), fillvalue=""):
                lines.append(f"  {words:<{_REASON_WIDTH}} | {line}")
        lines.append("")
    for block in question_blocks(review.questions):
        lines += [*block.split("\n"), ""]
    lines += filter(None, (counted, _conclusion(review)))
    return "".join(printable(line).rstrip() + "\n" for line in lines)


def _code_column(loosening: Loosening) -> Iterator[str]:
    for excused in loosening.code[:_FINDINGS_SHOWN]:
        yield _summary(excused)
        for snippet in excused.snippets[:_FUNCTIONS_SHOWN]:
            yield snippet.place.caption
            for line in _code_lines(snippet):
                yield f"  {shorten(line, _CODE_WIDTH)}"
    yield from _findings_left_out(loosening)


def _markdown(review: Review) -> str:
    shown, counted = _listed(review)
    since = f"Since {code(shorten(review.since, 200))} (base `{review.base[:9]}`)."
    blocks = [
        f"## Gates review: {review.status.replace('-', ' ')}",
        f"{since} {_conclusion(review)}",
    ]
    used = 0
    for number, loosening in enumerate(shown):
        heading = _heading(loosening)
        reason = f"Reason: {plain(shorten(loosening.reason, 300))}" if loosening.reason else ""
        block = f"{heading}\n\n{_code_table(loosening) if loosening.code else reason}".strip()
        if used + _size(block) > _BYTES_WITH_CODE:
            block = f"{heading} {reason}".strip()
        used += _size(block)
        if used > _MAX_BYTES:
            blocks.append(f"And {count(len(shown) - number, 'more loosening')}; {_SEE_JSON}.")
            break
        blocks.append(block)
    blocks += filter(None, [counted])

    # Questions get the room that the loosenings leave.
    for number, question in enumerate(review.questions):
        block = _question(question)
        used += _size(block)
        if used > _MAX_BYTES:
            left = count(len(review.questions) - number, "more question")
            blocks.append(f"And {left}; {_SEE_JSON}.")
            break
        blocks.append(block)
    return "\n\n".join(blocks) + "\n"


def _question(question: Remark) -> str:
    heading = f"**Question** on {code(str(question.places[0]))}: {plain(question.message)}"
    lines = "&#10;".join(map(_escaped, question.detail))
    return f"{heading}\n\n<pre>{lines}</pre>" if lines else heading


def _size(block: str) -> int:
    return len(block.encode()) + len("\n\n")


def _heading(loosening: Loosening) -> str:
    heading = (
        f"{code(shorten(str(loosening.place), 300))}: {plain(shorten(loosening.message, 500))}."
    )
    if loosening.refusal:
        return f"{heading} **Refused:** {plain(shorten(loosening.refusal, 500))}."
    return heading


def _code_table(loosening: Loosening) -> str:
    """In HTML, since a Markdown table cannot hold lines of code."""
    reason = shorten(" ".join(loosening.reason.split()), 1000) or "No reason is recorded."
    rows = ""
    for excused in loosening.code[:_FINDINGS_SHOWN]:
        rows += (
            f'<tr><td valign="top"><b>{_escaped(_summary(excused))}</b><br>{_escaped(reason)}</td>'
        )
        for snippet in excused.snippets[:_FUNCTIONS_SHOWN]:
            # An entity for each line end, as a blank line would end the HTML block.
            lines = "&#10;".join(_escaped(shorten(line, 100)) for line in _code_lines(snippet))
            caption = _escaped(snippet.place.caption)
            rows += f'<td valign="top"><code>{caption}</code><pre>{lines}</pre></td>'
        rows += "</tr>"
    return "\n\n".join([f"<table>{rows}</table>", *_findings_left_out(loosening)])


def _escaped(text: str) -> str:
    """Text for inside HTML, where it mentions no one."""
    return html.escape(printable(text)).replace("@", "@&#8203;")


def _as_verdict(review: Review) -> Verdict:
    level: Level = "info" if review.is_approved else "fail"
    shown, counted = _listed(review)
    remarks = [_remark(loosening, level) for loosening in shown]
    if counted:
        remarks.append(Remark(level, "loosened-entry", counted, (review.loosenings[-1].place,)))
    return Verdict("review", _conclusion(review), tuple(remarks))


def _remark(loosening: Loosening, level: Level) -> Remark:
    detail = [f"Reason: {shorten(loosening.reason, 1000)}"] if loosening.reason else []
    for excused in loosening.code[:_FINDINGS_SHOWN]:
        captions = [snippet.place.caption for snippet in excused.snippets]
        detail.append(f"{excused.summary}: {some(captions)}")
    if loosening.refusal:
        level = "fail"
        detail.insert(0, f"Refused: {loosening.refusal}")
    rule = f"loosened-{loosening.kind}"
    return Remark(level, rule, loosening.message, (loosening.place,), tuple(detail))


def _json(review: Review) -> str:
    document = {
        "status": review.status,
        "summary": _conclusion(review),
        "since": review.since,
        "base": review.base,
        "approved": review.is_approved,
        "loosenings": list(map(_loosening_data, review.loosenings)),
        "questions": [one for verdict in review.asked for one in verdict.data["questions"]],
    }
    return to_json(document)


def _loosening_data(loosening: Loosening) -> dict[str, Any]:
    return {
        "kind": loosening.kind,
        "gate": loosening.gate or None,
        "path": loosening.place.path,
        "line": loosening.place.line,
        "message": loosening.message,
        "reason": loosening.reason or None,
        "refusal": loosening.refusal or None,
        "code": list(map(_code_data, loosening.code)),
    }


def _code_data(excused: Excused) -> dict[str, Any]:
    functions = [
        {"name": snippet.place.name, **place_json(snippet.place), "first_lines": snippet.lines}
        for snippet in excused.snippets
    ]
    return {"summary": excused.summary, "functions": functions}


def _conclusion(review: Review) -> str:
    things = count(len(review.loosenings), "loosening")
    refused = sum(bool(loosening.refusal) for loosening in review.loosenings)
    return {
        "passed": "Nothing was loosened.",
        "approved": f"{things}, approved.",
        "needs-approval": f"{things} for a person to approve. CI then passes --approved.",
        "refused": f"{things}, of which {refused:,} cannot be approved as written.",
    }[review.status]


def _listed(review: Review) -> tuple[list[Loosening], str]:
    """Those to show, and a sentence on the inherited entries that are only counted."""
    inherited = [loosening for loosening in review.loosenings if loosening.is_inherited]
    others = [loosening for loosening in review.loosenings if not loosening.is_inherited]
    if len(inherited) <= _INHERITED_SHOWN:
        return others + inherited, ""
    return others, f"{len(inherited):,} new entries pin inherited code; {_SEE_JSON}."


def _code_lines(snippet: Snippet) -> list[str]:
    rest = [f"... {count(snippet.more_lines, 'more line')}"] if snippet.more_lines else []
    return [*snippet.lines, *rest]


def _summary(excused: Excused) -> str:
    hidden = len(excused.snippets) - _FUNCTIONS_SHOWN
    return f"{excused.summary}; {hidden:,} not shown" if hidden > 0 else excused.summary


def _findings_left_out(loosening: Loosening) -> list[str]:
    hidden = len(loosening.code) - _FINDINGS_SHOWN
    return [f"And {count(hidden, 'more finding')}; {_SEE_JSON}."] if hidden > 0 else []
