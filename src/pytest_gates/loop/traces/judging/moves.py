"""A run's steps in the form that the search compares, with the progress that each one made."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from pytest_gates.core.config.tables import StagnationOptions
from pytest_gates.core.documents.json_reader import canonical
from pytest_gates.core.words import composed
from pytest_gates.loop.outputs import Normaliser, as_text, comparable_text, plain_text
from pytest_gates.loop.traces.items import without
from pytest_gates.loop.traces.judging.likeness import Answers, lines_in, texts_in
from pytest_gates.loop.traces.judging.signs import (
    LOOKING,
    Effect,
    effect_of,
    says_failed,
    says_no_match,
    says_not_done,
)
from pytest_gates.loop.traces.trace import TraceStep

_NOTES = ("explanation", "thought", "reasoning", "justification")
_MIN_LIKENESS = 0.4
_MAX_COMPARED = 1_000


@dataclass(slots=True)
class Move:
    """A step, with its call and its result as numbers that are equal for equal ones.

    `news` counts the moves up to this one that showed something new, and `changes` those that did
    something new. So two moves have progress between them if their counts differ.
    """

    number: int
    step: TraceStep
    arguments: Any
    call: int
    result: int
    text: str
    effect: Effect
    failed: bool
    news: int = 0
    changes: int = 0
    # Whether it looked or checked, and saw nothing that the run had not seen.
    is_in_vain: bool = False

    @property
    def kind(self) -> tuple[int, int]:
        return self.call, self.result

    def repeats(self, earlier: "Move") -> bool:
        """Whether this is the same step, and not one that worked and was asked for again."""
        return self.kind == earlier.kind and (self.failed or self.step.turn == earlier.step.turn)

    def was_made_with(self, other: "Move") -> bool:
        return self.step.batch is not None and self.step.batch == other.step.batch

    def follows_in_vain(self, earlier: "Move") -> bool:
        """Whether the run made no progress since. Reading and talk cannot mend a failure."""
        if self.failed:
            return self.changes == earlier.changes
        return self.news == earlier.news and self.step.turn == earlier.step.turn


def moves_of(
    steps: Sequence[TraceStep], options: StagnationOptions, normalise: Normaliser | None
) -> list[Move]:
    """The steps that count: those that ran, and are not of an ignored tool."""
    calls: dict[tuple[str, str], int] = {}
    answers = Answers()

    # Agents get the same results again and again, so each is read once.
    @cache
    def read(text: str, is_marked_failed: bool, may_quote: bool) -> tuple[str, bool]:
        # A trace marks no failure where a pipe hid the exit code, or a tool returned its error.
        failed = is_marked_failed or says_failed(plain_text(text), may_quote=may_quote)
        return comparable_text(text, options, normalise), failed

    moves = []
    for number, step in enumerate(steps, 1):
        if step.tool in options.ignore_tools or step.was_refused:
            continue
        effect = effect_of(step.tool, step.arguments)
        text = as_text(step.result)
        if effect in (Effect.RUNS, Effect.UNKNOWN) and says_no_match(text):
            effect = Effect.SEARCHES
        text, failed = read(text, bool(step.failed), effect in LOOKING)
        notes = _notes_of(step, effect, failed)
        arguments = without(step.arguments, *notes, *options.ignore_arguments)
        call = calls.setdefault((step.tool, composed(canonical(arguments))), len(calls))
        # The least change in the state of a running job is news.
        result = answers.number(call, text, failed=failed, is_exact=says_not_done(text))
        moves.append(Move(number, step, arguments, call, result, text, effect, failed))
    _count_progress(moves, options.window)
    _mark_the_vain(moves)
    return moves


def _notes_of(step: TraceStep, effect: Effect, failed: bool) -> tuple[str, ...]:
    """The names of the arguments that only comment on the call."""
    if effect is Effect.THINKS:
        return ()
    # A ticket's new description is the work itself.
    is_content = effect is Effect.EDITS or not without(step.arguments, "description")
    return _NOTES if is_content and not failed else (*_NOTES, "description")


def _count_progress(moves: list[Move], window: int) -> None:
    """Count as new what was not seen within the window, so that a cycle is no progress."""
    last_seen: dict[tuple[str, object], int] = {}
    news = changes = 0
    for position, move in enumerate(moves):
        parts = (("tool", move.step.tool), ("call", move.call), ("result", move.result))
        new = {part[0] for part in parts if position - last_seen.get(part, -window) >= window}
        last_seen.update(dict.fromkeys(parts, position))
        is_change = "call" in new and _may_have_changed(move, new)
        if is_change:
            changes += 1
        if is_change or ("result" in new and move.effect is not Effect.THINKS):
            news += 1
        move.news, move.changes = news, changes


def _may_have_changed(move: Move, new: set[str]) -> bool:
    """Whether a call that was not made before can have mended a failure."""
    if move.effect is Effect.RUNS:
        # A command line can do half of its work and then fail.
        return "result" in new or not move.failed
    if move.failed:
        return False
    if move.effect is Effect.UNKNOWN:
        # A tool that is put to one new use after another may answer "ok" to each.
        return "result" in new or "tool" not in new
    return move.effect in (Effect.EDITS, Effect.PRESSES)


def _mark_the_vain(moves: list[Move]) -> None:
    """A step is in vain if the run has seen all that it brought back.

    After a change or a word from the user, only a failure is still old news.
    """
    failures: set[object] = set()
    sights: set[object] = set()
    last_with: dict[object, Move] = {}
    state = (0, 0)
    for move in moves:
        if state != (move.changes, move.step.turn):
            state = move.changes, move.step.turn
            sights.clear()
        seen = failures if move.failed else sights
        lines = frozenset((move.step.tool, line) for line in lines_in(move.text, move.arguments))
        is_old = move.kind in seen or lines <= seen
        seen.update(lines, [move.kind])

        # That another thing is not there either is news, and so is the same fault in another place.
        previous = last_with.get(lines)
        last_with[lines] = move
        is_other_question = previous is not None and not _asks_the_same(previous, move)
        move.is_in_vain = is_old and not is_other_question and move.step.result is not None


def _asks_the_same(earlier: Move, move: Move) -> bool:
    """By the arguments that differ, since a folder or a flag that both share says nothing."""
    old, new = set(texts_in(earlier.arguments)), set(texts_in(move.arguments))
    these, those = _trigrams(old - new), _trigrams(new - old)
    return 2 * len(these & those) >= _MIN_LIKENESS * (len(these) + len(those))


def _trigrams(texts: set[str]) -> set[str]:
    padded = " ".join(sorted(texts))[:_MAX_COMPARED].lower()
    return {padded[start : start + 3] for start in range(len(padded) - 2)}
