"""Verdicts as JSON."""

import json
from collections.abc import Sequence
from typing import Any

from pytest_gates.core.masking import mask_data
from pytest_gates.core.verdict import Remark, Verdict, overall_status

VERSION = 1


def single_report(verdict: Verdict) -> str:
    """The report of one gate, with its own data at the top level."""
    return to_json(_gate_data(verdict))


def gates_report(verdicts: Sequence[Verdict]) -> str:
    """The report of a run: its overall status, and a list of the gates."""
    gates = [{"gate": verdict.gate, **_gate_data(verdict)} for verdict in verdicts]
    return to_json({"status": overall_status(verdicts), "gates": gates})


def to_json(document: dict[str, Any]) -> str:
    """The text of any JSON report, which starts with the format's version."""
    shown = mask_data(document, spare_code=True)
    return json.dumps({"version": VERSION, **shown}, indent=2, allow_nan=False) + "\n"


def _gate_data(verdict: Verdict) -> dict[str, Any]:
    errors, messages = [], []
    for remark in verdict.remarks:
        if remark.level == "error":
            errors.append(_located(remark))
        elif remark.level in ("fail", "warn"):
            message = {
                "level": remark.level,
                "rule": remark.rule,
                **_located(remark),
                "detail": remark.evidence,
                "advice": remark.next_steps,
            }
            messages.append(message)

    return {
        "status": verdict.status,
        "summary": verdict.summary,
        **verdict.data,
        "errors": errors,
        "messages": messages,
    }


def _located(remark: Remark) -> dict[str, Any]:
    if not remark.places:
        return {"path": None, "line": None, "message": remark.message}
    place = remark.places[0]
    in_cell = {"cell": place.cell} if place.cell else {}
    return {"path": place.path, **in_cell, "line": place.line, "message": remark.message}
