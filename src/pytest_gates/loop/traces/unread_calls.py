"""Spotting a tool call in a record that no format reads, so that it is not dropped in silence."""

import re
from collections.abc import Iterator
from typing import Any

from pytest_gates.loop.traces.items import Item

_CALL_TYPE = re.compile(
    r"(?:^|[_.:-])call$|^tool$|command_execution$"
    r"|(?:tool|function)[_. -]?(?:call|use|invocation|invoke|request|exec|execution|start)"
    r"(?:[_.-]?(?:s|start|started|begin|request|requested|item|event|part))?$",
    re.IGNORECASE,
)
_CALL_KEYS = re.compile(r"(?:tool|function)_?(?:call|use|invocation|request)s?", re.IGNORECASE)
_TYPE_KEYS = ("type", "kind", "part_kind", "event")
_NAME_KEYS = {"name", "tool", "tool_name", "toolname", "toolName", "function"}
_ARGUMENT_KEYS = {"arguments", "args", "input", "tool_input", "tool_args", "params"}
# Deep enough for any envelope. Below that is a tool's own data.
_MAX_DEPTH = 6


def unread_calls(record: Item) -> list[tuple[str, Item]]:
    """What looks like a call, with its type: the record itself, or anything that it wraps."""
    if _call_type(record) or (_NAME_KEYS & record.keys() and _ARGUMENT_KEYS & record.keys()):
        return [(_call_type(record) or str(record.get("type")), record)]
    return list(_calls_inside(record, 0))


def _calls_inside(value: Any, depth: int) -> Iterator[tuple[str, Item]]:
    if depth > _MAX_DEPTH:
        return
    for key, child in value.items() if isinstance(value, dict) else enumerate(value):
        if isinstance(child, dict | list):
            yield from _calls_under(str(key), child) or _calls_inside(child, depth + 1)


def _calls_under(key: str, child: Item | list[Any]) -> list[tuple[str, Item]]:
    if _CALL_KEYS.fullmatch(key):
        members = child if isinstance(child, list) else [child]
        return [(key, call) for call in members if _is_more_than_a_count(call)]
    if isinstance(child, dict) and _call_type(child) and len(child) > 1:
        return [(_call_type(child), child)]
    return []


def _is_more_than_a_count(value: Any) -> bool:
    return isinstance(value, dict) and not all(isinstance(part, int) for part in value.values())


def _call_type(value: Item) -> str:
    for kind in map(value.get, _TYPE_KEYS):
        if isinstance(kind, str) and _CALL_TYPE.search(kind):
            return kind
    return ""
