"""A trace while it is being read: its runs and their steps, and the class that fills them in."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from pytest_gates.core.errors import GatesError
from pytest_gates.core.words import composed, shorten
from pytest_gates.loop.traces.items import (
    CALL_IDS,
    Item,
    UnknownFormatError,
    arguments_of,
    as_item,
    decoded,
    first_of,
    require_item,
    result_of,
    type_of,
)

_USER = ("user", "human")
_AGENT = ("assistant", "agent", "ai", "gemini")
_NAME_KEYS = {"name", "tool_name", "toolname", "function"}
_ARGUMENT_KEYS = {"arguments", "args", "input", "tool_input", "tool_args", "params"}
# The types of records and blocks that are known to be no step, and so are not worth a count.
_NO_STEP = re.compile(
    r"(\w+_)?(text|thinking|image|audio|file)|image_url|document|reasoning|refusal|system|summary"
    r"|result|progress|file-history-snapshot|queue-operation|pr-link|turn\.\w+"
)
_CALL = re.compile(
    r"(?:^|[_.:-])call$|^tool$|command_execution$"
    r"|(?:tool|function)[_. -]?(?:call|use|invocation|invoke|request|exec|execution|start)"
    r"(?:[_.-]?(?:s|start|started|begin|request|requested|item|event|part))?$",
    re.IGNORECASE,
)
# Deep enough for any envelope. Below that is a tool's own data.
_MAX_DEPTH = 7


@dataclass(slots=True)
class TraceStep:
    """One call of a tool. `result` is None for a call that was never answered.

    A call `failed` if the trace says so, and `was_refused` if it never ran, as when the user
    rejected it. `turn` counts the user's messages before it, and the calls of one `batch` were made
    together, before any of their results was seen.
    """

    tool: str
    arguments: Any
    result: Any
    line: int | None
    failed: bool | None = None
    was_refused: bool = False
    turn: int = 0
    batch: object = None


@dataclass
class Run:
    """One attempt of an agent at a task. `agent` names a subagent."""

    task: Any = None
    trial: Any = None
    agent: Any = None
    ended_at_cap: bool = False
    # The files that hold its subagents' runs.
    other_files: list[str] = field(default_factory=list)
    steps: list[TraceStep] = field(default_factory=list)
    # What the agent said, as the results of steps that have no tool.
    messages: list[TraceStep] = field(default_factory=list)
    turn: int = 0
    _answers: int = 0
    _unanswered: dict[str, list[TraceStep]] = field(default_factory=dict)

    def add(self, step: TraceStep) -> None:
        """Add a step that has its result, or will have none."""
        step.turn = self.turn
        self.steps.append(step)

    def call(self, call_id: object, step: TraceStep) -> None:
        """Add a step whose result comes later. Calls with no result between them are a batch."""
        step.batch = step.batch or self._answers
        self.add(step)
        self._unanswered.setdefault(str(call_id), []).append(step)

    def answer(
        self, call_id: object, result: Any, *, failed: bool | None = None, was_refused: bool = False
    ) -> None:
        """Give a result to the latest unanswered call of this id, as ids repeat in real runs."""
        self._answers += 1
        waiting = self._unanswered.get(str(call_id))
        if waiting:
            step = waiting.pop()
        elif waiting is None and self.steps and self.steps[-1].result is None:
            # The id was lost in logging. Without its results, polling would look like a loop.
            step = self.steps[-1]
        else:
            return
        step.result, step.failed, step.was_refused = result, failed, was_refused

    def pairs_up(self) -> bool:
        """Whether each call has its result, and each result its call."""
        calls_answered = all(step.result is not None for step in self.steps)
        return calls_answered and self._answers <= len(self.steps)

    def has_call(self, call_id: object) -> bool:
        return str(call_id) in self._unanswered

    def user_spoke(self) -> None:
        """Start a new turn: a person said something, which no tool's result counts as."""
        self.turn += 1


class TraceFormat(ABC):
    """One way of recording a run. Each trace gets a new instance, which may keep state.

    A trace is read one item at a time, such as a line or a message, so it may mix formats.
    """

    # How an error lists the format. Empty for one that is only a part of others.
    name = ""

    def __init__(self, trace: "Trace") -> None:
        self.trace = trace
        self.start()

    def start(self) -> None:  # noqa: B027 - most formats keep no state
        """Set up what is kept from one item to the next."""

    @abstractmethod
    def recognises(self, item: Item) -> bool:
        """Whether the item is in this format. The first format to say so reads it."""

    @abstractmethod
    def read(self, item: Item) -> None:
        """Add the item's calls and results to the trace, or raise GatesError with the cause."""

    def finish(self) -> None:  # noqa: B027 - most formats hold nothing back
        """Add what had to wait for the last item."""


