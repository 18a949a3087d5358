"""Settings that differ by path: `[[tool.gates.overrides]]`."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from pytest_gates.core.config.declaring import Options, parsers, read_settings
from pytest_gates.core.documents import values
from pytest_gates.core.documents.fields import Fields
from pytest_gates.core.documents.nodes import Node

# The others shape a search over the whole tree, and so cannot differ within it.
_KEYS_BY_PATH = ("level", "max", "slack", "min-nodes")


class Override(NamedTuple):
    """`paths` are in gitignore syntax. `settings` has keywords for each gate's options."""

    paths: tuple[str, ...]
    settings: Mapping[str, Mapping[str, Any]]
    line: int | None


def read_overrides(
    node: Node | None, gates: Mapping[str, type[Options]], reader: Fields
) -> tuple[Override, ...]:
    overrides = []
    for item in reader.items(node, "overrides"):
        found = reader.mapping(item, "an override", ["paths", *gates], required=["paths"])
        settings = {
            name: _read_gate(name, found[name], options, reader)
            for name, options in gates.items()
            if name in found
        }
        overrides.append(
            Override(reader.get(found, "paths", values.texts, ()), settings, item.line)
        )
    return tuple(overrides)


def _read_gate(name: str, node: Node, options: type[Options], reader: Fields) -> dict[str, Any]:
    found = reader.mapping(node, f"an override's {name}", parsers(options))
    allowed = [key for key in parsers(options) if key in _KEYS_BY_PATH]
    for key in found.keys() - allowed:
        message = f"{key} cannot differ by path; of {name}, only {' and '.join(allowed)} can"
        reader.complain(found[key].line, message)
    return read_settings(options, found, reader)
