"""A parsed YAML, JSON or TOML document that remembers where each value stood."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.words import quoted

MAX_DEPTH = 100

_NULLS = frozenset({"", "~", "null", "Null", "NULL"})
_BOOLEANS = {"true": True, "false": False}
_INTEGER = re.compile(r"[-+]?(0|[1-9][0-9]{0,99})")
_FLOAT = re.compile(r"[-+]?([0-9]+\.[0-9]*|\.[0-9]+|[0-9]+(?=[eE]))([eE][-+]?[0-9]+)?")


@dataclass(slots=True, eq=False, repr=False)
class Node:
    """A scalar, a list of nodes, or a dict from key to node.

    An unquoted YAML scalar stays the text that was typed: only the reader of a field knows
    whether `no` or `1.10` is a word.
    """

    value: Any
    line: int | None = None
    start: int = 0
    end: int = 0
    plain: bool = False  # A scalar without quotes.
    flow: bool = False  # A collection in brackets, or an alias.
    tail: str = ""  # What YAML cut off as a comment, though it reads as part of the text.
    key: "Node | None" = None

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
        return _resolve(self.value) if self.plain else each_child(Node.to_python, self.value)


def from_python(
    value: object,
    line_of: Callable[[tuple[str, ...]], int | None] = lambda keys: None,
    keys: tuple[str, ...] = (),
) -> Node:
    """Wrap plain data. `line_of` gives the line for a path of keys, in which items count from 1."""
    if isinstance(value, dict):
        value = {
            str(key): from_python(child, line_of, (*keys, str(key))) for key, child in value.items()
        }
    elif isinstance(value, list | tuple):
        value = [from_python(child, line_of, (*keys, str(at))) for at, child in enumerate(value, 1)]
    return Node(value, line_of(keys))


def each_child(convert: Callable[[Any], object], value: Any) -> Any:
    """Convert the children of a list or a dict. A scalar has none."""
    if isinstance(value, dict):
        return {key: convert(child) for key, child in value.items()}
    return list(map(convert, value)) if isinstance(value, list | tuple) else value


def as_rows(node: Node) -> tuple[Any, ...]:
    """A node and all below it in plain values, for a cache."""
    facts = (node.line, node.start, node.end, node.plain, node.flow, node.tail)
    return each_child(as_rows, node.value), *facts, node.key and as_rows(node.key)


def from_rows(row: tuple[Any, ...]) -> Node:
    """The reverse of `as_rows`."""
    node = Node(*row)
    node.value = each_child(from_rows, node.value)
    node.key = row[-1] and from_rows(row[-1])
    return node


def paired(children: list[Node], label: str, repeats: list[Problem]) -> dict[str, Node]:
    """A mapping from its keys and values in turn. Each repeated key is noted in `repeats`."""
    pairs: dict[str, Node] = {}
    for key, child in zip(children[::2], children[1::2], strict=True):
        if not isinstance(key.value, str):
            message = "a key must be text; put a value that starts with { or [ in quotes"
            raise GatesError(Problem(message, label, key.line))
        if key.value in pairs:
            repeats.append(Problem(repeated(key.value, pairs[key.value]), label, key.line))
        child.key = key
        pairs[key.value] = child
    return pairs


def repeated(key: str, first: Node) -> str:
    return f"repeated key {quoted(key)} (first on line {first.key_line})"


def _resolve(text: str) -> object:
    if text in _NULLS:
        return None
    if _INTEGER.fullmatch(text):
        return int(text)
    if _FLOAT.fullmatch(text):
        return float(text)
    return _BOOLEANS.get(text.lower(), text)
