"""Reading runs from a file, from saved JSON, or from what an agent framework returns."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

from pytest_gates.core.config.tables import StagnationOptions
from pytest_gates.core.documents.json_lines import read_records
from pytest_gates.core.documents.json_reader import parse_json
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.loop.traces.eval_archive import is_archive, read_archive
from pytest_gates.loop.traces.formats.langgraph import as_chunk
from pytest_gates.loop.traces.formats.table import installed_formats
from pytest_gates.loop.traces.items import UnknownFormatError
from pytest_gates.loop.traces.judging.search import repeated_messages
from pytest_gates.loop.traces.trace import Formats, Run, Trace

# No path starts like this.
_JSON_START = re.compile(r'\ufeff?\s*(\[\s*)*(\{\s*"|\]\s*$|\[\s*\[\s*["\]])')


class NoToolCallError(GatesError):
    """A trace that was understood, and in which the agent only talked."""


def file_name(source: Any) -> str | None:
    """The path that the source names, or None if it is the trace itself."""
    if isinstance(source, str | os.PathLike) and not _is_saved_json(source):
        return str(os.fspath(source))
    return None


def read_trace(source: Any, formats: Formats = ()) -> list[Run]:
    """The runs in a file, or in data such as a list of messages."""
    return whole_trace(source, formats, file_name(source)).runs


def whole_trace(source: Any, formats: Formats, label: str | None) -> Trace:
    """The runs, and what else was noted while they were read. Only a file has a `label`."""
    trace = Trace(formats or installed_formats())
    try:
        for line, record in _records(source, label, trace):
            chunks = as_chunk(record)
            if isinstance(chunks, list):
                chunks = list(map(as_chunk, chunks))
            trace.read_record(chunks, line)
        trace.finish()
    except UnknownFormatError as found:
        known = ", ".join(filter(None, (kind.name for kind in trace.formats)))
        message = f"is in no known trace format: found {found}; expected one of {known}"
        raise GatesError(Problem(message, label, trace.line)) from None
    except GatesError as error:
        # A format says what is wrong, and this adds where. An error in the JSON has its place.
        if error.problems[0].path:
            raise
        placed = (Problem(problem.message, label, trace.line) for problem in error.problems)
        raise GatesError(*placed) from None
    # An agent that goes on talking, with no answer between, can be judged by its words.
    if not any(
        run.steps or repeated_messages(run.messages, StagnationOptions.repeats)
        for run in trace.runs
    ):
        message = "the trace holds no tool call, so there is nothing to check"
        raise NoToolCallError(Problem(message, label))
    return trace


def _records(source: Any, label: str | None, trace: Trace) -> Iterable[tuple[int | None, Any]]:
    if label is None:
        data = _messages_of(source)
        if isinstance(data, Iterable) and not isinstance(data, Mapping):
            data = list(map(_messages_of, data))
        return [(None, data)]
    if is_archive(source):
        return read_archive(source, label)
    return read_records(source, label, joined=True, positions=trace.positions)


def _is_saved_json(value: object) -> bool:
    if isinstance(value, str):
        return bool(_JSON_START.match(value))
    return isinstance(value, bytes | bytearray)


def _messages_of(value: Any) -> Any:
    """The messages of a framework's result, found without importing the framework."""
    if isinstance(value, dict):
        return value
    if _is_saved_json(value):
        if not isinstance(value, str):
            value = value.decode(json.detect_encoding(value), "replace")
        return parse_json(value.removeprefix("\ufeff"), "the saved messages")
    # pydantic-ai, and openai-agents
    for method in ("all_messages", "to_input_list"):
        if callable(getattr(value, method, None)):
            return list(getattr(value, method)())
    # An openai-agents run that hits its cap gives an exception, and no result.
    outcome = getattr(value, "run_data", value)
    if hasattr(outcome, "new_items"):
        return list(outcome.new_items)
    # LangGraph: a checkpoint's state, and the output of a graph.
    for name in ("values", "value"):
        state = getattr(value, name, None)
        if isinstance(state, dict) and "messages" in state:
            return state
    # A pydantic model can be iterated, and would be taken for a list of messages.
    return value.model_dump() if hasattr(value, "model_dump") else value
