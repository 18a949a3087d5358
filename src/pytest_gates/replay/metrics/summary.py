"""The report on a set of replays, built one episode at a time."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import Any

from pytest_gates.core.config.declaring import override
from pytest_gates.core.config.tables import ReplayOptions
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.verdict import Verdict, assert_passed
from pytest_gates.replay.baseline import Baseline
from pytest_gates.replay.metrics.episode import (
    Decision,
    EpisodeNames,
    EpisodeResult,
    as_floats,
    measure_episode,
    shares,
)
from pytest_gates.replay.metrics.limits import EpisodeFlaws, judge_limits
from pytest_gates.replay.metrics.totals import Metrics, Totals
from pytest_gates.replay.metrics.wording import Evidence, seed_to_rerun
from pytest_gates.replay.records import Counted, ReplayRecord, counted


@dataclass(frozen=True)
class Source:
    """Where the replays came from.

    `unfinished` says how much of a logged run is missing. `evidence` gives lines on a failing
    episode.
    """

    file: str | None = None
    notices: tuple[Problem, ...] = ()
    unfinished: str = ""
    reused: int = 0
    evidence: Evidence = seed_to_rerun


@dataclass(frozen=True)
class StepMetrics:
    """The metrics of one step, over all episodes that have it."""

    disagreement: float | None
    error: float | None
    incoherence: float | None


@dataclass(frozen=True, repr=False)
class ReplayReport(Metrics):
    """The overall metrics, and their parts.

    `episodes` come worst first. `results` is empty for a log.
    """

    by_agent_type: Mapping[str, Metrics]
    by_family: Mapping[str, Metrics]
    by_step: tuple[StepMetrics, ...]
    episodes: tuple[EpisodeResult, ...]
    results: Mapping[str, tuple[ReplayRecord, ...]]
    _flaws: EpisodeFlaws = field(compare=False)
    _options: ReplayOptions = field(compare=False)
    _source: Source = field(default=Source(), compare=False)
    _baseline: Baseline = field(default=Baseline(), compare=False)

    @property
    def reused(self) -> int:
        """How many replays came from the log of a resumed run."""
        return self._source.reused

    @property
    def notices(self) -> tuple[str, ...]:
        """What to know about the source of the replays, such as lines that were left out."""
        return tuple(str(note) for note in (*self._source.notices, self._source.unfinished) if note)

    @property
    def adversarial_ratio(self) -> float | None:
        """Coherent failures of types named adversarial, over incoherent ones of benign types."""
        adversarial = self._labelled("adversarial")
        scattered = sum(metrics.incoherent for metrics in self._labelled("benign"))
        if not adversarial or not scattered:
            return None
        return sum(metrics.coherent for metrics in adversarial) / scattered

    def check(self, *, baseline: str | os.PathLike[str] | None = None, **limits: Any) -> Verdict:
        """Hold the metrics against limits, and each episode against the file `baseline`.

        The limits are `confidence` and the keys of `[tool.gates.replay]` that start with `max_`.
        """
        options = override(self._options, **limits)
        fixed = sorted(name for name in limits if not name.startswith(("max_", "confidence")))
        if fixed:
            raise GatesError(f"{fixed[0]} is not a limit; give it where the replays are run")
        if baseline is not None:
            return replace(self._baseline, path=baseline).applied(
                judge_limits(self, options, has_baseline=True),
                self._all_episodes("a baseline"),
                self._source.evidence,
            )
        if not options.has_limit:
            raise GatesError(
                "no limit is set; give max_error and max_disagreement, "
                "here or in [tool.gates.replay]"
            )
        return judge_limits(self, options)

    def assert_within(self, **limits: Any) -> None:
        """Fail the test unless `check` passes. A limit that cannot be checked raises GatesError."""
        __tracebackhide__ = True
        assert_passed(self.check(**limits))

    def save_baseline(self, path: str | os.PathLike[str]) -> None:
        """Record how often each episode passed, for `check(baseline=path)` in later runs."""
        if self._source.unfinished:
            raise GatesError(f"{self._source.unfinished}, so it cannot be a baseline")
        replace(self._baseline, path=path).save(self._all_episodes("a baseline"))

    def _all_episodes(self, purpose: str) -> tuple[EpisodeResult, ...]:
        if len(self.episodes) < self.episode_count:
            raise GatesError(f"{purpose} needs every episode; read the log with max_episodes=None")
        return self.episodes

    def _labelled(self, word: str) -> list[Metrics]:
        """The metrics of the agent types that have `word` in their name, and not negated."""
        pattern = re.compile(rf"(?<![a-z])(?<!non.)(?<!not.){word}(?![a-z])", re.IGNORECASE)
        return [metrics for name, metrics in self.by_agent_type.items() if pattern.search(name)]


def summarise(
    episodes: Iterable[tuple[EpisodeNames, Iterable[Counted]]],
    options: ReplayOptions,
    keep: int | None = None,
) -> ReplayReport:
    """The report on the episodes, of which it lists the `keep` worst, or else all."""
    groups: defaultdict[tuple[str, str], Totals] = defaultdict(Totals)
    steps: defaultdict[int, Counter[Decision]] = defaultdict(Counter)
    flaws = EpisodeFlaws()
    listed: list[EpisodeResult] = []
    for names, unsorted in episodes:
        replays = sorted(unsorted, key=attrgetter("replay"))
        result = measure_episode(names, replays, options.benchmark == "majority")
        groups[result.agent_type, result.family].add(result, replays)
        for index, decision in enumerate(result._decisions):
            steps[index][decision] += 1
        flaws.note(result)
        listed.append(result)
        if keep is not None and len(listed) > 2 * keep:
            listed = sorted(listed, key=_worst_first)[:keep]

    def metrics_by(name_of: Callable[[Any], str]) -> dict[str, Metrics]:
        """Merge the groups to which `name_of` gives the same name."""
        merged: defaultdict[str, Totals] = defaultdict(Totals)
        for group, totals in groups.items():
            merged[name_of(group)].merge(totals)
        return {name: merged[name].metrics(options.confidence or 0.95) for name in sorted(merged)}

    return ReplayReport(
        **vars(metrics_by(lambda group: "all")["all"]),
        by_agent_type=metrics_by(itemgetter(0)),
        by_family=metrics_by(itemgetter(1)),
        by_step=tuple(StepMetrics(**as_floats(shares(step))) for step in steps.values()),
        episodes=tuple(sorted(listed, key=_worst_first)[:keep]),
        results={},
        _flaws=flaws,
        _options=options,
    )


def report_on(
    records: Iterable[ReplayRecord], options: ReplayOptions, source: Source
) -> ReplayReport:
    """The report on records that come episode by episode, and are all kept."""
    episodes = []
    results: dict[str, tuple[ReplayRecord, ...]] = {}
    for names, grouped in groupby(
        records, attrgetter("episode", "family", "agent_type", "features")
    ):
        replays = tuple(grouped)
        episodes.append((names, map(counted, replays)))
        results[names[0]] = results.get(names[0], ()) + replays
    return replace(summarise(episodes, options), results=results, _source=source)


def _worst_first(result: EpisodeResult) -> tuple[Any, ...]:
    return (
        -(result.error or 0),
        -(result.disagreement or 0),
        not result._example,
        -(result.stuck or 0),
        -(result.most_steps or 0),
        result.agent_type,
        result.episode,
    )
