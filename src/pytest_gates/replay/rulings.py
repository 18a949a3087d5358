"""Reading what a judge returned as a yes or a no.

Truthiness will not do: `{"score": False}` and 0.1 are both true to Python. Other libraries'
results are known by their shape, so none of them is imported.
"""

import re
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from numbers import Real
from typing import Any

from pytest_gates.core.config.declaring import argument
from pytest_gates.core.documents import values
from pytest_gates.core.errors import GatesError
from pytest_gates.core.verdict import Verdict
from pytest_gates.core.words import excerpt

_CONTAINERS = (str, bytes, list, tuple, set, frozenset, dict)


def says_yes(ruling: Any, min_score: Fraction | None) -> bool:
    """Whether a judge accepted. One whose meaning is not plain raises GatesError."""
    if ruling is None or type(ruling) is bool:
        return bool(ruling)
    if type(ruling) in _CONTAINERS and not ruling:
        return False  # What `reply and check(reply)` gives for an empty reply.
    if _is_match(ruling) or _are_matches(ruling) or is_count(ruling, min_score):
        return True
    # A list, so that a no cannot hide a later part that is unreadable.
    accepted = [_accepts(score, ruling, min_score) for score in _scores_in(ruling)]
    return all(accepted)


def is_count(ruling: object, min_score: Fraction | None) -> bool:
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
