"""The baseline file: how often each episode passed, by the test that replays it."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from pytest_gates.core.documents import values
from pytest_gates.core.documents.fields import Fields
from pytest_gates.core.documents.loading import load_document, parse_document
from pytest_gates.core.documents.nodes import Node
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.files.reading import sniff_encoding
from pytest_gates.core.files.writing import locked, write_file
from pytest_gates.replay.episodes import DEFAULT_GROUP, tidy_name

BASELINE_VERSION = 1
# By this a baseline is known, whatever its file is called.
FORMAT = "pytest-gates replay baseline"

_ROW_KEYS = ("test", "agent_type", "episode", "passes", "replays")


class Record(NamedTuple):
    """How one episode did."""

    passes: int
    replays: int


# By agent type and episode.
Records = dict[tuple[str, str], Record]


def load_baseline(path: Path, label: str) -> dict[str, Records]:
    """The records of each test. Those that were made outside pytest are under ""."""
    root = load_document(path, label)
    if not _has_format(root):
        raise GatesError(Problem("is not a replay baseline; name another file", label))
    reader = Fields(label)
    reader.version(root, BASELINE_VERSION)
    keys = ("format", "version", "episodes")
    found = reader.mapping(root, "the baseline", keys, required=keys)
    tests: dict[str, Records] = {}
    for row in reader.items(found.get("episodes"), "episodes"):
        _read_row(row, reader, tests)
    reader.finish()
    return tests


def save_records(path: Path, label: str, test: str, records: Records) -> Records:
    """Replace one test's records, and give those that it had.

    Reading and writing under one lock lets xdist's workers share the file.
    """
    with locked(path, label):
        tests = load_baseline(path, label) if path.exists() else {}
        before = tests.get(test, {})
        if records != before:
            write_file(path, _text({**tests, test: records}).encode(), label)
    return before


def is_baseline(content: bytes | None, name: str) -> bool:
    """Whether `load_baseline` would take a file of this content and name for one."""
    if not content:
        return False
    mark, encoding = sniff_encoding(content)
    if FORMAT.encode(encoding) not in content:
        return False
    try:
        return _has_format(parse_document(content[len(mark) :].decode(encoding, "replace"), name))
    except GatesError:
        return False


def _has_format(root: Node) -> bool:
    if not isinstance(root.value, dict):
        return False
    found = Fields(None).mapping(root, "the file", ["format"], ignore_others=True)
    return "format" in found and found["format"].value == FORMAT


def _read_row(row: Node, reader: Fields, tests: dict[str, Records]) -> None:
    earlier_problems = len(reader.problems)
    found = reader.mapping(row, "an episode", _ROW_KEYS, required=_ROW_KEYS[2:])
    test = reader.get(found, "test", _name, "")
    agent_type = reader.get(found, "agent_type", _name, DEFAULT_GROUP)
    episode = reader.get(found, "episode", _name, "")
    passes = reader.get(found, "passes", values.whole(0), 0)
    replays = reader.get(found, "replays", values.whole(1, 10_000_000), 1)
    if len(reader.problems) > earlier_problems:
        return
    records = tests.setdefault(test, {})
    if passes > replays:
        reader.complain(row.line, f"passes is {passes:,}, and replays is only {replays:,}")
    elif (agent_type, episode) in records:
        reader.complain(row.line, f"episode '{episode}' is listed twice; keep one")
    records[agent_type, episode] = Record(passes, replays)


def _name(value: object) -> str:
    if isinstance(value, dict | list):
        raise ValueError("expected a name")
    return tidy_name(value)


def _text(tests: Mapping[str, Records]) -> str:
    """JSON with one sorted line for each episode, so that a diff names what changed."""
    lines = []
    for test, records in sorted(tests.items()):
        for (agent_type, episode), record in sorted(records.items()):
            row = dict(zip(_ROW_KEYS, (test, agent_type, episode, *record), strict=True))
            lines.append(f"    {json.dumps(row)}")
    rows = ",\n".join(lines)
    head = f'  "format": "{FORMAT}",\n  "version": {BASELINE_VERSION},'
    return f'{{\n{head}\n  "episodes": [\n{rows}\n  ]\n}}\n'
