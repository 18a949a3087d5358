"""Finding the places in a recorded run at which it makes no progress."""

from collections.abc import Sequence
from typing import NamedTuple

from pytest_gates.core.config.tables import StagnationOptions
from pytest_gates.loop.outputs import Normaliser, as_text
from pytest_gates.loop.patterns import Pattern
from pytest_gates.loop.traces.judging.likeness import say_the_same, words_in
from pytest_gates.loop.traces.judging.moves import Move, moves_of
from pytest_gates.loop.traces.judging.signs import LOOKING, Effect, says_not_done
from pytest_gates.loop.traces.trace import TraceStep

# Trying something else is weaker evidence than trying the same, so it takes more than `repeats`.
_EXTRA_TRIES = 3


class Loop(NamedTuple):
    """The steps that show a pattern. They count from 1, and the last one completes it."""

    pattern: Pattern
    steps: Sequence[int]


def search(
    steps: Sequence[TraceStep], options: StagnationOptions, normalise: Normaliser | None = None
) -> list[Loop]:
    """The first place at which each pattern holds, the earliest first."""
    moves = moves_of(steps, options, normalise)
    hindsight = _Hindsight(moves, options.window)
    spin = _first_spin(moves, options, hindsight)
    cycle = _first_cycle(moves, options, hindsight)
    if not (spin or cycle):
        spin = _first_stall(moves, options.repeats + _EXTRA_TRIES, hindsight)
    found = {Pattern.SPINNING: spin, Pattern.OSCILLATION: cycle}
    loops = [Loop(pattern, _numbers(shown)) for pattern, shown in found.items() if shown]
    return sorted(loops, key=lambda loop: loop.steps[-1])


def repeated_messages(messages: Sequence[TraceStep], repeats: int) -> list[int]:
    """The first few messages in a row that say the same, with no step and no user between them."""
    first = 0
    for position, message in enumerate(messages):
        start = messages[first]
        is_same = say_the_same(words_in(start.result), words_in(message.result), failed=False)
        if not is_same or (start.batch, start.turn) != (message.batch, message.turn):
            first = position
        if position - first + 1 == repeats:
            return list(range(first + 1, position + 2))
    return []


class _Hindsight:
    """Tells a wait from a loop, by the next other result of its call, and the next progress."""

    def __init__(self, moves: list[Move], window: int) -> None:
        self._window = window
        self._other_result: dict[int, Move | None] = {}
        self._first_with_news: dict[int, Move] = {}
        next_of_call: dict[int, Move] = {}
        for move in reversed(moves):
            later = next_of_call.get(move.call)
            if later and later.result == move.result:
                later = self._other_result[later.number]
            self._other_result[move.number] = later
            self._first_with_news[move.news] = next_of_call[move.call] = move

    def was_waiting(self, move: Move, times: int) -> bool:
        """Whether a move that has come so many times without progress got somewhere after all."""
        is_wait = move.effect is Effect.WAITS or says_not_done(as_text(move.step.result))
        later = self._other_result[move.number]
        if later and (is_wait or _moved_by_itself(move, later)):
            return True

        progress = self._first_with_news.get(move.news + 1)
        if move.failed or progress is None:
            return False
        # The end of a job may be seen by another call than the one that waited for it.
        if is_wait and progress.effect in (Effect.WAITS, *LOOKING) and not progress.failed:
            return True
        return (is_wait or move.effect is Effect.PRESSES) and times < self._window


def _numbers(moves: list[Move]) -> list[int]:
    return [move.number for move in moves]


def _first_spin(moves: list[Move], options: StagnationOptions, hindsight: _Hindsight) -> list[Move]:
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


def _first_cycle(
    moves: list[Move], options: StagnationOptions, hindsight: _Hindsight
) -> list[Move]:
    """The cycle that is complete first. A longer one than these is found as a stall."""
    longest = min(options.max_cycle_length, len(moves) // options.cycles)
    cycles = [
        _first_cycle_of(length, moves, options.cycles, hindsight)
        for length in range(2, longest + 1)
    ]
    return min(filter(None, cycles), key=lambda cycle: cycle[-1].number, default=[])


def _first_cycle_of(
    length: int, moves: list[Move], turns: int, hindsight: _Hindsight
) -> list[Move]:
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


def _first_stall(moves: list[Move], length: int, hindsight: _Hindsight) -> list[Move]:
    """The first point at which the steps in vain, of any kind, lead the others by so many."""
    stall: list[Move] = []
    made: set[int] = set()
    for move in moves:
        is_first_time = move.call not in made
        made.add(move.call)
        # A thought or a new edit shows its worth only in what is seen next.
        is_an_edit = move.effect is Effect.EDITS and not move.failed
        if move.effect is Effect.THINKS or (is_an_edit and is_first_time):
            continue
        if not move.is_in_vain:
            del stall[-1:]  # Not all of it: a loop may stumble on something new.
        # Calls that were made together are one try.
        elif not (stall and move.was_made_with(stall[-1])) and not hindsight.was_waiting(move, 1):
            stall.append(move)
        if len(stall) == length:
            return stall
    return []


def _moved_by_itself(move: Move, later: Move) -> bool:
    if later.changes != move.changes:
        return False
    if not move.failed:
        return True
    # Time mends no bad edit, and a failure that ended once the user stepped in was not waited out.
    return (
        move.effect is not Effect.EDITS and not later.failed and later.step.turn == move.step.turn
    )
