"""Finding the places in a recorded run at which it makes no progress."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from pytest_gates.core.config.tables import StagnationOptions
from pytest_gates.core.documents.json_reader import canonical
from pytest_gates.core.words import composed
from pytest_gates.loop.outputs import Normaliser, as_text, comparable_text, plain_text
from pytest_gates.loop.patterns import Pattern
from pytest_gates.loop.traces.items import without
from pytest_gates.loop.traces.judging.likeness import (
    Answers,
    ask_the_same,
    lines_in,
    say_the_same,
    words_in,
)
from pytest_gates.loop.traces.judging.signs import (
    LOOKING,
    Effect,
    effect_of,
    says_failed,
    says_no_match,
    says_not_done,
)
from pytest_gates.loop.traces.trace import TraceStep

# Trying something else is weaker evidence than trying the same, so it takes more than `repeats`.
_EXTRA_TRIES = 3
_NOTES = ("explanation", "thought", "reasoning", "justification")


class Loop(NamedTuple):
    """The steps that show a pattern. They count from 1, and the last one completes it."""

    pattern: Pattern
    steps: Sequence[int]


def search(
    steps: Sequence[TraceStep], options: StagnationOptions, normalise: Normaliser | None = None
) -> list[Loop]:
    """The first place at which each pattern holds, the earliest first."""
    moves = _moves_of(steps, options, normalise)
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


@dataclass(slots=True)
class _Move:
    """A step, with a number for its call. Moves of one `kind` have the same call and result.

    `progress` counts the moves up to this one that made progress, and `changes` those of them that
    may have changed something. So two moves have progress between them if their counts differ.
    """

    number: int
    step: TraceStep
    arguments: Any
    call: int
    kind: tuple[int, int]
    text: str
    effect: Effect
    failed: bool
    made_progress: bool = False
    progress: int = 0
    changes: int = 0
    # What came later: the next other result of this call, and the next progress.
    other_result: "_Move | None" = None
    next_progress: "_Move | None" = None

    def repeats(self, earlier: "_Move") -> bool:
        """Whether this is the same step, and not one that worked and was asked for again."""
        return self.kind == earlier.kind and (self.failed or self.step.turn == earlier.step.turn)

    def follows_in_vain(self, earlier: "_Move") -> bool:
        """Whether the run made no progress since. Reading and talk cannot mend a failure."""
        if self.failed:
            return self.changes == earlier.changes
        return self.progress == earlier.progress and self.repeats(earlier)

    def was_waiting(self, *, is_brief: bool = True) -> bool:
        """Whether a move that came again without progress got somewhere after all."""
        is_wait = self.effect is Effect.WAITS or says_not_done(as_text(self.step.result))
        if self.other_result and (is_wait or self._moved_by_itself(self.other_result)):
            return True

        end = self.next_progress
        if self.failed or end is None:
            return False
        # The end of a job may be seen by another call than the one that waited for it.
        if is_wait and end.effect in (Effect.WAITS, *LOOKING) and not end.failed:
            return True
        return is_brief and (is_wait or self.effect is Effect.PRESSES)

    def _moved_by_itself(self, later: "_Move") -> bool:
        if later.changes != self.changes:
            return False
        if not self.failed:
            return True
        # Time mends no bad edit, and a failure that the user ended was not waited out.
        return (
            self.effect is not Effect.EDITS
            and not later.failed
            and later.step.turn == self.step.turn
        )


def _moves_of(
    steps: Sequence[TraceStep], options: StagnationOptions, normalise: Normaliser | None
) -> list[_Move]:
    """The steps that count: those that ran, and are not of an ignored tool."""
    calls: dict[tuple[str, str], int] = {}
    answers = Answers()
    moves = []
    for number, step in enumerate(steps, 1):
        if step.tool in options.ignore_tools or step.was_refused:
            continue
        effect = effect_of(step.tool, step.arguments)
        text = as_text(step.result)
        if effect in (Effect.RUNS, Effect.UNKNOWN) and says_no_match(text):
            effect = Effect.SEARCHES
        # A trace marks no failure where a pipe hid the exit code, or a tool returned its error.
        failed = step.failed or says_failed(plain_text(text), may_quote=effect in LOOKING)

        text = comparable_text(text, options, normalise)
        notes = _notes_of(step, effect, failed)
        arguments = without(step.arguments, *notes, *options.ignore_arguments)
        call = calls.setdefault((step.tool, composed(canonical(arguments))), len(calls))
        # The least change in the state of a running job is news.
        result = answers.number(call, text, failed=failed, is_exact=says_not_done(text))
        moves.append(_Move(number, step, arguments, call, (call, result), text, effect, failed))

    _mark_progress(moves, options.window)
    _look_ahead(moves)
    return moves


def _notes_of(step: TraceStep, effect: Effect, failed: bool) -> tuple[str, ...]:
    """The names of the arguments that only comment on the call."""
    if effect is Effect.THINKS:
        return ()
    # A ticket's new description is the work itself.
    is_content = effect is Effect.EDITS or not without(step.arguments, "description")
    return _NOTES if is_content and not failed else (*_NOTES, "description")


def _mark_progress(moves: list[_Move], window: int) -> None:
    """A move made progress if it brought back what the run had not seen, or changed something.

    After a change or a word from the user, only a failure is still old news.
    """
    failures: set[object] = set()
    sights: set[object] = set()
    # The arguments with which each tool last gave these lines.
    asked: dict[object, Any] = {}
    last_used: dict[object, int] = {}
    progress = changes = turn = 0
    for position, move in enumerate(moves):
        tool, lines = move.step.tool, lines_in(move.text, move.arguments)
        seen = failures if move.failed else sights
        if move.step.turn != turn:
            sights.clear()

        # That another thing is not there either is news, and so is the same fault in another place.
        earlier = asked.get((tool, lines), move.arguments)
        is_news = move.kind not in seen and not (
            lines <= seen and ask_the_same(earlier, move.arguments)
        )
        # A call that comes round again within the window changes nothing.
        is_new_call = position - last_used.get(move.call, -window) >= window
        is_new_tool = position - last_used.get(tool, -window) >= window
        if is_new_call and _may_have_changed(move, is_news, is_new_tool):
            changes += 1
            sights.clear()
            move.made_progress = True
        else:
            move.made_progress = is_news and move.effect is not Effect.THINKS

        progress += move.made_progress
        move.progress, move.changes, turn = progress, changes, move.step.turn
        seen.update(lines, [move.kind])
        asked[tool, lines] = move.arguments
        last_used[move.call] = last_used[tool] = position


def _may_have_changed(move: _Move, is_news: bool, is_new_tool: bool) -> bool:
    """Whether a call that was not made before can have mended a failure."""
    if move.failed:
        # A command line can do half of its work and then fail.
        return is_news and move.effect is Effect.RUNS
    if move.effect is Effect.UNKNOWN:
        # A tool that is put to one new use after another may answer "ok" to each.
        return is_news or not is_new_tool
    return move.effect in (Effect.RUNS, Effect.EDITS, Effect.PRESSES)


def _look_ahead(moves: list[_Move]) -> None:
    """Give each move what came after it, as only that tells a wait from a loop."""
    next_of_call: dict[int, _Move] = {}
    next_progress = None
    for move in reversed(moves):
        later = next_of_call.get(move.call)
        move.other_result = later.other_result if later and later.kind == move.kind else later
        move.next_progress = next_progress
        next_of_call[move.call] = move
        if move.made_progress:
            next_progress = move


def _first_spin(moves: list[_Move], options: StagnationOptions) -> list[_Move]:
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


def _first_cycle(moves: list[_Move], options: StagnationOptions) -> list[_Move]:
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


def _goes_round(turn: list[_Move], is_brief: bool) -> bool:
    # A turn of steps that are all alike is spinning, not a cycle.
    is_varied = len({move.kind for move in turn}) > 1
    return is_varied and not any(move.was_waiting(is_brief=is_brief) for move in turn)


def _first_stall(moves: list[_Move], length: int) -> list[_Move]:
    """The first point at which the steps in vain, of any kind, lead the others by so many."""
    stall: list[_Move] = []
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
