"""Saying it once: the many findings of one copied file or class, as one.

Only the formats that a person reads fold. A program gets one item for each group.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pytest_gates.core.verdict import Place, Remark
from pytest_gates.core.words import count, some

# The gravest first.
LEVELS = ("error", "fail", "warn", "info", "allowed")

_MIN_FOLDED = 3
_MAX_ROWS = 12
_MAX_NAMED = 3


class Item(NamedTuple):
    """One finding as a person reads it. `parts` are the remarks folded into it, if any."""

    remark: Remark
    parts: tuple[Remark, ...] = ()

    @property
    def remarks(self) -> tuple[Remark, ...]:
        """The gate's own remarks that it stands for."""
        return self.parts or (self.remark,)

    @property
    def names(self) -> str:
        """The first few of its functions. A fold names one for each part."""
        return names_in([part.places[0] for part in self.parts] or self.remark.places)


class _Home(NamedTuple):
    """A file, or with `owner` one class in it."""

    path: str
    owner: str = ""

    def holds(self, place: Place) -> bool:
        is_owned = not self.owner or place.name.startswith(f"{self.owner}.")
        return place.path == self.path and is_owned


def fold(remarks: Sequence[Remark]) -> list[Item]:
    """The remarks in their order. A fold stands where the first of its gravest parts stood."""
    families: dict[tuple[frozenset[_Home], bool], list[int]] = {}
    for index, remark in enumerate(remarks):
        homes = _homes(remark.places)
        if len(homes) > 1:
            # What was accepted is not part of a problem.
            families.setdefault((homes, remark.level == "allowed"), []).append(index)

    items = {index: Item(remark) for index, remark in enumerate(remarks)}
    for (homes, _), indexes in families.items():
        if len(indexes) >= _MIN_FOLDED:
            indexes.sort(key=lambda index: gravity(remarks[index]))
            parts = tuple(remarks[index] for index in indexes)
            items[indexes[0]] = Item(_folded(parts, homes), parts)
            for index in indexes[1:]:
                del items[index]
    return list(items.values())


def gravity(remark: Remark) -> int:
    """A sort key that puts the gravest remark first."""
    return LEVELS.index(remark.level)


def names_in(places: Iterable[Place]) -> str:
    """The first few names of the functions at these places."""
    names = dict.fromkeys(place.name for place in places if place.name)
    return some(list(names), _MAX_NAMED)


def _homes(places: Sequence[Place]) -> frozenset[_Home]:
    """The files that the places lie in or, within one file, their classes."""
    paths = {place.path for place in places}
    if not any(place.name for place in places):  # It is not about code.
        return frozenset()
    if len(paths) > 1:
        return frozenset(map(_Home, paths))
    names = [place.name.split(".") for place in places]
    depth = len(_shared_start(names)) + 1
    if any(len(name) <= depth for name in names):
        return frozenset()
    return frozenset(_Home(places[0].path, ".".join(name[:depth])) for name in names)


def _folded(parts: Sequence[Remark], homes: frozenset[_Home]) -> Remark:
    places = tuple(dict.fromkeys(place for part in parts for place in part.places))
    reasons = dict.fromkeys(line for part in parts for line in part.reason.splitlines())
    return Remark(
        parts[0].level,
        parts[0].rule,
        f"{_what_repeats(parts, places, homes)} ({_tally(parts)})",
        places,
        detail=_rows(parts),
        advice=_commands(parts),
        reason="\n".join(reasons),
    )


def _what_repeats(parts: Sequence[Remark], places: Sequence[Place], homes: frozenset[_Home]) -> str:
    # A gate puts the newcomer first, where it knows which one that is.
    copy = next(home for home in homes if home.holds(places[0]))
    by_path: dict[str, list[Place]] = {}
    for place in places:
        by_path.setdefault(place.path, []).append(place)
    others = [_title(home, by_path[home.path]) for home in sorted(homes - {copy})]
    functions: set[Place] = set()
    blocks: set[Place] = set()
    for part in parts:
        repeated = blocks if part.rule.endswith("block") else functions
        repeated.update(filter(copy.holds, part.places))
    amounts = [
        count(len(repeated), noun)
        for repeated, noun in ((functions, "function"), (blocks, "block"))
        if repeated
    ]
    return f"{_title(copy, places)} repeats {' and '.join(amounts)} of {some(others, _MAX_NAMED)}"


def _title(home: _Home, places: Sequence[Place]) -> str:
    """A file's path, and the class that holds all of its places, if one does."""
    if home.owner:
        return home.owner
    owners = [place.name.split(".")[:-1] for place in places if home.holds(place)]
    owner = ".".join(_shared_start(owners))
    return f"{home.path}::{owner}" if owner else home.path


def _shared_start(names: list[list[str]]) -> list[str]:
    """The leading parts that all of these dotted names have."""
    shared = []
    for first, *others in zip(*names, strict=False):
        if any(other != first for other in others):
            break
        shared.append(first)
    return shared


def _tally(parts: Sequence[Remark]) -> str:
    levels = Counter(part.level for part in parts)
    return ", ".join(f"{number:,} {level}" for level, number in levels.items())


def _rows(parts: Sequence[Remark]) -> tuple[str, ...]:
    rows = list(map(_row, parts[:_MAX_ROWS]))
    rest = parts[_MAX_ROWS:]
    if rest:
        rows.append(f"and {len(rest):,} more ({_tally(rest)}): `--format html` shows each")
    return tuple(rows)


def _row(part: Remark) -> str:
    places = [f"{place} {place.name}".strip() for place in part.places]
    return f"{part.level}  {some(places, _MAX_NAMED)}: {part._gist or part.message}"


def _commands(parts: Sequence[Remark]) -> tuple[str, ...]:
    """The command of every part. Advice begins with a lead, and then has its command."""
    advised = [part.advice for part in parts if part.advice]
    if not advised:
        return ()
    commands = dict.fromkeys(line for advice in advised for line in advice[1:2])
    originals = list(dict.fromkeys(part._original for part in parts if part._original))
    if len(originals) < 2:
        return advised[0][0], *commands
    lead = f"Share the code of {some(originals, _MAX_NAMED)}. For each that must stay, say why:"
    return lead, *commands
