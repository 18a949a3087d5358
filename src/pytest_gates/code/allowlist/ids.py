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


def nearest_path(old_id: str, candidates: list[Unit]) -> list[Unit]:
    """The candidates that lie most like the old id, as `by_nearness` ranks them."""
    return next(iter(by_nearness(old_id, candidates)), [])


def by_nearness(old_id: str, candidates: list[Unit]) -> list[list[Unit]]:
    """The candidates in ranks of equals, the nearest first.

    What counts is how much of the path's end is the same, then its depth, and then the `#2`.
    """
    old_parts = path_of(old_id).split("/")
    old_number = _number(old_id)
    ranks: dict[tuple[int, ...], list[Unit]] = {}
    for unit in candidates:
        parts, number = unit.path.split("/"), _number(unit.name)
        ending = _shared_ending(old_parts, parts)
        # A renamed package keeps its depth, which tells `new/api.py` from `new/aio/api.py`.
        depth_change = abs(len(parts) - len(old_parts)) if ending else 0
        nearness = (-ending, depth_change, abs(number - old_number), -number)
        ranks.setdefault(nearness, []).append(unit)
    return [ranks[nearness] for nearness in sorted(ranks)]


def _shared_ending(one: list[str], other: list[str]) -> int:
    length = 0
    for own, theirs in zip(reversed(one), reversed(other), strict=False):
        if own != theirs:
            break
        length += 1
    return length


def _number(name: str) -> int:
    """Which of several functions of one name this is."""
    number = name.rpartition("::")[2].partition("#")[2]
    return int(number) if number.isdecimal() and len(number) < 10 else 1
