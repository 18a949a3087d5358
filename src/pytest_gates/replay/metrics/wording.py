"""Metrics and failing episodes in words."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction

from pytest_gates.core.config.tables import ReplayOptions
from pytest_gates.core.exact import Number, figure
from pytest_gates.core.words import count, excerpt
from pytest_gates.replay.episodes import DEFAULT_GROUP
from pytest_gates.replay.metrics.episode import METRICS, EpisodeResult
from pytest_gates.replay.metrics.totals import Metrics
from pytest_gates.replay.records import NO_REPLAY

Evidence = Callable[[EpisodeResult], Iterable[str]]

_SHOWN_EPISODES = 5


def headline(metrics: Metrics, options: ReplayOptions) -> str:
    figures = [named_share(metrics, options, name) for name in METRICS]
    if metrics.most_steps is not None:
        figures += [
            named_share(metrics, options, "stuck"),
            f"up to {count(metrics.most_steps, 'step')}",
        ]
    size = f"{count(metrics.episode_count, 'episode')}, {count(metrics.replay_count, 'replay')}"
    return f"{', '.join(figures)}; {size}"


def named_share(metrics: Metrics, options: ReplayOptions, name: str) -> str:
    return f"{name} {share_text(metrics._shares[name], getattr(options, f'max_{name}'))}"


def share_text(share: Number | None, limit: Fraction | None = None) -> str:
    """A share as a figure that does not round to 0, to 1 or across its limit."""
    return "unknown" if share is None else figure(share, 0, 1, limit or 0, digits=3)


def shown(text: str) -> str:
    """A user's id or action, masked and short enough for a message."""
    return excerpt(text, 60)


def episode_name(agent_type: str, episode: str) -> str:
    if agent_type == DEFAULT_GROUP:
        return shown(episode)
    return f"{shown(episode)} ({shown(agent_type)})"


def name_of(result: EpisodeResult) -> str:
    return episode_name(result.agent_type, result.episode)


def worst_episodes(episodes: Sequence[EpisodeResult], evidence: Evidence) -> tuple[str, ...]:
    """Lines on the first few episodes that went wrong, each with its evidence below it."""
    notable = [result for result in episodes if result._example or result.crashes]
    lines = []
    for result in notable[:_SHOWN_EPISODES]:
        kind = f"{result.kind}, " if result.kind else ""
        figures = f"E {share_text(result.error)}, D {share_text(result.disagreement)}"
        actions = f"; {actions_text(result)}" if result._example else ""
        lines.append(f"{name_of(result)}: {kind}{figures}{actions}")
        lines += [f"  {text}" for text in evidence(result)]
    return tuple(lines)


def seed_to_rerun(result: EpisodeResult) -> Iterator[str]:
    """The evidence where the agent is not at hand."""
    if example := result._example:
        hints = [] if example.replay == NO_REPLAY else [f"see replay {example.replay}"]
        if example.seed is not None:
            hints.append(f"rerun it with k=1, seed={example.seed}")
        if hints:
            yield "; ".join(hints)


def actions_text(result: EpisodeResult) -> str:
    """What the replays did at the first step where one went wrong or its own way."""
    example = result._example
    if example is None:
        return ""
    parts = []
    for (action, right), times in example.actions:
        part = f"{times} x {shown(action or '<abstained>')}"
        parts.append(f"{part} (right)" if right else part)
    step = f"step {example.step + 1}: " if len(result._decisions) > 1 else ""
    return step + ", ".join(parts)


def advice(metrics: Metrics) -> Iterator[str]:
    """What to try next, for each kind of failure that occurred."""
    if metrics.crashes:
        yield f"{count(metrics.crashes, 'replay')} raised an exception or timed out: start there."
    remedies = (
        (metrics.coherent, "the same way again and again (coherent): fix the prompt or the tools."),
        (metrics.incoherent, "in scattered ways (incoherent): reduce the variance."),
    )
    for number, remedy in remedies:
        if number and metrics.crashes < metrics.replay_count:
            yield f"{count(number, 'episode fails', 'episodes fail')} {remedy}"
