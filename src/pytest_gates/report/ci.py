"""GitHub workflow annotations and GitLab Code Quality JSON, and what they share with SARIF."""

import json
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from hashlib import sha256
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from pytest_gates.core.config.finding import repository_top
from pytest_gates.core.config.loading import Config, relative
from pytest_gates.core.documents.notebook_lines import (
    MAX_NOTEBOOK_BYTES,
    lines_in_file,
    place_in_file,
)
from pytest_gates.core.errors import GatesError
from pytest_gates.core.files.reading import read_bytes
from pytest_gates.core.verdict import Place, Remark, Verdict, distinct_remarks
from pytest_gates.core.words import count, printable

# Each system's name for our levels. Neither shows an accepted finding.
_GITHUB_COMMANDS = {"error": "error", "fail": "error", "warn": "warning", "info": "notice"}
_GITLAB_SEVERITIES = {"error": "critical", "fail": "major", "warn": "minor", "info": "info"}
# Of one kind, in one step.
_MAX_ANNOTATIONS = 10

_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY_ESCAPES = _MESSAGE_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})


class Finding(NamedTuple):
    """A remark as CI systems want it: at least one place, with paths from the repository's top."""

    remark: Remark
    places: list[Place]
    fingerprint: str


def github_report(verdicts: Sequence[Verdict], config: Config) -> str:
    """A workflow command for each finding, which GitHub Actions shows as an annotation.

    It shows only the first few of a kind, so the gravest go first, and a notice counts them all.
    """
    commands: dict[str, list[str]] = {kind: [] for kind in _GITHUB_COMMANDS.values()}
    for finding in gravest_first(verdicts, config):
        commands[_GITHUB_COMMANDS[finding.remark.level]].append(_github_command(finding))
    too_many = [
        count(len(lines), kind) for kind, lines in commands.items() if len(lines) > _MAX_ANNOTATIONS
    ]
    if too_many:
        message = (
            f"There are {' and '.join(too_many)}, and GitHub annotates only {_MAX_ANNOTATIONS} "
            "of a kind. This step's log has them all."
        )
        commands["notice"].insert(0, github_notice("info", message))
    return "".join(chain.from_iterable(commands.values()))


def github_notice(level: str, message: str) -> str:
    """A workflow command for an annotation that is on no file."""
    lines = "\n".join(map(printable, message.splitlines()))
    return f"::{_GITHUB_COMMANDS[level]}::{lines.translate(_MESSAGE_ESCAPES)}\n"


def gitlab_report(verdicts: Sequence[Verdict], config: Config) -> str:
    """The Code Quality artifact that GitLab shows in a merge request."""
    issues = list(map(_gitlab_issue, findings(verdicts, config)))
    return json.dumps(issues, indent=2) + "\n"


def gravest_first(verdicts: Sequence[Verdict], config: Config) -> list[Finding]:
    return sorted(findings(verdicts, config), key=lambda finding: finding.remark.gravity)


def findings(verdicts: Sequence[Verdict], config: Config) -> Iterator[Finding]:
    """Place and fingerprint what nobody has accepted. What has no place goes on the config file."""
    top = repository_top(config.root, config.root)
    project_folder = relative(config.root, top)
    config_place = Place(config.file.name if config.file else "pyproject.toml")
    cell_lines = cache(_cell_lines)
    occurrences: Counter[tuple[str, str]] = Counter()
    for remark in distinct_remarks(verdicts):
        places = remark.places or (config_place,)
        # No line number goes in, so that a finding keeps its identity when code shifts.
        key = remark.key or places[0].path + remark.message
        identity = (remark.rule, f"{project_folder} {key}")
        occurrences[identity] += 1
        digest = sha256(ascii((identity, occurrences[identity])).encode()).hexdigest()
        if remark.level == "allowed":
            continue
        from_top = []
        for place in places:
            in_file = (
                place_in_file(place, cell_lines(config.root / place.path)) if place.cell else place
            )
            from_top.append(_behind_links(in_file.below(project_folder), top))
        yield Finding(remark, from_top, digest[:32])


def _cell_lines(notebook: Path) -> dict[int, list[int]]:
    try:
        data = read_bytes(notebook, notebook.name, MAX_NOTEBOOK_BYTES)
        json.loads(data)
    except (GatesError, ValueError, RecursionError):
        return {}  # The file has changed since the scan. Its first line is the best there is.
    return lines_in_file(data)


def _behind_links(place: Place, top: Path) -> Place:
    path = place.path
    # To git a link is one line of text, so a finding can be shown only on the file behind it.
    with suppress(ValueError):
        path = Path(os.path.realpath(top / path)).relative_to(os.path.realpath(top)).as_posix()
    return Place(path, place.line or 1, place.end_line, place.name)


def _github_command(finding: Finding) -> str:
    remark = finding.remark
    place = finding.places[0]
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
    message = "\n".join(map(printable, lines)).translate(_MESSAGE_ESCAPES)
    return f"::{_GITHUB_COMMANDS[remark.level]} {given}::{message}\n"


def _gitlab_issue(finding: Finding) -> dict[str, Any]:
    remark = finding.remark
    first, *others = finding.places
    elsewhere = "".join(f"; also {place.name} at {place}" for place in others[:3])
    lines = {"begin": first.line, "end": first.end_line or first.line}
    return {
        "description": printable(remark.message + elsewhere),
        "check_name": remark.rule,
        "fingerprint": finding.fingerprint,
        "severity": _GITLAB_SEVERITIES[remark.level],
        "location": {"path": first.path, "lines": lines},
    }
