"""Finding a project's config file. Every pytest run does this, so it imports next to nothing."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

CONFIG_NAMES = ("gates.toml", "pyproject.toml")

_MENTION = (
    r"""(?mi)^\s*(\[+\s*["']?tool["']?\s*\.\s*["']?(pytest[-_])?gates["']?\s*[].]"""
    r"|tool\.gates\s*[.=])"
)
# It starts with a letter, which makes the search several times as quick.
_LIKE_OUR_NAME = rb"g(?:ates|(?:(?<![a-z0-9]g)|(?<=pytestg))[ates]{3,5}\b)"


def find_config(start: Path) -> Path | None:
    """The nearest `gates.toml`, or `pyproject.toml` with `[tool.gates]`, at or above `start`."""
    is_past_repository = False
    for folder in (start, *start.parents):
        file = config_in(folder)
        # Above the repository, a pyproject.toml that we may not read is somebody else's.
        may_be_closed = is_past_repository and file == folder / "pyproject.toml"
        if file and (not may_be_closed or os.access(file, os.R_OK)):
            return file
        is_past_repository |= os.path.exists(folder / ".git")
    return None


def config_in(folder: Path) -> Path | None:
    """The folder's own config file, if it has one."""
    try:
        if (folder / "gates.toml").exists():
            return folder / "gates.toml"
        return folder / "pyproject.toml" if has_gates_table(folder / "pyproject.toml") else None
    except PermissionError:
        return None


def has_gates_table(pyproject: Path) -> bool:
    """True also where the table may be hidden by a fault, so that the fault gets reported.

    That is a file that cannot be read, a broken one that mentions the table, or a misspelt table.
    """
    if not pyproject.is_file():
        return False
    try:
        data = pyproject.read_bytes()
    except OSError:
        return True
    # Most projects never name us, and are spared the imports below. UTF-16 pads letters with NULs.
    if not re.search(_LIKE_OUR_NAME, data.replace(b"\0", b"").lower()):
        return False
    import tomllib

    from pytest_gates.core.errors import GatesError
    from pytest_gates.core.files.reading import decode

    try:
        text = decode(data, pyproject.name).text
    except GatesError:
        return True
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError):
        document = {}
    if any(misspelt_tables(document)):
        return True
    tool = document.get("tool")
    if not isinstance(tool, dict):
        return bool(re.search(_MENTION, text.replace("\r", "\n")))
    return any(key.strip().lower() == "gates" for key in tool)


def misspelt_tables(
    table: Mapping[str, Any], above: tuple[str, ...] = ()
) -> Iterator[tuple[str, ...]]:
    """The keys that lead to each table that was meant to be `[tool.gates]`."""
    for key, child in table.items():
        keys = (*above, key)
        if not isinstance(child, dict) or [k.strip().lower() for k in keys] == ["tool", "gates"]:
            continue
        name = re.sub(r"[\W_]", "", key.lower())
        is_near = re.fullmatch("g[ates]{3,5}", name) and _names_a_gate(child)
        if is_near or re.fullmatch("py(test)?gates?", name):
            yield keys
        elif name in ("tool", "tools", "pytest") and len(keys) < 3:
            yield from misspelt_tables(child, keys)


def repository_top(folder: Path, fallback: Path) -> Path:
    return find_repository(folder) or fallback


def find_repository(folder: Path) -> Path | None:
    """The nearest folder at or above `folder` that holds `.git`."""
    for candidate in (folder, *folder.parents):
        if (candidate / ".git").exists():
            return candidate
    return None


def _names_a_gate(table: Mapping[str, Any]) -> bool:
    """Another tool may well be called `gate`, so the name alone proves nothing."""
    from pytest_gates.core.config.tables import TABLES

    return any(key.lower() in TABLES and isinstance(table[key], dict) for key in table)
