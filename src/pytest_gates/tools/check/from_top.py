"""A project's results as they read from a folder above it, such as the top of a monorepo."""

import posixpath
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pytest_gates.core.verdict import Remark, Verdict
from pytest_gates.core.words import shell_path
from pytest_gates.report.formats import PageParts

# How a line of advice starts if it is one of our commands.
_COMMAND = "  gates "


def from_top(folder: str, verdict: Verdict, parts: PageParts) -> tuple[Verdict, PageParts]:
    """The verdict under the project's name, with `folder` before every path.

    Ids stay as the project's allowlist spells them.
    """
    if folder == ".":
        return verdict, parts
    remarks = {remark: _remark(folder, remark) for remark in verdict.remarks}
    moved = replace(
        verdict,
        gate=f"{folder}/{verdict.gate}",
        remarks=tuple(remarks[remark] for remark in verdict.remarks),
        data={"project": folder, **_data(folder, verdict.data)},
    )
    return moved, _parts(folder, parts, remarks) if parts else {}


def _remark(folder: str, remark: Remark) -> Remark:
    # A row of evidence that is about a place begins with that place.
    starts = tuple(f"{place.path}:" for place in remark.places)
    return replace(
        remark,
        places=tuple(replace(place, path=_path(folder, place.path)) for place in remark.places),
        detail=tuple(f"{folder}/{row}" if row.startswith(starts) else row for row in remark.detail),
        advice=tuple(_advice(folder, line) for line in remark.advice),
        key=f"{folder} {remark.key}" if remark.key else "",
    )


def _advice(folder: str, line: str) -> str:
    if not line.startswith(_COMMAND):
        return line
    return f"{_COMMAND}-C {shell_path(folder)} {line.removeprefix(_COMMAND)}"


def _parts(folder: str, parts: PageParts, remarks: Mapping[Remark, Remark]) -> PageParts:
    """The comparisons alone, since a page has room for the overview of one project only."""
    from pytest_gates.report.html import remark_key  # It loads the template engine.

    comparisons = {}
    for remark, moved in remarks.items():
        found = parts.get("comparisons", {}).get(remark_key(remark))
        if found:
            titles = [f"{folder}/{title}" for title in found["titles"]]
            comparisons[remark_key(moved)] = {**found, "titles": titles}
    return {"comparisons": comparisons}


def _data(folder: str, value: Any, key: str = "") -> Any:
    if isinstance(value, Mapping):
        return {name: _data(folder, item, name) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_data(folder, item) for item in value]
    return _path(folder, value) if key == "path" and isinstance(value, str) else value


def _path(folder: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(folder, path))
