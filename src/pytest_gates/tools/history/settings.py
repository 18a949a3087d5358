"""The settings that history is replayed with: the project's, or those of `gates init`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import tomlkit

from pytest_gates.code.gates import code_gates
from pytest_gates.code.rules import config_in_tree
from pytest_gates.code.scan.commits import CommitDisk, CommitTree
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


def replay_settings(
    here: Path, top: Path, newest: CommitDisk, paths: Sequence[str], overrides: Sequence[str]
) -> tuple[Config, Table, str]:
    """The config around `here`, the same as a gates.toml would hold it, and where it is from.

    `newest` stands in for a missing checkout.
    """
    folders = [folder for folder in (here, *here.parents) if folder.is_relative_to(top)]
    file, table = _own_settings(folders, newest)
    root = file.parent if file else _project_root(folders, newest)
    origin = file.name if file else ""

    own = _parsed(table, root)
    if own.tables.isdisjoint(code_gates(own)):
        table |= {name: {} for name in code_gates(with_offered_metrics(own))}
        origin = f"{origin} and `gates init`" if file else "`gates init`"
    if paths:
        table[spelling(table, "paths")] = [relative(path, root) for path in paths]
    for override in overrides:
        _override(table, override)

    try:
        return _parsed(table, root), table, origin
    except GatesError as error:
        # The file was checked by itself, so the fault is in a flag.
        raise GatesError(*(f"{_FLAG}: {problem.message}" for problem in error.problems)) from None


def _own_settings(folders: list[Path], newest: CommitDisk) -> tuple[Path | None, Table]:
    """The nearest config in the work tree, or else one that is committed but not checked out."""
    file = find_config(folders[0])
    if file and file.parent in folders:
        read_config(file)  # For its errors.
        return file, _table_in(file, DISK)
    for folder in folders:
        committed = config_in_tree(CommitTree(folder, newest), folder)
        if committed and committed.file and not committed.file.exists():
            return committed.file, _table_in(committed.file, newest)
    return None, {}


def _table_in(file: Path, disk: Disk) -> Table:
    text = decode(disk.read(str(file), file.name), file.name).text
    parse_config(text, file)  # For its errors, which name the file's own lines.
    table = parse_toml(text, file.name)
    if file.name == "pyproject.toml" or list(table) == ["tool"]:
        for key in ("tool", "gates"):
            table = table.get(spelling(table, key), {})
    return table


def _project_root(folders: list[Path], newest: Disk) -> Path:
    """Where `gates init` would write."""
    for folder in folders:
        if any(disk.is_file(folder / "pyproject.toml") for disk in (DISK, newest)):
            return folder
    return folders[0]


def _override(table: Table, override: str) -> None:
    """Carry out `gate.key=value`, under the spelling that the table has for each key."""
    name, has_value, text = override.partition("=")
    *outer, key = keys = [key.strip() for key in name.removeprefix("tool.gates.").split(".")]
    if not has_value or not all(keys):
        raise GatesError(f"{_FLAG} is {override!r}: expected KEY=VALUE, such as complexity.max=15")
    for step in outer:
        table = table.setdefault(spelling(table, step), {})
        if not isinstance(table, dict):
            raise GatesError(f"{_FLAG}: '{step}' is no table, so it has no '{key}'")

    try:
        value = parse_toml(f"value = {text}", _FLAG)["value"]
    except GatesError as error:
        value = text.strip()  # A value that is no TOML is text.
        if value.startswith(("[", "{")):
            message = f"{override!r} is not valid TOML; the texts in a list need quotes"
            raise GatesError(Problem(message, _FLAG)) from error
    table[spelling(table, key)] = value


def _parsed(table: Table, root: Path) -> Config:
    return parse_config(tomlkit.dumps(table), root / "gates.toml")
