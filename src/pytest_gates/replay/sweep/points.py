"""One point on a sweep's curves, with its intervals."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pytest_gates.core.intervals import ratio_interval
from pytest_gates.replay.metrics.summary import ReplayReport

Interval = tuple[float, float] | None


@dataclass(frozen=True)
class SweepPoint:
    """One tier under one lever.

    The intervals take the episodes as a sample of what the factory makes.
    """

    lever: str
    factor: str
    level: float
    horizon: int
    branching: int
    noise: float
    episodes: int
    replays: int
    error: float | None
    error_interval: Interval
    disagreement: float | None
    disagreement_interval: Interval
    incoherence: float | None
    incoherence_interval: Interval
    variance_share: float | None
    abstention: float


def point_of(lever: str, factor: str, cell: Mapping[str, Any], report: ReplayReport) -> SweepPoint:
    """Measure one tier. `cell` holds the level of every factor, and `factor` is the one varied."""
    # Each metric is a ratio of sums, to which an episode adds a numerator and a denominator.
    disagreement_parts = []
    error_parts = []
    incoherence_parts = []
    for result in report.episodes:
        steps = len(result._decisions)
        if result.disagreement is not None:
            disagreement_parts.append((result.disagreement * steps, steps))
        if result.error is not None:
            missed = result.error * steps
            error_parts.append((missed, steps))
            incoherence_parts.append((missed * (result.incoherence or 0), missed))
    return SweepPoint(
        lever=lever,
        factor=factor,
        level=cell[factor],
        **cell,
        episodes=report.episode_count,
        replays=report.replay_count,
        error=report.error,
        error_interval=_wider(ratio_interval(report.error, error_parts), report.error_interval),
        disagreement=report.disagreement,
        disagreement_interval=ratio_interval(report.disagreement, disagreement_parts),
        incoherence=report.incoherence,
        incoherence_interval=ratio_interval(report.incoherence, incoherence_parts),
        variance_share=report.variance_share,
        abstention=report.abstention,
    )


def _wider(between: Interval, within: Interval) -> Interval:
    """Cover both intervals, since episodes that happen to agree would give one of no width."""
    if between is None or within is None:
        return within
    return min(between[0], within[0]), max(between[1], within[1])
