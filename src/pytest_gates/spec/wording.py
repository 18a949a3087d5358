"""The remarks on a spec's wording, each at its line. No model takes part."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from pytest_gates.core.documents.nodes import Node
from pytest_gates.core.verdict import Level, Place, Remark
from pytest_gates.core.words import excerpt, some
from pytest_gates.spec.open_points import OpenPoint, find_open_points

_ADVICE = ("Decide it, or put it in backticks if it is meant literally.",)


class Located(NamedTuple):
    """An open point, and the line of the file that has it."""

    line: int
    point: OpenPoint


def locate_in_scalar(text: str, node: Node, source: str) -> Iterator[Located]:
    """The open points of a text that was read from `node`, in the YAML or JSON `source`."""
    points = find_open_points(text)
    typed = source[node.start : node.end]
    line_ends = offsets_of("\n", typed)
    # YAML folds lines, so the same occurrence of a point's first word is looked up as it was typed.
    as_typed = cache(
        lambda word: dict(zip(offsets_of(word, text), offsets_of(word, typed), strict=False))
    )
    for point in points:
        offset = as_typed(point.words.split()[0]).get(point.offset, 0) if line_ends else 0
        yield Located((node.line or 1) + bisect_left(line_ends, offset), point)


def offsets_of(word: str, text: str) -> list[int]:
    return [found.start() for found in re.finditer(re.escape(word), text)]


def wording_remarks(label: str, found: Iterable[Located]) -> Iterator[Remark]:
    """One remark for each line and kind. Open markers and blanks fail, and vague words warn."""
    groups: dict[tuple[int, str], list[OpenPoint]] = {}
    for line, point in sorted(found):
        groups.setdefault((line, point.kind), []).append(point)
    for (line, kind), points in groups.items():
        first, *others = dict.fromkeys(excerpt(point.words, 60) for point in points)
        message = f"has {points[0]._replace(words=first)}"
        if others:
            message += f", and {some([repr(words) for words in others])}"
        level: Level = "warn" if kind == "vague" else "fail"
        advice = () if kind == "vague" else _ADVICE
        key = f"{label} {kind} {first}"
        yield Remark(level, kind, message, (Place(label, line),), advice=advice, key=key)
