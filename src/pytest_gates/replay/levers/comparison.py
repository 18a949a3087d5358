"""Levers side by side, on the same episodes and seeds."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any

from pytest_gates.core.errors import GatesError
from pytest_gates.replay.episodes import Agent, EpisodeSpec
from pytest_gates.replay.metrics.summary import ReplayReport
from pytest_gates.replay.records import ReplayRecord, counted
from pytest_gates.replay.running.runner import ReplayRunner

BARE = "none"


@dataclass(frozen=True)
class LeverResult:
    """What one lever gained, and what it cost.

    An intervention changed, withheld or retried a replay's answer. It was `needless` if the bare
    agent passed.
    """

    name: str
    error: float | None
    disagreement: float | None
    incoherence: float | None
    abstention: float
    calls: int
    interventions: int
    needless: int | None


def compare_levers(
    agent: Agent, levered: Mapping[str, Agent], episodes: Iterable[EpisodeSpec], **keywords: Any
) -> dict[str, LeverResult]:
    """Measure the bare agent, as `none`, and each of `levered`.

    `keywords` are those of `ReplayRunner`.
    """
    if BARE in levered:
        raise GatesError(f"'{BARE}' names the bare agent; give the lever another name")
    agents = {BARE: agent, **levered}
    report = ReplayRunner(**keywords).run(agents, episodes)
    return {name: lever_result(report, name) for name in agents}


def lever_result(report: ReplayReport, name: str) -> LeverResult:
    metrics = report.by_agent_type[name]
    records = records_of(report, name, report.results)
    bare = records_of(report, BARE, report.results)
    changed = [old for old, new in zip(bare, records, strict=True) if _intervened(old, new)]
    needless = None
    if any(record.outcome != "unknown" for record in bare):
        needless = sum(record.outcome == "pass" for record in changed)
    return LeverResult(
        name=name,
        error=metrics.error,
        disagreement=metrics.disagreement,
        incoherence=metrics.incoherence,
        abstention=metrics.abstention,
        calls=sum(record.calls for record in records),
        interventions=len(changed),
        needless=needless,
    )


def records_of(
    report: ReplayReport, agent_type: str, episodes: Iterable[str]
) -> list[ReplayRecord]:
    records = chain.from_iterable(report.results[episode] for episode in episodes)
    return [record for record in records if record.agent_type == agent_type]


def _intervened(bare: ReplayRecord, levered: ReplayRecord) -> bool:
    if levered is bare:
        return False
    if levered.retried:
        return True
    if bare.outcome == levered.outcome == "pass":
        return False
    return counted(bare).marks != counted(levered).marks
