"""Whether two results say the same, and whether two calls ask the same."""

import re
from typing import Any

from pytest_gates.loop.outputs import scalars_in

# An id, a time or a path stays one word.
_WORD = re.compile(r"\w+(?:[-.:/']\w+)*")
# So many other words are content, however long the result is. Fewer may be an id or a courtesy.
_CONTENT_WORDS = 4
# In a result shorter than this, one other number is the news, as in "page 3 of 9".
_SHORT = 8
# Only the latest answers to a call are compared, so that a long poll takes linear time.
_REMEMBERED = 20
# Two calls ask the same if they share so much of the start of their arguments.
_MIN_LIKENESS = 0.4
_MAX_COMPARED = 1_000


def words_in(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text.casefold()))


def say_the_same(one: frozenset[str], other: frozenset[str], *, failed: bool) -> bool:
    """Whether they differ only as two answers do that were given for the same cause."""
    differing = max(one - other, other - one, key=len)
    length = max(len(one), len(other))
    if 3 * len(differing) > length:
        return False
    # How long a failure took, or when it came, does not make it another failure.
    if failed:
        return sum(not any(map(str.isdigit, word)) for word in differing) < _CONTENT_WORDS
    if length < _SHORT and any(map(str.isdecimal, differing)):
        return False
    return len(differing) < _CONTENT_WORDS


class Answers:
    """Numbers the results of each call, so that those which say the same have one number."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._to_call: dict[tuple[int, bool], list[tuple[frozenset[str], int]]] = {}

    def number(self, call: int, text: str, *, failed: bool, is_exact: bool) -> int:
        if is_exact:
            return self._numbers.setdefault(text, len(self._numbers))
        words = words_in(text)
        earlier = self._to_call.setdefault((call, failed), [])
        for known, number in earlier[-_REMEMBERED:]:
            if words and say_the_same(words, known, failed=failed):
                return number
        earlier.append((words, self._numbers.setdefault(text, len(self._numbers))))
        return earlier[-1][1]


def lines_in(text: str, arguments: Any) -> frozenset[str]:
    """What a result says, line by line, without its echo of the call."""
    for value in sorted(map(str, scalars_in(arguments)), key=len, reverse=True):
        if len(value) > 3:
            text = text.replace(value, "")
    return frozenset(map(str.strip, text.splitlines() or [""]))


def ask_the_same(one: Any, other: Any) -> bool:
    """By the arguments that differ, since a folder or a flag that both share says nothing."""
    these, those = _trigrams(one, other), _trigrams(other, one)
    return 2 * len(these & those) >= _MIN_LIKENESS * (len(these) + len(those))


def _trigrams(arguments: Any, shared: Any) -> set[str]:
    own = set(map(str, scalars_in(arguments))).difference(map(str, scalars_in(shared)))
    text = " ".join(sorted(own))[:_MAX_COMPARED].lower()
    return {text[start : start + 3] for start in range(len(text) - 2)}
