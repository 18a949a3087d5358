"""Holding a replay's actions against its episode's benchmark, and reading what a judge returned.

Truthiness will not do for a judge: `{"score": False}` and 0.1 are both true to Python. Other
libraries' results are known by their shape, so none of them is imported.
"""

from collections.abc import Callable, Mapping, Sequence, Set
from decimal import Decimal
from fractions import Fraction
from inspect import isawaitable
from math import prod
from numbers import Real
from typing import Any

from pytest_gates.core.config.declaring import argument
from pytest_gates.core.documents import values
from pytest_gates.core.documents.json_reader import canonical
from pytest_gates.core.errors import GatesError
from pytest_gates.core.importing import describe
from pytest_gates.core.words import excerpt
from pytest_gates.replay.episodes import Key, Steps
from pytest_gates.replay.records import label, plain

# For each action: True, False, None without a benchmark, or what an async judge returned.
Verdicts = tuple[Any, ...]
_Test = Callable[[Any], Any]


class Benchmark:
    """An episode's `expected`, ready to judge answers.

    Against an answer in `Steps`, a list is compared index by index, and all else with each step.
    `fault` is the first exception of a judge.
    """

    def __init__(self, expected: Any, key: Key | None, min_score: Fraction | None) -> None:
        self.fault = ""
        self.crash_verdict = None if expected is None else False
        self._min_score = min_score
        self._key = key
        self._is_steps = isinstance(expected, Steps)
        if self._is_steps:
            expected = [step.action for step in expected]
        self._is_list = isinstance(expected, list | tuple)
        parts = expected if self._is_list else []
        self._by_index = dict(enumerate(map(self._test, parts)))
        self._whole = self._test(expected)
        self.has_judge = any(map(callable, [expected, *parts]))
        self.text = _described(expected)

    def length(self, stepwise: bool) -> int | None:
        """How many steps a right answer has, if the benchmark says."""
        return len(self._by_index) if self._is_steps or (stepwise and self._is_list) else None

    def judge(self, actions: Sequence[Any], own: Mapping[int, Any], stepwise: bool) -> Verdicts:
        """Whether each action is right. `own` holds the benchmarks that steps brought with them.

        An async judge leaves an awaitable in its verdict's place, for `awaited` and then `settled`.
        """
        is_by_index = self.length(stepwise) is not None
        verdicts = []
        for index, action in enumerate(actions):
            test = self._by_index.get(index, _never) if is_by_index else self._whole
            if index in own:
                test = self._test(own[index])
            verdicts.append(test and action is not None and test(action))
        return tuple(verdicts)

    async def awaited(self, verdicts: Verdicts) -> list[Any]:
        """The verdicts, with what each async judge returned in its place."""
        rulings = []
        for verdict in verdicts:
            try:
                rulings.append(await verdict if isawaitable(verdict) else verdict)
            except Exception as error:
                rulings.append(self._choked(error))
        return rulings

    def settled(self, verdicts: Verdicts, rulings: Sequence[Any]) -> Verdicts:
        return tuple(
            says_yes(ruling, self._min_score) if isawaitable(verdict) else verdict
            for verdict, ruling in zip(verdicts, rulings, strict=True)
        )

    def _test(self, expected: Any) -> _Test | None:
        if expected is None:
            return None
        if callable(expected):
            return lambda action: self._holds(expected, action)
        choices = expected if isinstance(expected, Set) else [expected]
        right = {label(_as_keyed(choice, self._key)) for choice in choices}
        return lambda action: label(action) in right

    def _holds(self, judge: Callable[[Any], Any], action: Any) -> Any:
        try:
            ruling = judge(action)
        except Exception as error:
            return self._choked(error)
        return ruling if isawaitable(ruling) else says_yes(ruling, self._min_score)

    def _choked(self, error: Exception) -> bool:
        """A failed assert is a no, and so is any action that a judge chokes on."""
        self.fault = self.fault or excerpt(describe(error), 300)
        return False


def says_yes(ruling: Any, min_score: Fraction | None) -> bool:
    """Whether a judge accepted. A ruling that could be read two ways raises GatesError."""
    # Several evaluations may come together. An empty list could as well be one of complaints.
    results = list(ruling.values()) if isinstance(ruling, dict) else ruling
    if not (isinstance(results, list | tuple) and results and all(map(_is_result, results))):
        results = [ruling]
    # A list, so that a no cannot hide a later part that is unreadable.
    accepted = [_accepts(result, min_score) for result in results]
    return all(accepted)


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


def _is_result(ruling: object) -> bool:
    return _score_of(ruling) is not ruling


def _score_of(ruling: Any) -> Any:
    """The field that holds the verdict in an evaluation library's result, or else the ruling."""
    if isinstance(ruling, Mapping):
        # Beside a flag such as "passed", the score may not be the verdict.
        flags = [name for name, value in ruling.items() if type(value) is bool]
        return ruling.get("score", ruling) if flags in ([], ["score"]) else ruling
    if hasattr(ruling, "value") and hasattr(ruling, "reason"):
        return ruling.value
    return getattr(ruling, "pass_", ruling)


def _accepts(ruling: object, min_score: Fraction | None) -> bool:
    score = _score_of(ruling)
    if type(score) is bool:
        return score
    if isinstance(score, Real | Decimal):
        if min_score is None:
            raise GatesError(
                f"a judge returned the number {score}, which could be a count or a mark; "
                "give min_score, the lowest that passes, or have it return True or False"
            )
        # As text, since widening a float32 of 0.7 would put it under 0.7.
        return argument("a judge's score", str(score), values.number) >= min_score
    if _declares_truth(score):
        return bool(score)
    raise GatesError(
        f"a judge returned {excerpt(repr(ruling))}, which could mean yes or no; have it return "
        "True or False, as in `return True` after asserts, `not complaints` or `bool(match)`"
    )


def _declares_truth(score: Any) -> bool:
    """Whether its class says what counts as a yes, as `Verdict` does."""
    if hasattr(score, "dtype"):
        # Any array has a truth, but only that of one bool is a verdict.
        return str(score.dtype).endswith("bool") and prod(score.shape) == 1
    # Not `hasattr`, which would find the method of an enum's metaclass.
    return score is not None and any("__bool__" in vars(kind) for kind in type(score).__mro__)
