"""A loaded registry: what a gate answers, running one gate, and routing a text through all."""

import inspect
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

from pytest_gates.core.errors import GatesError
from pytest_gates.core.files.reading import MEGABYTE
from pytest_gates.core.words import shorten, suggest
from pytest_gates.registry.entry import GateEntry

MAX_TEXT_BYTES = MEGABYTE


@dataclass(frozen=True)
class GateResult:
    """A gate's answer for one input.

    `confidence` is how sure the gate is of its answer, from 0 to 1, whichever the answer is.
    """

    fired: bool
    confidence: float = 1.0
    evidence: Sequence[object] = ()

    def __bool__(self) -> bool:
        return bool(self.fired)


@dataclass(frozen=True)
class Route:
    """Where a text should go: the gates that fired, their specialists, and all results.

    Each is in the registry's order.
    """

    fired: tuple[str, ...]
    specialists: tuple[str, ...]
    results: Mapping[str, GateResult]


class Registry(Mapping[str, GateEntry]):
    """The gates of a project, by id. An implementation is imported when its gate first runs."""

    def __init__(self, entries: Iterable[GateEntry]) -> None:
        self._entries = {entry.gate_id: entry for entry in entries}

    def __getitem__(self, gate_id: str) -> GateEntry:
        return self._entries[gate_id]

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def run(self, gate_id: str, input: Any) -> GateResult:
        """Run one gate. An exception of the implementation passes through."""
        if gate_id not in self:
            raise GatesError(f"no gate has the id '{gate_id}'; {suggest(str(gate_id), self)}")
        if not self[gate_id].enabled:
            raise GatesError(f"{gate_id} is disabled")
        return run_gate(self[gate_id], input)

    def route(self, text: str) -> Route:
        """Run every enabled text gate."""
        checked_text(text)
        results = {}
        for gate_id, entry in self.items():
            if entry.enabled and entry.input == "text":
                results[gate_id] = run_gate(entry, text)

        fired = tuple(filter(results.get, results))
        specialists = (name for gate_id in fired for name in self[gate_id].activates_specialists)
        return Route(fired, tuple(dict.fromkeys(specialists)), results)


def run_gate(entry: GateEntry, input: Any) -> GateResult:
    """Call an implementation, check its answer, and give that as plain Python values."""
    if entry.input == "text":
        checked_text(input)
    answer = entry._function()(input)
    if _is_bool(answer):
        return GateResult(bool(answer))
    if not isinstance(answer, GateResult):
        if inspect.iscoroutine(answer):
            answer.close()  # Or Python warns that it was never awaited.
        fault = f"returned a {type(answer).__name__}; it must return a bool or a GateResult"
    elif not _is_bool(answer.fired):
        fault = f"gave `fired` as a {type(answer.fired).__name__}; it must be a bool"
    elif not (isinstance(answer.confidence, (float, Real)) and 0 <= answer.confidence <= 1):
        fault = f"gave the confidence {shorten(repr(answer.confidence))}; it must be from 0 to 1"
    elif (type(answer.fired), type(answer.confidence)) == (bool, float):
        return answer
    else:
        return GateResult(bool(answer.fired), float(answer.confidence), answer.evidence)
    raise GatesError(f"{entry.gate_id} {fault}")


def checked_text(text: object) -> str:
    """Return the input of a text gate, or refuse what is no text or is too large."""
    if not isinstance(text, str):
        raise GatesError(f"a text gate takes a str, not {type(text).__name__}")
    if len(text.encode(errors="replace")) > MAX_TEXT_BYTES:
        raise GatesError("the text is over the limit of 1 MB")
    return text


def _is_bool(value: object) -> bool:
    """Whether it is Python's bool, or NumPy's, which comparing a classifier's output gives."""
    kind = type(value)
    return kind is bool or (kind.__module__ == "numpy" and kind.__name__ in ("bool", "bool_"))
