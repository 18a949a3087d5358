"""From copies to the originality gate's verdict: what is shown, the totals, and the JSON data."""

from collections import Counter
from fractions import Fraction
from functools import cache
from typing import Any

from pytest_gates.code.common_remarks import code_verdict, common_data
from pytest_gates.code.explain.hints import Hints
from pytest_gates.code.originality.copies import Copies, View
from pytest_gates.code.originality.cover import SECTION
from pytest_gates.code.originality.findings import Finding
from pytest_gates.code.originality.levels import NEAR_COPY
from pytest_gates.code.originality.remarks import NEW, CopyRemarks
from pytest_gates.code.parse.unit import Span
from pytest_gates.core.config.tables import OriginalityOptions
from pytest_gates.core.verdict import MAX_FINDINGS, Level, Remark, Verdict, place_json
from pytest_gates.core.words import count


def verdict_on(copies: Copies, view: View) -> Verdict:
    scan, options = copies.scan, copies.scan.config.originality
    reports = cache(scan.selection.reports)
    reported = [
        found for found in copies.findings if any(reports(span.unit.path) for span in found.spans)
    ]
    shown = [found for found in reported if _is_over(view.threshold, found)][: view.top]

    writer, hints = CopyRemarks(copies), Hints(scan)
    remarks, rows = [], []
    for position, found in enumerate(shown):
        marks = writer.marks(found)
        has_hint = _has_hint(view, position, found)
        remarks.append(writer.remark(found, marks, hints if has_hint else None))
        rows.append(_row(found, marks, options))
    hints.save()

    # Showing less must not turn the verdict green.
    hidden = _failures(reported) - _failures(shown)
    if hidden:
        remarks.append(Remark("fail", NEAR_COPY, f"{count(hidden, 'more failure')} not shown"))

    failing = [found.functions for found in copies.findings if found.level == "fail"]
    data = {
        "files": len(scan.files),
        "functions": len(copies.compared),
        "duplicated_share": float(copies.duplicated_share),
        "findings": rows,
        **common_data(copies, failing, options),
    }
    summary = _summary(Counter(options.capped(found.level) for found in reported), data)
    return code_verdict(SECTION.name, copies, options, summary, remarks, data)


def _is_over(threshold: Fraction | None, finding: Finding) -> bool:
    """The score is of whole functions, and so says nothing of a block."""
    is_exempt = finding.level == "allowed" or finding.is_block
    return is_exempt or finding.closest.score >= (threshold or 0)


def _has_hint(view: View, position: int, finding: Finding) -> bool:
    if view.hints == "all" and finding.level != "info":
        return True
    is_near_the_top = position < (view.top or MAX_FINDINGS)
    return is_near_the_top and (view.hints != "failures" or finding.level == "fail")


def _failures(findings: list[Finding]) -> int:
    return sum(found.level == "fail" for found in findings)


def _row(finding: Finding, marks: dict[Span, str], options: OriginalityOptions) -> dict[str, Any]:
    functions = []
    for span in finding.spans:
        place = {"id": span.unit.id, **place_json(span.place)}
        functions.append({**place, "nodes": span.unit.size, "new": marks[span] == NEW})
    return {
        "status": options.capped(finding.level),
        "rule": finding.closest.rule,
        "score": float(finding.closest.score),
        "shared": finding.closest.shared,
        "saved_lines": finding.saved_lines,
        "functions": functions,
    }


def _summary(levels: Counter[Level], data: dict[str, Any]) -> str:
    parts = [f"{number:,} {level}" for level, number in levels.items()] or ["no near-copies"]
    if data["stale"]:
        parts.append(f"{len(data['stale']):,} stale")
    duplicated = f"{data['duplicated_share']:.1%} of lines duplicated"
    scanned = f"{count(data['functions'], 'function')} compared in {count(data['files'], 'file')}"
    return f"{', '.join(parts)}; {duplicated}; {scanned}"
