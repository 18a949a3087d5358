"""One gate of a registry, and reading it."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any

from pytest_gates.core.config.loading import relative
from pytest_gates.core.documents import values
from pytest_gates.core.documents.fields import Fields
from pytest_gates.core.documents.nodes import Node
from pytest_gates.core.verdict import Place
from pytest_gates.registry.case_files import Cases, load_cases, read_cases
from pytest_gates.registry.standard import CASES_FOLDER
from pytest_gates.registry.versions import parse_version

EXTENSION_ID = re.compile(r"(is|has|requires)(_[a-z0-9]+)+")
EXTENSION_RULE = "an extension's id is in snake case and starts with is_, has_ or requires_"

_REQUIRED_KEYS = (
    "display_name",
    "description",
    "method",
    "implementation",
    "version",
    "recall_threshold",
    "cases",
)
_PROSE_KEYS = ("display_name", "description", "notes")
_SLOW_METHODS = ("neural", "classifier")


@dataclass(frozen=True, kw_only=True)
class GateEntry:
    """A gate as the registry describes it, with a field for each key of its entry."""

    gate_id: str
    display_name: str
    description: str
    method: str
    implementation: str
    version: str
    recall_threshold: float
    specificity_threshold: float = 1.0
    enabled: bool = True
    activates_specialists: tuple[str, ...] = ()
    input: str = "text"
    notes: str = ""
    slow: bool = False
    # For the rest of this package, and hidden from users: where the entry stands, how to read its
    # cases, its implementation if a plugin gave the function itself, and if the cases are ours.
    _place: Place = field(repr=False)
    _cases: Callable[[], Cases] = field(repr=False, compare=False)
    _function: Callable[[Any], Any] | None = field(repr=False, compare=False)
    _has_built_in_cases: bool = field(default=False, repr=False, compare=False)


def read_entry(
    gate_id: str, found: Mapping[str, Node], place: Place, folder: Path, reader: Fields
) -> GateEntry | None:
    """Build an entry from the keys that were `found`, or tell `reader` why not and return None."""
    earlier_problems = len(reader.problems)
    nodes = {key: node.as_prose if key in _PROSE_KEYS else node for key, node in found.items()}
    settings = _read_settings(nodes, reader)
    missing = [repr(key) for key in _REQUIRED_KEYS if key not in nodes or nodes[key].is_null]
    if missing:
        reader.complain(place.line, f"{gate_id} needs {', '.join(missing)}")
    if len(reader.problems) > earlier_problems:
        return None

    settings.setdefault("slow", settings["method"] in _SLOW_METHODS)
    implementation = found["implementation"].value
    structured = settings.get("input") == "json"
    read_own_cases = partial(_cases_of, found["cases"], place.path, folder, structured)
    return GateEntry(
        gate_id=gate_id,
        _place=place,
        _cases=cache(read_own_cases),
        _function=implementation if callable(implementation) else None,
        _has_built_in_cases=found["cases"].value == CASES_FOLDER / f"{gate_id}.yaml",
        **settings,
    )


def _read_settings(nodes: dict[str, Node], reader: Fields) -> dict[str, Any]:
    """Parse the keys that are given, and leave out those that are not valid."""
    settings = {}
    for key, parse in PARSERS.items():
        value = reader.get(nodes, key, parse, None)
        if value is not None:
            settings[key] = value
    return settings


def _cases_of(node: Node, label: str, folder: Path, structured: bool) -> Cases:
    """Read an entry's `cases`: the cases themselves, or the path of their file."""
    if not isinstance(node.value, str | Path):
        return read_cases(node, label, structured=structured)
    path = folder / str(node.value).strip().replace("\\", "/").replace("\0", "")
    shown_path = path
    if path.is_relative_to(folder):
        shown_path = Path(label).parent / relative(path, folder)
    return load_cases(path, shown_path.as_posix(), structured=structured)


def _parse_implementation(value: object) -> str:
    """Spell an implementation as `module:name`, also when a plugin gives the callable itself."""
    if not callable(value):
        return values.reference(value)
    named = value if hasattr(value, "__qualname__") else type(value)
    # The name of a conftest.py as a module depends on who imported it.
    module = "conftest" if "conftest" in named.__module__ else named.__module__
    return f"{module}:{named.__qualname__}"


def _parse_notes(value: object) -> str:
    return "" if value == "" else values.text(value)


PARSERS: dict[str, Callable[[object], Any]] = {
    "display_name": values.text,
    "description": values.text,
    "method": values.choice("regex", "rule", "classifier", "neural", "hybrid"),
    "implementation": _parse_implementation,
    "version": parse_version,
    "enabled": values.flag,
    "recall_threshold": values.share,
    "specificity_threshold": values.share,
    "activates_specialists": values.texts,
    "input": values.choice("text", "json"),
    "notes": _parse_notes,
    "slow": values.flag,
}
KEYS = ("gate_id", *PARSERS, "cases")
