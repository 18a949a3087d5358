"""Folding entries that have piled up into one, which accepts what they did and no more."""

import datetime
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from pytest_gates.code.allowlist.entries import Entry
from pytest_gates.code.allowlist.ids import parse_id
from pytest_gates.code.allowlist.plan import Revision
from pytest_gates.code.allowlist.reasons import INHERITED_REASON, joined_reasons
from pytest_gates.code.allowlist.resolving import Listing
from pytest_gates.code.matching.components import Components
from pytest_gates.code.matching.pairs import pair_of
from pytest_gates.code.originality.levels import judged
from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.scan.index import Scan
from pytest_gates.tools.allowlist.new_failures import Failures


class Pile(NamedTuple):
    """Entries that become one. The first of `listings` stays, as `entry`.

    `members` are the functions that it names, and its patterns.
    """

    entry: Entry
    members: frozenset[Unit | str]
    listings: list[Listing]


def find_piles(revisions: Mapping[Listing, Revision], scan: Scan, failures: Failures) -> list[Pile]:
    """The piles among one section's entries, taken as they are after their revisions."""
    singles = [
        Pile(revision.revised, _members(listing, revision), [listing])
        for listing, revision in revisions.items()
        if not (revision.drop or listing.unseen)
    ]
    piles = _without_contained(singles)
    folded = [pile for family in _families(piles) for pile in _united(family, scan, failures)]
    return [_with_all_reasons(pile) for pile in folded if len(pile.listings) > 1]


def _members(listing: Listing, revision: Revision) -> frozenset[Unit | str]:
    staying = [unit for name, unit in listing.found.items() if revision.names.get(name, name)]
    return frozenset([*staying, *listing.matched])


def _without_contained(singles: list[Pile]) -> list[Pile]:
    """An entry joins the pile of one that accepts all that it does, for at least as long."""
    piles = []
    holding: dict[Unit | str, list[Pile]] = {}
    for single in sorted(singles, key=_reach, reverse=True):
        rivals = min((holding.get(member, []) for member in single.members), key=len, default=[])
        wider = next((pile for pile in rivals if _contains(pile, single)), None)
        if wider:
            wider.listings.extend(single.listings)
            continue
        piles.append(single)
        for member in single.members:
            holding.setdefault(member, []).append(single)
    return piles


def _reach(pile: Pile) -> tuple[int, int, datetime.date, bool, datetime.date, int]:
    entry = pile.entry
    size, limit = len(pile.members), entry.limit or 0
    return size, limit, entry.last_day, not entry.inherited, entry.date, entry.line or 0


def _contains(wide: Pile, narrow: Pile) -> bool:
    # An inherited entry goes when its debt is paid, and would take the reviewed one with it.
    if wide.entry.inherited and not narrow.entry.inherited:
        return False
    is_as_high = (wide.entry.limit or 0) >= (narrow.entry.limit or 0)
    lasts = wide.entry.last_day >= narrow.entry.last_day
    return is_as_high and lasts and wide.members >= narrow.members


def _families(piles: list[Pile]) -> Iterator[list[Pile]]:
    """The reviewed groups that are linked by shared functions, and each other pile by itself."""
    linked: Components[int] = Components()
    first_holder: dict[Unit, int] = {}
    for number, pile in enumerate(piles):
        linked.link(number, number)
        if pile.entry.section.holds_groups and not pile.entry.inherited:
            for function in pile.listings[0].functions:
                linked.link(first_holder.setdefault(function, number), number)
    for numbers in linked:
        yield [piles[number] for number in sorted(numbers)]


def _united(family: list[Pile], scan: Scan, failures: Failures) -> list[Pile]:
    """One pile, if all of the family are copies of one original.

    Uniting only some would bring the rest a step nearer to each other, and accept new pairs.
    """
    if len(family) == 1 or not _has_one_original(family, scan):
        return family
    members = frozenset.union(*(pile.members for pile in family))
    # Two of the copies may share a block that the original lacks.
    if any(map(members.issuperset, failures)):
        return family
    ids = [parse_id(member.id) for member in members if isinstance(member, Unit)]
    entry = replace(
        family[0].entry,
        node=None,
        functions=tuple(sorted(ids)),
        date=max(pile.entry.date for pile in family),
    )
    listings = chain.from_iterable(pile.listings for pile in family)
    return [Pile(entry, members, list(listings))]


def _has_one_original(family: list[Pile], scan: Scan) -> bool:
    listings = [pile.listings[0] for pile in family]
    has_pattern = any(listing.matched for listing in listings)
    if has_pattern or len({listing.entry.expires for listing in listings}) > 1:
        return False
    listed = [set(listing.functions) for listing in listings]
    shared = set.intersection(*listed)
    apart = set.union(*listed) - shared
    return any(all(_fails(original, unit, scan) for unit in apart) for original in shared)


def _with_all_reasons(pile: Pile) -> Pile:
    entries = [listing.entry for listing in pile.listings]
    entries.sort(key=lambda entry: (entry.date, entry.line or 0))
    reasons = [entry.reason for entry in entries]
    if not pile.entry.inherited:
        # "Not reviewed yet" is no longer true.
        reasons = [reason for reason in reasons if reason != INHERITED_REASON] or reasons
    return pile._replace(entry=replace(pile.entry, reason=joined_reasons(reasons)))


def _fails(one: Unit, other: Unit, scan: Scan) -> bool:
    copy = judged(pair_of(one, other), scan, scan.config.originality.warn_line)
    return copy is not None and copy.level == "fail"
