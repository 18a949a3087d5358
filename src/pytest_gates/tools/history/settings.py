"""The settings that history is replayed with: the project's, or those of `gates init`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import tomlkit

from pytest_gates.code.gates import code_gates
from pytest_gates.code.scan.disk import DISK, Disk
from pytest_gates.core.config.editing import spelling
from pytest_gates.core.config.finding import find_config
from pytest_gates.core.config.loading import (
    Config,
    parse_config,
    read_config,
    relative,
    with_offered_metrics,
)
from pytest_gates.core.documents.toml_reader import parse_toml
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.files.reading import decode

Table = dict[str, Any]
_FLAG = "--set"


class ReplaySettings(NamedTuple):
    """`table` is the config as a gates.toml would hold it, and `origin` says where it is from."""

    config: Config
    table: Table
    origin: str


def replay_settings(
    here: Path, top: Path, newest: Disk, paths: Sequence[str], overrides: Sequence[str]
) -> ReplaySettings:
    """The settings for the project around `here`. `newest` stands in for a missing checkout."""
    folders = [folder for folder in (here, *here.parents) if folder.is_relative_to(top)]
    file, table = _own_settings(folders, newest)
    root = file.parent if file else _project_root(folders, newest)
    origin = file.name if file else ""

    own = _parsed(table, root)
    if own.tables.isdisjoint(code_gates(own)):
        table |= {name: {} for name in code_gates(with_offered_metrics(own))}
        origin = f"{origin} and `gates init`" if file else "`gates init`"
    if paths:
        _put(table, ["paths"], [relative(path, root) for path in paths])
    for override in overrides:
        _put(table, *_read_override(override))

    try:
        return ReplaySettings(_parsed(table, root), table, origin)
    except GatesError as error:
        # The file was checked by itself, so the fault is in a flag.
        raise GatesError(*(f"{_FLAG}: {problem.message}" for problem in error.problems)) from None


def _own_settings(folders: list[Path], newest: Disk) -> tuple[Path | None, Table]:
    """The nearest config in the work tree, or else one that is committed but not checked out."""
    file = find_config(folders[0])
    if file and file.parent in folders:
        read_config(file)  # For its errors.
        return file, _table_in(file, DISK) or {}
    for folder in folders:
        for file in (folder / "gates.toml", folder / "pyproject.toml"):
            is_only_committed = newest.is_file(file) and not file.exists()
            table = _table_in(file, newest) if is_only_committed else None
            if table is not None:
                return file, table
    return None, {}


def _table_in(file: Path, disk: Disk) -> Table | None:
    """A file's checked settings, or None if it is a pyproject.toml with none."""
    text = decode(disk.read(str(file), file.name), file.name).text
    is_ours = file.name == "gates.toml"
    if not is_ours and "gates" not in text.lower():
        return None
    parse_config(text, file)  # For its errors, which name the file's own lines.
    document = parse_toml(text, file.name)
    if is_ours and list(document) != ["tool"]:
        return document
    tool = document.get(spelling(document, "tool"), {})
    table: Table | None = tool.get(spelling(tool, "gates"))
    return table


def _project_root(folders: list[Path], newest: Disk) -> Path:
    """Where `gates init` would write."""
    for folder in folders:
        if any(disk.is_file(folder / "pyproject.toml") for disk in (DISK, newest)):
            return folder
    return folders[0]


def _read_override(override: str) -> tuple[list[str], object]:
    """The keys and the value of `gate.key=value`. A value that is no TOML is text."""
    name, has_value, text = override.partition("=")
    keys = [key.strip() for key in name.split(".")]
    if not has_value or not all(keys):
        example = "complexity.max=15"
        raise GatesError(f"{_FLAG} is {override!r}: expected KEY=VALUE, such as {example}")
    if keys[:2] == ["tool", "gates"] and keys[2:]:
        keys = keys[2:]
    try:
        return keys, parse_toml(f"value = {text}", _FLAG)["value"]
    except GatesError as error:
        if text.lstrip().startswith(("[", "{")):
            message = f"{override!r} is not valid TOML; the texts in a list need quotes"
            raise GatesError(Problem(message, _FLAG)) from error
        return keys, text.strip()


def _put(table: Table, keys: list[str], value: object) -> None:
    """Set a value, under the spelling that the table has for each key."""
    for key in keys[:-1]:
        table = table.setdefault(spelling(table, key), {})
        if not isinstance(table, dict):
            raise GatesError(f"{_FLAG}: '{key}' is no table, so it has no '{keys[-1]}'")
    table[spelling(table, keys[-1])] = value


def _parsed(table: Table, root: Path) -> Config:
    return parse_config(tomlkit.dumps(table), root / "gates.toml")
