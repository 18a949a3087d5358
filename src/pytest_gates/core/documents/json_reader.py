"""The one JSON reader, and the one spelling of data as JSON for comparing it."""

import json
import re
from collections.abc import Mapping, Set
from dataclasses import fields, is_dataclass
from enum import Enum
from typing import Any

from pytest_gates.core.documents.repairs import repair_json
from pytest_gates.core.errors import GatesError, Problem

_KEY_OR_BRACE = re.compile(r'(?P<string>"(?:[^"\\]++|\\.)*+")(?P<colon>\s*+:)?|[{}]')
_NEXT_VALUE = re.compile(r"[\s,\0\ufeff]*+(?=[{\[])")


class _RepeatedKeyError(Exception):
    pass


def parse_json(text: str, label: str, line: int = 1, *, unique_keys: bool = True) -> Any:
    """Parse JSON, with any comments and trailing commas. `text` starts on `line` of its file."""
    decoder = _STRICT if unique_keys else _FAST
    try:
        try:
            return decoder.decode(text)
        except json.JSONDecodeError:
            # Only now, since repairing costs more than parsing, and a log has millions of lines.
            return decoder.decode(repair_json(text))
    except json.JSONDecodeError as error:
        raise GatesError(Problem(_cause(error), label, line + _line_of(error) - 1)) from error
    except _RepeatedKeyError as error:
        key = error.args[0]
        repeat_line = line + _lines_before_repeat(text, key)
        raise GatesError(Problem(f"repeated key {key!r}", label, repeat_line)) from None
    except RecursionError:
        raise GatesError(Problem("is nested too deeply", label, line)) from None
    except ValueError:
        raise GatesError(Problem("holds a number that is too long", label, line)) from None


def split_json(text: str, line: int) -> list[tuple[int, Any]]:
    """Objects or lists that follow each other, each with its line. None, if any is not valid."""
    values = []
    counted = position = 0
    while start := _NEXT_VALUE.match(text, position):
        line += text.count("\n", counted, start.end())
        counted = start.end()
        try:
            value, position = _FAST.raw_decode(text, counted)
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


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        seen: set[str] = set()
        for key, _ in pairs:
            if key in seen:
                raise _RepeatedKeyError(key)
            seen.add(key)
    return found


def _cause(error: json.JSONDecodeError) -> str:
    if error.pos >= len(error.doc.rstrip()) or error.msg.startswith("Unterminated"):
        return "is not valid JSON: it is cut off"
    if error.doc.startswith(("<<<<<<<", "=======", ">>>>>>>"), error.pos):
        return "unresolved merge conflict marker"
    return f"is not valid JSON: {error.msg.removesuffix(' at')} (column {error.colno})"


def _line_of(error: json.JSONDecodeError) -> int:
    return min(error.lineno, error.doc.rstrip().count("\n") + 1)


def _lines_before_repeat(text: str, key: str) -> int:
    """Find the first object that has the key twice, since the decoder gives no position."""
    spelling = json.dumps(key, ensure_ascii=False)
    has_key = [False]  # One for each object that is open.
    for token in _KEY_OR_BRACE.finditer(text):
        if token[0] == "{":
            has_key.append(False)
        elif token[0] == "}" and len(has_key) > 1:
            has_key.pop()
        elif token["colon"] and token["string"] == spelling:
            if has_key[-1]:
                return text.count("\n", 0, token.start())
            has_key[-1] = True
    return 0


_STRICT = json.JSONDecoder(object_pairs_hook=_unique, strict=False)
_FAST = json.JSONDecoder(strict=False)
_CANONICAL = json.JSONEncoder(
    sort_keys=True, separators=(",", ":"), ensure_ascii=False, default=as_data
)
