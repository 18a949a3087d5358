"""Holding the metrics against limits."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING

from pytest_gates.core.config.tables import ReplayOptions
from pytest_gates.core.exact import exact, limit_figure
from pytest_gates.core.verdict import Place, Remark, Verdict, error_remark
from pytest_gates.core.words import count
from pytest_gates.replay.metrics.episode import METRICS, EpisodeResult
from pytest_gates.replay.metrics.totals import Metrics
from pytest_gates.replay.metrics.wording import (
    advice,
    headline,
    name_of,
    named_share,
    share_text,
    shown,
    worst_episodes,
)
from pytest_gates.replay.records import Counted

if TYPE_CHECKING:
    from pytest_gates.replay.metrics.summary import ReplayReport

_NAMED = 10

# The rule and the message of each failure.
_Breaches = Iterator[tuple[str, str]]


class EpisodeFlaws:
    """What limits need to know of all episodes, of which a report may list only some.

    An episode is "unjudged", "silent", "run once" or "crashed" throughout, where a limit would pass
    it without having seen anything.
    """

    def __init__(self) -> None:
        self.errors: Counter[Fraction] = Counter()
        self._counts: Counter[str] = Counter()
        self._first: dict[str, str] = {}

    def note(self, result: EpisodeResult) -> None:
        if error := result._shares["error"]:
            self.errors[error] += 1
        flaws = {
            "unjudged": result.passes is None,
            "silent": result.disagreement is None,
            "run once": result.replays < 2,
            "crashed": result.crashes == result.replays,
        }
        for flaw, applies in flaws.items():
            if applies:
                self._counts[flaw] += 1
                self._first.setdefault(flaw, result.episode)

    def having(self, flaw: str) -> str:
        """The episodes with a flaw in words, or nothing if there is none."""
        if flaw not in self._first:
            return ""
        others = self._counts[flaw] - 1
        return f"episode '{shown(self._first[flaw])}'" + (f" and {others:,} more" if others else "")


def judge_limits(
    report: "ReplayReport", options: ReplayOptions, *, has_baseline: bool = False
) -> Verdict:
    """The verdict on a set of replays. Without a limit, it only warns.

    Under any limit, no replay may be wrong, crash, loop or abstain unless a limit allows that.
    """
    source = report._source
    places = (Place(source.file),) if source.file else ()
    gate = source.file or "replay"
    is_limited = options.has_limit or has_baseline
    summary = headline(report, options)
    remarks = [replace(error_remark(note), level="warn", rule="notice") for note in source.notices]
    if source.unfinished:
        remarks.append(
            Remark("error" if is_limited else "warn", "unfinished", source.unfinished, places)
        )
    if not is_limited:
        return Verdict(gate, f"{summary}; no limit is set", tuple(remarks))

    for why in (*_unseen_episodes(report._flaws, options), *_unseen_traces(report, options)):
        remarks.append(Remark("error", "cannot-check", why, places))

    held = replace(options, max_abstention=options.max_abstention or Fraction(0))
    if options.max_error is None and options.max_episode_error is None and not has_baseline:
        held = replace(held, max_error=Fraction(0), confidence=None)
    return Verdict(gate, summary, (*remarks, *_failures(report, held, places)))


def _failures(
    report: "ReplayReport", options: ReplayOptions, places: tuple[Place, ...]
) -> list[Remark]:
    failures = []
    for check in (_shares, _hidden_errors, _empty_agreement, _steps, _loops, _episode_errors):
        for rule, message in check(report, options):
            failures.append(Remark("fail", rule, message, places))
    if failures:
        # The evidence is the same for all, so only the last carries it.
        evidence = worst_episodes(report.episodes, report._source.evidence)
        failures[-1] = replace(failures[-1], detail=evidence, advice=tuple(advice(report)))
    return failures


def _unseen_episodes(flaws: EpisodeFlaws, options: ReplayOptions) -> Iterator[str]:
    """Why a limit that is set cannot be checked."""
    need_benchmark = {options.max_error, options.max_episode_error, options.max_incoherence}
    need_replays = {options.max_disagreement, options.max_incoherence}
    if need_benchmark != {None} and (episodes := flaws.having("unjudged")):
        yield (
            f"error and incoherence are unknown, as there is no benchmark for {episodes}; "
            'give `expected`, or judge each replay by the others with the benchmark "majority"'
        )
    if need_replays != {None} and (episodes := flaws.having("run once")):
        yield f"disagreement needs at least 2 replays, and there is 1 of {episodes}; raise k"


def _unseen_traces(metrics: Metrics, options: ReplayOptions) -> Iterator[str]:
    """Why a limit on traces that is set cannot be checked."""
    if options.max_steps is None and options.max_stuck is None:
        return
    unknown = "steps and loops are unknown, as"
    if metrics.most_steps is None:
        yield f"{unknown} no replay has a trace; have the agent return Traced(answer, trace)"
    elif untraced := metrics._totals.traces["untraced"]:
        yield (
            f"{unknown} {count(untraced, 'replay has', 'replays have')} no trace; "
            "have the agent always return Traced(answer, trace), and start a resumed run afresh"
        )
    elif not metrics.most_steps:
        yield f"{unknown} no trace holds a tool call; give Traced all of the agent's messages"


def _shares(report: "ReplayReport", options: ReplayOptions) -> _Breaches:
    for name in (*METRICS, "abstention"):
        share, limit = report._shares[name], getattr(options, f"max_{name}")
        if limit is not None and share and share > limit:
            yield name, f"{named_share(report, options, name)} is {_over(limit)}"


def _hidden_errors(report: "ReplayReport", options: ReplayOptions) -> _Breaches:
    """Fail an error rate that is within its limit, but hides crashes or lacks the confidence."""
    limit = options.max_error
    error = report._shares["error"]
    if limit is None or (error or 0) > limit:
        return
    # An episode that only crashes is one decision, and a long one that goes well is many.
    crashed = Fraction(report.crashes, report.replay_count)
    if crashed > limit:
        yield "error", f"{share_text(crashed, limit)} of the replays crashed, {_over(limit)}"
    if not options.confidence or error is None:
        return
    _, bound = report._totals.interval(error, options.confidence)
    if exact(bound) > limit:
        percent = float(options.confidence * 100)
        message = (
            f"error is {share_text(error, limit)}, but at {percent:g}% confidence may be up to "
            f"{share_text(bound, limit)}, {_over(limit)}; more replays narrow that"
        )
        yield "error", message


def _empty_agreement(report: "ReplayReport", options: ReplayOptions) -> _Breaches:
    """Fail replays that agree perfectly only because they all crash, or all abstain."""
    having = report._flaws.having
    if options.max_error is None and having("crashed"):
        yield "error", f"every replay of {having('crashed')} raised an exception"
    compared_any = any(decision.answers > 1 for decision in report._totals.decisions)
    if report.disagreement is None:
        yield "abstention", "every replay abstained, so nothing was measured"
    elif options.max_episode_error is not None and having("silent"):
        yield "episode-error", f"every replay of {having('silent')} abstained"
    # Single replays are reported as something that cannot be checked.
    elif options.max_disagreement is not None and not (compared_any or having("run once")):
        yield "abstention", "no decision has two answers to compare"


def _steps(report: "ReplayReport", options: ReplayOptions) -> _Breaches:
    limit = options.max_steps
    if limit is None or report.most_steps is None or report.most_steps <= limit:
        return
    names = []
    for result in sorted(report.episodes, key=lambda result: -(result.most_steps or 0)):
        if result._longest and (result.most_steps or 0) > limit:
            names.append(f"{name_of(result)} took {result.most_steps:,} {_at(result._longest)}")
    message = f"a replay took {count(report.most_steps, 'step')}, over the limit of {limit:,}"
    yield "steps", message + _naming(names, len(names))


def _loops(report: "ReplayReport", options: ReplayOptions) -> _Breaches:
    # With no limit of its own, only a loop fails here: a crash is held to the limit on error.
    if options.max_stuck is None and not report._totals.traces["looped"]:
        return
    limit = options.max_stuck or Fraction(0)
    stuck = report._shares["stuck"] or 0
    if stuck <= limit:
        return
    names = []
    for result in report.episodes:
        if looped := result._first_loop:
            names.append(f"{name_of(result)} has {looped.trace_loop} {_at(looped)}")
        elif result._traces["lost"]:
            names.append(f"{name_of(result)} raised an exception, so left no trace")
    message = f"{share_text(stuck, limit)} of the replays are stuck, {_over(limit)}"
    yield "stuck", message + _naming(names, len(names))


def _episode_errors(report: "ReplayReport", options: ReplayOptions) -> _Breaches:
    limit = options.max_episode_error
    if limit is None:
        return
    names = []
    for result in report.episodes:
        error = result._shares["error"] or 0
        if error > limit:
            names.append(f"{name_of(result)} {share_text(error, limit)}")
    over = sum(times for error, times in report._flaws.errors.items() if error > limit)
    if over:
        subject = count(over, "episode has", "episodes have")
        yield "episode-error", f"{subject} an error {_over(limit)}{_naming(names, over)}"


def _at(replay: Counted) -> str:
    seed = "" if replay.seed is None else f", seed {replay.seed}"
    return f"(replay {replay.replay}{seed})"


def _naming(names: list[str], total: int) -> str:
    names = names[:_NAMED]
    rest = f"; and {total - len(names):,} more" if total > len(names) else ""
    return f": {'; '.join(names)}{rest}" if names else ""


def _over(limit: Fraction) -> str:
    return f"over the limit of {limit_figure(limit)}"
