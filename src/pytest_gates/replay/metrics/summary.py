"""The report on a set of replays, built one episode at a time."""

import heapq
import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from pytest_gates.core.config.declaring import override
from pytest_gates.core.config.tables import ReplayOptions
from pytest_gates.core.errors import GatesError
from pytest_gates.core.verdict import Verdict, assert_passed
from pytest_gates.replay.baseline.gate import Baseline
from pytest_gates.replay.metrics.decisions import Decision, as_float, shares
from pytest_gates.replay.metrics.limits import Blind, Context, judge_limits
from pytest_gates.replay.metrics.tally import EpisodeResult, Tally
from pytest_gates.replay.metrics.totals import Metrics, Totals
from pytest_gates.replay.record import ReplayRecord, total_payoff, trajectory_of


@dataclass(frozen=True)
class StepMetrics:
    """The metrics of one step, over all episodes that have it."""

    disagreement: float | None
    error: float | None
    incoherence: float | None


@dataclass(frozen=True)
class ReplayReport(Metrics):
    """The overall metrics, and their parts.

    `episodes` come worst first. `results` is empty for a log.
    """

    by_agent_type: Mapping[str, Metrics] = field(repr=False)
    by_family: Mapping[str, Metrics] = field(repr=False)
    by_step: tuple[StepMetrics, ...] = field(repr=False)
    episodes: tuple[EpisodeResult, ...] = field(repr=False)
    results: Mapping[str, tuple[ReplayRecord, ...]] = field(repr=False)
    _blind: Blind = field(repr=False)
    _options: ReplayOptions = field(repr=False, compare=False)
    _context: Context = field(repr=False, compare=False)
    _baseline: Baseline = field(default=Baseline(), repr=False, compare=False)

    @property
    def reused(self) -> int:
        """How many replays came from the log of a resumed run."""
        return self._context.reused

    @property
    def notices(self) -> tuple[str, ...]:
        """What to know about the source of the replays, such as lines that were left out."""
        notices = [str(notice) for notice in self._context.notices]
        if self._context.unfinished:
            notices.append(self._context.unfinished)
        return tuple(notices)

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
            return self._verdict_with(replace(self._baseline, path=baseline), options)
        if not options.has_limit:
            raise GatesError(
                "no limit is set; give max_error and max_disagreement, "
                "here or in [tool.gates.replay]"
            )
        return self._verdict(options)

    def assert_within(self, **limits: Any) -> None:
        """Fail the test unless `check` passes. A limit that cannot be checked raises GatesError."""
        __tracebackhide__ = True
        assert_passed(self.check(**limits))

    def save_baseline(self, path: str | os.PathLike[str]) -> None:
        """Record how often each episode passed, for `check(baseline=path)` in later runs."""
        if self._context.unfinished:
            raise GatesError(f"{self._context.unfinished}, so it cannot be a baseline")
        replace(self._baseline, path=path).save(self._all_episodes())

    def _verdict_with(self, baseline: Baseline, options: ReplayOptions) -> Verdict:
        # A baseline is a limit, and under any limit abstentions have one too.
        options = override(options, max_abstention=options.max_abstention or 0)
        episodes = self._all_episodes()
        return baseline.applied(self._verdict(options), episodes, self._context.evidence)

    def _all_episodes(self) -> tuple[EpisodeResult, ...]:
        if len(self.episodes) < self.episode_count:
            raise GatesError("a baseline needs every episode; read the log with max_episodes=None")
        return self.episodes

    def _verdict(self, options: ReplayOptions) -> Verdict:
        return judge_limits(self, self.episodes, self._blind, options, self._context)

    def _labelled(self, word: str) -> list[Metrics]:
        """The metrics of the agent types that have `word` in their name, and not negated."""
        pattern = re.compile(rf"(?<![a-z])(?<!non.)(?<!not.){word}(?![a-z])", re.IGNORECASE)
        return [metrics for name, metrics in self.by_agent_type.items() if pattern.search(name)]


class Summary:
    """Collects episodes into a report.

    `keep` is how many of the worst episodes the report lists. None is all.
    """

    def __init__(self, options: ReplayOptions, keep: int | None = None) -> None:
        self.options = options
        self.keep = keep
        self.groups: defaultdict[tuple[str, str], Totals] = defaultdict(Totals)
        self.steps: defaultdict[int, Counter[Decision]] = defaultdict(Counter)
        self.episodes: list[EpisodeResult] = []
        self.blind = Blind()

    def add(self, tally: Tally) -> None:
        result = tally.result(self.options.benchmark == "majority")
        totals = self.groups[result.agent_type, result.family]
        totals.add(result)
        if tally.paid_replays:
            totals.payoff += tally.payoff
            totals.paid_replays += tally.paid_replays
        for index, decision in enumerate(result._decisions):
            self.steps[index][decision] += 1
        self.blind.note(result)
        self.episodes.append(result)
        if self.keep is not None and len(self.episodes) > 2 * self.keep:
            self.episodes = heapq.nsmallest(self.keep, self.episodes, key=_worst_first)

    def report(
        self, context: Context, results: Mapping[str, tuple[ReplayRecord, ...]]
    ) -> ReplayReport:
        overall = self._metrics_by(lambda agent_type, family: "all")["all"]
        return ReplayReport(
            **vars(overall),
            by_agent_type=self._metrics_by(lambda agent_type, family: agent_type),
            by_family=self._metrics_by(lambda agent_type, family: family),
            by_step=tuple(map(_step_metrics, self.steps.values())),
            episodes=tuple(sorted(self.episodes, key=_worst_first)[: self.keep]),
            results=results,
            _blind=self.blind,
            _options=self.options,
            _context=context,
        )

    def _metrics_by(self, name_of: Callable[[str, str], str]) -> dict[str, Metrics]:
        """Merge the groups to which `name_of` gives the same name."""
        merged: defaultdict[str, Totals] = defaultdict(Totals)
        for (agent_type, family), totals in self.groups.items():
            merged[name_of(agent_type, family)].merge(totals)
        confidence = float(self.options.confidence or 0.95)
        return {name: merged[name].metrics(confidence) for name in sorted(merged)}


def summarise(
    records: Iterable[ReplayRecord], options: ReplayOptions, context: Context
) -> ReplayReport:
    """The report on records that are all in memory."""
    grouped: dict[tuple[str, str], list[ReplayRecord]] = {}
    for record in records:
        grouped.setdefault((record.agent_type, record.episode), []).append(record)
    summary = Summary(options)
    results: dict[str, tuple[ReplayRecord, ...]] = {}
    for (agent_type, episode), replays in grouped.items():
        tally = Tally(episode, replays[0].family, agent_type, replays[0].features)
        for record in replays:
            trace = (record.trace_steps, record.trace_loop)
            tally.add(
                trajectory_of(record), record.replay, record.seed, total_payoff(record), trace
            )
        summary.add(tally)
        results[episode] = (*results.get(episode, ()), *replays)
    return summary.report(context, results)


def _worst_first(result: EpisodeResult) -> tuple[float, float, bool, float, int, str, str]:
    return (
        -(result.error or 0),
        -(result.disagreement or 0),
        not result._example,
        -(result.stuck or 0),
        -(result.most_steps or 0),
        result.agent_type,
        result.episode,
    )


def _step_metrics(decisions: Counter[Decision]) -> StepMetrics:
    disagreement, error, incoherence = map(as_float, shares(decisions))
    return StepMetrics(disagreement, error, incoherence)
