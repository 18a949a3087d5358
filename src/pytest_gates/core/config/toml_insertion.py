"""Putting keys into the middle of a TOML file, with its comments and layout kept."""

from collections.abc import Sequence
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from pytest_gates.core.config.tables import Settings


def insert_settings(text: str, keys: Sequence[str], settings: Settings) -> str:
    """The text with the settings in the table that `keys` lead to, or unchanged if it cannot be."""
    try:
        document = tomlkit.parse(text)
        table: Any = document
        for key in keys:
            if key not in table:
                table[key] = tomlkit.inline_table()
            table = table[key]
        table.update(settings)
    except TOMLKitError:
        return text
    return _lifted_above_comments(text, document.as_string())


def _lifted_above_comments(before: str, after: str) -> str:
    """tomlkit adds keys below the comment that heads the next table. They belong above it."""
    old, new = before.split("\n"), after.split("\n")
    pairs = enumerate(zip(old, new, strict=False))
    start = next((number for number, (one, other) in pairs if one != other), len(old))
    end = start + len(new) - len(old)
    if new[end:] != old[start:]:
        return after  # A line was changed, as in an inline table.
    place = start
    while place and old[place - 1].strip()[:1] in ("", "#"):
        place -= 1
    if not place:
        return after  # A comment that heads the file stays on top.
    added = [line for line in new[start:end] if line.strip()]
    return "\n".join([*old[:place], *added, *old[place:]])
