"""From held functions to a ratchet gate's verdict."""

from collections.abc import Iterator
from typing import Any

from pytest_gates.code.allowlist.entry_text import allow_command
from pytest_gates.code.common_remarks import (
    capped_remarks,
    left_out_data,
    left_out_summary,
    pattern_summary,
    scan_remarks,
    skipped_data,
    skipped_summary,
    stale_data,
    upkeep_remarks,
)
from pytest_gates.code.ratchet.findings import Held, RatchetFindings
from pytest_gates.code.ratchet.metric import Metric
from pytest_gates.code.scan.by_path import ByPath
from pytest_gates.core.config.tables import RatchetOptions
from pytest_gates.core.verdict import Level, Remark, Verdict
from pytest_gates.core.words import count

_STATUSES: tuple[Level, ...] = ("fail", "warn", "allowed")


def verdict_on(
    findings: RatchetFindings, metric: Metric, by_path: ByPath[RatchetOptions]
) -> Verdict:
    scan, options = findings.scan, by_path.strictest
    reported = [held for held in findings.held if scan.selection.reports(held.function.path)]
    remarks = [*scan_remarks(scan), *by_path.remarks(scan)]
    for held in reported:
        remarks += _remarks(held, metric)
    remarks += upkeep_remarks(findings)
    failing = ([held.function] for held in findings.held if held.status == "fail")
    data = {
        "files": len(scan.files),
        "functions": len(metric.scored(scan)),
        "findings": [_data(held, metric, options) for held in reported],
        "stale": stale_data(findings),
        "skipped": skipped_data(scan),
        **left_out_data(findings, failing, options),
    }
    summary = _summary(data, options.max) + pattern_summary(findings) + skipped_summary(scan)
    summary += left_out_summary(data)
    return Verdict(metric.name, summary, capped_remarks(remarks, options), data)


def _remarks(held: Held, metric: Metric) -> Iterator[Remark]:
    function, pin = held.function, held.pin
    places, key = (function.place,), function.id
    score = f"{function.name} has {metric.noun} {metric.figure(held.score)}"
    limit = f"its pinned limit of {held.limit}" if pin else f"the limit of {held.limit}"
    if held.is_within_slack:
        limit += f" but within the slack, which ends at {held.limit + held.slack}"
    elif held.slack and held.status != "allowed":
        limit += f" and its slack of {held.slack}"
    if held.status != "allowed":
        command = allow_command(metric.section, [function.id])
        lead = f"Split {function.place.named}. If it must stay in one piece, say why:"
        message = f"{score}, over {limit}"
        yield Remark(
            held.status, metric.rule, message, places, advice=(lead,), command=command, key=key
        )
    elif pin:
        message, reason = f"{score}, within {limit}", f"{pin.date}: {pin.reason}"
        yield Remark("allowed", metric.rule, message, places, key=key, reason=reason)
        if max(held.score, held.maximum) < held.limit and "*" not in pin.functions[0]:
            message = f"{score}, under {limit}; `gates tidy` would tighten the pin"
            yield Remark("warn", "loose-pin", message, places, key=key)


def _data(held: Held, metric: Metric, options: RatchetOptions) -> dict[str, Any]:
    rank = {"rank": metric.rank(held.score)} if metric.rank else {}
    return {
        "status": options.capped(held.status),
        "score": held.score,
        "limit": held.limit,
        **rank,
        "functions": [held.function.as_json()],
    }


def _summary(data: dict[str, Any], maximum: int) -> str:
    statuses = [finding["status"] for finding in data["findings"]]
    totals = {status: statuses.count(status) for status in _STATUSES} | {
        "stale": len(data["stale"])
    }
    found = ", ".join(f"{number:,} {word}" for word, number in totals.items() if number)
    scanned = f"{count(data['functions'], 'function')} scored in {count(data['files'], 'file')}"
    return f"{found or f'none over {maximum}'}; {scanned}"
