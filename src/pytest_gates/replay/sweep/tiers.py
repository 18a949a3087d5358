"""Stressing an agent one factor at a time."""

import os
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import chain, product
from pathlib import Path
from typing import Any

from pytest_gates.core.config.declaring import override
from pytest_gates.core.config.tables import ReplayOptions
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.extras import require_extra
from pytest_gates.core.importing import Importer, describe
from pytest_gates.core.intervals import ratio_interval
from pytest_gates.replay.episodes import Agent, EpisodeSpec, tidy_name
from pytest_gates.replay.levers.comparison import BARE, LeverResult, lever_result, records_of
from pytest_gates.replay.levers.forecaster import Forecaster
from pytest_gates.replay.metrics.summary import ReplayReport, report_on
from pytest_gates.replay.metrics.wording import seed_to_rerun
from pytest_gates.replay.running.runner import ReplayRunner
from pytest_gates.replay.sweep.scenario import (
    FACTORS,
    LEVERS,
    MAX_EPISODES,
    Scenario,
)

Interval = tuple[float, float] | None
# A level for every factor.
_Cell = dict[str, Any]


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


@dataclass(frozen=True)
class Sweep:
    """The curves of a scenario.

    `report` is on the bare agent, over all tiers. `no_forecast` says why a forecast that was
    asked for is missing.
    """

    name: str
    points: tuple[SweepPoint, ...]
    levers: Mapping[str, LeverResult]
    report: ReplayReport = field(repr=False)
    forecaster: Forecaster | None = None
    no_forecast: str = ""


def run_sweep(scenario: str | os.PathLike[str], **keywords: Any) -> Sweep:
    """Run a scenario file. `keywords` are those of `ReplayRunner`, and outrank the file's."""
    loaded = Scenario(Path(scenario))
    folder = str(loaded.folder)
    was_importable = folder in sys.path
    try:
        return sweep_scenario(loaded, {**loaded.settings, **keywords})
    finally:
        # Undo what `Importer` adds, which the agent needs only while it runs.
        if not was_importable and folder in sys.path:
            sys.path.remove(folder)


def sweep_scenario(scenario: Scenario, keywords: Mapping[str, Any]) -> Sweep:
    """Replay every tier under every lever in one run, and then measure each on its own."""
    if scenario.forecast is not None:
        require_extra("sklearn", "a forecast")
    seed = override(ReplayOptions(), seed=keywords.get("seed")).seed
    try:
        importer = Importer(scenario.folder)
        agents = _agents(scenario, importer)
        key = importer.load(scenario.key) if scenario.key else None
        episodes = _episodes(scenario, importer.load(scenario.factory), seed)
    except GatesError as error:
        problems = [Problem(problem.message, scenario.file) for problem in error.problems]
        raise GatesError(*problems) from error
    runner = ReplayRunner(**{"key": key, **keywords})
    whole = runner.run(agents, chain.from_iterable(episodes.values()))

    # The runner's evidence points into a list of episodes, which a sweep's user does not have.
    source = replace(whole._source, evidence=seed_to_rerun)
    points = []
    for lever, (factor, cell) in product(agents, _cells(scenario)):
        records = records_of(whole, lever, [episode.id for episode in episodes[_name(cell)]])
        points.append(_point(lever, factor, cell, report_on(records, whole._options, source)))
    levers = {name: lever_result(whole, name) for name in agents if scenario.levers}
    bare = report_on(records_of(whole, BARE, whole.results), whole._options, source)

    forecaster = None
    no_forecast = ""
    if scenario.forecast is not None:
        try:
            forecaster = Forecaster.fit(bare, seed=seed, **scenario.forecast)
        except GatesError as error:
            # The replays are paid for, so a forecast that cannot be made does not cost the curves.
            no_forecast = str(error)
    return Sweep(scenario.name, tuple(points), levers, bare, forecaster, no_forecast)


def _agents(scenario: Scenario, importer: Importer) -> dict[str, Agent]:
    """The bare agent, the agent under each lever, and under all of them if there are several."""

    def wrapped(inner: Agent, name: str) -> Agent:
        settings = dict(scenario.levers[name])
        if "verify" in settings:
            settings["verify"] = importer.load(settings["verify"])
        return LEVERS[name](inner, **settings)

    bare = importer.load(scenario.agent)
    agents = {BARE: bare}
    for name in scenario.levers:
        agents[name] = wrapped(bare, name)
    if len(scenario.levers) > 1:
        agents["combined"] = reduce(wrapped, scenario.levers, bare)
    return agents


def _cells(scenario: Scenario) -> Iterator[tuple[str, _Cell]]:
    """Each tier, with the factor that it varies."""
    for factor, levels in scenario.tiers.items():
        for level in sorted(set(levels)):
            yield factor, {**scenario.base, factor: level}


def _name(cell: Mapping[str, float]) -> str:
    return "-".join(f"{factor[0]}{cell[factor]}" for factor in FACTORS)


def _episodes(
    scenario: Scenario, factory: Callable[..., Any], seed: int
) -> dict[str, list[EpisodeSpec]]:
    """Make the episodes of each tier, all from the same seeds.

    They go by the tier's name, so the base tier, which is on every curve, is paid for once.
    """
    cells = {_name(cell): cell for _, cell in _cells(scenario)}
    if len(cells) * scenario.episodes > MAX_EPISODES:
        raise GatesError(f"its tiers come to over {MAX_EPISODES:,} episodes")
    return {
        name: [_episode(factory, cell, seed, index) for index in range(scenario.episodes)]
        for name, cell in cells.items()
    }


def _episode(factory: Callable[..., Any], cell: _Cell, seed: int, index: int) -> EpisodeSpec:
    levels = ", ".join(f"{factor}={cell[factor]}" for factor in FACTORS)
    call = f"factory({levels}, seed={seed + index})"
    try:
        episode = factory(**cell, seed=seed + index)
    except (Exception, SystemExit) as error:
        raise GatesError(f"{call} raised {describe(error)}") from error
    if not isinstance(episode, EpisodeSpec):
        raise GatesError(f"{call} returned a {type(episode).__name__}, not an EpisodeSpec")
    return replace(
        episode,
        id=tidy_name(f"{_name(cell)}/{index}/{episode.id}"),
        features={**episode.features, **cell},
    )


def _point(lever: str, factor: str, cell: Mapping[str, Any], report: ReplayReport) -> SweepPoint:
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
