"""A review as text, Markdown, GitHub annotations and JSON."""

import html
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from textwrap import wrap

from pytest_gates.core.config.loading import Config
from pytest_gates.core.verdict import Level, Remark, Verdict, place_json
from pytest_gates.core.words import count, printable, shorten, some
from pytest_gates.report.ci import github_report
from pytest_gates.report.json_report import to_json
from pytest_gates.report.markdown import code, plain
from pytest_gates.report.terminal import question_blocks
from pytest_gates.tools.review.results import Loosening, Review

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

# A paragraph of Markdown, and the lines of code below it.
_Section = tuple[str, Iterable[str]]


def review_text(review: Review) -> str:
    """Each reason on the left, and its code on the right."""
    shown, counted = _listed(review)
    lines = [f"Review since {review.since} (base {review.base[:9]})", ""]
    for loosening in shown:
        place = loosening.place
        lines.append(f"{place}: {loosening.message.removeprefix(f'{place} ')}")
        if loosening.refusal:
            lines.append(f"  REFUSED: {loosening.refusal}")
        left = wrap(printable(_reason(loosening)), _REASON_WIDTH)
        for words, line in zip_longest(left, _code_lines(loosening), fillvalue=""):
            lines.append(f"  {words:<{_REASON_WIDTH}} | {line}")
        lines.append("")

    for block in question_blocks(review.questions):
        lines += [*block.split("\n"), ""]
    lines += filter(None, (counted, _conclusion(review)))
    return "".join(printable(line).rstrip() + "\n" for line in lines)


def review_markdown(review: Review) -> str:
    """Each reason above its code. Questions get the room that the loosenings leave."""
    shown, counted = _listed(review)
    since = f"Since {code(shorten(review.since, 200))} (base `{review.base[:9]}`)."
    text = f"## Gates review: {review.status.replace('-', ' ')}\n\n{since} {_conclusion(review)}\n"

    sections: list[_Section] = []
    for loosening in shown:
        words = code(shorten(str(loosening.place), 300))
        words += f": {plain(shorten(loosening.message, 500))}."
        if loosening.refusal:
            words += f" **Refused:** {plain(shorten(loosening.refusal, 500))}."
        words += f"\n\n{plain(shorten(_reason(loosening), 1000))}"
        sections.append((words.rstrip(), _code_lines(loosening)))
    text = _with_what_fits(text, sections, "more loosening")
    if counted:
        text += f"\n{counted}\n"

    sections = [
        (f"**Question** on {code(str(asked.places[0]))}: {plain(asked.message)}", asked.detail)
        for asked in review.questions
    ]
    return _with_what_fits(text, sections, "more question")


def review_annotations(review: Review) -> str:
    level: Level = "info" if review.is_approved else "fail"
    shown, counted = _listed(review)

    remarks = []
    for loosening in shown:
        detail = [f"Refused: {loosening.refusal}"] if loosening.refusal else []
        if loosening.reason:
            detail.append(f"Reason: {shorten(loosening.reason, 1000)}")
        for summary, snippets in loosening.code[:_FINDINGS_SHOWN]:
            detail.append(f"{summary}: {some([snippet.place.caption for snippet in snippets])}")
        own_level = "fail" if loosening.refusal else level
        rule = f"loosened-{loosening.kind}"
        remarks.append(Remark(own_level, rule, loosening.message, (loosening.place,), (*detail,)))

    if counted:
        remarks.append(Remark(level, "loosened-entry", counted, (review.loosenings[-1].place,)))
    return github_report([Verdict("review", "", (*remarks,)), *review.asked], Config(review.root))


def review_json(review: Review) -> str:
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


FORMATS = {
    "text": review_text,
    "markdown": review_markdown,
    "github": review_annotations,
    "json": review_json,
}


def _with_what_fits(text: str, sections: list[_Section], noun: str) -> str:
    for number, (words, lines) in enumerate(sections):
        longer = f"{text}\n{words}\n"
        if len(longer.encode()) > _MAX_BYTES:
            return f"{text}\nAnd {count(len(sections) - number, noun)}; {_SEE_JSON}.\n"

        # An entity for each line end, and nothing that mentions a person.
        quoted = "&#10;".join(html.escape(printable(line)) for line in lines)
        with_code = f"{longer}\n<pre>{quoted.replace('@', '@&#8203;')}</pre>\n"
        text = with_code if quoted and len(with_code.encode()) <= _BYTES_WITH_CODE else longer
    return text


def _loosening_data(loosening: Loosening) -> dict[str, object]:
    findings = []
    for summary, snippets in loosening.code:
        functions = [
            {"name": place.name, **place_json(place), "first_lines": lines}
            for place, lines, _ in snippets
        ]
        findings.append({"summary": summary, "functions": functions})

    return {
        "kind": loosening.kind,
        "gate": loosening.gate or None,
        "path": loosening.place.path,
        "line": loosening.place.line,
        "message": loosening.message,
        "reason": loosening.reason or None,
        "refusal": loosening.refusal or None,
        "code": findings,
    }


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
    others = [loosening for loosening in review.loosenings if not loosening.is_inherited]
    inherited = len(review.loosenings) - len(others)
    if inherited <= _INHERITED_SHOWN:
        return review.loosenings, ""
    return others, f"{inherited:,} new entries pin inherited code; {_SEE_JSON}."


def _reason(loosening: Loosening) -> str:
    if loosening.reason:
        return " ".join(["Reason:", *loosening.reason.split()])
    return "No reason is recorded." if loosening.code else ""


def _code_lines(loosening: Loosening) -> Iterator[str]:
    for summary, snippets in loosening.code[:_FINDINGS_SHOWN]:
        hidden = len(snippets) - _FUNCTIONS_SHOWN
        yield f"{summary}; {hidden:,} not shown" if hidden > 0 else summary
        for place, lines, more_lines in snippets[:_FUNCTIONS_SHOWN]:
            yield place.caption
            yield from (f"  {shorten(line, _CODE_WIDTH)}" for line in lines)
            if more_lines:
                yield f"  ... {count(more_lines, 'more line')}"

    hidden = len(loosening.code) - _FINDINGS_SHOWN
    if hidden > 0:
        yield f"And {count(hidden, 'more finding')}; {_SEE_JSON}."
