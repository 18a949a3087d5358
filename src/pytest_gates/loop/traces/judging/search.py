"""Finding the places in a recorded run at which it makes no progress."""

from collections.abc import Sequence
from dataclasses import dataclass

from pytest_gates.core.config.tables import StagnationOptions
from pytest_gates.loop.outputs import Normaliser
from pytest_gates.loop.patterns import Pattern
from pytest_gates.loop.traces.judging.effects import Effect
from pytest_gates.loop.traces.judging.moves import Move, moves_of
from pytest_gates.loop.traces.judging.variations import first_variations
from pytest_gates.loop.traces.judging.waiting import Hindsight
from pytest_gates.loop.traces.steps import TraceStep

# Trying something else is weaker evidence than trying the same, so it takes more than `repeats`.
_EXTRA_VARIATIONS = 5
_EXTRA_FUTILE_CHECKS = 2


@dataclass(frozen=True)
class Loop:
    """The steps that show a pattern. They count from 1, and the last one completes it."""

    pattern: Pattern
    steps: Sequence[int]


@dataclass(frozen=True)
class Findings:
    """`futile_checks` are steps that failed alike though something was changed before each."""

    loops: Sequence[Loop]
    futile_checks: Sequence[int]


def search(
    steps: Sequence[TraceStep], options: StagnationOptions, normalise: Normaliser | None
) -> Findings:
    """The first place at which each pattern holds."""
    moves = moves_of(steps, options, normalise)
    hindsight = Hindsight(moves, options.window)
    spin = _first_spin(moves, options, hindsight) or first_variations(
        moves, options.repeats + _EXTRA_VARIATIONS, options.window
    )
    found = {Pattern.SPINNING: spin, Pattern.OSCILLATION: _first_cycle(moves, options, hindsight)}
    loops = [Loop(pattern, _numbers(shown)) for pattern, shown in found.items() if shown]
    futile = _first_futile_checks(moves, options.repeats + _EXTRA_FUTILE_CHECKS)
    return Findings(loops, _numbers(futile))


def _numbers(moves: list[Move]) -> list[int]:
    return [move.number for move in moves]


def _first_spin(moves: list[Move], options: StagnationOptions, hindsight: Hindsight) -> list[Move]:
    """The first step to repeat often enough within the window, with no progress in between."""
    streaks: dict[tuple[int, int], list[int]] = {}
    for position, move in enumerate(moves):
        streak = streaks.setdefault(move.kind, [])
        if streak and not move.follows_in_vain(moves[streak[-1]]):
            streak.clear()
        streak.append(position)
        if len(streak) < options.repeats or position - streak[-options.repeats] >= options.window:
            continue
        if not hindsight.was_waiting(move, len(streak)):
            return [moves[repeat] for repeat in streak[-options.repeats :]]
    return []


def _first_cycle(moves: list[Move], options: StagnationOptions, hindsight: Hindsight) -> list[Move]:
    """The cycle that is complete first, whatever its length."""
    longest = min(options.max_cycle_length, len(moves) // options.cycles)
    cycles = [
        _first_cycle_of(length, moves, options.cycles, hindsight)
        for length in range(2, longest + 1)
    ]
    return min(filter(None, cycles), key=lambda cycle: cycle[-1].number, default=[])


def _first_cycle_of(length: int, moves: list[Move], turns: int, hindsight: Hindsight) -> list[Move]:
    # A streak is a stretch of steps that equal the step one turn before them.
    streak = 0
    for position in range(length, len(moves)):
        streak = streak + 1 if moves[position].repeats(moves[position - length]) else 0
        if streak < length * (turns - 1):
            continue
        turn = moves[position + 1 - length : position + 1]
        # A turn of steps that are all alike is spinning, not a cycle.
        if len({move.kind for move in turn}) == 1:
            continue
        if not any(hindsight.was_waiting(move, 1 + streak // length) for move in turn):
            return moves[position + 1 - length * turns : position + 1]
    return []


def _first_futile_checks(moves: list[Move], times: int) -> list[Move]:
    checks: dict[int, list[Move]] = {}
    for move in moves:
        same = checks.setdefault(move.call, [])
        if same and same[-1].result != move.result:
            same.clear()
        is_failed_check = move.failed and move.effect is not Effect.SEARCHES
        if is_failed_check and (not same or same[-1].changes != move.changes):
            same.append(move)
        if len(same) == times:
            return same
    return []
