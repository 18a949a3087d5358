"""The gates' HTML report."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from pytest_gates.core.verdict import Remark, Verdict, overall_status
from pytest_gates.report.folding import fold, gravity, names_in
from pytest_gates.report.page import render_page
from pytest_gates.report.registry_table import registry_rows
from pytest_gates.report.terminal import distinct_remarks, gate_rows


def html_report(verdicts: Sequence[Verdict], parts: Sequence[Mapping[str, Any]]) -> str:
    """`parts` are what the code gates add: their `comparisons`, and the project's `overview`."""
    ranked = sorted(distinct_remarks(verdicts), key=gravity)
    comparisons = {}
    overview = None
    for part in parts:
        comparisons.update(part.get("comparisons", {}))
        overview = overview or part.get("overview")
    return render_page(
        "gates.html",
        title="Gates",
        status=overall_status(verdicts),
        gates=gate_rows(verdicts),
        levels=Counter(remark.level for remark in ranked),
        findings=fold(ranked),
        comparison_of=lambda remark: comparisons.get(remark_key(remark)),
        names_in=names_in,
        code=overview,
        registry=registry_rows(verdicts),
    )


def remark_key(remark: Remark) -> str:
    """What ties a comparison to its remark, also after both have come from an xdist worker."""
    return repr((remark.level, remark.rule, remark.places))
