"""Options classes whose fields know how to parse themselves, from config or from keywords."""

from collections.abc import Callable
from dataclasses import field, fields, replace
from typing import Any, TypeVar

from pytest_gates.base.errors import GatesError
from pytest_gates.base.fields import Fields
from pytest_gates.base.tree import Node
from pytest_gates.base.words import quoted, suggest

T = TypeVar("T")


def setting(default: T, parse: Callable[[object], Any]) -> T:
    return field(default=default, metadata={"parse": parse})


def parsers(options: Any) -> dict[str, Callable[[object], Any]]:
    """Each setting's parser, by its name in a config file."""
    return {each.name.replace("_", "-"): each.metadata["parse"] for each in fields(options) if each.metadata}


def read_settings(options: Any, found: dict[str, Node], reader: Fields) -> dict[str, Any]:
    """The valid settings among `found`, as keywords for the options class."""
    read = {name: reader.get(found, name, parse, None) for name, parse in parsers(options).items()}
    return {name.replace("-", "_"): value for name, value in read.items() if value is not None}


def override(options: T, **changes: object) -> T:
    """A copy with the given keywords checked and applied. None leaves a setting as it is."""
    known = parsers(options)
    for name in changes:
        if name.replace("_", "-") not in known:
            raise GatesError(f"unknown keyword '{name}'; {suggest(name, (key.replace('-', '_') for key in known))}")
    parsed = {
        name: argument(name, value, known[name.replace("_", "-")])
        for name, value in changes.items()
        if value is not None
    }
    return replace(options, **parsed)  # type: ignore[type-var]


def argument(name: str, value: object, parse: Callable[[object], T]) -> T:
    """Check one argument of a public function."""
    try:
        return parse(value)
    except ValueError as error:
        raise GatesError(f"{name} is {quoted(value)}: {error}") from None
