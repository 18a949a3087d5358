"""Declaring settings: dataclass fields that parse their value, from config or from a keyword."""

from collections.abc import Callable, Mapping
from dataclasses import FrozenInstanceError, dataclass, field, fields, replace
from typing import Any, ClassVar, Literal, TypeVar, dataclass_transform

from pytest_gates.core.documents.fields import Fields
from pytest_gates.core.documents.nodes import Node
from pytest_gates.core.errors import GatesError
from pytest_gates.core.words import quoted, suggest

T = TypeVar("T")
Kind = TypeVar("Kind", bound="Options")
Parser = Callable[[object], Any]

# The change to a setting that lets more through its gate. `directions.py` tells each of them.
Looser = Literal[
    "higher",
    "higher or unset",
    "lower",
    "quieter",
    "more",
    "fewer",
    "more excluded",
    "fewer paths",
    "toward false",
    "any change",
    "never",
]


@dataclass_transform(kw_only_default=True, frozen_default=True)
class Options:
    """The base of a gate's settings: each subclass is a frozen dataclass of `setting` fields.

    They share these methods, since `dataclass` would compile six for each class on every start.
    """

    __dataclass_fields__: ClassVar[dict[str, Any]]

    def __init_subclass__(cls) -> None:
        dataclass(cls, init=False, repr=False, eq=False)

    def __init__(self, **given: object) -> None:
        defaults = {one.name: one.default for one in fields(self)}
        vars(self).update(defaults, **given)

    def __setattr__(self, name: str, value: object) -> None:
        raise FrozenInstanceError(name)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({vars(self)})"

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash(tuple(vars(self).values()))


def setting(default: T, parse: Parser, looser: Looser, doc: str) -> T:
    """A field that users can set. `parse` raises ValueError with what it expected."""
    return field(default=default, metadata={"parse": parse, "looser": looser, "doc": doc})


def declared(options: Any) -> dict[str, Mapping[str, Any]]:
    """What `setting` was told about each field of a class or instance, by its key in a file."""
    return {one.name.replace("_", "-"): one.metadata for one in fields(options) if one.metadata}


def parsers(options: Any) -> dict[str, Parser]:
    return {key: facts["parse"] for key, facts in declared(options).items()}


def keyword(key: str) -> str:
    """A key in a config file, as Python spells it."""
    return key.replace("-", "_")


def read_settings(options: type, found: dict[str, Node], reader: Fields) -> dict[str, Any]:
    """The valid settings among `found`, as keywords for the options class."""
    given = {}
    for key, parse in parsers(options).items():
        value = reader.get(found, key, parse, None)
        if value is not None:
            given[keyword(key)] = value
    return given


def override(options: Kind, **changes: object) -> Kind:
    """A copy with the given keywords checked and applied. None leaves a setting as it is."""
    known = {keyword(key): parse for key, parse in parsers(options).items()}
    parsed = {}
    for name, value in changes.items():
        if keyword(name) not in known:
            raise GatesError(f"unknown keyword '{name}'; {suggest(name, known)}")
        if value is not None:
            parsed[keyword(name)] = argument(name, value, known[keyword(name)])
    return replace(options, **parsed)


def argument(name: str, value: object, parse: Callable[[object], T]) -> T:
    """Check one argument of a public function."""
    try:
        return parse(value)
    except ValueError as error:
        raise GatesError(f"{name} is {quoted(value)}: {error}") from None
