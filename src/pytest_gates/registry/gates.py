"""A loaded registry: running one gate, and routing a text through all."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any

from pytest_gates.core.errors import GatesError
from pytest_gates.core.importing import Importer
from pytest_gates.core.words import shorten, suggest
from pytest_gates.registry.entry import GateEntry
from pytest_gates.registry.result import GateResult, checked_text

_PLAIN_RESULTS = {True: GateResult(True), False: GateResult(False)}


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

    def __init__(self, entries: Iterable[GateEntry], folder: Path) -> None:
        self._entries = {entry.gate_id: entry for entry in entries}
        self._text_gates = [
            entry for entry in self._entries.values() if entry.enabled and entry.input == "text"
        ]
        self._importer = Importer(folder)
        self._functions: dict[str, Callable[[Any], Any]] = {}

    def __getitem__(self, gate_id: str) -> GateEntry:
        return self._entries[gate_id]

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def run(self, gate_id: str, input: Any) -> GateResult:
        """Run one gate. An exception of the implementation passes through."""
        entry = self._entries.get(gate_id)
        if entry is None:
            raise GatesError(f"no gate has the id '{gate_id}'; {suggest(str(gate_id), self)}")
        if not entry.enabled:
            raise GatesError(f"{gate_id} is disabled")
        if entry.input == "text":
            checked_text(input)
        return self._call(entry, input)

    def route(self, text: str) -> Route:
        """Run every enabled text gate."""
        checked_text(text)
        results = {entry.gate_id: self._call(entry, text) for entry in self._text_gates}
        fired = tuple(gate_id for gate_id, result in results.items() if result.fired)
        specialists: list[str] = []
        for gate_id in fired:
            specialists += self._entries[gate_id].activates_specialists
        return Route(fired, tuple(dict.fromkeys(specialists)), results)

    def _call(self, entry: GateEntry, input: Any) -> GateResult:
        answer = self._function(entry)(input)
        return _as_result(answer, entry.gate_id)

    def _function(self, entry: GateEntry) -> Callable[[Any], Any]:
        """The gate's implementation, imported once."""
        if entry.gate_id not in self._functions:
            function = entry._function or self._importer.load(entry.implementation)
            self._functions[entry.gate_id] = function
        return self._functions[entry.gate_id]


def _as_result(answer: Any, gate_id: str) -> GateResult:
    """Check what an implementation returned, and give it as a result of plain Python values."""
    if _is_bool(answer):
        return _PLAIN_RESULTS[bool(answer)]
    if not isinstance(answer, GateResult):
        if inspect.iscoroutine(answer):
            answer.close()  # Or Python warns that it was never awaited.
        kind = type(answer).__name__
        raise GatesError(f"{gate_id} returned a {kind}; it must return a bool or a GateResult")
    if not _is_bool(answer.fired):
        kind = type(answer.fired).__name__
        raise GatesError(f"{gate_id} gave `fired` as a {kind}; it must be a bool")
    if not _is_confidence(answer.confidence):
        shown = shorten(repr(answer.confidence))
        raise GatesError(f"{gate_id} gave the confidence {shown}; it must be from 0 to 1")
    if type(answer.fired) is bool and type(answer.confidence) is float:
        return answer
    return GateResult(bool(answer.fired), float(answer.confidence), answer.evidence)


def _is_confidence(value: Any) -> bool:
    # A float is tried first, because the test for Real is slow and this runs for every gate.
    is_number = type(value) is float or isinstance(value, Real)
    return is_number and bool(0 <= value <= 1)


def _is_bool(value: object) -> bool:
    """Whether it is Python's bool, or NumPy's, which comparing a classifier's output gives."""
    kind = type(value)
    if kind is bool:
        return True
    return kind.__module__ == "numpy" and kind.__name__ in ("bool", "bool_")
