"""A parsed YAML, JSON or TOML document that remembers where each value stood."""

import re
from collections.abc import Callable
from typing import Any

MAX_DEPTH = 100

_NULLS = frozenset({"", "~", "null", "Null", "NULL"})
_BOOLEANS = {"true": True, "false": False}
_INTEGER = re.compile(r"[-+]?(0|[1-9][0-9]{0,99})")
_FLOAT = re.compile(r"[-+]?([0-9]+\.[0-9]*|\.[0-9]+|[0-9]+(?=[eE]))([eE][-+]?[0-9]+)?")


class Node:
    """A scalar, a list of nodes, or a dict from key to node.

    An unquoted YAML scalar stays the text that was typed: only the reader of a field knows
    whether `no` or `1.10` is a word.
    """

    __slots__ = ("end", "flow", "key", "line", "plain", "start", "tail", "value")

    def __init__(self, value: Any, line: int | None = None, start: int = 0, end: int = 0) -> None:
        self.value = value
        self.line = line
        self.start = start
        self.end = end
        self.plain = False  # A scalar without quotes.
        self.flow = False  # A collection in brackets, or an alias.
        self.tail = ""  # What YAML cut off as a comment, though it reads as part of the text.
        self.key: Node | None = None

    @property
    def is_null(self) -> bool:
        return self.value is None or (self.plain and self.value in _NULLS)

    @property
    def as_prose(self) -> "Node":
        """For free text: with the `#12` that YAML takes for a comment put back."""
        return Node((self.value + self.tail).strip(), self.line) if self.tail else self

    @property
    def key_line(self) -> int | None:
        return (self.key or self).line

    def to_python(self) -> Any:
        """The value with JSON's types, for fields that may hold anything."""
        if isinstance(self.value, dict):
            return {key: child.to_python() for key, child in self.value.items()}
        if isinstance(self.value, list):
            return [child.to_python() for child in self.value]
        return _resolve(self.value) if self.plain else self.value


def from_python(
    value: object,
    line_of: Callable[[tuple[str, ...]], int | None] = lambda keys: None,
    keys: tuple[str, ...] = (),
) -> Node:
    """Wrap plain data. `line_of` gives the line for a path of keys."""
    if isinstance(value, dict):
        value = {
            str(key): from_python(child, line_of, (*keys, str(key))) for key, child in value.items()
        }
    elif isinstance(value, list | tuple):
        value = [from_python(child, line_of, keys) for child in value]
    return Node(value, line_of(keys))


def as_rows(node: Node) -> tuple[Any, ...]:
    """A node and all below it in plain values, for a cache."""
    value = node.value
    if isinstance(value, dict):
        value = {key: as_rows(child) for key, child in value.items()}
    elif isinstance(value, list):
        value = list(map(as_rows, value))
    key_row = as_rows(node.key) if node.key else None
    return value, node.line, node.start, node.end, node.plain, node.flow, node.tail, key_row


def from_rows(row: tuple[Any, ...]) -> Node:
    """The reverse of `as_rows`."""
    value, line, start, end, plain, flow, tail, key_row = row
    if isinstance(value, dict):
        value = {key: from_rows(child) for key, child in value.items()}
    elif isinstance(value, list):
        value = list(map(from_rows, value))
    node = Node(value, line, start, end)
    node.plain, node.flow, node.tail = plain, flow, tail
    node.key = from_rows(key_row) if key_row else None
    return node


def _resolve(text: str) -> object:
    if text in _NULLS:
        return None
    if _INTEGER.fullmatch(text):
        return int(text)
    if _FLOAT.fullmatch(text):
        return float(text)
    return _BOOLEANS.get(text.lower(), text)
