"""From the replays of one episode to counts for each of its decisions, and their exact shares.

The replays form a table, with a row for each replay and a column for each decision.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from operator import attrgetter
from typing import Any, NamedTuple

from pytest_gates.replay.records import ENDED, RIGHT, Counted, Mark, is_stand_in

COHERENT = "coherent"
INCOHERENT = "incoherent"
METRICS = ("error", "disagreement", "incoherence")
_SHOWN_ACTIONS = 5

# An episode's id, family, agent type and features.
EpisodeNames = tuple[str, str, str, Mapping[str, Any]]
# Metrics by name, as the exact fractions that limits are held against. None is unknown.
Shares = dict[str, Fraction | None]
_Column = list[Mark]


class Decision(NamedTuple):
    """What the replays of an episode did at one step, as counts.

    `counts` has how often each action was taken, the commonest first. `misses` is None without a
    benchmark.
    """

    answers: int
    counts: tuple[int, ...]
    misses: int | None
    abstained: int

    @property
    def is_notable(self) -> bool:
        return bool(self.misses or self.abstained or len(self.counts) > 1)


class Example(NamedTuple):
    """The first replay that went wrong or its own way, and the step where it did.

    `actions` is what the replays did there most often, and how many did each.
    """

    replay: int
    seed: int | None
    step: int
    actions: tuple[tuple[Mark, int], ...]


@dataclass(frozen=True)
class EpisodeResult:
    """The metrics of one episode under one agent type.

    `passes`, `error` and `incoherence` are None without a benchmark, and `stuck` and `most_steps`
    without a trace.
    """

    episode: str
    family: str
    agent_type: str
    features: Mapping[str, Any]
    replays: int
    passes: int | None
    crashes: int
    disagreement: float | None
    error: float | None
    incoherence: float | None
    kind: str | None
    stuck: float | None
    most_steps: int | None
    _shares: Shares = field(repr=False, compare=False)
    _traces: Counter[str] = field(repr=False, compare=False)
    _longest: Counted | None = field(repr=False)
    _first_loop: Counted | None = field(repr=False)
    _decisions: tuple[Decision, ...] = field(repr=False)
    _example: Example | None = field(repr=False)


def measure_episode(names: EpisodeNames, replays: list[Counted], majority: bool) -> EpisodeResult:
    """The metrics of replays in their order. With `majority`, unjudged replays judge each other."""
    columns = _judged_alike(_columns(replays))
    if majority and len(replays) > 1:
        columns = [_by_majority(column, replays) for column in columns]
    decisions = tuple(map(_count_decision, columns))

    traces = Counter(map(attrgetter("trace_state"), replays))
    traced = [replay for replay in replays if replay.trace_steps is not None]
    longest = max(traced, key=attrgetter("trace_steps"), default=None)
    exact = episode_shares(decisions) | {"stuck": stuck_share(traces)}
    return EpisodeResult(
        *names,
        replays=len(replays),
        passes=_passes(columns),
        crashes=sum(map(attrgetter("crashed"), replays)),
        **as_floats(exact),
        kind=_kind(exact),
        most_steps=longest.trace_steps if longest else None,
        _shares=exact,
        _traces=traces,
        _longest=longest,
        _first_loop=next(filter(attrgetter("trace_loop"), traced), None),
        _decisions=decisions,
        _example=_example(columns, replays, decisions),
    )


def stuck_share(traces: Counter[str]) -> Fraction | None:
    """The share of replays that are stuck, from how many have each `trace_state`.

    A crash counts as stuck, since a loop often ends in a time-out or a recursion limit.
    """
    if "looped" not in traces and "clean" not in traces:
        return None
    stuck = traces["looped"] + traces["lost"]
    return Fraction(stuck, stuck + traces["clean"])


@lru_cache(maxsize=1024)
def episode_shares(decisions: tuple[Decision, ...]) -> Shares:
    """The shares of one episode. Cached: most have the same counts, and fractions are slow."""
    return shares(Counter(decisions))


def shares(decisions: Mapping[Decision, int]) -> Shares:
    """Mean D, mean E, and the sum of D over the sum of E, from how often each decision occurred."""
    answered = judged = 0
    scattered = judged_scattered = missed = Fraction(0)
    for decision, times in decisions.items():
        if not decision.answers:
            continue
        dissent = Fraction(times * (decision.answers - decision.counts[0]), decision.answers)
        answered += times
        scattered += dissent
        if decision.misses is not None:
            judged += times
            judged_scattered += dissent
            missed += Fraction(times * decision.misses, decision.answers)
    return {
        "disagreement": scattered / answered if answered else None,
        "error": missed / judged if judged else None,
        # Right actions count as one, so D is never above E, and is 0 where E is.
        "incoherence": judged_scattered / (missed or 1) if judged else None,
    }


def as_floats(exact: Shares) -> dict[str, Any]:
    """The shares as the fields of a report."""
    return {name: None if share is None else float(share) for name, share in exact.items()}


def _kind(exact: Shares) -> str | None:
    """How an episode with these shares fails, if it does."""
    if not exact["error"]:
        return None
    return INCOHERENT if (exact["incoherence"] or 0) >= 0.5 else COHERENT


def _columns(replays: list[Counted]) -> list[_Column]:
    """For each decision, what each replay did."""
    length = max([len(one.marks) or 1 for one in replays])
    stated = [one.expected_steps for one in replays if one.expected_steps is not None]
    if stated:
        # Running on is one decision, or a runaway replay would give all others many right ones.
        length = max(stated) + (length > max(stated))
    return [[_mark_at(one, index) for one in replays] for index in range(length)]


def _judged_alike(columns: list[_Column]) -> list[_Column]:
    """Make sure that either all answers in a column are judged, or none."""
    judged = list(map(_completed, columns))
    if all(judged):
        return judged
    # A log that judges only some answers says nothing safe about the error rate.
    return [[(action, None) for action, _ in column] for column in columns]


def _mark_at(replay: Counted, index: int) -> Mark:
    """What a replay did at a step, also beyond its end."""
    marks = replay.marks
    if index < len(marks):
        return marks[index]
    last_action = marks[-1][0] if marks else ENDED
    if replay.crashed or last_action is None:
        return last_action, None  # A crash or an abstention lasts.
    if replay.expected_steps is None:
        return ENDED, None
    return ENDED, index >= replay.expected_steps


def _completed(column: _Column) -> _Column:
    """Give every answer a verdict if any has one. Empty if that cannot be done."""
    known = {action: verdict for action, verdict in column if verdict is not None}
    if not known:
        return column
    completed: _Column = []
    for action, verdict in column:
        if verdict is None:
            verdict = known.get(action)
        if verdict is None:
            if action is not None and not is_stand_in(action):
                return []
            verdict = False
        completed.append((action, verdict))
    return completed


def _by_majority(column: _Column, replays: list[Counted]) -> _Column:
    """Judge an unjudged column: each replay by the others.

    An action is among the commonest of the others only if it is the sole commonest of all, and
    has more than one vote.
    """
    if _is_judged(column):
        return column
    votes: Counter[str | None] = Counter()
    for (action, _), replay in zip(column, replays, strict=True):
        if action is not None and not replay.crashed:
            votes[action] += 1
    runner_up = sorted([1, 1, *votes.values()])[-2]
    return [(action, votes[action] > runner_up) for action, _ in column]


def _is_judged(column: _Column) -> bool:
    _, first_verdict = column[0]
    return first_verdict is not None


def _count_decision(column: _Column) -> Decision:
    # A list, not a generator, for speed: this runs for every decision of a log.
    counts = Counter([RIGHT if verdict else action for action, verdict in column if action])
    answers = counts.total()
    return Decision(
        answers,
        counts=tuple(sorted(counts.values(), reverse=True)),
        misses=answers - counts[RIGHT] if _is_judged(column) else None,
        abstained=len(column) - answers,
    )


def _passes(columns: list[_Column]) -> int | None:
    """How many replays answered at every step, and never wrongly. None without a benchmark."""
    if not any(map(_is_judged, columns)):
        return None
    passes = 0
    for row, times in Counter(zip(*columns, strict=True)).items():
        if all(action and verdict is not False for action, verdict in row):
            passes += times
    return passes


def _example(
    columns: list[_Column], replays: list[Counted], decisions: tuple[Decision, ...]
) -> Example | None:
    step = next((step for step, decision in enumerate(decisions) if decision.is_notable), None)
    if step is None:
        return None
    times = Counter(columns[step])

    def dullness(mark: Mark) -> tuple[bool, int]:
        """Wrong goes before unjudged before right, and among the unjudged, rare before common."""
        action, verdict = mark
        return verdict is True, times[mark] if action and verdict is None else 0

    first = replays[columns[step].index(min(times, key=dullness))]
    actions = sorted(times.items(), key=lambda pair: (-pair[1], str(pair[0])))
    return Example(first.replay, first.seed, step, tuple(actions[:_SHOWN_ACTIONS]))
