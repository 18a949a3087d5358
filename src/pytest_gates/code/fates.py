"""What became of a function: is it the same, moved, renamed, edited, split or gone?"""

from collections import deque
from collections.abc import Callable, Hashable, Mapping, Set
from itertools import chain
from operator import itemgetter
from typing import Any, NamedTuple

from pytest_gates.code.identity import SLOTS, Identity, Sample, sketch_of
from pytest_gates.code.ids import own_name, path_of, qualified_name
from pytest_gates.code.parse.tokens import WORDS, Memo
from pytest_gates.code.parse.unit import Unit, in_source_order
from pytest_gates.code.scan.index import Scan

# The share of its sketch that an edited function keeps: if its name or file vouches for it, or not.
_RELATED, _ALIKE = 0.25, 0.5
# How many more slots a function must account for to be a part, if the rest does not call it.
_SLOTS_OF_A_PART = 3


class Fate(NamedTuple):
    """What a function has become. `parts` hold code that was split off it."""

    unit: Unit
    parts: tuple[Unit, ...] = ()


def match(
    known: Mapping[str, Identity | None],
    named: Mapping[str, Unit],
    scan: Scan,
    suspects: Set[Unit],
    *,
    trusts_calls: bool = False,
) -> dict[str, Fate]:
    """What became of each known id. One that has no fate is gone.

    `named` has the units that still have their ids. A function that has left its name and its
    file behind is looked for only among the `suspects`. No function stands in for two.
    If it `trusts_calls`, the parts of a function with no sketch are the suspects that it calls.
    """
    search = _Search(known, scan, suspects)
    # A new overload shifts the `#2` of those after it, and an id then names a stranger.
    doubted = {name for name, unit in named.items() if search.may_be_renumbered(name, unit)}
    for name, unit in named.items():
        if name not in doubted:
            search.settle(name, unit)
    search.follow_renumbered({name: named[name] for name in sorted(doubted)})
    search.follow_moves()
    search.follow_edits()
    return search.fates(trusts_calls=trusts_calls)


def forerunners(known: Mapping[str, Identity], scan: Scan) -> dict[Unit, str]:
    """For each unit that is not new code, the id under which an earlier scan had that code."""
    named = {unit.id: unit for unit in scan.units if unit.id in known}
    newcomers = {unit for unit in scan.units if unit.id not in known}
    fates = match(known, named, scan, newcomers)
    parts = {part: name for name, fate in fates.items() for part in fate.parts}
    return parts | {fate.unit: name for name, fate in fates.items()}


def _file_name(name: str) -> str:
    return path_of(name).rpartition("/")[2]


# What is left of a function that was moved or renamed, the surest evidence first. With the second
# of each pair, it is too little to claim any but a suspect.
_TRACES: tuple[tuple[Callable[[str, Identity], Hashable], bool], ...] = (
    (lambda name, code: (_file_name(name), qualified_name(name), code.shape, code.wording), False),
    (lambda name, code: (qualified_name(name), code.shape, code.wording), False),
    (lambda name, code: (path_of(name), code.shape, code.wording), False),
    (lambda name, code: (code.shape, code.wording), True),
    (lambda name, code: (own_name(name), code.shape), False),
    (lambda name, code: code.shape, True),
)


