"""Adding settings to a project's config file, with all that it holds kept as it is."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from pytest_gates.core.config.loading import Config, parse_config
from pytest_gates.core.config.tables import Settings
from pytest_gates.core.documents.fields import fold_key
from pytest_gates.core.documents.toml_reader import parse_toml
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.files.reading import TextFile, read_text
from pytest_gates.core.files.writing import write_file

# In place of a gate's name: the settings that belong to no one gate.
TOP_LEVEL = ""


class ConfigFile:
    """The file that holds a project's config, or the one that should. Only `save` writes."""

    def __init__(self, config: Config) -> None:
        pyproject = config.root / "pyproject.toml"
        self.path = config.file or (pyproject if pyproject.exists() else config.root / "gates.toml")
        self._saved = read_text(self.path, self.path.name) if self.path.exists() else TextFile()
        self._text = self._saved.text
        is_nested = self.path.name == "pyproject.toml" or list(self._data()) == ["tool"]
        self._prefix = ["tool", "gates"] if is_nested else []

    def lacking(self, table: str, settings: Settings) -> Settings:
        """Those of the settings that the table does not have, however it spells their keys."""
        _, held = _descend(self._data(), self._keys_to(table))
        present = {fold_key(key) for key in held}
        return {key: value for key, value in settings.items() if fold_key(key) not in present}

    def add(self, table: str, settings: Settings) -> None:
        """Add settings that the table lacks, and the table itself if there is none."""
        wanted = self._data()
        keys, held = _descend(wanted, self._keys_to(table))
        held.update(settings)
        text = self._appended(keys, settings)
        if not _parses_to(text, wanted):
            # The table has its header already, is inline, or is made of dotted keys.
            text = self._inserted(keys, settings)
        if not _parses_to(text, wanted):
            message = (
                "is laid out in a way that cannot be edited safely, and is unchanged; "
                f"it needs {self.describe(table, settings)}"
            )
            raise GatesError(Problem(message, self.path.name))
        self._text = text

    def describe(self, table: str, settings: Settings) -> str:
        """Settings and their table, on one line."""
        return " ".join([*_header(self._keys_to(table)), ", ".join(_lines(settings))]).strip()

    def config(self) -> Config:
        """The config as it would be if saved now."""
        return parse_config(self._text, self.path)

    def save(self) -> None:
        self.config()
        if self._text != self._saved.text:
            write_file(self.path, self._saved.encode(self._text), self.path.name)

    def _data(self) -> dict[str, Any]:
        return parse_toml(self._text, self.path.name)

    def _keys_to(self, table: str) -> list[str]:
        return self._prefix if table == TOP_LEVEL else [*self._prefix, table]

    def _appended(self, keys: Sequence[str], settings: Settings) -> str:
        if not self._text:
            gap = ""
        elif self._text.endswith(("\r", "\n")):
            gap = "\n"
        else:
            gap = "\n\n"
        block = "\n".join([*_header(keys), *_lines(settings)])
        return self._text + f"{gap}{block}\n".replace("\n", self._saved.newline)

    def _inserted(self, keys: Sequence[str], settings: Settings) -> str:
        # Only this needs tomlkit, which is slow to import.
        from pytest_gates.core.config.toml_insertion import insert_settings

        newline = self._saved.newline
        if set(re.findall(r"\r\n?|\n", self._text)) != {newline}:
            newline = "\n"  # Mixed line ends stay as they are.
        text = insert_settings(self._text.replace(newline, "\n"), keys, settings)
        return text.replace("\n", newline)


def _descend(data: dict[str, Any], keys: Sequence[str]) -> tuple[list[str], dict[str, Any]]:
    """The keys as the file spells them, and the table that they lead to, made if need be."""
    spelt = []
    for key in keys:
        spelling = next((name for name in data if fold_key(name) == fold_key(key)), key)
        spelt.append(spelling)
        data = data.setdefault(spelling, {})
        if not isinstance(data, dict):
            raise GatesError(f"'{'.'.join(spelt)}' in the config must be a table")
    return spelt, data


def _parses_to(text: str, wanted: Mapping[str, Any]) -> bool:
    try:
        found = parse_toml(text, "")
    except GatesError:
        return False
    # As text, since a `nan` in another tool's table does not equal itself.
    return _canonical(found) == _canonical(wanted)


def _canonical(data: Mapping[str, Any]) -> str:
    return json.dumps(data, sort_keys=True, default=str)


def _header(keys: Sequence[str]) -> list[str]:
    return [f"[{'.'.join(keys)}]"] if keys else []


def _lines(settings: Settings) -> list[str]:
    return [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in settings.items()]
