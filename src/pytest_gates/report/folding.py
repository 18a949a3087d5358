"""Saying it once: the many findings of one copied file or class, as one.

Only the formats that a person reads fold. A program gets one item for each group.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import starmap
from typing import NamedTuple

from pytest_gates.core.verdict import Place, Remark
from pytest_gates.core.words import count, shared_start, some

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


def fold(remarks: Sequence[Remark]) -> list[Item]:
    """The remarks in their order. A fold stands where the first of its gravest parts stood."""
    families: dict[tuple[frozenset[Place], bool], list[int]] = {}
    for index, remark in enumerate(remarks):
        homes = frozenset(_homes(remark.places).values())
        if len(homes) > 1 and not remark.is_question:
            # What was accepted is not part of a problem.
            families.setdefault((homes, remark.level == "allowed"), []).append(index)

    items = dict(enumerate(map(Item, remarks)))
    for indexes in families.values():
        if len(indexes) >= _MIN_FOLDED:
            indexes.sort(key=lambda index: remarks[index].gravity)
            parts = tuple(remarks[index] for index in indexes)
            items[indexes[0]] = Item(_folded(parts), parts)
            for index in indexes[1:]:
                del items[index]
    return list(items.values())


def names_in(places: Iterable[Place]) -> str:
    """The first few names of the functions at these places."""
    names = dict.fromkeys(place.name for place in places if place.name)
    return some(list(names), _MAX_NAMED)


def _homes(places: Sequence[Place]) -> dict[Place, Place]:
    """The file that each place lies in or, if all lie in one file, its class."""
    if not any(place.name for place in places):  # It is not about code.
        return {}
    if len({place.path for place in places}) > 1:
        return {place: Place(place.path) for place in places}
    names = [place.name.split(".") for place in places]
    depth = len(shared_start(names)) + 1
    if min(map(len, names)) <= depth:
        return {}
    return {
        place: Place(place.path, name=".".join(name[:depth]))
        for place, name in zip(places, names, strict=True)
    }


def _folded(parts: Sequence[Remark]) -> Remark:
    places = tuple(dict.fromkeys(place for part in parts for place in part.places))
    reasons = dict.fromkeys(line for part in parts for line in part.reason.splitlines())
    rows = []
    for part in parts[:_MAX_ROWS]:
        where = some([place.caption for place in part.places], _MAX_NAMED)
        rows.append(f"{part.level}  {where}: {part.gist or part.message}")
    rest = parts[_MAX_ROWS:]
    if rest:
        rows.append(f"and {len(rest):,} more ({_tally(rest)}): `--format html` shows each")
    return Remark(
        parts[0].level,
        parts[0].rule,
        f"{_what_repeats(parts, places)} ({_tally(parts)})",
        places,
        detail=tuple(rows),
        advice=_advice(parts),
        reason="\n".join(reasons),
    )


def _what_repeats(parts: Sequence[Remark], places: Sequence[Place]) -> str:
    by_home: dict[Place, set[Place]] = {}
    for place, home in _homes(places).items():
        by_home.setdefault(home, set()).add(place)
    # A gate puts the newcomer first, where it knows which one that is.
    copy, *others = starmap(_title, by_home.items())
    copied = next(iter(by_home.values()))
    blocks = copied & {place for part in parts if part.is_block for place in part.places}
    amounts = [
        count(len(repeated), noun)
        for repeated, noun in ((copied - blocks, "function"), (blocks, "block"))
        if repeated
    ]
    return f"{copy} repeats {' and '.join(amounts)} of {some(sorted(others), _MAX_NAMED)}"


def _title(home: Place, places: set[Place]) -> str:
    """A class's name. Or a file's path, and the class that holds all of its places, if one does."""
    owner = ".".join(shared_start([place.name.split(".")[:-1] for place in places]))
    return home.name or (f"{home.path}::{owner}" if owner else home.path)


def _tally(parts: Sequence[Remark]) -> str:
    levels = Counter(part.level for part in parts)
    return ", ".join(f"{number:,} {level}" for level, number in levels.items())


def _advice(parts: Sequence[Remark]) -> tuple[str, ...]:
    """One lead, and then the command of every part."""
    commands = dict.fromkeys(part.next_steps[-1] for part in parts if part.command)
    originals = list(dict.fromkeys(part.original.named for part in parts if part.original))
    if len(originals) < 2:
        return *replace(parts[0], command=()).next_steps, *commands
    lead = f"Share the code of {some(originals, _MAX_NAMED)}. For each that must stay, say why:"
    return lead, *commands
