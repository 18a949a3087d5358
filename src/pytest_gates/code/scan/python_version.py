"""Whether the running Python is too old for a project's syntax."""

import platform
from pathlib import Path

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from pytest_gates.core.documents.toml_reader import parse_toml
from pytest_gates.core.errors import GatesError
from pytest_gates.core.files.reading import read_text


def newer_syntax_advice(root: Path) -> str:
    """What to tell a user once, when files have syntax errors."""
    running = ".".join(platform.python_version_tuple()[:2])
    required = unmet_requirement(root)
    if required:
        return f"this project needs Python {required}, and this is {running}: run the gates on that"
    return f"if the syntax is newer than Python {running}, run the gate on a newer Python"


def unmet_requirement(root: Path) -> str:
    """The project's `requires-python`, if the running Python is outside it, or else ""."""
    try:
        document = parse_toml(read_text(root / "pyproject.toml", "").text, "")
        required = SpecifierSet(document["project"]["requires-python"])
    except (GatesError, InvalidSpecifier, LookupError, TypeError):
        return ""
    is_met = required.contains(platform.python_version().rstrip("+"), prereleases=True)
    return "" if is_met else str(required)
