"""Holding the metrics against limits."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from pytest_gates.core.config.tables import ReplayOptions
from pytest_gates.core.errors import Problem
from pytest_gates.core.exact import exact, limit_figure
from pytest_gates.core.intervals import wilson
from pytest_gates.core.verdict import Place, Remark, Verdict
from pytest_gates.replay.metrics.decisions import episode_shares
from pytest_gates.replay.metrics.episode_limits import (
    episode_breaches,
    step_breaches,
    stuck_breaches,
    unseen_traces,
)
from pytest_gates.replay.metrics.tally import EpisodeResult
from pytest_gates.replay.metrics.totals import Metrics
from pytest_gates.replay.metrics.wording import (
    Evidence,
    advice,
    headline,
    share_text,
    shown,
    worst_episodes,
)


@dataclass(frozen=True)
class Context:
    """Where the replays came from.

    `evidence` gives what only the runner knows of a failing episode.
    """

    file: str | None = None
    notices: tuple[Problem, ...] = ()
    reused: int = 0
    unfinished: str = ""
    evidence: Evidence | None = None


@dataclass
class BlindSpot:
    """The episodes that share one reason for being unseen: how many, and the first."""

    count: int = 0
    first: str = ""

    def add(self, episode: str) -> None:
        if not self.count:
            self.first = episode
        self.count += 1

    def describe(self) -> str:
        text = f"episode '{shown(self.first)}'"
        if self.count > 1:
            text += f" and {self.count - 1:,} more"
        return text


@dataclass
class Blind:
    """The episodes that a limit would pass without having seen anything.

    `errors` counts all episodes by their error, since a report may list only some.
    """

    unjudged: BlindSpot = field(default_factory=BlindSpot)
    run_once: BlindSpot = field(default_factory=BlindSpot)
    crashed: BlindSpot = field(default_factory=BlindSpot)
    silent: BlindSpot = field(default_factory=BlindSpot)
    errors: Counter[Fraction] = field(default_factory=Counter)
    compared_any: bool = False

    def note(self, result: EpisodeResult) -> None:
        if result.passes is None:
            self.unjudged.add(result.episode)
        if result.disagreement is None:
            self.silent.add(result.episode)
        if result.error:
            self.errors[episode_shares(result._decisions).error or Fraction(0)] += 1
        if result.replays < 2:
            self.run_once.add(result.episode)
        if result.crashes == result.replays:
            self.crashed.add(result.episode)
        if not self.compared_any:
            self.compared_any = any(decision.answers > 1 for decision in result._decisions)


def judge_limits(
    metrics: Metrics,
    episodes: Sequence[EpisodeResult],
    blind: Blind,
    options: ReplayOptions,
    context: Context,
) -> Verdict:
    """The verdict on a set of replays. Without a limit, it only warns."""
    places = (Place(context.file),) if context.file else ()
    remarks = [_warning(notice) for notice in context.notices]
    if context.unfinished:
        remarks.append(
            Remark(
                "error" if options.has_limit else "warn", "unfinished", context.unfinished, places
            )
        )
    if options.has_limit:
        for why in (*_uncheckable(blind, options), *unseen_traces(metrics._traces, options)):
            remarks.append(Remark("error", "cannot-check", why, places))
        breaches = [
            *_breaches(metrics, blind, options),
            *step_breaches(metrics._traces, episodes, options.max_steps),
            *stuck_breaches(metrics._traces, episodes, options.max_stuck),
            *episode_breaches(blind.errors, episodes, options.max_episode_error),
        ]
        for rule, message in breaches[:-1]:
            remarks.append(Remark("fail", rule, message, places))
        if breaches:
            # The evidence is the same for all, so only the last carries it.
            rule, message = breaches[-1]
            evidence = worst_episodes(episodes, context.evidence)
            remarks.append(Remark("fail", rule, message, places, evidence, advice(metrics)))
    return Verdict(context.file or "replay", headline(metrics, options), tuple(remarks))


def _warning(notice: Problem) -> Remark:
    places = (Place(notice.path, notice.line),) if notice.path else ()
    return Remark("warn", "notice", notice.message, places)


def _uncheckable(blind: Blind, options: ReplayOptions) -> Iterator[str]:
    """Why a limit that is set cannot be checked."""
    on_errors = (options.max_error, options.max_episode_error, options.max_incoherence)
    needs_benchmark = any(limit is not None for limit in on_errors)
    needs_replays = options.max_disagreement is not None or options.max_incoherence is not None
    if needs_benchmark and blind.unjudged.count:
        yield (
            "error and incoherence are unknown, as there is no benchmark for "
            f"{blind.unjudged.describe()}; "
            'give `expected`, or judge each replay by the others with the benchmark "majority"'
        )
    if needs_replays and blind.run_once.count:
        yield (
            "disagreement needs at least 2 replays, "
            f"and there is 1 of {blind.run_once.describe()}; raise k"
        )


def _breaches(metrics: Metrics, blind: Blind, options: ReplayOptions) -> Iterator[tuple[str, str]]:
    """The rule and the message of each failure."""
    shares = metrics._shares
    limited = (
        ("error", shares.error, options.max_error),
        ("disagreement", shares.disagreement, options.max_disagreement),
        ("incoherence", shares.incoherence, options.max_incoherence),
        ("abstention", metrics._abstention, options.max_abstention or Fraction(0)),
    )
    for name, share, limit in limited:
        if limit is not None and share is not None and share > limit:
            yield name, f"{name} {share_text(share, limit)} is {_over(limit)}"
    yield from _outweighed_crashes(metrics, options)
    yield from _unproven(metrics, options)
    yield from _empty_agreement(metrics, blind, options)


def _outweighed_crashes(metrics: Metrics, options: ReplayOptions) -> Iterator[tuple[str, str]]:
    """Fail on crashes that the error rate hides.

    An episode that only crashes is one decision, and a long one that goes well is many.
    """
    limit = options.max_error
    error = metrics._shares.error or 0
    crashed = Fraction(metrics.crashes, metrics.replay_count)
    if limit is not None and error <= limit < crashed:
        yield "error", f"{share_text(crashed, limit)} of the replays crashed, {_over(limit)}"


def _unproven(metrics: Metrics, options: ReplayOptions) -> Iterator[tuple[str, str]]:
    """Fail an error rate that is within its limit, but not at the confidence that is asked for."""
    error = metrics._shares.error
    limit = options.max_error
    if options.confidence is None or limit is None or error is None or error > limit:
        return
    _, bound = wilson(float(error), metrics._trials, float(options.confidence))
    if exact(bound) > limit:
        percent = float(options.confidence * 100)
        message = (
            f"error is {share_text(error, limit)}, but at {percent:g}% confidence may be up to "
            f"{share_text(bound, limit)}, {_over(limit)}; more replays narrow that"
        )
        yield "error", message


def _empty_agreement(
    metrics: Metrics, blind: Blind, options: ReplayOptions
) -> Iterator[tuple[str, str]]:
    """Fail replays that agree perfectly only because they all crash, or all abstain."""
    if options.max_error is None and blind.crashed.count:
        yield "error", f"every replay of {blind.crashed.describe()} raised an exception"
    # Single replays are reported as something that cannot be checked.
    nothing_to_compare = not blind.compared_any and not blind.run_once.count
    if metrics.disagreement is None:
        yield "abstention", "every replay abstained, so nothing was measured"
    elif options.max_episode_error is not None and blind.silent.count:
        yield "episode-error", f"every replay of {blind.silent.describe()} abstained"
    elif options.max_disagreement is not None and nothing_to_compare:
        yield "abstention", "no decision has two answers to compare"


def _over(limit: Fraction) -> str:
    return f"over the limit of {limit_figure(limit)}"
