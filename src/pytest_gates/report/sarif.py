"""Verdicts as SARIF 2.1.0, in the form that GitHub code scanning reads."""

import json
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any
from urllib.parse import quote

from pytest_gates import __version__
from pytest_gates.code.scan.tree import Tree
from pytest_gates.core.config.finding import repository_top
from pytest_gates.core.config.loading import Config
from pytest_gates.core.errors import GatesError
from pytest_gates.core.verdict import Place, Remark, Verdict, overall_status
from pytest_gates.core.words import printable
from pytest_gates.report.ci import Finding, open_findings
from pytest_gates.report.line_hashes import LineHashes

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
    "stale-entry": ("An allowlist entry names a function that is gone", "Run `gates tidy`."),
    "cannot-check": ("Something could not be checked", "Fix the cause in the message."),
}
# GitHub's limits: 25,000 results in a run, and 100 locations shown for each.
_MAX_RESULTS = 25_000
_MAX_RELATED = 99


def sarif_report(verdicts: Sequence[Verdict], config: Config) -> str:
    """One SARIF run, with a result for each remark.

    Accepted findings are left out: GitHub ignores `suppressions`, and would open an alert for each.
    """
    reported = open_findings(verdicts, config)[:_MAX_RESULTS]
    rules = sorted({"near-copy", *(finding.remark.rule for finding in reported)})
    top = repository_top(config.root, config.root)
    sources = Tree(top)
    hashes_in = lru_cache(lambda path: LineHashes(top / path))
    driver = {
        "name": "pytest-gates",
        "semanticVersion": __version__,
        "rules": [_rule(name) for name in rules],
    }
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": overall_status(verdicts) != "error"}],
        "columnKind": "unicodeCodePoints",
        "results": [_result(finding, rules, sources, hashes_in) for finding in reported],
    }
    document = {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [run],
    }
    return json.dumps(document, indent=2) + "\n"


def _rule(name: str) -> dict[str, Any]:
    if name in _RULES:
        title, advice = _RULES[name]
    else:
        title = name.replace("-", " ").capitalize()
        advice = "Run `gates check` for the details."
    return {
        "id": name,
        "name": name.title().replace("-", ""),
        "shortDescription": {"text": title},
        "fullDescription": {"text": f"{title}."},
        "help": {"text": advice},
        "properties": {"tags": ["maintainability"]},
    }


def _result(
    finding: Finding, rules: list[str], sources: Tree, hashes_in: Callable[[str], LineHashes]
) -> dict[str, Any]:
    remark = finding.remark
    first, *others = finding.places
    related = dict(enumerate(others[:_MAX_RELATED], 1))
    line_hash = hashes_in(first.path).of(first.line or 1)
    return {
        "ruleId": remark.rule,
        "ruleIndex": rules.index(remark.rule),
        "level": _LEVELS[remark.level],
        "message": {"text": _message(remark, related)},
        # One line, as a pull request shows an alert only if all its lines are in the diff.
        "locations": [_location(replace(first, end_line=None), sources)],
        "relatedLocations": [
            {"id": number, **_location(place, sources), "message": {"text": _label(place)}}
            for number, place in related.items()
        ],
        "partialFingerprints": {
            "primaryLocationLineHash": line_hash or f"{finding.fingerprint}:1",
            "pytestGates/v1": finding.fingerprint,
        },
    }


def _message(remark: Remark, related: dict[int, Place]) -> str:
    headline = _literal(remark.message)
    if related:
        # GitHub shows a related location only where the message links to it.
        links = ", ".join(f"[{_label(place)}]({number})" for number, place in related.items())
        headline += f". See {links}."
        body = remark.advice[:2]
    else:
        body = (*remark.detail, *remark.advice)
    return "\n".join([headline, *map(_literal, body)])


def _location(place: Place, sources: Tree) -> dict[str, Any]:
    end_line = place.end_line or place.line or 1
    region = {
        "startLine": place.line,
        "startColumn": 1,
        "endLine": end_line,
        "endColumn": _line_length(sources, place.path, end_line) + 1,
    }
    artifact = {"uri": quote(os.fsencode(place.path))}
    return {"physicalLocation": {"artifactLocation": artifact, "region": region}}


def _line_length(sources: Tree, path: str, line: int) -> int:
    try:
        return len(sources.stored_lines(path)[line - 1])
    except (GatesError, IndexError):
        return 0  # The finding may be that this very file cannot be read.


def _label(place: Place) -> str:
    return _literal(place.name or place.path)


def _literal(text: str) -> str:
    """Escape text for a SARIF message, where brackets make links and braces make placeholders."""
    unlinked = re.sub(r"[\\\[\]]", r"\\\g<0>", printable(text))
    return unlinked.replace("{", "{{").replace("}", "}}")
