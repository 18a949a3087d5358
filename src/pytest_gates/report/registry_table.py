"""The recall and specificity of the registry's gates, as the rows of a table."""

from collections.abc import Sequence

from pytest_gates.core.exact import figure, limit_figure
from pytest_gates.core.verdict import Verdict


def registry_rows(verdicts: Sequence[Verdict]) -> dict[str, dict[str, dict[str, str]]]:
    """The cells of each rate that was measured, by gate id and then by clause."""
    rows: dict[str, dict[str, dict[str, str]]] = {}
    for verdict in verdicts:
        gate_id, _, clause = verdict.gate.partition("::")
        rate = verdict.data
        if clause in ("recall", "specificity") and rate:
            share = figure(rate["share"], rate["threshold"], 1)
            rows.setdefault(gate_id, {})[clause] = {
                "status": verdict.status,
                "share": f"{share} ({rate['right']:,} of {rate['total']:,})",
                "interval": " to ".join(map(figure, rate["interval"])),
                "threshold": limit_figure(rate["threshold"]),
            }
    return rows