class _Search:
    """Gives each known id at most one unit, and each unit to at most one id."""

    def __init__(
        self, known: Mapping[str, Identity | None], scan: Scan, suspects: Set[Unit]
    ) -> None:
        self._known = known
        self._scan = scan
        self._suspects = suspects
        self._found: dict[str, Unit] = {}
        self._taken: set[Unit] = set()
        self._codes = Memo(lambda unit: Sample.of(unit, scan))
        self._sketches = Memo(lambda unit: sketch_of(self._codes[unit].subtrees))

    def settle(self, name: str, unit: Unit) -> None:
        self._found[name] = unit
        self._taken.add(unit)

    def may_be_renumbered(self, name: str, unit: Unit) -> bool:
        code = self._known[name]
        if code is None or code.is_of(unit):
            return False
        return bool(self._scan.find(f"{unit.path}::{unit.qualified_name}#2"))

    def follow_renumbered(self, doubted: Mapping[str, Unit]) -> None:
        claims = []
        for name, unit in doubted.items():
            code = self._known[name] or Identity("")
            for namesake in self._scan.by_name[unit.qualified_name]:
                if namesake.path != unit.path:
                    continue
                share = code.share_in(self._sketches[namesake])
                # A faint likeness is no reason to leave the name.
                if namesake is unit or code.is_of(namesake) or share >= _ALIKE:
                    claims.append(((code.is_of(namesake), share, namesake is unit), name, namesake))
        self._grant(claims)

    def follow_moves(self) -> None:
        if not self._lost():
            return
        free = sorted(self._free(), key=lambda unit: (unit not in self._suspects, unit.id))
        codes = list(map(Identity.unsketched, free))
        for trace, is_weak in _TRACES:
            lost: dict[Hashable, deque[str]] = {}
            for name, code in self._lost().items():
                lost.setdefault(trace(name, code), deque()).append(name)
            for unit, code in zip(free, codes, strict=True) if lost else ():
                names = lost.get(trace(unit.id, code))
                if names and unit not in self._taken and (unit in self._suspects or not is_weak):
                    self.settle(names.popleft(), unit)

    def follow_edits(self) -> None:
        lost = self._lost()
        own_names = set(map(own_name, lost))
        free = self._free() if lost else []
        candidates = [
            unit for unit in free if unit in self._suspects or own_name(unit.name) in own_names
        ]
        inlined = self._with_helpers(candidates, free)
        claims = []
        for name, code in lost.items():
            for unit in candidates:
                if share := self._likeness(name, code, unit, inlined[unit]):
                    is_namesake = own_name(name) == own_name(unit.name)
                    is_in_place = _file_name(name) == _file_name(unit.id)
                    claims.append(((is_namesake, share, is_in_place), name, unit))
        self._grant(claims)

    def fates(self, *, trusts_calls: bool) -> dict[str, Fate]:
        fates = {name: Fate(unit) for name, unit in self._found.items()}
        # A part matters only if it needs what its function had.
        if self._suspects <= self._taken:
            return fates
        for name, code in self._known.items():
            unit = self._found.get(name)
            if code and unit and self._is_whole(code, unit):
                continue
            pieces = [unit] if unit else []
            if code and code.sketch:
                pieces = self._pieces(code, pieces)
            elif trusts_calls:
                called = (self._called_by(pieces) & self._suspects) - self._taken
                pieces += sorted(called, key=in_source_order)
            if pieces:
                fates[name] = Fate(pieces[0], tuple(pieces[1:]))
        return fates

    def _lost(self) -> dict[str, Identity]:
        missing = sorted(self._known.keys() - self._found.keys())
        return {name: self._known[name] or Identity("") for name in missing}

    def _free(self) -> list[Unit]:
        return [unit for unit in self._scan.units if unit not in self._taken]

    def _grant(self, claims: list[tuple[Any, str, Unit]]) -> None:
        """The strongest claims go first, so that a weaker one cannot take their unit."""
        for _, name, unit in sorted(claims, key=itemgetter(0), reverse=True):
            if name not in self._found and unit not in self._taken:
                self.settle(name, unit)

    def _with_helpers(self, units: list[Unit], free: list[Unit]) -> dict[Unit, str]:
        """A sketch of each unit as it would be if the free functions that it calls were inlined.

        What is left of a function after an extraction has little else to show what it was.
        """
        by_word: dict[int, list[Unit]] = {}
        for unit in free:
            by_word.setdefault(WORDS[own_name(unit.name)], []).append(unit)
        sketches = {}
        for unit in units:
            subtrees = set(self._codes[unit].subtrees)
            for word in by_word.keys() & unit.words:
                if len(by_word[word]) == 1:
                    subtrees |= self._codes[by_word[word][0]].subtrees
            sketches[unit] = sketch_of(subtrees)
        return sketches

    def _likeness(self, name: str, code: Identity, unit: Unit, inlined: str) -> float:
        """How surely the unit is the lost function after an edit. 0 is not at all."""
        if not code.sketch:  # Then only its name is left to go by.
            return unit in self._suspects and qualified_name(name) == unit.qualified_name
        is_namesake = own_name(name) == own_name(unit.name)
        if not is_namesake and unit not in self._suspects:
            return 0
        share = max(code.share_in(self._sketches[unit]), code.share_in(inlined))
        is_vouched_for = unit in self._suspects and (is_namesake or path_of(name) == unit.path)
        return share if share >= (_RELATED if is_vouched_for else _ALIKE) else 0

    def _is_whole(self, code: Identity, unit: Unit) -> bool:
        return code.is_of(unit) and self._codes[unit].size >= code.size

    def _pieces(self, code: Identity, pieces: list[Unit]) -> list[Unit]:
        """Add, one by one, the functions with which the pieces come nearer to the old code."""
        while True:
            held = set().union(*(self._codes[piece].subtrees for piece in pieces))
            room = code.size - sum(self._codes[piece].size for piece in pieces)
            called = self._called_by(pieces)
            gains = {}
            for unit in sorted(
                (called | self._suspects) - self._taken - {*pieces}, key=in_source_order
            ):
                gain = self._gain(code, held, unit, room, is_called=unit in called)
                if gain is not None:
                    # Of two helpers that are alike, the one that it calls is its own.
                    gains[unit] = (unit in called, gain)
            if not gains:
                return pieces
            pieces.append(max(gains, key=gains.__getitem__))

    def _called_by(self, pieces: list[Unit]) -> set[Unit]:
        """As far as names tell. A function in another file counts only if it is a suspect."""
        words = {word for piece in pieces for word in piece.words}
        nearby = (unit for piece in pieces for unit in self._scan.files[piece.path])
        return {
            unit for unit in chain(nearby, self._suspects) if WORDS[own_name(unit.name)] in words
        }

    def _gain(
        self, code: Identity, held: set[int], unit: Unit, room: int, *, is_called: bool
    ) -> int | None:
        """How many more slots a part accounts for, or None for a function that is no part."""
        own = self._codes[unit]
        if not is_called and code.slots_in(self._sketches[unit]) < _SLOTS_OF_A_PART:
            return None
        before = code.slots_in(sketch_of(held))
        gain = code.slots_in(sketch_of(held | own.subtrees)) - before
        # A small part may have no slot. It then shows by the room that it left.
        fits = 2 * room >= own.size and 2 * before >= SLOTS
        if is_called and unit in self._suspects and gain >= 0 and fits:
            return gain
        # Of code that stood twice in it, each half holds the same subtrees and half of the size.
        is_a_half = 4 * room >= 3 * own.size and code.share_in(self._sketches[unit]) >= _ALIKE
        if is_a_half and unit in self._suspects and fits:
            return gain
        is_other_code = 2 * len(own.subtrees & held) < len(own.subtrees)
        return gain if is_other_code and gain >= (1 if is_called else _SLOTS_OF_A_PART) else None
