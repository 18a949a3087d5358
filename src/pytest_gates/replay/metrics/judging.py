"""Holding a replay's actions against its episode's benchmark."""

from collections.abc import Awaitable, Callable, Sequence, Set
from fractions import Fraction
from inspect import isawaitable
from typing import Any

from pytest_gates.core.documents.json_reader import canonical
from pytest_gates.core.importing import describe
from pytest_gates.core.words import excerpt
from pytest_gates.replay.actions import label, plain
from pytest_gates.replay.episodes import Key, Steps
from pytest_gates.replay.rulings import is_count, says_yes

# An async judge's verdict is still to be awaited.
Test = Callable[[Any], bool | Awaitable[Any]]
Verdicts = tuple[Any, ...]


class Benchmark:
    """An episode's `expected`, ready to judge answers.

    Against an answer in `Steps`, a list is compared index by index, and all else with each step.
    `fault` is the first exception of a judge, and `count` a number that was taken for a yes.
    """

    def __init__(self, expected: Any, key: Key | None, min_score: Fraction | None) -> None:
        self.fault = ""
        self.count = 0
        self._min_score = min_score
        self.exists = expected is not None
        self._key = key
        self._always_by_index = isinstance(expected, Steps)
        if self._always_by_index:
            expected = [step.action for step in expected]
        self._by_index: list[Test | None] | None = None
        self.has_predicate = callable(expected)
        if isinstance(expected, list | tuple):
            self._by_index = [self._test(part) for part in expected]
            self.has_predicate = any(map(callable, expected))
        self._whole = self._test(expected)
        self.text = _described(expected)

    def length(self, stepwise: bool) -> int | None:
        """How many steps a right answer has, if the benchmark says."""
        if self._by_index is not None and (stepwise or self._always_by_index):
            return len(self._by_index)
        return None

    def judge(self, actions: Sequence[Any], own: Sequence[Any], stepwise: bool) -> Verdicts:
        """Whether each action is right. `own` holds each step's own benchmark, or None.

        An async judge leaves an awaitable in its verdict's place, for `awaited` and then `settled`.
        """
        verdicts: list[bool | Awaitable[Any] | None] = []
        for index, (action, expected) in enumerate(zip(actions, own, strict=True)):
            test = self._test(expected) or self._test_at(index, stepwise)
            if test is None:
                verdicts.append(None)
            else:
                verdicts.append(action is not None and test(action))
        return tuple(verdicts)

    async def awaited(self, verdicts: Verdicts) -> list[Any]:
        """The verdicts, with what each async judge returned in its place."""
        return [await self._ruling(one) if isawaitable(one) else one for one in verdicts]

    def settled(self, verdicts: Verdicts, rulings: Sequence[Any]) -> Verdicts:
        return tuple(
            self._read(ruling) if isawaitable(verdict) else verdict
            for verdict, ruling in zip(verdicts, rulings, strict=True)
        )

    def _test(self, expected: Any) -> Test | None:
        if expected is None:
            return None
        if callable(expected):
            return lambda action: self._holds(expected, action)
        choices = expected if isinstance(expected, Set) else [expected]
        right = {label(_as_keyed(choice, self._key)) for choice in choices}
        return lambda action: label(action) in right

    def _holds(self, judge: Callable[[Any], Any], action: Any) -> bool | Awaitable[Any]:
        try:
            ruling = judge(action)
        except Exception as error:
            return self._choked(error)
        return ruling if isawaitable(ruling) else self._read(ruling)

    def _read(self, ruling: Any) -> bool:
        if is_count(ruling, self._min_score):
            self.count = min(self.count or ruling, ruling)
        return says_yes(ruling, self._min_score)

    async def _ruling(self, pending: Awaitable[Any]) -> Any:
        try:
            return await pending
        except Exception as error:
            return self._choked(error)

    def _choked(self, error: Exception) -> bool:
        """An action that a judge chokes on is not a right one."""
        self.fault = self.fault or excerpt(describe(error), 300)
        return False

    def _test_at(self, index: int, stepwise: bool) -> Test | None:
        if self._by_index is None or self.length(stepwise) is None:
            return self._whole
        return self._by_index[index] if index < len(self._by_index) else _never


def _never(action: object) -> bool:
    return False


def _as_keyed(expected: Any, key: Key | None) -> Any:
    """Put an expected value through the key, if that only tidies case, spaces or order.

    Any other key could make the benchmark wrong.
    """
    try:
        keyed = key(expected) if key else expected
    except Exception:
        return expected
    if keyed is expected or _letters(keyed) == _letters(expected):
        return keyed
    return expected


def _letters(value: Any) -> object:
    """What is left of a value without its case, spaces, order and closing punctuation."""
    data = plain(value)
    if isinstance(data, list):
        return sorted(repr(_letters(item)) for item in data)
    if isinstance(data, str):
        return "".join(data.casefold().split()).rstrip(".!")
    return [canonical(data)]


def _described(expected: Any) -> str:
    if expected is None:
        return ""
    if callable(expected):
        return f"what {getattr(expected, '__name__', 'the predicate')} accepts"
    return f"one of {label(expected)}" if isinstance(expected, Set) else label(expected)
