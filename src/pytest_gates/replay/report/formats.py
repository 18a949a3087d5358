"""A replay report, with its sweep if there is one, as JSON or as tables of text."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import is_dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

from pytest_gates.core.documents.nodes import each_child
from pytest_gates.core.verdict import Verdict
from pytest_gates.core.words import printable, table
from pytest_gates.replay.metrics.episode import METRICS, EpisodeResult
from pytest_gates.replay.metrics.summary import ReplayReport
from pytest_gates.replay.metrics.totals import METRICS_VERSION
from pytest_gates.replay.metrics.wording import actions_text, share_text, shown
from pytest_gates.report.json_report import single_report
from pytest_gates.report.terminal import gate_report

if TYPE_CHECKING:
    from pytest_gates.replay.sweep.tiers import Sweep

_WORST_EPISODES = 5
_MAX_GROUPS = 50
_SHOWN_K = (1, 2, 3, 4, 5, 8, 10, 16, 32, 100)
# The attributes that a table shows after its first column, with their headings.
_GROUP_COLUMNS = {
    "episode_count": "episodes",
    "error": "error",
    "error_interval": "interval",
    "disagreement": "disagreement",
    "incoherence": "incoherence",
    "variance_share": "variance share",
    "abstention": "abstention",
    "coherent": "coherent",
    "incoherent": "incoherent",
}
_LEVER_COLUMNS = (*METRICS, "abstention", "calls", "interventions", "needless")
_EPISODE_HEADINGS = ("episode", "agent type", "kind", "error", "disagreement", "actions")


class Table(NamedTuple):
    """A titled table of text, whose first row holds the headings."""

    title: str
    rows: list[Sequence[str]]

    def __str__(self) -> str:
        return "\n  ".join([printable(self.title), *table(self.rows)])


def replay_json(verdict: Verdict, report: ReplayReport | None, sweep: "Sweep | None") -> str:
    data: dict[str, Any] = {}
    if report:
        data = {
            "metrics_version": METRICS_VERSION,
            "adversarial_ratio": report.adversarial_ratio,
            **_public(report),
        }
    if sweep:
        data |= {
            "scenario": sweep.name,
            "points": _public(sweep.points),
            "levers": _public(tuple(sweep.levers.values())),
            "forecast": _public(sweep.forecaster),
        }
    return single_report(replace(verdict, data=data))


def replay_text(
    verdict: Verdict, report: ReplayReport | None, sweep: "Sweep | None", colour: bool
) -> str:
    blocks: list[object] = []
    if sweep:
        blocks += sweep_tables(sweep)
    elif report:
        # A failure lists the worst episodes itself.
        blocks += report_tables(report, 0 if verdict.status == "failed" else _WORST_EPISODES)
        blocks.append("\n".join(report_notes(report)))
    blocks.append(gate_report([verdict], colour=colour))
    return "\n\n".join(str(block) for block in blocks if block)


def report_tables(report: ReplayReport, episodes: int) -> Iterator[Table]:
    """The tables of one run. `episodes` is how many of the worst to list."""
    yield Table("Metrics", list(_metrics_rows(report)))
    if report.pass_hat_k:
        shown_k = [k for k in report.pass_hat_k if k in _SHOWN_K or k == len(report.pass_hat_k)]
        yield Table(
            "Passes in k replays",
            [
                ["k", *map(str, shown_k)],
                ["pass^k (all pass)", *(share_text(report.pass_hat_k[k]) for k in shown_k)],
                ["pass@k (any passes)", *(share_text(report.pass_at_k[k]) for k in shown_k)],
            ],
        )
    worst = [_episode_row(result) for result in report.episodes[:episodes] if result._example]
    if worst:
        yield Table("Worst episodes", [_EPISODE_HEADINGS, *worst])


def report_notes(report: ReplayReport) -> Iterator[str]:
    """A sentence for each figure of the run that has no column in the tables."""
    if report.entropy is not None:
        corrected = share_text(report.variance_share_corrected)
        yield (
            f"Entropy {report.entropy:.3f} bits; "
            f"variance share with the K/(K-1) correction {corrected}."
        )
    if report.adversarial_ratio is not None:
        ratio = report.adversarial_ratio
        yield f"Coherent adversarial failures for each incoherent benign one: {ratio:.2f}."
    if report.payoff is not None:
        yield f"Mean payoff of a replay: {report.payoff:.4g}."
    if report.crashes:
        yield f"Replays that raised an exception or timed out: {report.crashes:,}."


def sweep_tables(sweep: "Sweep") -> Iterator[Table]:
    """The tables of a sweep: its tiers, and its levers and forecast where it has them."""
    tiers = Table("Tiers", [("lever", "factor", "level", *METRICS)])
    for point in sweep.points:
        row = [point.lever, point.factor, f"{point.level:g}"]
        for metric in METRICS:
            share, interval = _cells(point, (metric, f"{metric}_interval"))
            row.append(f"{share} ({interval})" if interval else share)
        tiers.rows.append(row)
    yield tiers
    if sweep.levers:
        rows = [(name, *_cells(lever, _LEVER_COLUMNS)) for name, lever in sweep.levers.items()]
        yield Table("Levers", [("lever", *_LEVER_COLUMNS), *rows])
    if scores := sweep.forecaster and sweep.forecaster.evaluation:
        title = (
            f"Forecast on {scores.held_out:,} held-out episodes: AUC {scores.auc:.3f}, "
            f"Brier score {scores.brier:.3f} (base rate {scores.base_brier:.3f})"
        )
        rows = [
            (f"{band.predicted:.3f}", f"{band.observed:.3f}", f"{band.episodes:,}")
            for band in scores.calibration
        ]
        yield Table(title, [("predicted risk", "observed", "episodes"), *rows])


def _public(value: Any) -> Any:
    """A result as JSON data, without its private fields and what the user gave or was answered."""
    if is_dataclass(value):
        names = [name for name in vars(value) if not name.startswith(("_", "features", "results"))]
        return {name: _public(getattr(value, name)) for name in names}
    return each_child(_public, value)


def _metrics_rows(report: ReplayReport) -> Iterator[Sequence[str]]:
    yield ["", *_GROUP_COLUMNS.values()]
    yield ["overall", *_cells(report, _GROUP_COLUMNS)]
    for kind, groups in (("type", report.by_agent_type), ("family", report.by_family)):
        if len(groups) < 2:
            continue  # A single group would only repeat the overall row.
        for name in list(groups)[:_MAX_GROUPS]:
            yield [f"{kind} {shown(name)}", *_cells(groups[name], _GROUP_COLUMNS)]
        if len(groups) > _MAX_GROUPS:
            blanks = [""] * len(_GROUP_COLUMNS)
            yield [f"{len(groups) - _MAX_GROUPS:,} more in the JSON report", *blanks]


def _episode_row(result: EpisodeResult) -> Sequence[str]:
    return (
        shown(result.episode),
        shown(result.agent_type),
        result.kind or "",
        share_text(result.error),
        share_text(result.disagreement),
        actions_text(result),
    )


def _cells(figures: object, columns: Iterable[str]) -> Iterator[str]:
    """Each named figure as text: an interval, a count or a share."""
    for column in columns:
        value = getattr(figures, column)
        if column.endswith("_interval"):
            yield f"{value[0]:.2f} to {value[1]:.2f}" if value else ""
        else:
            yield f"{value:,}" if isinstance(value, int) else share_text(value)
