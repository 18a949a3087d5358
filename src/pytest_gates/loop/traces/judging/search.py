"""Finding the places in a recorded run at which it makes no progress."""

from collections.abc import Sequence
from typing import NamedTuple

from pytest_gates.core.config.tables import StagnationOptions
from pytest_gates.core.documents.json_reader import canonical
from pytest_gates.loop.outputs import Normaliser, as_text
from pytest_gates.loop.patterns import Pattern
from pytest_gates.loop.traces.judging.moves import Move, moves_of
from pytest_gates.loop.traces.judging.signs import LOOKING, Effect, says_not_done, says_nothing
from pytest_gates.loop.traces.trace import TraceStep

# Trying something else is weaker evidence than trying the same, so it takes more than `repeats`.
_EXTRA_VARIATIONS = 5
_EXTRA_FUTILE_CHECKS = 2
_MIN_LIKENESS = 0.4
_MAX_COMPARED = 1_000


class Loop(NamedTuple):
    """The steps that show a pattern. They count from 1, and the last one completes it."""

    pattern: Pattern
    steps: Sequence[int]


class Findings(NamedTuple):
    """`futile_checks` are steps that failed alike though something was changed before each."""

    loops: Sequence[Loop]
    futile_checks: Sequence[int]

    @property
    def first_loop(self) -> Loop | None:
        return min(self.loops, key=lambda loop: loop.steps[-1], default=None)


def search(
    steps: Sequence[TraceStep], options: StagnationOptions, normalise: Normaliser | None = None
) -> Findings:
    """The first place at which each pattern holds."""
    moves = moves_of(steps, options, normalise)
    hindsight = _Hindsight(moves, options.window)
    spin = _first_spin(moves, options, hindsight) or _first_variations(
        moves, options.repeats + _EXTRA_VARIATIONS, options.window
    )
    found = {Pattern.SPINNING: spin, Pattern.OSCILLATION: _first_cycle(moves, options, hindsight)}
    loops = [Loop(pattern, _numbers(shown)) for pattern, shown in found.items() if shown]
    futile = _first_futile_checks(moves, options.repeats + _EXTRA_FUTILE_CHECKS)
    return Findings(loops, _numbers(futile))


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
        return not move.failed and self._led_to_news(move, times, is_wait=is_wait)

    def _led_to_news(self, move: Move, times: int, *, is_wait: bool) -> bool:
        progress = self._first_with_news.get(move.news + 1)
        if progress is None:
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
    """The cycle that is complete first, whatever its length."""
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


def _first_variations(moves: list[Move], length: int, window: int) -> list[Move]:
    """The first string of this length. Calls that were made together are one try."""
    strings: dict[tuple[str, int], list[Move]] = {}
    last_position: dict[tuple[str, int], int] = {}
    for position, move in enumerate(moves):
        key = move.step.tool, move.result
        string = strings.setdefault(key, [])
        if string and move.was_made_with(string[-1]):
            continue
        if string and not (position - last_position[key] < window and _varies(string[-1], move)):
            string.clear()
        string.append(move)
        last_position[key] = position
        # One call over and over is plain spinning, or waiting.
        if len(string) >= length and len({tried.call for tried in string[-length:]}) > 2:
            return string[-length:]
    return []


def _varies(earlier: Move, move: Move) -> bool:
    if move.step.result is None or not move.follows_in_vain(earlier):
        return False
    if move.failed:
        return _are_alike(canonical(earlier.arguments), canonical(move.arguments))
    # Work on one item after another may well get "ok" or no output each time.
    is_useless = move.effect is Effect.SEARCHES or (
        move.effect is Effect.READS and says_nothing(as_text(move.step.result))
    )
    return is_useless and _are_alike(_values(earlier), _values(move))


def _values(move: Move) -> str:
    arguments = move.arguments
    values = arguments.values() if isinstance(arguments, dict) else [arguments]
    return " ".join(sorted(map(as_text, values)))


def _are_alike(one: str, other: str) -> bool:
    these, those = _trigrams(one), _trigrams(other)
    return 2 * len(these & those) >= _MIN_LIKENESS * (len(these) + len(those))


def _trigrams(text: str) -> set[str]:
    padded = f" {text[:_MAX_COMPARED].lower()} "
    return {padded[start : start + 3] for start in range(len(padded) - 2)}


def _moved_by_itself(move: Move, later: Move) -> bool:
    if later.changes != move.changes:
        return False
    if not move.failed:
        return True
    # Time mends no bad edit, and a failure that ended once the user stepped in was not waited out.
    return (
        move.effect is not Effect.EDITS and not later.failed and later.step.turn == move.step.turn
    )
