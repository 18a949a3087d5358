"""One gate of a registry, and how each of its keys is read."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from pytest_gates.core.documents import values
from pytest_gates.core.verdict import Place
from pytest_gates.registry.case_files import Case

EXTENSION_ID = re.compile(r"(is|has|requires)(_[a-z0-9]+)+")
EXTENSION_RULE = "an extension's id is in snake case and starts with is_, has_ or requires_"

_NUMBER = r"(0|[1-9][0-9]{0,20})"
_SEMANTIC_VERSION = re.compile(
    rf"{_NUMBER}\.{_NUMBER}\.{_NUMBER}"
    r"(?:-([0-9A-Za-z.-]{1,99}))?"  # a preview
    r"(?:\+[0-9A-Za-z.-]+)?"  # a build, which has no part in the order
)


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
    # The rest is for this package, and hidden from users.
    _place: Place = field(repr=False)
    # Each of these two loads on its first call, so that a broken gate fails alone.
    _cases: Callable[[], list[Case]] = field(repr=False, compare=False)
    _function: Callable[[], Callable[[Any], Any]] = field(repr=False, compare=False)
    _has_built_in_cases: bool = field(repr=False, compare=False)

    @property
    def _is_ours(self) -> bool:
        return self.implementation.startswith("pytest_gates.")


def version_order(version: str) -> tuple[object, ...]:
    """The sort key of a version.

    A preview comes before its release, and within a preview numbers come before words.
    """
    found = _SEMANTIC_VERSION.fullmatch(version)
    if not found:
        raise ValueError("expected a semantic version with three parts, such as 1.0.0")
    *numbers, preview = found.groups("")
    parts = [(0, int(part)) if part.isdecimal() else (1, part) for part in preview.split(".")]
    return *map(int, numbers), not preview, parts


def _parse_version(value: object) -> str:
    version = str(value).strip().lstrip("vV")
    version_order(version)  # Refuses what is no version.
    return version


def _parse_implementation(value: object) -> str:
    """Spell an implementation as `module:name`, also when a plugin gives the callable itself."""
    if not callable(value):
        return values.reference(value)
    named = value if hasattr(value, "__qualname__") else type(value)
    # The name of a conftest.py as a module depends on who imported it.
    module = "conftest" if "conftest" in named.__module__ else named.__module__
    return f"{module}:{named.__qualname__}"


PARSERS: dict[str, Callable[[object], Any]] = {
    "display_name": values.text,
    "description": values.text,
    "method": values.choice("regex", "rule", "classifier", "neural", "hybrid"),
    "implementation": _parse_implementation,
    "version": _parse_version,
    "enabled": values.flag,
    "recall_threshold": values.share,
    "specificity_threshold": values.share,
    "activates_specialists": values.texts,
    "input": values.choice("text", "json"),
    "notes": lambda value: "" if value == "" else values.text(value),
    "slow": values.flag,
}
