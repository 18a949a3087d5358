"""Reading a trace into runs: finds the items of each run, and hands them to their formats."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from pytest_gates.core.documents.json_lines import read_records
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.words import shorten
from pytest_gates.loop.traces.eval_archive import is_archive, read_archive
from pytest_gates.loop.traces.formats.offered import Formats, installed_formats
from pytest_gates.loop.traces.items import UnknownFormatError
from pytest_gates.loop.traces.objects import is_saved_json, messages_of
from pytest_gates.loop.traces.steps import Run
from pytest_gates.loop.traces.trace import Trace
from pytest_gates.loop.traces.unread_calls import UnreadCall


class NoToolCallError(GatesError):
    """A trace that was understood, and in which the agent only talked."""


@dataclass(frozen=True)
class Recording:
    """A path or data in memory, with its name in messages and a project's formats."""

    source: Any
    label: str | None = None
    formats: Formats = ()


def read_trace(trace: Any) -> tuple[str | None, list[Run]]:
    """The name and the runs of a `Recording`, a path, or data such as a list of messages."""
    recording = trace if isinstance(trace, Recording) else Recording(trace)
    source = recording.source
    if not isinstance(source, str | os.PathLike) or is_saved_json(source):
        return None, runs_of(source, recording.formats)
    label = recording.label or os.fspath(source)
    return label, load_runs(source, label, recording.formats)


def load_runs(path: str | os.PathLike[str], label: str, formats: Formats = ()) -> list[Run]:
    """The runs in a file. `label` is its name in messages."""
    trace = Trace(formats or installed_formats())
    if is_archive(path):
        return _read(read_archive(path, label), trace, label)
    return _read(read_records(path, label, joined=True, positions=trace.positions), trace, label)


def runs_of(data: Any, formats: Formats = ()) -> list[Run]:
    """The runs in data that is in memory, such as a list of messages."""
    data = messages_of(data)
    if isinstance(data, Iterable) and not isinstance(data, Mapping):
        data = list(map(messages_of, data))
    return _read([(None, data)], Trace(formats or installed_formats()), None)


def _read(records: Iterable[tuple[int | None, Any]], trace: Trace, label: str | None) -> list[Run]:
    first = None
    for line, record in records:
        trace.line = line
        first = first or (line, record)
        with _placing_errors(trace, label):
            _add(record, trace)
    with _placing_errors(trace, label):
        trace.finish()
    if any(run.steps for run in trace.runs):
        return trace.runs
    if first and first[1] and not trace.is_recognised:
        line, record = first
        value = record[0] if isinstance(record, list) else record
        raise GatesError(Problem(_unknown_format(value, trace), label, line))
    message = "the trace holds no tool call, so there is nothing to check"
    raise NoToolCallError(Problem(message, label))


@contextmanager
def _placing_errors(trace: Trace, label: str | None) -> Iterator[None]:
    """A format says what is wrong, and this adds where."""
    try:
        yield
    except UnknownFormatError as error:
        raise GatesError(Problem(_unknown_format(error.value, trace), label, trace.line)) from None
    except GatesError as error:
        placed = [Problem(problem.message, label, trace.line) for problem in error.problems]
        raise GatesError(*placed) from None


def _add(record: Any, trace: Trace) -> None:
    holds_several = isinstance(record, list) and not _is_conversation(record)
    for value in record if holds_several else [record]:
        if isinstance(value, list):
            trace.read(value, trace.new_run())
        else:
            trace.read([value])


def _is_conversation(values: list[Any]) -> bool:
    return all(
        isinstance(value, dict) and "role" in value and "tool" not in value for value in values
    )


def _unknown_format(value: object, trace: Trace) -> str:
    if isinstance(value, UnreadCall):
        found = f"what looks like a tool call, of the type '{shorten(value.kind)}'"
    elif isinstance(value, dict):
        keys = ", ".join(map(str, value))
        found = f"an object with the keys {shorten(keys)}"
    else:
        found = f"a {type(value).__name__}"
    known = ", ".join(trace_format.name for trace_format in trace.formats if trace_format.name)
    return f"is in no known trace format: found {found}; expected one of {known}"
