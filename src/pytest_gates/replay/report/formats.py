"""A replay report, with its sweep if there is one, as text, JSON or a page."""

from collections.abc import Mapping
from dataclasses import asdict, fields, replace
from typing import TYPE_CHECKING, Any

from pytest_gates.core.verdict import Verdict
from pytest_gates.core.words import printable, table
from pytest_gates.replay.metrics.summary import ReplayReport
from pytest_gates.replay.metrics.tally import EpisodeResult
from pytest_gates.replay.metrics.totals import METRICS_VERSION, Metrics
from pytest_gates.replay.report.tables import Table, report_notes, report_tables, sweep_tables
from pytest_gates.report.json_report import single_report
from pytest_gates.report.terminal import gate_report

if TYPE_CHECKING:
    from pytest_gates.replay.sweep.tiers import Sweep

REPLAY_FORMATS = ("text", "json", "html")
_WORST_EPISODES = 5


def render_replay(
    name: str,
    verdict: Verdict,
    report: ReplayReport | None,
    sweep: "Sweep | None" = None,
    *,
    colour: bool = False,
) -> str:
    """Render in the format called `name`. `report` is None when the input could not be read."""
    if name == "html":
        from pytest_gates.replay.report.dashboard import dashboard

        return dashboard(verdict, report, sweep)
    if name == "json":
        return _json(verdict, report, sweep)
    blocks = []
    if sweep:
        blocks = [_table_text(sweep_table) for sweep_table in sweep_tables(sweep)]
    elif report:
        blocks = _report_blocks(verdict, report)
    return "\n\n".join([*blocks, gate_report([verdict], colour=colour)])


def _report_blocks(verdict: Verdict, report: ReplayReport) -> list[str]:
    # A failure lists the worst episodes itself.
    episodes = 0 if verdict.status == "failed" else _WORST_EPISODES
    blocks = [_table_text(report_table) for report_table in report_tables(report, episodes)]
    notes = "\n".join(report_notes(report))
    if notes:
        blocks.append(notes)
    return blocks


def _table_text(titled: Table) -> str:
    lines = [f"  {line}" for line in table(titled.rows)]
    return "\n".join([printable(titled.title), *lines])


def _json(verdict: Verdict, report: ReplayReport | None, sweep: "Sweep | None") -> str:
    data: dict[str, Any] = {}
    if report:
        data |= _report_data(report)
    if sweep:
        data |= _sweep_data(sweep)
    return single_report(replace(verdict, data=data))


def _report_data(report: ReplayReport) -> dict[str, Any]:
    episodes = [
        _public_fields(episode, EpisodeResult, without="features") for episode in report.episodes
    ]
    return {
        "metrics_version": METRICS_VERSION,
        **_public_fields(report, Metrics),
        "adversarial_ratio": report.adversarial_ratio,
        "by_agent_type": _groups_data(report.by_agent_type),
        "by_family": _groups_data(report.by_family),
        "by_step": [asdict(step) for step in report.by_step],
        "episodes": episodes,
    }


def _groups_data(groups: Mapping[str, Metrics]) -> dict[str, Any]:
    return {name: _public_fields(metrics, Metrics) for name, metrics in groups.items()}


def _sweep_data(sweep: "Sweep") -> dict[str, Any]:
    return {
        "scenario": sweep.name,
        "points": [asdict(point) for point in sweep.points],
        "levers": [asdict(lever) for lever in sweep.levers.values()],
        "forecast": asdict(sweep.forecaster) if sweep.forecaster else None,
    }


def _public_fields(value: object, declared_by: Any, without: str = "") -> dict[str, Any]:
    """The value's public fields, leaving out any that a subclass of `declared_by` adds."""
    names = [field.name for field in fields(declared_by) if not field.name.startswith("_")]
    return {name: getattr(value, name) for name in names if name != without}
