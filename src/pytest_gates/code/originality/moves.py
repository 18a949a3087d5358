"""Following a listed copy that was moved or renamed.

A missing name is matched to one unlisted function, and no function to two names, so the number of
accepted copies never grows.
"""

from collections import Counter
from collections.abc import Callable, Container, Hashable, Iterable, Sequence
from fractions import Fraction

from pytest_gates.code.allowlist.ids import (
    by_nearness,
    nearest_path,
    own_name,
    path_of,
    qualified_name,
)
from pytest_gates.code.allowlist.namesakes import Namesakes
from pytest_gates.code.allowlist.resolving import Listing, by_function
from pytest_gates.code.originality.copies import large_enough
from pytest_gates.code.originality.kinship import (
    DRIFT,
    LOWEST_TELLING_SCORE,
    ROUNDING,
    Members,
    is_kin,
    score_of,
)
from pytest_gates.code.originality.levels import Copy
from pytest_gates.code.originality.regrouping import Finding, open_findings, regrouped
from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.scan.index import Scan

_MODULE = "<module>"


class CopyTracker:
    def __init__(self, scan: Scan, copies: list[Copy]) -> None:
        self._scan = scan
        self._copies = copies

    def doubts(self, listing: Listing, function: Unit) -> bool:
        floor = min(listing.entry.score or 1, self._scan.config.originality.warn_line) - DRIFT
        partners = [unit for unit in listing.found.values() if unit is not function]
        if any(score_of(partner, function) >= floor for partner in partners):
            return False
        if not partners or (listing.entry.score or 1) >= self._scan.config.originality.warn_line:
            return True
        # The entry is for a block or an edited copy, whose score only its closest pair reaches.
        return self._has_closer_namesake(function, partners)

    def _has_closer_namesake(self, function: Unit, partners: list[Unit]) -> bool:
        def closeness(unit: Unit) -> Fraction:
            return max(score_of(partner, unit) for partner in partners)

        namesakes = self._scan.by_name[function.qualified_name]
        rivals = [unit for unit in namesakes if unit.path == function.path and unit not in partners]
        return max(map(closeness, rivals)) > closeness(function)

    def follow(self, listings: list[Listing]) -> dict[str, Unit]:
        search = _Search(self._scan, self._copies, listings)
        # Names first: what they find serves as the partners by which a renamed copy is known.
        for step in (search.by_name, search.by_own_name, search.by_partners):
            search.apply(step)
        search.by_findings()
        return search.moves


