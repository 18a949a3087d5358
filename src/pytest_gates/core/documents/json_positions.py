"""The line on which each object of a JSON document starts, which the decoder does not tell."""

import re
from collections.abc import Iterator
from typing import Any

_UP_TO_OBJECT = re.compile(r'(?:[^{"]++|"(?:[^"\\]++|\\.)*+")*+\{')


def object_lines(text: str, value: Any, first_line: int) -> dict[int, int]:
    """By the `id` of each dict in `value`, which was parsed from `text`."""
    lines = list(_brace_lines(text, first_line))
    objects = list(_objects(value))
    # A repeated key or a brace in a comment puts them out of step, and no line beats a wrong one.
    return dict(zip(map(id, objects), lines, strict=True)) if len(lines) == len(objects) else {}


def _brace_lines(text: str, line: int) -> Iterator[int]:
    position = 0
    while found := _UP_TO_OBJECT.match(text, position):
        line += text.count("\n", position, found.end())
        position = found.end()
        yield line


def _objects(value: Any) -> Iterator[dict[str, Any]]:
    """In the order of the text."""
    waiting = [value]
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict):
            yield value
            waiting += reversed(value.values())
        elif isinstance(value, list):
            waiting += reversed(value)
