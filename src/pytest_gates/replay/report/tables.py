"""Replay metrics as tables, which the terminal and the dashboard both show."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

from pytest_gates.replay.metrics.summary import ReplayReport
from pytest_gates.replay.metrics.tally import EpisodeResult
from pytest_gates.replay.metrics.totals import Metrics
from pytest_gates.replay.metrics.wording import actions_text, share_text, shown

if TYPE_CHECKING:
    from pytest_gates.replay.levers.comparison import LeverResult
    from pytest_gates.replay.levers.evaluation import Evaluation
    from pytest_gates.replay.sweep.points import SweepPoint
    from pytest_gates.replay.sweep.tiers import Sweep

_MAX_GROUPS = 50
_SHOWN_K = (1, 2, 3, 4, 5, 8, 10, 16, 32, 100)
_METRICS_HEADINGS = (
    "",
    "episodes",
    "error",
    "interval",
    "disagreement",
    "incoherence",
    "variance share",
    "abstention",
    "coherent",
    "incoherent",
)
_EPISODE_HEADINGS = ("episode", "agent type", "kind", "error", "disagreement", "actions")
_TIER_HEADINGS = ("lever", "factor", "level", "error", "disagreement", "incoherence")
_LEVER_HEADINGS = (
    "lever",
    "error",
    "disagreement",
    "incoherence",
    "abstention",
    "calls",
    "interventions",
    "needless",
)

_Row = tuple[str, ...]


class Table(NamedTuple):
    """A titled table of text, whose first row holds the headings."""

    title: str
    rows: list[_Row]


def report_tables(report: ReplayReport, episodes: int) -> Iterator[Table]:
    """The tables of one run. `episodes` is how many of the worst to list."""
    metrics = [
        _metrics_row("overall", report),
        *_group_rows("type", report.by_agent_type),
        *_group_rows("family", report.by_family),
    ]
    yield Table("Metrics", [_METRICS_HEADINGS, *metrics])
    if report.pass_hat_k:
        yield _passes_table(report)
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
    yield Table("Tiers", [_TIER_HEADINGS, *map(_tier_row, sweep.points)])
    if sweep.levers:
        yield Table("Levers", [_LEVER_HEADINGS, *map(_lever_row, sweep.levers.values())])
    if sweep.forecaster and sweep.forecaster.evaluation:
        yield _calibration_table(sweep.forecaster.evaluation)


def _passes_table(report: ReplayReport) -> Table:
    largest_k = len(report.pass_hat_k)
    shown_k = [k for k in report.pass_hat_k if k in _SHOWN_K or k == largest_k]
    all_pass = [share_text(report.pass_hat_k[k]) for k in shown_k]
    any_passes = [share_text(report.pass_at_k[k]) for k in shown_k]
    rows = [
        ("k", *map(str, shown_k)),
        ("pass^k (all pass)", *all_pass),
        ("pass@k (any passes)", *any_passes),
    ]
    return Table("Passes in k replays", rows)


def _calibration_table(evaluation: "Evaluation") -> Table:
    title = (
        f"Forecast on {evaluation.held_out:,} held-out episodes: AUC {evaluation.auc:.3f}, "
        f"Brier score {evaluation.brier:.3f} (base rate {evaluation.base_brier:.3f})"
    )
    rows = [
        (f"{band.predicted:.3f}", f"{band.observed:.3f}", f"{band.episodes:,}")
        for band in evaluation.calibration
    ]
    return Table(title, [("predicted risk", "observed", "episodes"), *rows])


def _group_rows(kind: str, groups: Mapping[str, Metrics]) -> list[_Row]:
    if len(groups) < 2:
        return []  # A single group would only repeat the overall row.
    listed = list(groups)[:_MAX_GROUPS]
    rows = [_metrics_row(f"{kind} {shown(name)}", groups[name]) for name in listed]
    if len(groups) > len(listed):
        blanks = [""] * (len(_METRICS_HEADINGS) - 1)
        rows.append((f"{len(groups) - len(listed):,} more in the JSON report", *blanks))
    return rows


def _metrics_row(name: str, metrics: Metrics) -> _Row:
    return (
        name,
        f"{metrics.episode_count:,}",
        share_text(metrics.error),
        _interval_text(metrics.error_interval),
        share_text(metrics.disagreement),
        share_text(metrics.incoherence),
        share_text(metrics.variance_share),
        share_text(metrics.abstention),
        f"{metrics.coherent:,}",
        f"{metrics.incoherent:,}",
    )


def _episode_row(result: EpisodeResult) -> _Row:
    return (
        shown(result.episode),
        shown(result.agent_type),
        result.kind or "",
        share_text(result.error),
        share_text(result.disagreement),
        actions_text(result),
    )


def _tier_row(point: "SweepPoint") -> _Row:
    return (
        point.lever,
        point.factor,
        f"{point.level:g}",
        _share_with_interval(point.error, point.error_interval),
        _share_with_interval(point.disagreement, point.disagreement_interval),
        _share_with_interval(point.incoherence, point.incoherence_interval),
    )


def _lever_row(lever: "LeverResult") -> _Row:
    shares = (lever.error, lever.disagreement, lever.incoherence, lever.abstention)
    counts = (lever.calls, lever.interventions, lever.needless)
    return (lever.name, *map(share_text, shares), *map(_count_text, counts))


def _count_text(number: int | None) -> str:
    return "unknown" if number is None else f"{number:,}"


def _share_with_interval(share: float | None, interval: tuple[float, float] | None) -> str:
    if interval is None:
        return share_text(share)
    return f"{share_text(share)} ({_interval_text(interval)})"


def _interval_text(interval: tuple[float, float] | None) -> str:
    if interval is None:
        return ""
    low, high = interval
    return f"{low:.2f} to {high:.2f}"
