"""Verdicts as SARIF 2.1.0, in the form that GitHub code scanning reads."""

import json
import os
import re
import struct
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from importlib.util import decode_source
from pathlib import Path
from typing import Any
from urllib.parse import quote

from pytest_gates import __version__
from pytest_gates.core.config.finding import repository_top
from pytest_gates.core.config.loading import Config
from pytest_gates.core.documents.notebook_lines import MAX_NOTEBOOK_BYTES
from pytest_gates.core.errors import GatesError
from pytest_gates.core.files.reading import read_bytes
from pytest_gates.core.verdict import Place, Remark, Verdict, overall_status
from pytest_gates.core.words import printable
from pytest_gates.report.ci import findings

# SARIF's name for each of our levels.
_LEVELS = {"error": "error", "fail": "error", "warn": "warning", "info": "note"}
# The title and the advice of each rule.
_RULES = {
    "near-copy": (
        "A function is a near-copy of another",
        "Extract the shared code, or justify it with `gates allow`.",
    ),
    "edited-copy": (
        "A function is an edited copy of another",
        "Extract the shared code, or justify it with `gates allow`.",
    ),
    "pasted-block": (
        "Functions share a run of statements",
        "Extract the block, or justify it with `gates allow`.",
    ),
    "too-complex": ("A function is too complex", "Split it, or justify it with `gates allow`."),
    "hard-to-follow": (
        "A function is hard to follow",
        "Flatten or split it, or justify it with `gates allow`.",
    ),
    "missed-fix": ("Did the twin need this fix too?", "If so, make the same edit there."),
    "rewritten": ("Does this helper exist already?", "If so, use the existing function."),
    "stale-entry": ("An allowlist entry names a function that is gone", "Run `gates tidy`."),
    "cannot-check": ("Something could not be checked", "Fix the cause in the message."),
}
# GitHub's limits: 25,000 results in a run, and 100 locations shown for each.
_MAX_RESULTS = 25_000
_MAX_RELATED = 99
# Of GitHub's hash of a line.
_WINDOW_UNITS = 100
_BASE = 37
_END_OF_FILE = "\uffff"
_MAX_HASHED_BYTES = 10_000_000


def sarif_report(verdicts: Sequence[Verdict], config: Config) -> str:
    """One SARIF run, with a result for each remark.

    Accepted findings are left out: GitHub ignores `suppressions`, and would open an alert for each.
    """
    reported = list(findings(verdicts, config).items())[:_MAX_RESULTS]
    rules = sorted({"near-copy", *(remark.rule for _, remark in reported)})
    top = repository_top(config.root, config.root)
    lines_of = lru_cache(lambda path: _Lines(top / path))
    driver = {
        "name": "pytest-gates",
        "semanticVersion": __version__,
        "rules": [_rule(name) for name in rules],
    }
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": overall_status(verdicts) != "error"}],
        "columnKind": "unicodeCodePoints",
        "results": [_result(*finding, rules, lines_of) for finding in reported],
    }
    document = {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [run],
    }
    return json.dumps(document, indent=2) + "\n"


class _Lines:
    """What SARIF needs to know of the lines of one file."""

    def __init__(self, file: Path) -> None:
        self._lines: list[str] = []
        self._windows: list[bytes] = []
        # The finding may be that this very file cannot be read.
        with suppress(GatesError, SyntaxError, UnicodeError, LookupError):
            data = read_bytes(file, file.name, MAX_NOTEBOOK_BYTES)
            if len(data) <= _MAX_HASHED_BYTES:
                self._windows = _windows(data.decode(errors="replace"))
            self._lines = decode_source(data).split("\n")

    def length(self, line: int) -> int:
        return len(self._lines[line - 1]) if line <= len(self._lines) else 0

    def hash(self, line: int) -> str | None:
        """What GitHub knows an alert's line by, from one commit to the next.

        Its upload action works the hash out too, and warns of every result that has another.
        """
        if line > len(self._windows):
            return None
        window = self._windows[line - 1]
        value = 0
        for unit in struct.unpack(f"<{_WINDOW_UNITS}H", window):
            value = (value * _BASE + unit) % 2**64
        occurrence = self._windows[:line].count(window)
        return f"{value:x}:{occurrence}"


def _windows(text: str) -> list[bytes]:
    """What is hashed for each line: the 100 UTF-16 units from its start on, blanks left out."""
    dense = re.sub("[ \t]", "", re.sub("\r\n?", "\n", text)) + _END_OF_FILE
    starts = [0, *(line_end.end() for line_end in re.finditer("\n", dense))]
    size = 2 * _WINDOW_UNITS
    return [
        dense[start : start + _WINDOW_UNITS].encode("utf-16-le")[:size].ljust(size, b"\0")
        for start in starts
    ]


def _rule(name: str) -> dict[str, Any]:
    title, advice = _RULES.get(name) or (
        name.replace("-", " ").capitalize(),
        "Run `gates check` for the details.",
    )
    return {
        "id": name,
        "name": name.title().replace("-", ""),
        "shortDescription": {"text": title},
        "fullDescription": {"text": f"{title}."},
        "help": {"text": advice},
        "properties": {"tags": ["maintainability"]},
    }


def _result(
    fingerprint: str, remark: Remark, rules: list[str], lines_of: Callable[[str], _Lines]
) -> dict[str, Any]:
    first, *others = remark.places
    related = dict(enumerate(others[:_MAX_RELATED], 1))
    line_hash = lines_of(first.path).hash(first.line or 1)
    return {
        "ruleId": remark.rule,
        "ruleIndex": rules.index(remark.rule),
        "level": _LEVELS[remark.level],
        "message": {"text": _message(remark, related)},
        # One line, as a pull request shows an alert only if all its lines are in the diff.
        "locations": [_location(replace(first, end_line=None), lines_of)],
        "relatedLocations": [
            {"id": number, **_location(place, lines_of), "message": {"text": _label(place)}}
            for number, place in related.items()
        ],
        "partialFingerprints": {
            "primaryLocationLineHash": line_hash or f"{fingerprint}:1",
            "pytestGates/v1": fingerprint,
        },
    }


def _message(remark: Remark, related: dict[int, Place]) -> str:
    headline = _literal(remark.message)
    if related:
        # GitHub shows a related location only where the message links to it.
        links = ", ".join(f"[{_label(place)}]({number})" for number, place in related.items())
        headline += f". See {links}."
        # The links stand for a finding's evidence, but not for a question's lines or import.
        body = remark.detail if remark.is_question else remark.next_steps
    else:
        body = (*remark.evidence, *remark.next_steps)
    return "\n".join([headline, *map(_literal, body)])


def _location(place: Place, lines_of: Callable[[str], _Lines]) -> dict[str, Any]:
    end_line = place.end_line or place.line or 1
    region = {
        "startLine": place.line,
        "startColumn": 1,
        "endLine": end_line,
        "endColumn": lines_of(place.path).length(end_line) + 1,
    }
    artifact = {"uri": quote(os.fsencode(place.path))}
    return {"physicalLocation": {"artifactLocation": artifact, "region": region}}


def _label(place: Place) -> str:
    return _literal(place.name or place.path)


def _literal(text: str) -> str:
    """Escape text for a SARIF message, where brackets make links and braces make placeholders."""
    unlinked = re.sub(r"[\\\[\]]", r"\\\g<0>", printable(text))
    return unlinked.replace("{", "{{").replace("}", "}}")
