"""What is remembered of a finding, so that a later run can tell whether it is new or worse."""

from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.scan.index import Scan
from pytest_gates.core.verdict import Place, Remark, Verdict

_LEVELS = {"info": 0, "warn": 1, "fail": 2, "error": 2}


class Mark(NamedTuple):
    """`members` has the shape of each function by its id, or else the key of the remark.

    `size` is a function's score, or the number of copies.
    """

    kind: str
    level: int
    size: int
    members: dict[str, int]

    @property
    def fails(self) -> bool:
        return self.level == _LEVELS["fail"]


def marks_of(verdict: Verdict, scan: Scan | None) -> list[tuple[Remark, Mark]]:
    """Each remark that is not accepted, with its mark. Only a code gate has a scan."""
    scores = {
        row["functions"][0]["id"]: row["score"]
        for row in verdict.data.get("findings", ())
        if scan and len(row["functions"]) == 1
    }
    return [
        (remark, _mark(verdict.gate, remark, scores.get(remark.key), scan))
        for remark in verdict.remarks
        if remark.level in _LEVELS
    ]


def is_among(mark: Mark, earlier: Sequence[Mark], scan: Scan | None) -> bool:
    """Whether it is no worse than an earlier one, also after a move or a new name."""
    return any(
        old.kind == mark.kind
        and old.level >= mark.level
        and old.size >= mark.size
        and _has_members(old, mark, scan)
        for old in earlier
    )


def unit_at(place: Place, scan: Scan) -> Unit | None:
    return next((unit for unit in scan.files.get(place.path, ()) if unit.name == place.name), None)


def stamp_of(unit: Unit) -> int:
    """A number that changes when the function does."""
    return crc32(ascii((unit.id, unit.wording)).encode())


def _mark(gate: str, remark: Remark, score: int | None, scan: Scan | None) -> Mark:
    units = [unit_at(place, scan) for place in remark.places] if scan else []
    members = {unit.id: unit.shape for unit in units if unit}
    # An edit may turn a copy into an edited copy, and it is the same debt still.
    kind = f"{gate} {remark.rule}".replace("edited-copy", "near-copy")
    size = len(remark.places) if score is None else score
    return Mark(kind, _LEVELS[remark.level], size, members or {remark.key or remark.message: 0})


def _has_members(old: Mark, new: Mark, scan: Scan | None) -> bool:
    newcomers = new.members.keys() - old.members.keys()
    if not newcomers or not scan:
        return not newcomers
    left = {name: shape for name, shape in old.members.items() if name not in new.members}
    return all(_has_moved(name, new.members[name], left, scan) for name in newcomers)


def _has_moved(new_id: str, shape: int, left: dict[str, int], scan: Scan) -> bool:
    """Whether a function with its shape or its name is gone. A further copy leaves none gone."""
    name = new_id.rpartition("::")[2]
    return bool(shape) and any(
        (old_shape == shape or old_id.endswith(f"::{name}")) and not scan.with_lambdas.find(old_id)
        for old_id, old_shape in left.items()
    )
