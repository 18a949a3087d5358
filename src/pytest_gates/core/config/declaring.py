"""Declaring options: dataclass fields that parse their value, from config or from a keyword."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, TypeVar

from pytest_gates.core.documents.fields import Fields
from pytest_gates.core.documents.nodes import Node
from pytest_gates.core.errors import GatesError
from pytest_gates.core.words import quoted, suggest

T = TypeVar("T")
Kind = TypeVar("Kind", bound="Options")
Parser = Callable[[object], Any]


@dataclass(frozen=True)
class Options:
    """The base of the frozen dataclasses whose fields are made by `setting`."""

    @classmethod
    def conflicts(cls, given: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
        """The key and the reason for each setting in a file that does not go with the others."""
        return iter(())


def setting(default: T, parse: Parser) -> T:
    """A field that users can set. `parse` raises ValueError with what it expected."""
    return field(default=default, metadata={"parse": parse})


def parsers(options: Options | type[Options]) -> dict[str, Parser]:
    """Each setting's parser, by its key in a config file."""
    return {_key(name): parse for name, parse in _parsers_by_keyword(options).items()}


def read_settings(options: type[Options], found: dict[str, Node], reader: Fields) -> dict[str, Any]:
    """The valid settings among `found`, as keywords for the options class."""
    given = {}
    for name, parse in _parsers_by_keyword(options).items():
        value = reader.get(found, _key(name), parse, None)
        if value is not None:
            given[name] = value
    for key, reason in options.conflicts(given):
        reader.complain(found[key].line, f"{key} is {found[key].value!r}: {reason}")
    return given


def override(options: Kind, **changes: object) -> Kind:
    """A copy with the given keywords checked and applied. None leaves a setting as it is."""
    known = _parsers_by_keyword(options)
    for name in changes:
        if _keyword(name) not in known:
            raise GatesError(f"unknown keyword '{name}'; {suggest(name, known)}")
    parsed = {
        _keyword(name): argument(name, value, known[_keyword(name)])
        for name, value in changes.items()
        if value is not None
    }
    return replace(options, **parsed)


def argument(name: str, value: object, parse: Callable[[object], T]) -> T:
    """Check one argument of a public function."""
    try:
        return parse(value)
    except ValueError as error:
        raise GatesError(f"{name} is {quoted(value)}: {error}") from None


def _parsers_by_keyword(options: Options | type[Options]) -> dict[str, Parser]:
    return {
        declared.name: declared.metadata["parse"]
        for declared in fields(options)
        if "parse" in declared.metadata
    }


def _key(keyword: str) -> str:
    return keyword.replace("_", "-")


def _keyword(key: str) -> str:
    return key.replace("-", "_")
