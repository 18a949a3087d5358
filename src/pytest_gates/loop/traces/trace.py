"""A trace while it is being read, and the class that each of its formats fills in."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any

from pytest_gates.core.words import composed
from pytest_gates.loop.traces.items import Item, UnknownFormatError, require_item
from pytest_gates.loop.traces.steps import Run
from pytest_gates.loop.traces.unread_calls import UnreadCall, unread_calls


class TraceFormat(ABC):
    """One way of recording a run. Each trace gets a new instance, which may keep state.

    A trace is read one item at a time, such as a line or a message, so it may mix formats.
    """

    # How an error lists the format. Empty for one that is only a part of others.
    name = ""

    def __init__(self, trace: "Trace") -> None:
        self.trace = trace

    @abstractmethod
    def recognises(self, item: Item) -> bool:
        """Whether the item is in this format. The first format to say so reads it."""

    @abstractmethod
    def read(self, item: Item) -> None:
        """Add the item's calls and results to the trace, or raise GatesError with the cause."""

    def finish(self) -> None:  # noqa: B027 - most formats hold nothing back
        """Add what had to wait for the last item."""


class Trace:
    """The runs so far, and the `line` of the item that is being read."""

    def __init__(self, formats: Sequence[type[TraceFormat]]) -> None:
        self.runs: list[Run] = []
        self.line: int | None = None
        self.formats = [kind(self) for kind in formats]
        # In a JSON document, the line of each object by its `id`.
        self.positions: dict[int, int] = {}
        # Whether a format has known any item for its own.
        self.is_recognised = False
        self._passed_over: list[tuple[UnreadCall, int | None]] = []
        self._item: Item = {}
        self._enclosing: Run | None = None
        self._named: dict[tuple[str, str, str], Run] = {}

    @property
    def run(self) -> Run:
        """The run that the item belongs to: the one around it, or that of its task and trial."""
        return self._enclosing or self.run_of(self._item.get("task"), self._item.get("trial"))

    def run_of(self, task: Any = None, trial: Any = None, agent: Any = None) -> Run:
        """The same run each time that it is asked for by these names."""
        # An export may write trial 1 as 1.0.
        key = composed(str(task)).strip(), str(trial).strip().removesuffix(".0"), str(agent)
        if key not in self._named:
            self._named[key] = self.new_run(task, trial, agent)
        return self._named[key]

    def new_run(self, task: Any = None, trial: Any = None, agent: Any = None) -> Run:
        self.runs.append(Run(task, trial, agent))
        return self.runs[-1]

    def read(self, values: Iterable[Any], run: Run | None = None) -> None:
        """Hand each value to its format, as part of `run` if that is given."""
        outer = self._item, self._enclosing, self.line
        self._enclosing = run or self._enclosing
        for value in values:
            self.line = self.line_of(value)
            self._item = require_item(value)
            trace_format = self._format_of(self._item)
            self.is_recognised = self.is_recognised or bool(trace_format.name)
            trace_format.read(self._item)
        self._item, self._enclosing, self.line = outer

    def line_of(self, value: object) -> int | None:
        """The line of an object inside the item, as the file had it and before `as_item`."""
        return self.positions.get(id(value), self.line)

    def pass_over(self, item: Item) -> None:
        """Leave out an item that is no step. One that looks like a call after all is an error."""
        self._passed_over += [(call, self.line) for call in unread_calls(item)]

    def finish(self) -> None:
        for trace_format in self.formats:
            trace_format.finish()
        for call, line in self._passed_over:
            # Many programs announce a call in one record and make it in another.
            if call.call_id is None or not any(run.has_call(call.call_id) for run in self.runs):
                self.line = line
                raise UnknownFormatError(call)

    def _format_of(self, item: Item) -> TraceFormat:
        for trace_format in self.formats:
            if trace_format.recognises(item):
                return trace_format
        raise UnknownFormatError(item)
