"""Metrics and failing episodes in words."""

from collections.abc import Callable, Sequence
from fractions import Fraction

from pytest_gates.core.config.tables import ReplayOptions
from pytest_gates.core.exact import Number, figure
from pytest_gates.core.words import count, excerpt
from pytest_gates.replay.episodes import DEFAULT_GROUP
from pytest_gates.replay.metrics.tally import EpisodeResult
from pytest_gates.replay.metrics.totals import Metrics

Evidence = Callable[[EpisodeResult], list[str]]

_SHOWN_EPISODES = 5


def headline(metrics: Metrics, options: ReplayOptions) -> str:
    disagreement, error, incoherence = metrics._shares
    figures = [
        f"error {share_text(error, options.max_error)}",
        f"disagreement {share_text(disagreement, options.max_disagreement)}",
        f"incoherence {share_text(incoherence, options.max_incoherence)}",
    ]
    if metrics.most_steps is not None:
        figures.append(f"stuck {share_text(metrics._traces.stuck, options.max_stuck)}")
        figures.append(f"up to {count(metrics.most_steps, 'step')}")
    size = f"{count(metrics.episode_count, 'episode')}, {count(metrics.replay_count, 'replay')}"
    text = f"{', '.join(figures)}; {size}"
    return text if options.has_limit else f"{text}; no limit is set"


def share_text(share: Number | None, limit: Fraction | None = None) -> str:
    """A share as a figure that does not round to 0, to 1 or across its limit."""
    if share is None:
        return "unknown"
    boundaries: list[Number] = [0, 1]
    if limit is not None:
        boundaries.append(limit)
    return figure(share, *boundaries, digits=3)


def shown(text: str) -> str:
    """A user's id or action, masked and short enough for a message."""
    return excerpt(text, 60)


def episode_name(agent_type: str, episode: str) -> str:
    if agent_type == DEFAULT_GROUP:
        return shown(episode)
    return f"{shown(episode)} ({shown(agent_type)})"


def name_of(result: EpisodeResult) -> str:
    return episode_name(result.agent_type, result.episode)


def worst_episodes(episodes: Sequence[EpisodeResult], evidence: Evidence | None) -> tuple[str, ...]:
    """Lines on the first few episodes that went wrong, each with its evidence below it."""
    notable = [result for result in episodes if result._example or result.crashes]
    evidence = evidence or _seed_to_rerun
    lines = []
    for result in notable[:_SHOWN_EPISODES]:
        lines.append(_describe(result))
        lines += [f"  {text}" for text in evidence(result)]
    return tuple(lines)


def actions_text(result: EpisodeResult) -> str:
    """What the replays did at the first step where one went wrong or its own way."""
    example = result._example
    if example is None:
        return ""
    parts = []
    for action, times, right in example.actions:
        part = f"{times} x {shown(action)}"
        parts.append(f"{part} (right)" if right else part)
    text = ", ".join(parts)
    if len(result._decisions) > 1:
        return f"step {example.step + 1}: {text}"
    return text


def advice(metrics: Metrics) -> tuple[str, ...]:
    """What to try next, for each kind of failure that occurred."""
    crashes = f"{count(metrics.crashes, 'replay')} raised an exception or timed out: start there."
    if metrics.crashes == metrics.replay_count:
        return (crashes,)
    lines = [crashes] if metrics.crashes else []
    remedies = (
        (metrics.coherent, "the same way again and again (coherent): fix the prompt or the tools."),
        (metrics.incoherent, "in scattered ways (incoherent): reduce the variance."),
    )
    for number, remedy in remedies:
        if number:
            lines.append(f"{count(number, 'episode fails', 'episodes fail')} {remedy}")
    return tuple(lines)


def _describe(result: EpisodeResult) -> str:
    text = f"E {share_text(result.error)}, D {share_text(result.disagreement)}"
    if result.kind:
        text = f"{result.kind}, {text}"
    if result._example:
        text += f"; {actions_text(result)}"
    return f"{name_of(result)}: {text}"


def _seed_to_rerun(result: EpisodeResult) -> list[str]:
    example = result._example
    if example is None:
        return []
    line = f"see replay {example.replay}"
    if example.seed is not None:
        line += f"; rerun it with k=1, seed={example.seed}"
    return [line]