class _Search:
    """The steps of one search for the missing names. Each adds to `moves`."""

    def __init__(self, scan: Scan, copies: list[Copy], listings: list[Listing]) -> None:
        self.moves: dict[str, Unit] = {}
        self._scan = scan
        self._options = scan.config.originality
        self._copies = copies
        self._compared = [unit for unit in large_enough(scan) if unit.comparable]
        self._listings = listings
        self._listings_of = by_function(listings)
        self._taken = set(self._listings_of)
        self._followed: set[Unit] = set()
        self._floor = min(self._score_range(listing)[0] for listing in listings if listing.gone)
        self._by_name = Namesakes(scan.units, qualified_name)
        self._by_own_name = Namesakes(scan.units, own_name)
        self._by_prefix: dict[int, list[Unit]] = {}
        self._findings_of: dict[Unit, list[Finding]] = {}

    def apply(self, step: Callable[[Listing, list[str]], None]) -> None:
        for listing in self._listings:
            missing = self._missing(listing)
            if missing:
                step(listing, missing)

    def by_name(self, listing: Listing, missing: list[str]) -> None:
        """Look for the same qualified name in another file. Every module has the one name."""
        named = [name for name in missing if qualified_name(name) != _MODULE]
        related = self._listings_of[listing.functions[0]] if listing.found else []
        if len(related) > 1:
            self._release(related, named)
        self._settle(listing, {name: self._by_name.of(name, self._taken) for name in named})

    def by_own_name(self, listing: Listing, missing: list[str]) -> None:
        """Look in a file of the same name: for a module's code, or a method of a renamed class."""
        namesakes = {name: self._by_own_name.in_file_like(name, self._taken) for name in missing}
        self._settle(listing, namesakes)

    def by_partners(self, listing: Listing, missing: list[str]) -> None:
        """Take the unlisted copies of the remaining members, if no more of them than have gone."""
        low, high = self._score_range(listing)
        if low > high:
            return
        partners = {unit.shape: unit for unit in self._partners(listing)}.values()
        found: dict[Unit, None] = {}
        unfound: dict[int, list[Unit]] = {}
        for partner in partners:
            for candidate in self._sharing_a_prefix(partner, low, found, unfound):
                if candidate not in self._taken and low <= score_of(candidate, partner) <= high:
                    found[candidate] = None
        self._accept_all(missing, list(found))

    def by_findings(self) -> None:
        """Look among what the gate would report. This costs a search, so it comes last."""
        if not any(map(self._missing, self._listings)):
            return
        findings = open_findings(self._copies, self._excuses())
        for finding in findings:
            for unit in finding.units:
                self._findings_of.setdefault(unit, []).append(finding)
        self.apply(self._by_findings_of_partners)
        self._regroup(findings)
        # An entry that shares a member with one just found has a partner now.
        self.apply(self._by_findings_of_partners)

    def _excuses(self) -> dict[Unit, frozenset[Hashable]]:
        excuses: dict[Unit, frozenset[Hashable]] = {}
        for listing in self._listings:
            for unit in self._partners(listing):
                excuses[unit] = excuses.get(unit, frozenset()) | {listing}
        return excuses

    def _regroup(self, findings: list[Finding]) -> None:
        lost = [listing for listing in self._listings if not self._partners(listing)]
        free = [finding for finding in findings if self._taken.isdisjoint(finding.units)]
        for members in regrouped(lost, free):
            if self._taken.isdisjoint(members.values()) and self.moves.keys().isdisjoint(members):
                for name, unit in members.items():
                    self._accept(name, unit)

    def _by_findings_of_partners(self, listing: Listing, missing: list[str]) -> None:
        partners = self._partners(listing)
        members = Members(partners)
        own_names = set(map(own_name, missing)) - {_MODULE}
        findings = [found for unit in partners for found in self._findings_of.get(unit, ())]
        fitting: dict[Unit, None] = {}
        for finding in dict.fromkeys(findings):
            for unit in self._untaken(finding.units):
                is_namesake = finding.fails and own_name(unit.name) in own_names
                if is_namesake or _scores_alike(listing, unit, members, finding):
                    fitting[unit] = None
        self._accept_all(missing, list(fitting))

    def _release(self, related: list[Listing], names: list[str]) -> None:
        """A later entry for the same group may know a function by its new id already."""
        for name in names:
            beside_old_id = [listing for listing in related if name in listing.entry.functions]
            for candidate in self._by_name.of(name, self._followed):
                holding = set(self._listings_of.get(candidate, ())).intersection(related)
                if holding and holding.isdisjoint(beside_old_id):
                    self._taken.discard(candidate)

    def _settle(self, listing: Listing, namesakes: dict[str, list[Unit]]) -> None:
        """Give each name the nearest of its namesakes that is like another member."""
        nearest = {name: nearest_path(name, found) for name, found in namesakes.items()}
        claims = Counter(map(tuple, nearest.values()))
        # Where the partners moved too, their namesakes have to vouch instead.
        likely = [unit for equals in claims if len(equals) <= claims[equals] for unit in equals]
        members = Members(self._partners(listing) + likely)
        for name, candidates in namesakes.items():
            claim = tuple(nearest[name])
            # Namesakes that only this name wants cannot vouch for each other.
            rivals = claim if claims[claim] == 1 else ()
            ranks = by_nearness(name, self._untaken(candidates))
            fitting = self._nearest_fitting(listing, ranks, members, rivals)
            if 0 < len(fitting) <= claims[claim]:
                self._accept(name, fitting[0])

    def _nearest_fitting(
        self, listing: Listing, ranks: list[list[Unit]], members: Members, rivals: Sequence[Unit]
    ) -> list[Unit]:
        for equals in ranks:
            fitting = [unit for unit in equals if self._fits(listing, unit, members, rivals)]
            if fitting:
                return fitting
        return []

    def _fits(self, listing: Listing, unit: Unit, members: Members, rivals: Sequence[Unit]) -> bool:
        partners = [partner for partner in members.closest_to(unit) if partner not in rivals]
        return bool(partners) and is_kin(unit, partners, listing.entry, self._scan)

    def _accept_all(self, missing: list[str], found: list[Unit]) -> None:
        """Give each unit the likeliest name, unless there are more of them than names."""
        if len(found) > len(missing):
            return
        unnamed = dict.fromkeys(found)
        for remains in (qualified_name, own_name, path_of, lambda _: ""):
            names: dict[str, list[str]] = {}
            for name in missing:
                if name not in self.moves:
                    names.setdefault(remains(name), []).append(name)
            for unit in list(unnamed):
                if names.get(remains(unit.id)):
                    self._accept(names[remains(unit.id)].pop(0), unit)
                    del unnamed[unit]

    def _accept(self, name: str, function: Unit) -> None:
        self.moves[name] = function
        self._taken.add(function)
        self._followed.add(function)

    def _missing(self, listing: Listing) -> list[str]:
        return [name for name in listing.gone if name not in self.moves]

    def _untaken(self, functions: Iterable[Unit]) -> list[Unit]:
        return [function for function in functions if function not in self._taken]

    def _partners(self, listing: Listing) -> list[Unit]:
        followed = [self.moves[name] for name in listing.gone if name in self.moves]
        return listing.functions + followed

    def _score_range(self, listing: Listing) -> tuple[Fraction, Fraction]:
        """The scores at which a function of another name can be a member of this entry."""
        accepted = listing.entry.score
        if accepted is None or accepted >= self._options.fail:
            return self._options.fail, Fraction(1)
        return max(accepted - DRIFT, LOWEST_TELLING_SCORE), accepted + DRIFT

    def _sharing_a_prefix(
        self, partner: Unit, floor: Fraction, found: Container[Unit], unfound: dict[int, list[Unit]]
    ) -> list[Unit]:
        """A superset of the functions that score `floor` against `partner`, less those `found`.

        `unfound` keeps what is left of the index, so that no later partner meets them again.
        """
        if not self._by_prefix:
            self._index_prefixes()
        sharing: dict[Unit, None] = {}
        for fingerprint in filter(self._by_prefix.__contains__, set(_prefix(partner, floor))):
            holders = unfound.get(fingerprint, self._by_prefix[fingerprint])
            unfound[fingerprint] = [unit for unit in holders if unit not in found]
            sharing.update(dict.fromkeys(unfound[fingerprint]))
        smallest, largest = int(partner.size * floor), int(partner.size / floor)
        return [unit for unit in sharing if smallest <= unit.size <= largest]

    def _index_prefixes(self) -> None:
        for function in self._untaken(self._compared):
            for fingerprint in set(_prefix(function, self._floor)):
                self._by_prefix.setdefault(fingerprint, []).append(function)


def _scores_alike(listing: Listing, unit: Unit, members: Members, finding: Finding) -> bool:
    """Whether a unit that shares a finding with the members scores as the missing one did."""
    accepted = listing.entry.score
    if accepted is None:
        return finding.fails
    score = max(score_of(unit, member) for member in members.closest_to(unit))
    if not finding.fails:
        return accepted < 1 and abs(score - accepted) <= ROUNDING
    # An entry records its closest pair, so of three or more the others may score anything less.
    is_pair = len(listing.entry.functions) == 2
    return abs(score - accepted) <= DRIFT or (score < accepted and not is_pair)


def _prefix(function: Unit, floor: Fraction) -> Sequence[int]:
    least_shared = function.size * floor.numerator // floor.denominator
    return function.fingerprints[: function.size - least_shared + 1]
