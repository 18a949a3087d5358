"""Finding the places in a recorded run at which it makes no progress."""

from collections.abc import Sequence
from typing import NamedTuple

from pytest_gates.core.config.tables import StagnationOptions
from pytest_gates.loop.outputs import Normaliser
from pytest_gates.loop.patterns import Pattern
from pytest_gates.loop.traces.judging.likeness import say_the_same, words_in
from pytest_gates.loop.traces.judging.moves import Move, moves_of
from pytest_gates.loop.traces.judging.signs import Effect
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
    spin, cycle = _first_spin(moves, options), _first_cycle(moves, options)
    if not (spin or cycle):
        spin = _first_stall(moves, options.repeats + _EXTRA_TRIES)

    loops = []
    for pattern, shown in ((Pattern.SPINNING, spin), (Pattern.OSCILLATION, cycle)):
        if shown:
            loops.append(Loop(pattern, [move.number for move in shown]))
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


def _first_spin(moves: list[Move], options: StagnationOptions) -> list[Move]:
    """The first step to repeat often enough within the window, with no progress in between."""
    repeats, window = options.repeats, options.window
    streaks: dict[object, list[int]] = {}
    for position, move in enumerate(moves):
        streak = streaks.setdefault(move.kind, [])
        if streak and not move.follows_in_vain(moves[streak[-1]]):
            streak.clear()
        streak.append(position)
        if len(streak) < repeats or position - streak[-repeats] >= window:
            continue
        if not move.was_waiting(is_brief=len(streak) < window):
            return [moves[repeat] for repeat in streak[-repeats:]]
    return []


def _first_cycle(moves: list[Move], options: StagnationOptions) -> list[Move]:
    """The cycle that is complete first. A longer one than these is found as a stall."""
    # For each length, how many steps in a row have equalled the step one turn before them.
    streaks: dict[int, int] = {}
    for end, move in enumerate(moves, 1):
        for length in range(2, min(options.max_cycle_length + 1, end)):
            is_repeat = move.repeats(moves[end - 1 - length])
            streaks[length] = streaks.get(length, 0) + 1 if is_repeat else 0
            turns = 1 + streaks[length] // length
            if turns >= options.cycles and _goes_round(
                moves[end - length : end], turns < options.window
            ):
                return moves[end - length * options.cycles : end]
    return []


def _goes_round(turn: list[Move], is_brief: bool) -> bool:
    # A turn of steps that are all alike is spinning, not a cycle.
    is_varied = len({move.kind for move in turn}) > 1
    return is_varied and not any(move.was_waiting(is_brief=is_brief) for move in turn)


def _first_stall(moves: list[Move], length: int) -> list[Move]:
    """The first point at which the steps in vain, of any kind, lead the others by so many."""
    stall: list[Move] = []
    used: set[object] = set()
    for move in moves:
        step = move.step
        is_new_edit = move.effect is Effect.EDITS and not move.failed and move.call not in used
        is_new_tool = step.tool not in used
        used.update([move.call, step.tool])
        # A thought or a new edit shows its worth only in what is seen next.
        if move.effect is Effect.THINKS or is_new_edit:
            continue

        # Calls that were made together are one try.
        is_same_try = stall and step.batch is not None and step.batch == stall[-1].step.batch
        if move.made_progress or is_new_tool or step.result is None:
            del stall[-1:]  # Not all of it: a loop may stumble on something new.
        elif not (is_same_try or move.was_waiting()):
            stall.append(move)
        if len(stall) == length:
            return stall
    return []
