"""The one JSON reader, and the one spelling of data as JSON for comparing it."""

import json
import re
from collections.abc import Iterator, Mapping, Set
from dataclasses import fields, is_dataclass
from enum import Enum
from typing import Any

from pytest_gates.core.documents.nodes import MAX_DEPTH, Node, paired
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.files.reading import FENCE, without_fence

# Strings are matched so that they are skipped. The group is what to blank out.
# A string may be cut off. Else each quote in it would start a search to the end of the text.
_STRING_OR_SLIP = re.compile(r'"(?:[^"\\]++|\\.)*+"?|(//[^\n]*+|,(?=\s*+[\]}])|\u00a0)')
# Each key, value and bracket, and the comments and fences between them.
_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|//[^\n]*+|```[\w-]*+|[\[\]{}]|[^\s\]}:,"/`]++')
_NEXT_VALUE = re.compile(r"[\s,\0\ufeff]*+(?=[{\[])")


def parse_json(text: str, label: str, line: int = 1) -> Any:
    """Parse JSON, with any comments and trailing commas. `text` starts on `line` of its file."""

    try:
        try:
            return _DECODER.decode(text)
        except json.JSONDecodeError:
            # Only now, since repairing costs more than parsing, and a log has millions of lines.
            return _DECODER.decode(_STRING_OR_SLIP.sub(_blanked, without_fence(text)))
    except json.JSONDecodeError as error:
        line += min(error.lineno - 1, error.doc.rstrip().count("\n"))
        raise GatesError(Problem(_cause(error), label, line)) from error
    except RecursionError:
        raise GatesError(Problem("is nested too deeply", label, line)) from None
    except ValueError:
        raise GatesError(Problem("holds a number that is too long", label, line)) from None


def json_tree(text: str, label: str, line: int = 1) -> Node:
    """Parsed JSON with lines, and with no repeated key. `text` starts on `line` of its file."""
    parse_json(text, label, line)  # From here on, it is known to be valid.
    tokens = (
        (found[0], at)
        for found, at in with_lines(_TOKEN, text, line)
        if not found[0].startswith(("//", FENCE))
    )
    repeats: list[Problem] = []

    def read(token: str, line: int, depth: int) -> Node:
        if depth > MAX_DEPTH:
            raise GatesError(Problem(f"is nested more than {MAX_DEPTH} levels deep", label, line))
        if token not in "[{":
            return Node(_DECODER.raw_decode(token)[0], line)
        children = []
        while (following := next(tokens))[0] not in "]}":
            children.append(read(*following, depth + 1))
        return Node(children if token == "[" else paired(children, label, repeats), line)

    root = read(*next(tokens), 0)
    if repeats:
        raise GatesError(*repeats)
    return root


def with_lines(
    pattern: re.Pattern[str], text: str, line: int = 1
) -> Iterator[tuple[re.Match[str], int]]:
    """Each match, with the line on which its last group starts. `json` gives no positions."""
    counted = 0
    for found in pattern.finditer(text):
        start = found.start(found.lastindex or 0)
        line += text.count("\n", counted, start)
        counted = start
        yield found, line


def split_json(text: str, line: int) -> list[tuple[int, Any]]:
    """Objects or lists that follow each other, each with its line. None, if any is not valid."""
    values = []
    counted = position = 0
    while start := _NEXT_VALUE.match(text, position):
        line += text.count("\n", counted, start.end())
        counted = start.end()
        try:
            value, position = _DECODER.raw_decode(text, counted)
        except (ValueError, RecursionError):
            return []
        values.append((line, value))
    return [] if text[position:].strip() else values


def canonical(value: object) -> str:
    """JSON text that is the same for equal data, whatever the order of its keys."""
    try:
        return _CANONICAL.encode(value)
    except TypeError:  # Keys that cannot be sorted, or that JSON does not have.
        return _CANONICAL.encode(_with_text_keys(value))


def as_data(value: Any) -> Any:
    """Plain data for what JSON lacks: sets, enums, dataclasses and the objects of API clients."""
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, Set):
        return sorted(value, key=canonical)
    if isinstance(value, Mapping):
        return dict(value)
    if is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    for method in ("model_dump", "tolist"):
        if callable(getattr(value, method, None)) and not isinstance(value, type):
            return getattr(value, method)()
    return _described(value)


def _described(value: object) -> object:
    """Describe any other object. A default repr is an address, which differs for equal ones."""
    if callable(value) and hasattr(value, "__qualname__"):
        return f"{value.__module__}:{value.__qualname__}"
    text = repr(value)
    if text == object.__repr__(value) and hasattr(value, "__dict__"):
        return {type(value).__name__: vars(value)}
    return text


def _with_text_keys(value: Any) -> Any:
    if isinstance(value, dict):
        return {
            key if type(key) is str else canonical(key): _with_text_keys(child)
            for key, child in value.items()
        }
    return list(map(_with_text_keys, value)) if isinstance(value, list | tuple) else value


def _cause(error: json.JSONDecodeError) -> str:
    if error.pos >= len(error.doc.rstrip()) or error.msg.startswith("Unterminated"):
        return "is not valid JSON: it is cut off"
    if error.doc.startswith(("<<<<<<<", "=======", ">>>>>>>"), error.pos):
        return "unresolved merge conflict marker"
    return f"is not valid JSON: {error.msg.removesuffix(' at')} (column {error.colno})"


def _blanked(found: re.Match[str]) -> str:
    return " " * len(found[1]) if found[1] else found[0]


_DECODER = json.JSONDecoder(strict=False)
_CANONICAL = json.JSONEncoder(
    sort_keys=True, separators=(",", ":"), ensure_ascii=False, default=as_data
)
