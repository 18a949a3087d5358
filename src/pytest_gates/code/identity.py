"""Whether a function is the same one as before, wherever it has gone."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import NamedTuple

from pytest_gates.code.allowlist.ids import own_name, path_of, qualified_name
from pytest_gates.code.parse.unit import Unit


class Identity(NamedTuple):
    """Digests of a function's code: with its words, and of its shape alone."""

    wording: int
    shape: int


def identities(units: Iterable[Unit]) -> dict[str, Identity]:
    return {unit.id: Identity(unit.wording, unit.shape) for unit in units}


def match(before: Mapping[str, Identity], after: Mapping[str, Identity]) -> dict[str, str]:
    """The old id of each function that was there before. No function stands in for two."""
    forerunners = {name: name for name in after if name in before}
    gone = [name for name in before if name not in after]
    arrived = [name for name in after if name not in before]
    # The surest evidence goes first, so that a weaker claim cannot take its function.
    for evidence in _EVIDENCE:
        offered: dict[Hashable, list[str]] = {}
        for name in gone:
            offered.setdefault(evidence(name, before[name]), []).append(name)
        for name in arrived:
            candidates = offered.get(evidence(name, after[name]))
            if candidates and name not in forerunners:
                forerunners[name] = candidates.pop(0)
        gone = [name for names in offered.values() for name in names]
    return forerunners


_EVIDENCE: tuple[Callable[[str, Identity], Hashable], ...] = (
    lambda name, code: (qualified_name(name), code.wording),
    lambda name, code: code.wording,
    lambda name, code: (own_name(name), code.shape),
    lambda name, code: (path_of(name), code.shape),
    lambda name, code: qualified_name(name),
)
