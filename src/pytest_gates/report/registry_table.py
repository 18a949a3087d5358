"""The recall and specificity of the registry's gates, as the rows of a table."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from pytest_gates.core.exact import exact, figure, limit_figure
from pytest_gates.core.verdict import Status, Verdict

# Which of a gate's cases each rate is measured on.
_SIDES = {"recall": "positive", "specificity": "negative"}


class Rate(NamedTuple):
    """The cells that one rate fills in its gate's row."""

    status: Status
    share: str
    interval: str
    threshold: str


def registry_rows(verdicts: Sequence[Verdict]) -> dict[str, dict[str, Rate]]:
    """The rates that were measured, by gate id and then by clause."""
    data_by_name = {verdict.gate: verdict.data for verdict in verdicts}
    rows: dict[str, dict[str, Rate]] = {}
    for verdict in verdicts:
        gate_id, _, clause = verdict.gate.partition("::")
        if clause in _SIDES and "share" in verdict.data:
            case_counts = data_by_name.get(f"{gate_id}::cases", {})
            rate = _rate(verdict, case_counts.get(_SIDES[clause]))
            rows.setdefault(gate_id, {})[clause] = rate
    return rows


def _rate(verdict: Verdict, cases: int | None) -> Rate:
    threshold = exact(verdict.data["threshold"])
    low, high = verdict.data["interval"]
    return Rate(
        status=verdict.status,
        share=_share_text(verdict.data["share"], cases, threshold),
        interval=f"{figure(low)} to {figure(high)}",
        threshold=limit_figure(threshold),
    )


def _share_text(share: float, cases: int | None, threshold: Fraction) -> str:
    if cases is None:  # pytest deselected the clause that counts them.
        return figure(exact(share), threshold, 1)
    right = round(share * cases)
    exact_share = Fraction(right, cases or 1)
    return f"{figure(exact_share, threshold, 1)} ({right:,} of {cases:,})"
