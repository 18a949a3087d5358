"""GitHub workflow annotations and GitLab Code Quality JSON, and what they share with SARIF."""

import json
import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from hashlib import sha256
from pathlib import Path

from pytest_gates.core.config.finding import repository_top
from pytest_gates.core.config.loading import Config, relative
from pytest_gates.core.documents.notebook_lines import (
    lines_in_file,
    place_in_file,
)
from pytest_gates.core.verdict import Place, Remark, Verdict, distinct_remarks
from pytest_gates.core.words import count, printable

# Each system's name for our levels. Neither shows an accepted finding.
_GITHUB_COMMANDS = {"error": "error", "fail": "error", "warn": "warning", "info": "notice"}
_GITLAB_SEVERITIES = {"error": "critical", "fail": "major", "warn": "minor", "info": "info"}
# Of one kind, in one step.
_MAX_ANNOTATIONS = 10

_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY_ESCAPES = _MESSAGE_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})


def github_report(verdicts: Sequence[Verdict], config: Config) -> str:
    """A workflow command for each finding, which GitHub Actions shows as an annotation.

    It shows only the first few of a kind, so the gravest go first, and a notice counts them all.
    """
    remarks = findings(verdicts, config).values()
    lines = list(map(_annotation, remarks))
    kinds = Counter(_GITHUB_COMMANDS[remark.level] for remark in remarks)
    too_many = [count(number, kind) for kind, number in kinds.items() if number > _MAX_ANNOTATIONS]
    if too_many:
        message = (
            f"There are {' and '.join(too_many)}, and GitHub annotates only {_MAX_ANNOTATIONS} "
            "of a kind. This step's log has them all."
        )
        lines.insert(kinds["error"] + kinds["warning"], github_notice("info", message))
    return "".join(lines)


def github_notice(level: str, message: str) -> str:
    """A workflow command for an annotation that is on no file."""
    return _workflow_command(_GITHUB_COMMANDS[level], message.splitlines())


def gitlab_report(verdicts: Sequence[Verdict], config: Config) -> str:
    """The Code Quality artifact that GitLab shows in a merge request."""
    issues = []
    for fingerprint, remark in findings(verdicts, config).items():
        first, *others = remark.places
        elsewhere = "".join(f"; also {place.name} at {place}" for place in others[:3])
        lines = {"begin": first.line, "end": first.end_line or first.line}
        issue = {
            "description": printable(remark.message + elsewhere),
            "check_name": remark.rule,
            "fingerprint": fingerprint,
            "severity": _GITLAB_SEVERITIES[remark.level],
            "location": {"path": first.path, "lines": lines},
        }
        issues.append(issue)
    return json.dumps(issues, indent=2) + "\n"


def findings(verdicts: Sequence[Verdict], config: Config) -> dict[str, Remark]:
    """What nobody has accepted, by fingerprint and the gravest first.

    Paths start at the repository's top. A remark that has no place is put on the config file.
    """
    top = repository_top(config.root, config.root)
    project_folder = relative(config.root, top)
    config_place = Place(config.file.name if config.file else "pyproject.toml")
    cell_lines = cache(lines_in_file)

    def from_top(place: Place) -> Place:
        if place.cell:
            place = place_in_file(place, cell_lines(config.root / place.path))
        path = place.below(project_folder).path
        # To git a link is one line of text, so a finding can be shown only on the file behind it.
        with suppress(ValueError):
            path = Path(os.path.realpath(top / path)).relative_to(os.path.realpath(top)).as_posix()
        return replace(place, path=path, line=place.line or 1)

    found = {}
    occurrences: Counter[tuple[str, str]] = Counter()
    for remark in distinct_remarks(verdicts):
        places = remark.places or (config_place,)
        # No line number goes in, so that a finding keeps its identity when code shifts.
        key = remark.key or places[0].path + remark.message
        identity = (remark.rule, f"{project_folder} {key}")
        occurrences[identity] += 1
        digest = sha256(ascii((identity, occurrences[identity])).encode()).hexdigest()
        if remark.level != "allowed":
            # The evidence is kept as it reads, since it names a notebook's places by their cells.
            found[digest[:32]] = replace(
                remark,
                places=tuple(map(from_top, places)),
                labels=(),
                detail=tuple(remark.evidence),
            )
    return dict(sorted(found.items(), key=lambda item: item[1].gravity))


def _annotation(remark: Remark) -> str:
    place = remark.places[0]
    properties = {
        "file": place.path,
        "line": place.line,
        "endLine": place.end_line,
        "title": remark.rule,
    }
    given = ",".join(
        f"{name}={printable(str(value).translate(_PROPERTY_ESCAPES))}"
        for name, value in properties.items()
        if value
    )
    lines = (remark.message, *remark.evidence, *remark.next_steps)
    return _workflow_command(f"{_GITHUB_COMMANDS[remark.level]} {given}", lines)


def _workflow_command(command: str, lines: Sequence[str]) -> str:
    message = "\n".join(map(printable, lines)).translate(_MESSAGE_ESCAPES)
    return f"::{command}::{message}\n"