Formats = Sequence[type[TraceFormat]]
# A record's type, its id and its line.
_LeftOut = tuple[str, object, int | None]


class Trace:
    """The runs so far, and the `line` and the `run` of the item that is being read."""

    def __init__(self, formats: Formats) -> None:
        self.runs: list[Run] = []
        self.line: int | None = None
        self.formats = [kind(self) for kind in formats]
        # In a JSON document, the line of each object by its `id`.
        self.positions: dict[int, int] = {}
        self.unknown_records = 0
        self._item: Item = {}
        self._entered: Run | None = None
        # The run of the list or the wrapper that the item stands in.
        self._around: Run | None = None
        self._named: dict[object, Run] = {}
        self._is_recognised = False
        self._first_unknown: tuple[Item, int | None] | None = None
        # What was left out though it looks like a call, and what only has a name and arguments.
        self._unread_calls: list[_LeftOut] = []
        self._call_shaped: list[_LeftOut] = []

    @property
    def run(self) -> Run:
        """The run that the item belongs to: the one around it, or that of its task and trial."""
        return self._entered or self.run_of(self._item.get("task"), self._item.get("trial"))

    def run_of(self, task: Any = None, trial: Any = None, agent: Any = None) -> Run:
        """The same run each time that it is asked for by these names."""
        # An export may write trial 1 as 1.0.
        key = composed(str(task)).strip(), str(trial).strip().removesuffix(".0"), str(agent)
        if key not in self._named:
            self._named[key] = Run(task, trial, agent)
            self.runs.append(self._named[key])
        return self._named[key]

    def start_run(self, task: Any = None, trial: Any = None, agent: Any = None) -> Run:
        """Add a run and enter it."""
        self._entered = Run(task, trial, agent)
        self.runs.append(self._entered)
        return self._entered

    def start_session(self) -> Run:
        """Give the items from here on runs of their own, whatever names they share with others."""
        self._named.clear()
        # The first session in a list or a wrapper finds that one's run still blank.
        around = self._around
        if around and around != Run(around.task, around.trial):
            self._around = self.start_run(around.task, around.trial)
        return self.run

    def enter(self, run: Run | None) -> None:
        """Put the rest of the item into this run, if there is one."""
        self._entered = run or self._entered

    def enter_agent(self, agent: object) -> None:
        """Put the rest of the item into the run of a subagent, if it names one."""
        if agent:
            self._entered = self.run_of(agent=agent)

    def add_step(
        self, call_id: object, tool: str, arguments: Any, batch: object = None
    ) -> TraceStep:
        """Add a call whose result comes later."""
        step = TraceStep(tool, arguments, None, self.line, batch=batch)
        self.run.call(call_id, step)
        return step

    def add_call(self, call: Item, batch: object = None) -> TraceStep:
        """Add a model's tool call. Without an id, its result is found by the tool's name."""
        inner = as_item(call.get("function") or call.get("custom")) or call
        tool = first_of(inner, "name", "tool_name", "toolname", "function_name", "function")
        if not tool or isinstance(tool, dict):
            raise GatesError(f"a tool call has no name: {shorten(str(list(inner)))}")

        return self.add_step(_id_in(call) or tool, str(tool), decoded(arguments_of(inner)), batch)

    def add_talk(self, speaker: object, content: Any = None) -> None:
        """Note what the user said, or what the agent said without calling a tool."""
        run = self.run
        if speaker in _USER:
            run.user_spoke()
        if speaker not in _AGENT:
            return

        parts = content if isinstance(content, list) else [content]
        texts = [(as_item(part) or {}).get("text", part) for part in parts]
        said = " ".join(text for text in texts if isinstance(text, str))
        if said.strip():
            message = TraceStep("", None, said, self.line, turn=run.turn, batch=len(run.steps))
            run.messages.append(message)

    def add_result(self, item: Item, *, failed: object = False, was_refused: bool = False) -> None:
        """Give the content of a tool's message or block to the call that it names."""
        call_id = _id_in(item, "name", "tool_name")
        result = result_of(first_of(item, "content", "result", "output"))
        self.run.answer(call_id, result, failed=bool(failed), was_refused=was_refused)

    def read(self, values: Iterable[Any]) -> None:
        """Hand the values inside the item to their formats, as part of the same run."""
        outer, line = self._around, self.line
        self._around = self.run
        for value in values:
            self._read_item(value)
        self._entered, self._around, self.line = self._around, outer, line

    def read_block(self, block: Item) -> None:
        """Read a part of a message's content. No format reads one that has no type."""
        if "type" in block:
            self.read([block])
        else:
            self.pass_over(block)

    def read_record(self, record: Any, line: int | None) -> None:
        """Read a line or a whole document: an item, a conversation, or a list of either."""
        holds_several = isinstance(record, list) and not all(map(_is_message, record))
        for value in record if holds_several else [record]:
            self.line = line
            if isinstance(value, list):
                self.start_run()
                self.read(value)
            else:
                self._read_item(value)
        self._entered, self.line = None, line

    def line_of(self, value: object) -> int | None:
        """The line of an object inside the item, as the file had it and before `as_item`."""
        return self.positions.get(id(value), self.line)

    def pass_over(self, value: Any, key: str = "", depth: int = 0) -> None:
        """Leave out an item that is no step. Anything in it that looks like a call is an error."""
        if depth > _MAX_DEPTH:
            return

        if isinstance(value, list):
            for member in value:
                self.pass_over(member, key, depth + 1)
        elif not isinstance(value, dict):
            return
        elif word := _call_word(value, key):
            self._unread_calls.append((word, _id_in(require_item(value)), self.line))
        else:
            for name, child in value.items():
                self.pass_over(child, str(name), depth + 1)

    def pass_over_unknown(self, item: Item) -> None:
        """Leave out an item that no format reads, and count it if its type is new to us."""
        self.unknown_records += not _NO_STEP.fullmatch(type_of(item))
        self.pass_over(item)
        if item.keys() & _NAME_KEYS and item.keys() & _ARGUMENT_KEYS:
            self._call_shaped.append((type_of(item), _id_in(item), self.line))

    def finish(self) -> None:
        for trace_format in self.formats:
            trace_format.finish()

        # A name and arguments may be mere bookkeeping. They count once a call or result is missing.
        if not all(map(Run.pairs_up, self.runs)):
            self._unread_calls += self._call_shaped
        for kind, call_id, line in self._unread_calls:
            # Many programs announce a call in one record and make it in another.
            if not (call_id and any(run.has_call(call_id) for run in self.runs)):
                self.line = line
                found = f"what looks like a tool call, of the type '{shorten(kind)}'"
                raise UnknownFormatError(found)

        if self._first_unknown and not self._is_recognised:
            item, self.line = self._first_unknown
            raise _unknown(item)

    def _read_item(self, value: Any) -> None:
        self._entered = self._around
        self.line = self.line_of(value)
        item = self._item = require_item(value)
        for trace_format in self.formats:
            if trace_format.recognises(item):
                self._is_recognised = True
                trace_format.read(item)
                return

        # Between the steps stand typed items such as reasoning, and each release adds some.
        # An only key is a type too: LangGraph names an update for its node.
        if "type" not in item and len(item) != 1:
            raise _unknown(item)
        self._first_unknown = self._first_unknown or (item, self.line)
        self.pass_over_unknown(item)


def _id_in(item: Item, *names: str) -> object:
    # Some servers give every call an empty id.
    return next(filter(None, map(item.get, (*CALL_IDS, *names, "id"))), None)


def _call_word(value: Item, key: str) -> str | None:
    """The word by which an object is called a call, in its key or in its type."""
    # Under a key such as `tool_calls` there may be only counts.
    if key != "tool" and _CALL.search(key) and not all(isinstance(n, int) for n in value.values()):
        return key
    # A type and a name alone say where something came from, and ask for nothing.
    if value.keys() - {"type", "name", "namespace"}:
        for kind in map(value.get, ("type", "kind", "part_kind", "event")):
            if isinstance(kind, str) and _CALL.search(kind):
                return kind
    return None


def _is_message(value: Any) -> bool:
    return isinstance(value, dict) and "role" in value and "tool" not in value


def _unknown(item: Item) -> UnknownFormatError:
    return UnknownFormatError(f"an object with the keys {shorten(', '.join(item))}")
