"""From held functions to a ratchet gate's verdict."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from pytest_gates.code.allowlist.entry_text import allow_command
from pytest_gates.code.common_remarks import code_verdict, common_data
from pytest_gates.code.ratchet.findings import Held, RatchetFindings
from pytest_gates.code.ratchet.metric import Metric
from pytest_gates.code.scan.by_path import ByPath
from pytest_gates.core.config.tables import RatchetOptions
from pytest_gates.core.verdict import THE_PLACE, Remark, Verdict
from pytest_gates.core.words import count

_COUNTED = ("fail", "warn", "allowed", "stale")


def verdict_on(
    findings: RatchetFindings, metric: Metric, by_path: ByPath[RatchetOptions]
) -> Verdict:
    scan, options = findings.scan, by_path.strictest
    reported = [held for held in findings.held if scan.selection.reports(held.function.path)]
    remarks = list(by_path.remarks(scan))
    for held in reported:
        remarks += _remarks(held, metric)

    failing = ([held.function] for held in findings.held if held.status == "fail")
    data = {
        "files": len(scan.files),
        "functions": len(scan.functions),
        "findings": [_data(held, metric, options) for held in reported],
        **common_data(findings, failing, options),
    }
    return code_verdict(metric.name, findings, options, _summary(data, options.max), remarks, data)


def _remarks(held: Held, metric: Metric) -> Iterator[Remark]:
    function, pin = held.function, held.pin
    places, key = (function.place,), function.id
    score = f"{metric.noun} {metric.figure(held.score)}"
    limit = f"{'its pinned' if pin and not held.is_outgrown else 'the'} limit of {held.limit}"

    if held.status != "allowed":
        excess = f"{score}, over {limit}{_slack(held)}"
        if pin and held.is_outgrown:
            excess += f"; it had fallen below its pin of {pin.limit} before this change"
        yield Remark(
            held.status,
            metric.rule,
            f"{function.name} has {excess}",
            places,
            advice=(f"Split {THE_PLACE}. If it must stay in one piece, say why:",),
            command=allow_command(metric.section, [function.id]),
            key=key,
            excess=excess,
        )
    elif pin:
        message = f"{function.name} has {score}, within {limit}"
        reason = f"{pin.date}: {pin.reason}"
        yield Remark("allowed", metric.rule, message, places, key=key, reason=reason)

        # A pattern's limit is for its whole family, so one low score does not make it loose.
        if max(held.score, held.options.max) < held.limit and "*" not in pin.functions[0]:
            message = (
                f"{function.name} has {score}, under {limit}; `gates tidy` would tighten the pin"
            )
            yield Remark("warn", "loose-pin", message, places, key=key)


def _slack(held: Held) -> str:
    """The words after the limit that a function is over."""
    if held.is_within_slack:
        return f" but within the slack, which ends at {held.limit + held.slack}"
    return f" and its slack of {held.slack}" if held.slack else ""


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
    totals = Counter(finding["status"] for finding in data["findings"])
    totals["stale"] = len(data["stale"])
    found = ", ".join(f"{totals[word]:,} {word}" for word in _COUNTED if totals[word])
    scanned = f"{count(data['functions'], 'function')} scored in {count(data['files'], 'file')}"
    return f"{found or f'none over {maximum}'}; {scanned}"
