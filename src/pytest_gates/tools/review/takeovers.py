"""Old entries that have come to cover other code, with no edit of the allowlist needed."""

from collections.abc import Iterator

from pytest_gates.code.allowlist.resolving import Listing
from pytest_gates.code.parse.unit import Unit
from pytest_gates.core.verdict import Place
from pytest_gates.core.words import some
from pytest_gates.tools.review.evidence import finding
from pytest_gates.tools.review.results import Loosening
from pytest_gates.tools.review.sides import Sides


def takeovers(sides: Sides, gate: str) -> Iterator[Loosening]:
    """An entry follows moves, so a paste can pass for the return of a name that it had lost."""
    at_base = sides.base.scan.with_lambdas.by_id
    for position, now in enumerate(sides.old_rules.findings(gate).listings):
        # This spares most reviews a search of the base.
        if not now.moved and all(unit.id in at_base for unit in now.found.values()):
            continue
        strangers = _strangers(sides.base.findings(gate).listings[position], now, at_base)
        holder = _holder_today(sides, gate, strangers) if strangers else None
        if holder:
            names = some([unit.id for unit in strangers], 4)
            message = f"{gate} entry now covers other code: {names}"
            place = Place(sides.today.allowlist.label, holder.entry.line)
            code = finding(sides, sides.old_rules, gate, now.functions)
            yield Loosening("entry", message, place, gate, holder.entry.reason, (code,))


def _strangers(before: Listing, now: Listing, at_base: dict[str, Unit]) -> list[Unit]:
    """The functions that fill a name which was stale, or that stood beside the entry before."""
    wordings = {unit.wording for unit in before.functions}
    strangers = []
    for name, unit in now.found.items():
        namesake = at_base.get(unit.id)
        stood_beside = namesake and namesake not in before.functions
        if name in before.gone or (stood_beside and unit.wording not in wordings):
            strangers.append(unit)
    return strangers


def _holder_today(sides: Sides, gate: str, functions: list[Unit]) -> Listing | None:
    ids = {unit.id for unit in functions}
    for listing in sides.today.findings(gate).listings:
        if any(unit.id in ids for unit in listing.functions):
            return listing
    return None
