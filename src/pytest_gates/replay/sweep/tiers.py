"""Stressing an agent one factor at a time."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import chain
from pathlib import Path
from typing import Any

from pytest_gates.core.config.declaring import override
from pytest_gates.core.config.tables import ReplayOptions
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.extras import require_extra
from pytest_gates.core.importing import Importer, describe
from pytest_gates.replay.episodes import Agent, EpisodeSpec, tidy_name
from pytest_gates.replay.levers.comparison import BASELINE, LeverResult, lever_results, records_of
from pytest_gates.replay.levers.forecaster import Forecaster
from pytest_gates.replay.levers.standard import CircuitBreaker, Decomposition, Ensemble, Friction
from pytest_gates.replay.metrics.summary import ReplayReport, summarise
from pytest_gates.replay.record import ReplayRecord
from pytest_gates.replay.running.runner import ReplayRunner
from pytest_gates.replay.sweep.points import SweepPoint, point_of
from pytest_gates.replay.sweep.scenario import FACTORS, MAX_EPISODES, Scenario, load_scenario

# A level for every factor.
_Cell = dict[str, Any]

_LEVERS: dict[str, Callable[..., Agent]] = {
    "decomposition": Decomposition,
    "ensemble": Ensemble,
    "friction": Friction,
    "circuit_breaker": CircuitBreaker,
}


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
    loaded = load_scenario(Path(scenario))
    with _taken_off_import_path(loaded.folder):
        return sweep_scenario(loaded, {**loaded.settings, **keywords})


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
        problems = [Problem(problem.message, str(scenario.file)) for problem in error.problems]
        raise GatesError(*problems) from error

    runner = ReplayRunner(**{"key": key, **keywords})
    whole = runner.run(agents, chain.from_iterable(episodes.values()))

    points = []
    for lever in agents:
        for factor, cell in _cells(scenario):
            records = _records(whole, episodes[_name(cell)], lever)
            points.append(point_of(lever, factor, cell, _report_on_part(whole, records)))
    sweep = Sweep(
        name=scenario.name,
        points=tuple(points),
        levers=lever_results(whole, agents) if scenario.levers else {},
        report=_report_on_part(whole, records_of(whole, BASELINE)),
    )
    return _with_forecast(sweep, scenario, seed)


@contextmanager
def _taken_off_import_path(folder: Path) -> Iterator[None]:
    """Undo what `Importer` adds to `sys.path`, which the agent needs only while it runs."""
    was_there = str(folder) in sys.path
    try:
        yield
    finally:
        if not was_there and str(folder) in sys.path:
            sys.path.remove(str(folder))


def _agents(scenario: Scenario, importer: Importer) -> dict[str, Agent]:
    """The bare agent, the agent under each lever, and under all of them if there are several."""

    def wrapped(inner: Agent, name: str) -> Agent:
        settings = dict(scenario.levers[name])
        if "verify" in settings:
            settings["verify"] = importer.load(settings["verify"])
        return _LEVERS[name](inner, **settings)

    bare = importer.load(scenario.agent)
    agents = {BASELINE: bare}
    for name in scenario.levers:
        agents[name] = wrapped(bare, name)
    if len(scenario.levers) > 1:
        agents["combined"] = reduce(wrapped, scenario.levers, bare)
    return agents


def _cells(scenario: Scenario) -> Iterator[tuple[str, _Cell]]:
    """Each tier, with the factor that it varies."""
    for factor, levels in scenario.tiers.items():
        for level in sorted(levels):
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


def _records(
    report: ReplayReport, episodes: Sequence[EpisodeSpec], lever: str
) -> Iterator[ReplayRecord]:
    for episode in episodes:
        for record in report.results[episode.id]:
            if record.agent_type == lever:
                yield record


def _report_on_part(whole: ReplayReport, records: Iterable[ReplayRecord]) -> ReplayReport:
    # The runner's evidence points into a list of episodes, which a sweep's user does not have.
    context = replace(whole._context, evidence=None)
    return summarise(records, whole._options, context)


def _with_forecast(sweep: Sweep, scenario: Scenario, seed: int) -> Sweep:
    if scenario.forecast is None:
        return sweep
    try:
        forecaster = Forecaster.fit(sweep.report, seed=seed, **scenario.forecast)
    except GatesError as error:
        # The replays are paid for, so a forecast that cannot be made does not cost the curves.
        return replace(sweep, no_forecast=str(error))
    return replace(sweep, forecaster=forecaster)
