"""A project's results as they read from a folder above it, such as the top of a monorepo."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pytest_gates.core.verdict import Place, Remark, Verdict


def from_top(folder: str, verdict: Verdict) -> Verdict:
    """The verdict under the project's name, with `folder` before every path.

    Ids stay as the project's allowlist spells them.
    """
    if folder == ".":
        return verdict
    return replace(
        verdict,
        gate=f"{folder}/{verdict.gate}",
        remarks=tuple(_remark(folder, remark) for remark in verdict.remarks),
        data={"project": folder, **_data(folder, verdict.data)},
        overview=None,  # A page has room for that of one project only.
    )


def _remark(folder: str, remark: Remark) -> Remark:
    return replace(
        remark,
        places=tuple(place.below(folder) for place in remark.places),
        original=remark.original and remark.original.below(folder),
        comparison=remark.comparison and _shared_form(folder, remark.comparison),
        folder=folder,
        key=remark.key and f"{folder} {remark.key}",
    )


def _shared_form(folder: str, form: Mapping[str, Any]) -> dict[str, Any]:
    members = []
    for letter, caption in form["members"]:
        # A last row may count those left out, and has neither a letter nor a path.
        members.append((letter, f"{folder}/{caption}" if letter.isalnum() else caption))
    return {**form, "members": members}


def _data(folder: str, value: Any, key: str = "") -> Any:
    if isinstance(value, Mapping):
        return {name: _data(folder, item, name) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_data(folder, item) for item in value]
    if key == "path" and isinstance(value, str):
        return Place(value).below(folder).path
    return value
