"""What the formats share in reading a trace's items: their keys, tool calls and results."""

import re
from collections.abc import Mapping
from dataclasses import is_dataclass
from typing import Any

from pytest_gates.core.documents.json_reader import as_data, parse_json
from pytest_gates.core.errors import GatesError
from pytest_gates.core.words import shorten
from pytest_gates.loop.traces.steps import Run, TraceStep

Item = dict[str, Any]

_ARGUMENT_KEYS = ("arguments", "input", "args", "parameters", "params", "tool_input", "tool_args")
_TEXT_TYPES = ("text", "input_text", "output_text")
# The keys of a call that say which call it is, when it was made or how it went.
_BOOKKEEPING = re.compile(
    r"type|role|name|tool|function|version|task|trial|agent|model|caller|namespace|server_label"
    r"|results?|output|status|error|is_error|ok|success|failed|exit_code|usage|metadata|meta"
    r"|i|n|idx|index|seq|step|turn|iteration|attempt|t|ts|date|ms|seconds|thought|reasoning"
    r"|(\w*(call|use|run|trace|span|session|request|event|step|message|parent)_?)?(uu)?id"
    r"|(\w+_)?(time|timestamp|datetime|at|duration|elapsed|latency|tokens|cost)(_\w+)?"
)


class UnknownFormatError(Exception):
    """A value that no format can read. The reader says where it is, and what was expected."""

    def __init__(self, value: object) -> None:
        super().__init__()
        self.value = value


def as_item(value: Any) -> Item | None:
    """A mapping or an API client's object, as a dict with lower-case keys. Otherwise None."""
    if isinstance(value, dict):
        if _has_plain_keys(value):
            return value
        return {str(key).strip().lower(): child for key, child in value.items()}
    is_record = is_dataclass(value) and not isinstance(value, type)
    if is_record or hasattr(value, "model_dump") or isinstance(value, Mapping):
        return as_item(as_data(value))
    return None


def require_item(value: Any) -> Item:
    item = as_item(value)
    if item is None:
        raise UnknownFormatError(value)
    return item


def items_in(values: Any) -> list[Item]:
    """The items in a list, such as a message's blocks. Anything but a list has none."""
    return list(filter(None, map(as_item, values))) if isinstance(values, list) else []


def type_of(item: Item) -> str:
    return str(item.get("type")).strip().lower()


def arguments_of(call: Item) -> Any:
    """A call's arguments. Under no key that we know, they are all that is not bookkeeping."""
    for key in _ARGUMENT_KEYS:
        if key in call:
            return call[key]
    others = {key: value for key, value in call.items() if not _BOOKKEEPING.fullmatch(key)}
    return others or None


def add_call(call: Item, call_id: object, run: Run, line: int | None) -> None:
    """Add a model's tool call to a run. Without an id, its result is found by the tool's name."""
    run.call(call_id or call.get("name"), step_of(call, line))


def step_of(call: Item, line: int | None) -> TraceStep:
    """A model's tool call, as yet without a result."""
    name = call.get("name")
    if not name:
        raise GatesError(f"a tool call has no name: {shorten(str(list(call)))}")
    return TraceStep(str(name), _decoded(arguments_of(call)), None, line)


def result_of(content: Any) -> Any:
    """A tool's result, the same whether it came as text or as blocks of text."""
    if content is None:
        return ""
    if _is_text_block(content) and "text" in content:
        return content["text"]
    if isinstance(content, list) and all(map(_is_text_block, content)):
        return "".join(str(block.get("text")) for block in content)
    return content


def _has_plain_keys(value: dict[Any, Any]) -> bool:
    # This runs for every item, so it tests all the keys at once.
    try:
        keys = "".join(value)
    except TypeError:
        return False
    return keys.islower() and " " not in keys


def _decoded(arguments: Any) -> Any:
    """Parse arguments that came as JSON text, in which the order of the keys would count."""
    if not isinstance(arguments, str):
        return arguments
    try:
        return parse_json(arguments, "", unique_keys=False)
    except GatesError:
        return arguments


def _is_text_block(block: Any) -> bool:
    return isinstance(block, dict) and block.get("type") in _TEXT_TYPES
