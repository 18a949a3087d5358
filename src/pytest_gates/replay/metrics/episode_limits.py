"""The limits whose failures name episodes: on each one's error, and on the replays' traces."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

from pytest_gates.core.config.tables import ReplayOptions
from pytest_gates.core.exact import limit_figure
from pytest_gates.core.words import count
from pytest_gates.replay.metrics.decisions import episode_shares
from pytest_gates.replay.metrics.tally import EpisodeResult
from pytest_gates.replay.metrics.trace_counts import TraceCounts
from pytest_gates.replay.metrics.wording import name_of, share_text

_NAMED = 10


def episode_breaches(
    errors: Mapping[Fraction, int], episodes: Sequence[EpisodeResult], limit: Fraction | None
) -> Iterator[tuple[str, str]]:
    """`errors` counts all episodes by their error, where `episodes` may list only the worst."""
    if limit is None:
        return
    over = sum(times for error, times in errors.items() if error > limit)
    if not over:
        return
    listed = [(result, episode_shares(result._decisions).error) for result in episodes[:_NAMED]]
    names = [
        f"{name_of(result)} {share_text(error, limit)}"
        for result, error in listed
        if error is not None and error > limit
    ]
    subject = count(over, "episode has", "episodes have")
    message = f"{subject} an error over the limit of {limit_figure(limit)}"
    yield "episode-error", message + _naming(names, over)


def step_breaches(
    traces: TraceCounts, episodes: Sequence[EpisodeResult], limit: int | None
) -> Iterator[tuple[str, str]]:
    if limit is None or traces.most_steps <= limit:
        return
    over = [result for result in episodes if result._traces.most_steps > limit]
    over.sort(key=lambda result: -result._traces.most_steps)
    names = [f"{name_of(result)} {result._longest}" for result in over]
    message = f"a replay took {count(traces.most_steps, 'step')}, over the limit of {limit:,}"
    yield "steps", message + _naming(names, len(names))


def stuck_breaches(
    traces: TraceCounts, episodes: Sequence[EpisodeResult], limit: Fraction | None
) -> Iterator[tuple[str, str]]:
    if limit is None or traces.stuck is None or traces.stuck <= limit:
        return
    names = [
        f"{name_of(result)} {result._first_loop or 'raised an exception, so left no trace'}"
        for result in episodes
        if result._traces.looped or result._traces.crashed
    ]
    share = share_text(traces.stuck, limit)
    message = f"{share} of the replays are stuck, over the limit of {limit_figure(limit)}"
    yield "stuck", message + _naming(names, len(names))


def unseen_traces(traces: TraceCounts, options: ReplayOptions) -> Iterator[str]:
    """Why a limit on traces that is set cannot be checked."""
    if options.max_steps is None and options.max_stuck is None:
        return
    unknown = "steps and loops are unknown, as"
    if not traces.traced:
        yield f"{unknown} no replay has a trace; have the agent return Traced(answer, trace)"
    elif traces.missing:
        yield (
            f"{unknown} {count(traces.missing, 'replay has', 'replays have')} no trace; "
            "have the agent always return Traced(answer, trace), and start a resumed run afresh"
        )
    elif not traces.most_steps:
        yield f"{unknown} no trace holds a tool call; give Traced all of the agent's messages"


def _naming(names: Sequence[str], total: int) -> str:
    shown = list(names[:_NAMED])
    if not shown:
        return ""
    if total > len(shown):
        shown.append(f"and {total - len(shown):,} more")
    return ": " + "; ".join(shown)
