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
from pytest_gates.loop.traces.judging.signs import (
    LOOKING,
    Effect,
    effect_of,
    says_failed,
    says_no_match,
    without_noise,
)
from pytest_gates.loop.traces.trace import TraceStep

_NOTES = ("explanation", "thought", "reasoning", "justification")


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
    effect: Effect
    failed: bool
    news: int = 0
    changes: int = 0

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
    results: dict[str, int] = {}

    # Agents get the same results again and again, so each is read once.
    @cache
    def read(text: str, is_marked_failed: bool, may_quote: bool) -> tuple[int, bool]:
        # A trace marks no failure where a pipe hid the exit code, or a tool returned its error.
        failed = is_marked_failed or says_failed(plain_text(text), may_quote=may_quote)
        compared = without_noise(comparable_text(text, options, normalise), failed=failed)
        return results.setdefault(compared, len(results)), failed

    moves = []
    for number, step in enumerate(steps, 1):
        if step.tool in options.ignore_tools or step.was_refused:
            continue
        effect = effect_of(step.tool, step.arguments)
        text = as_text(step.result)
        if effect in (Effect.RUNS, Effect.UNKNOWN) and says_no_match(text):
            effect = Effect.SEARCHES
        result, failed = read(text, bool(step.failed), effect in LOOKING)
        notes = _notes_of(step, effect, failed)
        arguments = without(step.arguments, *notes, *options.ignore_arguments)
        call = calls.setdefault((step.tool, composed(canonical(arguments))), len(calls))
        moves.append(Move(number, step, arguments, call, result, effect, failed))
    _count_progress(moves, options.window)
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
