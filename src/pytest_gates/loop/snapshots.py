"""A generation's text or value, and how alike two of them are."""

import json
import math
import re
from collections.abc import Callable
from copy import deepcopy
from fractions import Fraction
from typing import Any

from pytest_gates.core.config.declaring import argument
from pytest_gates.core.documents.json_reader import canonical
from pytest_gates.core.documents.values import score
from pytest_gates.core.errors import GatesError
from pytest_gates.core.exact import exact
from pytest_gates.core.words import quoted
from pytest_gates.loop.outputs import plain_text

Similarity = Callable[[Any, Any], float]

# Thai, Japanese and Chinese put no spaces between words, so there each character counts as one.
_WORD = re.compile(r"[^\W\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]+|\S")


class Snapshot:
    """A value as it was when recorded, since a loop may go on changing it in place.

    It is copied as it is for a user's `similarity`, and as plain data for ours.
    """

    def __init__(self, value: Any, similarity: Similarity | None = None) -> None:
        if similarity is not None and not callable(similarity):
            raise GatesError(
                f"similarity is {quoted(similarity)}: expected a function of two values"
            )

        self.similarity = similarity
        try:
            self.value = deepcopy(value) if similarity else json.loads(canonical(value))
        except (TypeError, ValueError, RecursionError) as error:
            raise GatesError(f"a {type(value).__name__} cannot be recorded: {error}") from error

    def likeness_to(self, earlier: "Snapshot") -> Fraction:
        if self.similarity is None:
            return _likeness(earlier.value, self.value)
        return argument("the similarity", self.similarity(earlier.value, self.value), score)


def _likeness(old: Any, new: Any) -> Fraction:
    """A structure is as alike as its least alike part, so that fixed parts hide no change."""
    if isinstance(old, str) and isinstance(new, str):
        return _shared_in_order(_WORD.findall(plain_text(old)), _WORD.findall(plain_text(new)))
    if isinstance(old, dict) and isinstance(new, dict) and old.keys() == new.keys():
        return _likeness(list(map(old.get, new)), list(new.values()))
    if isinstance(old, list) and isinstance(new, list):
        if len(old) == len(new):
            return min(map(_likeness, old, new), default=Fraction(1))
        return _shared_in_order(list(map(canonical, old)), list(map(canonical, new)))

    if _is_number(old) and _is_number(new):
        smaller, larger = sorted((exact(old), exact(new)), key=abs)
        return max(smaller / larger, Fraction(0)) if larger else Fraction(1)
    return Fraction(type(old) is type(new) and old == new)


def _is_number(value: Any) -> bool:
    return type(value) is int or (type(value) is float and math.isfinite(value))


def _shared_in_order(old: list[str], new: list[str]) -> Fraction:
    """The share of all items that are in the longest common subsequence."""
    if old == new:
        return Fraction(1)
    # Imported here, as most loops compare only schemas.
    from rapidfuzz.distance import LCSseq

    return Fraction(2 * LCSseq.similarity(old, new), len(old) + len(new))
