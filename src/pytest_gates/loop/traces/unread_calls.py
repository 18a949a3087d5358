"""Spotting a tool call in a record that no format reads, so that it is not dropped in silence."""

import re
from collections.abc import Iterator
from typing import Any

from pytest_gates.loop.traces.items import Item

_CALL = re.compile(
    r"(?:^|[_.:-])call$|^tool$|command_execution$"
    r"|(?:tool|function)[_. -]?(?:call|use|invocation|invoke|request|exec|execution|start)"
    r"(?:[_.-]?(?:s|start|started|begin|request|requested|item|event|part))?$",
    re.IGNORECASE,
)
# Deep enough for any envelope. Below that is a tool's own data.
_MAX_DEPTH = 7


def unread_calls(value: Any, key: str = "", depth: int = 0) -> Iterator[tuple[str, Item]]:
    """The objects that are called a call, by their type or by their key, each with that word."""
    if depth > _MAX_DEPTH:
        return
    if isinstance(value, list):
        for member in value:
            yield from unread_calls(member, key, depth + 1)
    elif isinstance(value, dict):
        if word := _call_word(value, key):
            yield word, value
            return
        for name, child in value.items():
            yield from unread_calls(child, str(name), depth + 1)


def _call_word(value: Item, key: str) -> str | None:
    # Under a key such as `tool_calls` there may be only counts.
    if key != "tool" and _CALL.search(key) and not all(isinstance(n, int) for n in value.values()):
        return key
    # A type and a name alone say where something came from, and ask for nothing.
    if value.keys() - {"type", "name", "namespace"}:
        for kind in map(value.get, ("type", "kind", "part_kind", "event")):
            if isinstance(kind, str) and _CALL.search(kind):
                return kind
    return None
