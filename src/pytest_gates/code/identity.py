"""A short, stable digest of a function's code, by which it is known when its name is not."""

import re
import string
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from pytest_gates.code.parse.tokens import SIZE_SHIFT, Memo, digest
from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.scan.index import Scan

SLOTS = 16
_EMPTY_SLOT = "_"
_BOTH_EMPTY = (_EMPTY_SLOT, _EMPTY_SLOT)
_ALPHABET = string.digits + string.ascii_letters
# Larger subtrees change with every edit, and a single node says nothing.
_SAMPLED_SIZES = range(2, 13)
_DIGEST = re.compile(rf"([0-9a-f]{{5}})([0-9a-f]{{3}})-([0-9]{{1,9}})-(\w{{{SLOTS}}})", re.ASCII)
# A version 1 allowlist has a longer hash of the shape, and a sketch of another kind.
_FIRST_DIGEST = re.compile(r"s([0-9a-f]{5})[0-9a-f]{5}-[0-9a-f]+")
# From hashlib, as it is stored.
_HASHES = Memo(lambda fingerprint: digest(fingerprint.to_bytes(8)))


class Identity(NamedTuple):
    """A digest of a function's code, whatever its name, place and locals.

    `shape` and `wording` are short hashes of all of it. `sketch` samples its small subtrees, so an
    edit or a split leaves a share of the slots as they were. Allowlists store it: do not change it.
    """

    shape: str
    wording: str = ""
    size: int = 0
    sketch: str = ""

    @classmethod
    def of(cls, unit: Unit, scan: Scan) -> "Identity":
        code = Sample.of(unit, scan)
        return cls.unsketched(unit)._replace(size=code.size, sketch=code.sketch)

    @classmethod
    def unsketched(cls, unit: Unit) -> "Identity":
        """Quicker, and enough to follow a function that is not edited as it moves."""
        return cls(f"{unit.shape >> 44:05x}", f"{unit.wording >> 52:03x}")

    @classmethod
    def read(cls, digest: str) -> "Identity | None":
        """A digest only helps to follow a name, so a damaged one counts as none."""
        if found := _DIGEST.fullmatch(digest):
            return cls(found[1], found[2], int(found[3]), found[4])
        first = _FIRST_DIGEST.fullmatch(digest)
        return cls(first[1]) if first else None

    @property
    def digest(self) -> str:
        return f"{self.shape}{self.wording}-{self.size}-{self.sketch}"

    def equals(self, other: "Identity | None") -> bool:
        """Whether both are of the same code, with a sketch or without."""
        return other is not None and (self.shape, self.wording) == (other.shape, other.wording)

    def is_of(self, unit: Unit) -> bool:
        """Whether the unit has this very structure."""
        return self.shape == Identity.unsketched(unit).shape

    def share_in(self, sketch: str) -> float:
        """The share of the slots in use on which the two sketches agree."""
        used = [slots for slots in zip(self.sketch, sketch, strict=False) if slots != _BOTH_EMPTY]
        return sum(one == other for one, other in used) / (len(used) or 1)

    def slots_in(self, sketch: str) -> int:
        """How many slots in use are the same in another sketch."""
        slots = zip(self.sketch, sketch, strict=True)
        return sum(one == other != _EMPTY_SLOT for one, other in slots)


class Sample(NamedTuple):
    """A function with those nested in it, since to lift one out is to split it."""

    size: int
    subtrees: set[int]
    sketch: str

    @classmethod
    def of(cls, unit: Unit, scan: Scan) -> "Sample":
        units = [unit]
        if unit.is_function:
            in_file = scan.files[unit.path]
            units += [other for other in in_file if unit.line < other.line <= unit.end_line]
        fingerprints = chain.from_iterable(one.fingerprints for one in units)
        subtrees = {
            _HASHES[value] for value in fingerprints if value >> SIZE_SHIFT in _SAMPLED_SIZES
        }
        return cls(sum(one.size for one in units), subtrees, sketch_of(subtrees))


def sketch_of(subtrees: Iterable[int]) -> str:
    """Each subtree falls into one slot, which shows a character of the lowest that it holds."""
    slots = [_EMPTY_SLOT] * SLOTS
    for value in sorted(subtrees, reverse=True):
        rest, slot = divmod(value, SLOTS)
        slots[slot] = _ALPHABET[rest % len(_ALPHABET)]
    return "".join(slots)
