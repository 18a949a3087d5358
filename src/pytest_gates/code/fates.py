"""What became of a function: is it the same, moved, renamed, edited, split or gone?"""

from collections import defaultdict, deque
from collections.abc import Mapping, Sequence, Set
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
# What is left of a function that was moved or renamed, the surest evidence first.
_TRACES = (
    ("shape", "wording", "qualified name", "file name"),
    ("shape", "wording", "qualified name"),
    ("shape", "wording", "path"),
    ("shape", "wording"),
    ("shape", "own name"),
    ("shape",),
)
_OF_THE_CODE = {"shape", "wording"}
_UNKNOWN = Identity("")


class Fate(NamedTuple):
    """What a function has become. `parts` hold code that was split off it."""

    unit: Unit
    parts: Sequence[Unit] = ()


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
    search.follow_names(named)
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


class _Search:
    """Gives each known id at most one unit, and each unit to at most one id."""

    def __init__(
        self, known: Mapping[str, Identity | None], scan: Scan, suspects: Set[Unit]
    ) -> None:
        self._known = {name: code or _UNKNOWN for name, code in known.items()}
        self._scan = scan
        self._suspects = suspects
        self._found: dict[str, Unit] = {}
        self._taken: set[Unit] = set()
        self._codes = Memo(lambda unit: Sample.of(unit, scan))

    def follow_names(self, named: Mapping[str, Unit]) -> None:
        """A new overload shifts the `#2` of those after it, and an id then names a stranger."""
        claims = []
        for name, unit in named.items():
            code = self._known[name]
            is_unchanged = code is _UNKNOWN or code.is_of(unit)
            if is_unchanged or not self._scan.find(f"{unit.path}::{unit.qualified_name}#2"):
                self._settle(name, unit)
                continue
            for namesake in self._scan.by_name[unit.qualified_name]:
                if namesake.path != unit.path:
                    continue
                share = code.share_in(self._codes[namesake].sketch)
                # A faint likeness is no reason to leave the name.
                if namesake is unit or code.is_of(namesake) or share >= _ALIKE:
                    claims.append(((code.is_of(namesake), share, namesake is unit), name, namesake))
        self._grant(sorted(claims, key=itemgetter(1)))

    def follow_moves(self) -> None:
        shapes = {self._known[name].shape for name in self._lost()}
        free = self._free() if shapes else []
        alike = [unit for unit in free if Identity.unsketched(unit).shape in shapes]
        alike.sort(key=lambda unit: (unit not in self._suspects, unit.id))

        for trace in _TRACES:
            marks = itemgetter(*trace)
            lost: dict[object, deque[str]] = defaultdict(deque)
            for name in self._lost():
                lost[marks(_marks_of(name, self._known[name]))].append(name)
            for unit in alike:
                names = lost[marks(_marks_of(unit.id, Identity.unsketched(unit)))]
                # The code alone is too little to claim any but a suspect.
                is_enough = unit in self._suspects or not _OF_THE_CODE.issuperset(trace)
                if names and is_enough and unit not in self._taken:
                    self._settle(names.popleft(), unit)

    def follow_edits(self) -> None:
        lost = self._lost()
        own_names = set(map(own_name, lost))
        free = self._free() if lost else []
        helpers = defaultdict(list)
        for unit in free:
            helpers[WORDS[own_name(unit.name)]].append(unit)

        claims = []
        for unit in free:
            if unit not in self._suspects and own_name(unit.name) not in own_names:
                continue
            inlined = self._with_helpers(unit, helpers)
            for name in lost:
                is_namesake = own_name(name) == own_name(unit.name)
                if share := self._likeness(name, unit, inlined, is_namesake=is_namesake):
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
            if unit and code.is_of(unit) and self._codes[unit].size >= code.size:
                continue
            pieces = [unit] if unit else []
            if code.sketch:
                while part := self._next_part(code, pieces):
                    pieces.append(part)
            elif trusts_calls:
                pieces += self._untaken(self._called_by(pieces) & self._suspects)
            if pieces:
                fates[name] = Fate(pieces[0], pieces[1:])
        return fates

    def _settle(self, name: str, unit: Unit) -> None:
        self._found[name] = unit
        self._taken.add(unit)

    def _lost(self) -> list[str]:
        return sorted(self._known.keys() - self._found.keys())

    def _free(self) -> list[Unit]:
        return [unit for unit in self._scan.units if unit not in self._taken]

    def _untaken(self, units: set[Unit]) -> list[Unit]:
        return sorted(units - self._taken, key=in_source_order)

    def _grant(self, claims: list[tuple[Any, str, Unit]]) -> None:
        """The strongest claims go first, so that a weaker one cannot take their unit."""
        for _, name, unit in sorted(claims, key=itemgetter(0), reverse=True):
            if name not in self._found and unit not in self._taken:
                self._settle(name, unit)

    def _with_helpers(self, unit: Unit, helpers: dict[int, list[Unit]]) -> str:
        """The unit's sketch as it would be if the free functions that it calls were inlined.

        What is left of a function after an extraction has little else to show what it was.
        """
        subtrees = set(self._codes[unit].subtrees)
        for word in helpers.keys() & unit.words:
            if len(helpers[word]) == 1:
                subtrees |= self._codes[helpers[word][0]].subtrees
        return sketch_of(subtrees)

    def _likeness(self, name: str, unit: Unit, inlined: str, *, is_namesake: bool) -> float:
        """How surely the unit is the lost function after an edit. 0 is not at all."""
        code, is_suspect = self._known[name], unit in self._suspects
        if not code.sketch:  # Then only its name is left to go by.
            return is_suspect and qualified_name(name) == unit.qualified_name
        if not is_namesake and not is_suspect:
            return 0
        share = max(code.share_in(self._codes[unit].sketch), code.share_in(inlined))
        is_vouched_for = is_suspect and (is_namesake or path_of(name) == unit.path)
        return share if share >= (_RELATED if is_vouched_for else _ALIKE) else 0

    def _next_part(self, code: Identity, pieces: list[Unit]) -> Unit | None:
        """The function with which the pieces come nearest to the old code, if any is a part."""
        held = set().union(*(self._codes[piece].subtrees for piece in pieces))
        room = code.size - sum(self._codes[piece].size for piece in pieces)
        before = code.slots_in(sketch_of(held))
        called = self._called_by(pieces)

        gains = {}
        for unit in self._untaken(called.union(self._suspects).difference(pieces)):
            own, is_called = self._codes[unit], unit in called
            if not is_called and code.slots_in(own.sketch) < _SLOTS_OF_A_PART:
                continue
            gain = code.slots_in(sketch_of(held | own.subtrees)) - before
            # A small part may have no slot. It then shows by the room that it left.
            fits = unit in self._suspects and 2 * room >= own.size and 2 * before >= SLOTS
            is_vouched_for = (is_called and gain >= 0) or _is_a_half(own, code, room)
            if (fits and is_vouched_for) or _fills_slots(own, held, gain, is_called=is_called):
                # Of two helpers that are alike, the one that it calls is its own.
                gains[unit] = is_called, gain
        return max(gains, key=gains.__getitem__) if gains else None

    def _called_by(self, pieces: list[Unit]) -> set[Unit]:
        """As far as names tell. A function in another file counts only if it is a suspect."""
        words = {word for piece in pieces for word in piece.words}
        nearby = (unit for piece in pieces for unit in self._scan.files[piece.path])
        return {
            unit for unit in chain(nearby, self._suspects) if WORDS[own_name(unit.name)] in words
        }


def _fills_slots(part: Sample, held: set[int], gain: int, *, is_called: bool) -> bool:
    is_other_code = 2 * len(part.subtrees & held) < len(part.subtrees)
    return is_other_code and gain >= (1 if is_called else _SLOTS_OF_A_PART)


def _is_a_half(part: Sample, code: Identity, room: int) -> bool:
    """Of code that stood twice in a function, each half has its subtrees and half of its size."""
    return 4 * room >= 3 * part.size and code.share_in(part.sketch) >= _ALIKE


def _marks_of(name: str, code: Identity) -> dict[str, str]:
    return {
        "shape": code.shape,
        "wording": code.wording,
        "path": path_of(name),
        "file name": _file_name(name),
        "qualified name": qualified_name(name),
        "own name": own_name(name),
    }


def _file_name(name: str) -> str:
    return path_of(name).rpartition("/")[2]
