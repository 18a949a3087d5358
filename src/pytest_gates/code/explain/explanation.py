"""Differences in words: what they are, and what to do about them."""

import ast
from typing import NamedTuple

from pytest_gates.code.explain.differences import Difference, Kind, find_differences
from pytest_gates.code.explain.excerpts import Excerpt
from pytest_gates.code.explain.meanings import other_meanings
from pytest_gates.code.explain.phrases import SAME_CODE
from pytest_gates.core.words import count, shorten, some

_HEADINGS: dict[Kind, str] = {
    "literal": "Literals",
    "name": "Non-local names",
    "variable": "Other variables used",
    "code": "Changed code",
    "extra": "Extra statements",
    "argument": "Extra arguments",
    "nesting": "Nesting",
    "layout": "Layout",
    "local": "Renamed locals",
}
# Differences that a parameter could stand for, and those that it could not.
_VALUES: tuple[Kind, ...] = ("literal", "name")
_LOGIC: tuple[Kind, ...] = ("variable", "code", "extra", "argument", "nesting")

_AWAITING = (ast.Await, ast.AsyncFor, ast.AsyncWith, ast.AsyncFunctionDef)

_SECTION_WIDTH = 70
_ONE_LINE_WIDTH = 30
_ONE_LINE_ITEMS = 2
_ADVICE_ITEMS = 8


class Explanation(NamedTuple):
    """Two excerpts and how they differ."""

    left: Excerpt
    right: Excerpt
    differences: list[Difference]

    @property
    def is_same_code(self) -> bool:
        """Whether the two differ at most in the names of their locals."""
        only_renames = all(difference.kind == "local" for difference in self.differences)
        return only_renames and not self._mixes_async and not self._awaits_apart

    @property
    def one_line(self) -> str:
        """What a finding's line says: the summary, and for the same code what follows from it."""
        if not self.is_same_code:
            return self.summary
        meanings = self._other_meanings
        if meanings:
            return f"{SAME_CODE}, but {'; '.join(meanings)}"
        return f"{SAME_CODE}, so one can call the other"

    @property
    def summary(self) -> str:
        """What differs, in brief. It depends on the two functions' text alone."""
        if self.is_same_code:
            return SAME_CODE
        logic = self._descriptions(*_LOGIC)
        scored = self._without_nested()
        if logic != scored._descriptions(*_LOGIC):
            # What the score saw comes first.
            items = [*scored._summary_items(), "nested definitions"]
        else:
            items = self._summary_items()
        if self._awaits_apart:
            items.append("what is awaited")
        lead = "differs in" if logic else "differs only in"
        return f"{lead} {some(items, _ONE_LINE_ITEMS)}"

    @property
    def sections(self) -> dict[str, list[str]]:
        """The differences under a heading for each kind that occurs."""
        sections = {heading: self._descriptions(kind) for kind, heading in _HEADINGS.items()}
        return {heading: items for heading, items in sections.items() if items}

    @property
    def advice(self) -> str:
        if self._descriptions(*_LOGIC):
            return (
                "They differ in more than values: "
                "extract the part that they share, if it is worth a name."
            )
        if self._mixes_async:
            return "One is async and the other is not: share the parts that await nothing."
        if self._awaits_apart:
            return "One awaits where the other does not: check that this is meant."
        values = self._descriptions(*_VALUES)
        meanings = "; ".join(self._other_meanings)
        if not values:
            lead = "The code is the same" if self.is_same_code else "They differ only in layout"
            if meanings:
                return f"{lead}, but {meanings}: neither can simply call the other."
            return f"{lead}: one can call the other."
        parameters = f"{count(len(values), 'parameter')}: {some(values, _ADVICE_ITEMS)}"
        advice = f"They differ only in values. One shared function would take {parameters}."
        return f"{advice} Also, {meanings}." if meanings else advice

    @property
    def _other_meanings(self) -> list[str]:
        return other_meanings(self.left, self.right) if self.left.is_whole else []

    @property
    def _awaits_apart(self) -> bool:
        """Whether, of two functions that are both async or both not, one awaits more."""
        if self._mixes_async or any(found.kind in _LOGIC for found in self.differences):
            return False
        return self.left.is_whole and _awaits(self.left) != _awaits(self.right)

    @property
    def _mixes_async(self) -> bool:
        is_left_async = isinstance(self.left.node, ast.AsyncFunctionDef)
        is_right_async = isinstance(self.right.node, ast.AsyncFunctionDef)
        return self.left.is_whole and is_left_async != is_right_async

    def _without_nested(self) -> "Explanation":
        own = [difference for difference in self.differences if not difference.is_nested]
        return self._replace(differences=own)

    def _summary_items(self) -> list[str]:
        items = []
        if self._mixes_async:
            items.append("async / sync")
        items += self._one_sided("nesting", "layout")
        items += self._extra_statements()
        items += self._descriptions(*_VALUES, "variable", "code", width=_ONE_LINE_WIDTH)
        for argument in self._one_sided("argument"):
            items.append(f"an extra argument ({shorten(argument, _ONE_LINE_WIDTH)})")
        return items

    def _one_sided(self, *kinds: Kind) -> list[str]:
        sides = [found.left or found.right for found in self.differences if found.kind in kinds]
        return list(dict.fromkeys(side.text for side in sides if side))

    def _extra_statements(self) -> list[str]:
        extra = [difference for difference in self.differences if difference.kind == "extra"]
        in_left = sum(difference.left is not None for difference in extra)
        in_right = len(extra) - in_left
        if in_left and in_right:
            return [f"statements that only one has ({in_left:,} / {in_right:,})"]
        return [count(len(extra), "extra statement")] if extra else []

    def _descriptions(self, *kinds: Kind, width: int = _SECTION_WIDTH) -> list[str]:
        """The differences of these kinds in words, without repeats."""
        chosen = [difference for difference in self.differences if difference.kind in kinds]
        return list(dict.fromkeys(self._describe(difference, width) for difference in chosen))

    def _describe(self, difference: Difference, width: int) -> str:
        left, right = difference.left, difference.right
        if left and right:
            return _contrast(left.text, right.text, width)
        side = left or right
        assert side
        excerpt = self.left if left else self.right
        line, _ = side.start
        return f"{excerpt.function.place_of(line, line)}: {shorten(side.text, width)}"


def explain(left: Excerpt, right: Excerpt) -> Explanation:
    return Explanation(left, right, find_differences(left, right))


def _awaits(excerpt: Excerpt) -> int:
    return sum(isinstance(node, _AWAITING) for node in ast.walk(excerpt.node))


def _contrast(one: str, other: str, width: int) -> str:
    """Both texts, shortened so as to keep the place where they part."""
    shared = _shared_prefix_length(one, other)
    if max(len(one), len(other)) > width and shared > width // 2:
        start = _word_start(one, shared - width // 4, shared - width // 2 - width // 8)
        if start > len("..."):
            one, other = f"...{one[start:]}", f"...{other[start:]}"
    return f"{shorten(one, width)} / {shorten(other, width)}"


def _word_start(text: str, index: int, earliest: int) -> int:
    """Where the word at `index` starts, unless that is before `earliest`."""
    for start in range(index, max(earliest, 0) - 1, -1):
        if start == 0 or not (text[start - 1].isalnum() or text[start - 1] == "_"):
            return start
    return index


def _shared_prefix_length(one: str, other: str) -> int:
    for index, (left, right) in enumerate(zip(one, other, strict=False)):
        if left != right:
            return index
    return min(len(one), len(other))
