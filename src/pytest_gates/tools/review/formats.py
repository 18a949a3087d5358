"""The one way from a review to a report."""

from typing import Any

from pytest_gates.core.config.loading import Config
from pytest_gates.core.verdict import Level, Remark, Verdict, place_json
from pytest_gates.core.words import shorten, some
from pytest_gates.report.ci import github_report
from pytest_gates.report.json_report import to_json
from pytest_gates.tools.review import wording
from pytest_gates.tools.review.markdown import review_markdown
from pytest_gates.tools.review.results import Excused, Loosening, Review
from pytest_gates.tools.review.text import review_text

FORMATS = ("text", "markdown", "github", "json")


def render_review(review: Review, name: str, config: Config) -> str:
    match name:
        case "markdown":
            return review_markdown(review)
        case "github":
            return github_report([_as_verdict(review)], config)
        case "json":
            return to_json(_data(review))
    return review_text(review)


def _as_verdict(review: Review) -> Verdict:
    level: Level = "info" if review.is_approved else "fail"
    shown, counted = wording.listed(review)
    remarks = [_remark(loosening, level) for loosening in shown]
    if counted:
        remarks.append(Remark(level, "loosened-entry", counted, (review.loosenings[-1].place,)))
    return Verdict("review", wording.conclusion(review), tuple(remarks))


def _remark(loosening: Loosening, level: Level) -> Remark:
    detail = [f"Reason: {shorten(loosening.reason, 1000)}"] if loosening.reason else []
    for excused in loosening.code[: wording.FINDINGS_SHOWN]:
        detail.append(f"{excused.summary}: {some(list(map(wording.caption, excused.snippets)))}")
    if loosening.refusal:
        level = "fail"
        detail.insert(0, f"Refused: {loosening.refusal}")
    rule = f"loosened-{loosening.kind}"
    return Remark(level, rule, loosening.message, (loosening.place,), tuple(detail))


def _data(review: Review) -> dict[str, Any]:
    return {
        "status": review.status,
        "summary": wording.conclusion(review),
        "since": review.since,
        "base": review.base,
        "approved": review.is_approved,
        "loosenings": list(map(_loosening_data, review.loosenings)),
    }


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
