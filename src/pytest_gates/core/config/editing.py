"""Turning gates on in a project's config file, with all that it holds kept as it is."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from pytest_gates.core.config.loading import Config, parse_config
from pytest_gates.core.documents.fields import proper_name
from pytest_gates.core.documents.json_reader import canonical
from pytest_gates.core.documents.toml_reader import parse_toml
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.files.reading import TextFile, read_text
from pytest_gates.core.files.writing import write_file

Settings = Mapping[str, list[str]]


class ConfigFile:
    """The file that holds a project's config, or the one that should. Only `save` writes."""

    def __init__(self, config: Config) -> None:
        pyproject = config.root / "pyproject.toml"
        self.path = config.file or (pyproject if pyproject.exists() else config.root / "gates.toml")
        self._saved = read_text(self.path, self.path.name) if self.path.exists() else TextFile()
        self._text = self._saved.text

    def turn_on(self, gate: str) -> None:
        self._add_table([gate], {})

    def start_with(self, settings: Settings) -> None:
        """Give top-level settings to a file that has no gates config yet."""
        self._add_table([], settings)

    def config(self) -> Config:
        """The config as it would be if saved now."""
        return parse_config(self._text, self.path)

    def save(self) -> None:
        if self._text != self._saved.text:
            write_file(self.path, self._saved.encode(self._text), self.path.name)

    def _add_table(self, keys: list[str], settings: Settings) -> None:
        wanted = parse_toml(self._text, self.path.name)
        if self.path.name == "pyproject.toml" or list(wanted) == ["tool"]:
            keys = ["tool", "gates", *keys]
        keys = _put(wanted, keys, settings)
        lines = [f"[{'.'.join(keys)}]"] if keys else []
        for key, value in settings.items():
            lines.append(f"{key} = {json.dumps(value, ensure_ascii=False)}")

        text, newline = self._text, self._saved.newline
        if text:
            text += newline if text.endswith(("\r", "\n")) else newline * 2
        text += newline.join(lines) + newline

        if not _parses_to(text, wanted):
            text = _with_inline_table(self._text, keys, settings)
        if not _parses_to(text, wanted):
            message = "is laid out in a way that cannot be edited safely, and is unchanged"
            raise GatesError(Problem(f"{message}; it needs {' '.join(lines)}", self.path.name))
        self._text = text


def spelling(table: Mapping[str, Any], key: str) -> str:
    """A key as the table spells it."""
    return proper_name(key, table) or key


def _put(table: dict[str, Any], keys: Sequence[str], settings: Settings) -> list[str]:
    """Returns the keys as the file spells them."""
    spelt = []
    for key in keys:
        spelt.append(spelling(table, key))
        table = table.setdefault(spelt[-1], {})
        if not isinstance(table, dict):
            raise GatesError(f"'{'.'.join(spelt)}' in the config must be a table")
    table.update(settings)
    return spelt


def _with_inline_table(text: str, keys: Sequence[str], settings: Settings) -> str:
    """No header can add to a table that is written inline. On failure, the text is unchanged."""
    import tomlkit  # Slow to import, and seldom needed.

    try:
        document = tomlkit.parse(text)
        table: Any = document
        for key in keys:
            table = table.setdefault(key, tomlkit.inline_table())
        table.update(settings)
    except tomlkit.exceptions.TOMLKitError:
        return text
    return document.as_string()


def _parses_to(text: str, wanted: Mapping[str, Any]) -> bool:
    try:
        found = parse_toml(text, "")
    except GatesError:
        return False
    # As text, since a `nan` in another tool's table does not equal itself.
    return canonical(found) == canonical(wanted)
