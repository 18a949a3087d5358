"""The names by which entries refer to functions: `path::Class.method#2`, or a bare name."""

import re

from pytest_gates.code.parse.unit import Unit
from pytest_gates.core.documents import values
from pytest_gates.core.words import composed, some


def parse_id(value: object) -> str:
    """An id or a bare name in its one spelling."""
    path, separator, name = composed(values.text(value)).rpartition("::")
    while "::" in path:  # pytest's spelling: path::Class::method
        path, _, outer = path.rpartition("::")
        name = f"{outer}.{name}"
    path = re.sub(r"/(\.?/)+", "/", path.strip().replace("\\", "/")).removeprefix("./")
    name = "".join(name.split()).replace(".<locals>", "").removesuffix("()")
    return path + separator + name


def path_of(name: str) -> str:
    """The path in an id, or "" for a bare name."""
    return name.rpartition("::")[0]


def qualified_name(name: str) -> str:
    """An id without its path and its `#2`."""
    return name.rpartition("::")[2].partition("#")[0]


def own_name(name: str) -> str:
    """The last part of an id: a method's name without its class."""
    return qualified_name(name).rpartition(".")[2]


def ambiguity(name: str, matches: list[Unit]) -> str:
    return f"'{name}' is ambiguous; use one of: {some([unit.id for unit in matches], 20)}"
