"""From the replays of one episode to counts for each of its decisions, and their exact shares.

The replays form a table, with a row for each distinct trajectory and a column for each decision.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from math import fsum, log2
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

from pytest_gates.replay.records import ENDED, RIGHT, Counted, Mark, is_stand_in

COHERENT = "coherent"
INCOHERENT = "incoherent"
_SHOWN_ACTIONS = 5

# An episode's id, family, agent type and features.
EpisodeNames = tuple[str, str, str, Mapping[str, Any]]
# The replays that took one trajectory.
_Row = list[Counted]


class Shares(NamedTuple):
    """The three main metrics as exact fractions. None is unknown."""

    disagreement: Fraction | None
    error: Fraction | None
    incoherence: Fraction | None

    @property
    def kind(self) -> str | None:
        """How an episode with these shares fails, if it does."""
        if not self.error:
            return None
        is_scattered = self.incoherence and 2 * self.incoherence >= 1
        return INCOHERENT if is_scattered else COHERENT


class Decision(NamedTuple):
    """What the replays of an episode did at one step, as counts.

    `misses` is None without a benchmark. `squares` sums each action's count squared.
    """

    answers: int
    commonest: int
    misses: int | None
    squares: int
    entropy: float
    abstained: int

    @property
    def is_notable(self) -> bool:
        return bool(self.misses or self.abstained or self.commonest < self.answers)


class Example(NamedTuple):
    """The first replay that went wrong or its own way, and the step where it did.

    `actions` is what all did there: each label, how many gave it, and whether it is right.
    """

    replay: int
    seed: int | None
    step: int
    actions: tuple[tuple[str, int, bool | None], ...]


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
    _shares: Shares = field(repr=False)
    _traces: Counter[str] = field(repr=False, compare=False)
    _longest: Counted | None = field(repr=False)
    _first_loop: Counted | None = field(repr=False)
    _decisions: tuple[Decision, ...] = field(repr=False)
    _example: Example | None = field(repr=False)


def measure_episode(names: EpisodeNames, replays: list[Counted], majority: bool) -> EpisodeResult:
    """The episode's metrics. With `majority`, unjudged replays judge each other."""
    by_trajectory = defaultdict(list)
    for replay in replays:
        by_trajectory[replay.trajectory].append(replay)
    rows = list(by_trajectory.values())

    columns = _judged_alike(_columns([row[0] for row in rows]))
    if majority and len(replays) > 1:
        columns = [_by_majority(column, rows) for column in columns]
    decisions = tuple([_count_decision(column, rows) for column in columns])
    exact = episode_shares(decisions)

    traces = Counter(map(attrgetter("trace_state"), replays))
    traced = [replay for replay in replays if replay.trace_steps is not None]
    traced.sort(key=attrgetter("replay"))
    longest = max(traced, key=attrgetter("trace_steps"), default=None)
    return EpisodeResult(
        *names,
        replays=len(replays),
        passes=_passes(columns, rows),
        crashes=sum(map(attrgetter("crashed"), replays)),
        disagreement=as_float(exact.disagreement),
        error=as_float(exact.error),
        incoherence=as_float(exact.incoherence),
        kind=exact.kind,
        stuck=as_float(stuck_share(traces)),
        most_steps=longest.trace_steps if longest else None,
        _shares=exact,
        _traces=traces,
        _longest=longest,
        _first_loop=next(filter(attrgetter("trace_loop"), traced), None),
        _decisions=decisions,
        _example=_example(columns, rows, decisions),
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
        dissent = Fraction(times * (decision.answers - decision.commonest), decision.answers)
        answered += times
        scattered += dissent
        if decision.misses is not None:
            judged += times
            judged_scattered += dissent
            missed += Fraction(times * decision.misses, decision.answers)
    disagreement = scattered / answered if answered else None
    if not judged:
        return Shares(disagreement, None, None)
    # Right actions count as one, so D is never above E, and E = 0 needs no epsilon.
    incoherence = judged_scattered / missed if missed else Fraction(0)
    return Shares(disagreement, missed / judged, incoherence)


def as_float(share: Fraction | None) -> float | None:
    return None if share is None else float(share)


def _columns(trajectories: list[Counted]) -> list[list[Mark]]:
    """For each decision, what each trajectory did."""
    length = max([len(one.marks) or 1 for one in trajectories])
    stated = [one.expected_steps for one in trajectories if one.expected_steps is not None]
    if stated:
        # Running on is one decision, or a runaway replay would give all others many right ones.
        length = max(stated) + (length > max(stated))
    return [[_mark_at(one, index) for one in trajectories] for index in range(length)]


def _judged_alike(columns: list[list[Mark]]) -> list[list[Mark]]:
    """Make sure that either all answers in a column are judged, or none."""
    judged = list(filter(None, map(_completed, columns)))
    if len(judged) == len(columns):
        return judged
    # A log that judges only some answers says nothing safe about the error rate.
    return [[(action, None) for action, _ in column] for column in columns]


def _mark_at(replay: Counted, index: int) -> Mark:
    """What a trajectory did at a step, also beyond its end."""
    marks, crashed, expected_steps, *_ = replay
    if index < len(marks):
        return marks[index]
    last_action = marks[-1][0] if marks else ENDED
    if crashed or last_action is None:
        return last_action, None  # A crash or an abstention lasts.
    if expected_steps is None:
        return ENDED, None
    return ENDED, index >= expected_steps


def _completed(column: list[Mark]) -> list[Mark] | None:
    """Give every answer a verdict if any has one. None if that cannot be done."""
    known = {action: verdict for action, verdict in column if verdict is not None}
    if not known:
        return column
    completed: list[Mark] = []
    for action, verdict in column:
        if verdict is None:
            verdict = known.get(action)
        if verdict is None:
            if action is not None and not is_stand_in(action):
                return None
            verdict = False
        completed.append((action, verdict))
    return completed


def _by_majority(column: list[Mark], rows: list[_Row]) -> list[Mark]:
    """Judge an unjudged column: each replay by the others.

    An action is among the commonest of the others only if it is the sole commonest of all, and
    has more than one vote.
    """
    if _is_judged(column):
        return column
    votes: Counter[str | None] = Counter()
    for (action, _), row in zip(column, rows, strict=True):
        if action is not None and not row[0].crashed:
            votes[action] += len(row)
    runner_up = sorted([1, 1, *votes.values()])[-2]
    return [(action, votes[action] > runner_up) for action, _ in column]


def _is_judged(column: list[Mark]) -> bool:
    _, first_verdict = column[0]
    return first_verdict is not None


def _count_decision(column: list[Mark], rows: list[_Row]) -> Decision:
    counts: defaultdict[str | None, int] = defaultdict(int)
    for (action, verdict), row in zip(column, rows, strict=True):
        counts[RIGHT if verdict and action else action] += len(row)
    abstained = counts.pop(None, 0)
    answers = sum(counts.values())
    misses = answers - counts.get(RIGHT, 0) if _is_judged(column) else None
    # Lists, not generators, for speed: this runs for every decision of a log.
    entropy = fsum([times / answers * log2(answers / times) for times in counts.values()])
    squares = sum([times * times for times in counts.values()])
    return Decision(answers, max(counts.values(), default=0), misses, squares, entropy, abstained)


def _passes(columns: list[list[Mark]], rows: list[_Row]) -> int | None:
    """How many replays answered at every step, and never wrongly. None without a benchmark."""
    if not any(map(_is_judged, columns)):
        return None
    passes = 0
    for row, *marks in zip(rows, *columns, strict=True):
        if all(action and verdict is not False for action, verdict in marks):
            passes += len(row)
    return passes


def _example(
    columns: list[list[Mark]], rows: list[_Row], decisions: tuple[Decision, ...]
) -> Example | None:
    step = next((step for step, decision in enumerate(decisions) if decision.is_notable), None)
    if step is None:
        return None
    takers: defaultdict[Mark, _Row] = defaultdict(list)
    for mark, row in zip(columns[step], rows, strict=True):
        takers[mark] += row
    candidates = []
    actions = []
    for mark in sorted(takers, key=lambda mark: (-len(takers[mark]), str(mark))):
        action, verdict = mark
        times = len(takers[mark])
        first = min(takers[mark], key=attrgetter("replay"))
        # Wrong goes before unjudged before right, and among the unjudged, rare before common.
        dullness = (verdict is True, times if action and verdict is None else 0)
        candidates.append((dullness, first.replay, first.seed))
        actions.append((action or "<abstained>", times, verdict))
    _, replay, seed = min(candidates, key=itemgetter(0, 1))
    return Example(replay, seed, step, tuple(actions[:_SHOWN_ACTIONS]))
