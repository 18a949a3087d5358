"""Holding a replay's actions against its episode's benchmark, and reading what a judge returned.

Truthiness will not do for a judge: `{"score": False}` and 0.1 are both true to Python. Other
libraries' results are known by their shape, so none of them is imported.
"""

import re
from collections.abc import Callable, Mapping, Sequence, Set
from decimal import Decimal
from fractions import Fraction
from inspect import isawaitable
from numbers import Real
from typing import Any

from pytest_gates.core.config.declaring import argument
from pytest_gates.core.documents import values
from pytest_gates.core.documents.json_reader import canonical
from pytest_gates.core.errors import GatesError
from pytest_gates.core.importing import describe
from pytest_gates.core.verdict import Verdict
from pytest_gates.core.words import excerpt
from pytest_gates.replay.episodes import Key, Steps
from pytest_gates.replay.records import label, plain

# For each action: True, False, None without a benchmark, or what an async judge returned.
Verdicts = tuple[Any, ...]
_Test = Callable[[Any], Any]

_CONTAINERS = (str, bytes, list, tuple, set, frozenset, dict)


class Benchmark:
    """An episode's `expected`, ready to judge answers.

    Against an answer in `Steps`, a list is compared index by index, and all else with each step.
    `fault` is the first exception of a judge, and `count` a number that was taken for a yes.
    """

    def __init__(self, expected: Any, key: Key | None, min_score: Fraction | None) -> None:
        self.fault = ""
        self.count = 0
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
            self._read(ruling) if isawaitable(verdict) else verdict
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
        return ruling if isawaitable(ruling) else self._read(ruling)

    def _read(self, ruling: Any) -> bool:
        if _is_count(ruling, self._min_score):
            self.count = min(self.count or ruling, ruling)
        return says_yes(ruling, self._min_score)

    def _choked(self, error: Exception) -> bool:
        """An action that a judge chokes on is not a right one."""
        self.fault = self.fault or excerpt(describe(error), 300)
        return False


def says_yes(ruling: Any, min_score: Fraction | None) -> bool:
    """Whether a judge accepted. One whose meaning is not plain raises GatesError."""
    if ruling is None or type(ruling) is bool:
        return bool(ruling)
    if type(ruling) in _CONTAINERS and not ruling:
        return False  # What `reply and check(reply)` gives for an empty reply.
    if _is_match(ruling) or _are_matches(ruling) or _is_count(ruling, min_score):
        return True
    # A list, so that a no cannot hide a later part that is unreadable.
    accepted = [_accepts(score, ruling, min_score) for score in _scores_in(ruling)]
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


def _is_count(ruling: object, min_score: Fraction | None) -> bool:
    """Whether it is a bare whole number, as `reply.count("x")` gives, with no threshold to meet."""
    return type(ruling) is int and ruling > 1 and min_score is None


def _is_match(ruling: object) -> bool:
    """Also a match of the `regex` package."""
    return isinstance(ruling, re.Match) or (hasattr(ruling, "span") and hasattr(ruling, "re"))


def _are_matches(ruling: Any) -> bool:
    """Whether it is what `re.findall` gives: a list of strings, or of tuples of strings."""
    if type(ruling) is not list:
        return False
    groups = [item if type(item) is tuple else (item,) for item in ruling]
    return all(type(text) in (str, bytes) for group in groups for text in group)


def _scores_in(ruling: Any) -> list[Any]:
    """The one score of a ruling, or each score of several evaluations that came together."""
    if _is_result(ruling):
        return [_score_of(ruling)]
    if isinstance(ruling, list | tuple) and all(map(_is_result, ruling)):
        return list(map(_score_of, ruling)) or [False]
    if isinstance(ruling, Mapping) and all(map(_has_reason, ruling.values())):
        return list(map(_score_of, ruling.values())) or [False]
    return [ruling]


def _is_result(ruling: object) -> bool:
    if isinstance(ruling, Mapping):
        # Beside a flag such as "passed", the score may not be the verdict.
        flags = [name for name, value in ruling.items() if type(value) is bool]
        return "score" in ruling and flags in ([], ["score"])
    return isinstance(ruling, Verdict) or hasattr(ruling, "pass_") or _has_reason(ruling)


def _has_reason(ruling: object) -> bool:
    """Whether it is like pydantic-evals' `EvaluationReason` and `EvaluationResult`."""
    return hasattr(ruling, "value") and hasattr(ruling, "reason")


def _score_of(result: Any) -> Any:
    if isinstance(result, Mapping):
        return result["score"]
    if isinstance(result, Verdict):
        return result.passed
    return result.pass_ if hasattr(result, "pass_") else result.value


def _accepts(score: Any, ruling: object, min_score: Fraction | None) -> bool:
    if hasattr(score, "shape"):
        score = _only_item(score, ruling)
    if type(score) is bool:
        return score
    if isinstance(score, Real | Decimal):
        return _reaches(score, min_score)
    # Not `hasattr`, which would find the method of an enum's metaclass.
    if score is not None and any("__bool__" in vars(kind) for kind in type(score).__mro__):
        return bool(score)  # Its class says what counts as a yes.
    raise _unreadable(ruling)


def _only_item(array: Any, ruling: object) -> Any:
    """The Python value of a numpy scalar, or of an array that has one element."""
    try:
        item = array.item()
    except (AttributeError, ValueError, RuntimeError):
        raise _unreadable(ruling) from None
    if isinstance(item, float) and isinstance(array, Real):
        return float(str(array))  # Widening a float32 of 0.7 would put it under 0.7.
    return item


def _reaches(score: object, min_score: Fraction | None) -> bool:
    number = argument("a judge's score", str(score), values.number)
    if min_score is not None:
        return number >= min_score
    if number not in (0, 1):
        raise GatesError(
            f"a judge gave the score {score}, and no threshold says if that passes; "
            "give min_score, or have the judge return True or False"
        )
    return number == 1


def _unreadable(ruling: object) -> GatesError:
    return GatesError(
        f"a judge returned {excerpt(repr(ruling))} ({type(ruling).__name__}), which is neither "
        "a yes, a no nor a score; have it return True or False"
    )
