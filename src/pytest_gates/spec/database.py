"""Reading the lineages in an Ouroboros database, which is never written to."""

import json
import os
from collections.abc import Iterator
from contextlib import closing
from itertools import starmap
from pathlib import Path
from typing import Any, NamedTuple

from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.files.reading import unreadable
from pytest_gates.core.words import quoted
from pytest_gates.loop.schemas.delta import fields_by_name
from pytest_gates.loop.schemas.fields import OntologyField

_SQLITE_HEADER = b"SQLite format 3\0"
_COMPLETED = "lineage.generation.completed"
_REWOUND = "lineage.rewound"
_DAMAGE = (ValueError, LookupError, TypeError, AttributeError, RecursionError)
_QUERY = """
    SELECT id, aggregate_id, event_type, payload FROM events
    WHERE aggregate_type = 'lineage' AND event_type IN ('lineage.created', ?, ?)
    ORDER BY timestamp, rowid
"""


class Result(NamedTuple):
    """How one criterion fared. `passed` is None where no evaluator has given a verdict."""

    position: int
    text: str
    key: str | None
    passed: bool | None


class Completed(NamedTuple):
    """A generation that ran to its end."""

    fields: tuple[OntologyField, ...]
    results: tuple[Result, ...]
    rejected: bool


class RecordedLineage(NamedTuple):
    """A lineage as its events leave it: the generations that stand, by number, and its rewinds."""

    name: str
    generations: dict[int, Completed]
    rewinds: list[dict[str, Any]]


def is_database(name: str) -> bool:
    if not os.path.isfile(name):
        return False
    try:
        with open(name, "rb") as file:
            return file.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER
    except OSError as error:
        raise unreadable(error, name) from error


def read_lineages(label: str) -> list[RecordedLineage]:
    """The lineages in the database named `label`, oldest first."""
    lineages: dict[str, RecordedLineage] = {}
    for event_id, name, event_type, payload in _events(label):
        lineage = lineages.setdefault(name, RecordedLineage(str(name), {}, []))
        try:
            _apply(lineage, event_type, json.loads(payload))
        except _DAMAGE as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            message = f"the {event_type} event {quoted(event_id)} cannot be read: {cause}"
            raise GatesError(Problem(message, label)) from error
    if not lineages:
        raise GatesError(Problem("holds no lineage", label))
    return list(lineages.values())


def _events(label: str) -> Iterator[tuple[Any, ...]]:
    """The id, lineage, type and payload of each event that matters, oldest first."""
    # Only this command needs it, and a Python may be built without it.
    import sqlite3

    path = Path(label).resolve()
    # Even a reader leaves a log and its index beside the file, unless told that nobody writes.
    in_use = any(os.path.exists(f"{path}-{suffix}") for suffix in ("wal", "journal"))
    address = f"{path.as_uri()}?mode=ro&immutable={int(not in_use)}"
    try:
        with closing(sqlite3.connect(address, uri=True)) as database:
            # SQLite reads the missing part of a page as zeros, and would drop its events.
            [page_size] = database.execute("PRAGMA page_size").fetchone()
            if path.stat().st_size % page_size:
                raise GatesError(Problem("is a database that is cut off", label))
            yield from database.execute(_QUERY, (_COMPLETED, _REWOUND))
    except sqlite3.Error as error:
        message = f"cannot be read as an Ouroboros database: {error}"
        raise GatesError(Problem(message, label)) from error


def _apply(lineage: RecordedLineage, event_type: str, payload: dict[str, Any]) -> None:
    """A later generation replaces one of its number, and a rewind discards those after it."""
    if event_type == _COMPLETED:
        fields = fields_by_name(payload["ontology_snapshot"].get("fields") or [])
        summary = payload.get("evaluation_summary") or {}
        results = tuple(starmap(_result, enumerate(summary.get("ac_results") or ())))
        generation = Completed(
            tuple(fields.values()), results, summary.get("final_approved") is False
        )
        lineage.generations[_number(payload, "generation_number")] = generation
    elif event_type == _REWOUND:
        target = _number(payload, "to_generation")
        discarded = sorted(number for number in lineage.generations if number > target)
        for number in discarded:
            del lineage.generations[number]
        lineage.rewinds.append({"to_generation": target, "discarded": discarded})


def _number(payload: dict[str, Any], name: str) -> int:
    number = payload[name]
    if type(number) is not int:
        raise ValueError(f"{name} is {quoted(number)}: expected a whole number")
    return number


def _result(position: int, result: dict[str, Any]) -> Result:
    """As in Ouroboros, the final verdict wins, and an override needs a method and evidence."""
    state = result.get("ac_verdict_state", "evaluated")
    method = result.get("verification_method", "").strip().lower()
    is_backed = method not in ("", "unknown") and result.get("evidence", "").strip()
    passed = None
    if state == "evaluated" or (state == "overridden" and is_backed):
        final = result.get("final_verdict")
        passed = final.lower() == "pass" if final else result["passed"] == 1
    text = str(result["ac_content"])
    return Result(result.get("ac_index", position), text, result.get("semantic_ac_key"), passed)
