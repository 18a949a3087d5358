"""The functions that are over a gate's maximum or have a pin."""

from dataclasses import replace
from typing import NamedTuple

from pytest_gates.code.allowlist.entries import Allowlist, Entry
from pytest_gates.code.allowlist.resolving import Listing, unexpired
from pytest_gates.code.parse.unit import Unit, in_source_order
from pytest_gates.code.ratchet.metric import Metric
from pytest_gates.code.scan.by_path import ByPath
from pytest_gates.code.scan.index import Scan
from pytest_gates.core.config.tables import RatchetOptions
from pytest_gates.core.verdict import Level


class Held(NamedTuple):
    """A function, its score and its limit: that of its pin, or else the gate's maximum.

    Within `slack` points over the limit it only warns.
    """

    function: Unit
    score: int
    limit: int
    slack: int
    pin: Entry | None
    advises_only: bool
    maximum: int

    @property
    def status(self) -> Level:
        if self.score <= self.limit:
            return "allowed"
        return "warn" if self.advises_only or self.is_within_slack else "fail"

    @property
    def is_within_slack(self) -> bool:
        return self.limit < self.score <= self.limit + self.slack


class RatchetFindings(NamedTuple):
    """`held` has the failing functions first, and the highest scores first among those."""

    scan: Scan
    allowlist: Allowlist
    listings: list[Listing]
    held: list[Held]


def find_held(
    scan: Scan,
    allowlist: Allowlist,
    listings: list[Listing],
    metric: Metric,
    by_path: ByPath[RatchetOptions],
) -> RatchetFindings:
    lowest = by_path.strictest.max
    high = [function for function in metric.scored(scan) if metric.score(function) > lowest]
    over = [unit for unit in high if metric.score(unit) > by_path.at(unit.path).max]
    pins = _pins(unexpired(listings, allowlist), set(over))
    for listing in listings:
        for part in listing.parts:
            pins[part] = replace(listing.entry, limit=metric.score(part))
    held = [
        _held(function, metric.score(function), pins.get(function), scan, by_path)
        for function in dict.fromkeys([*pins, *over])
    ]
    return RatchetFindings(scan, allowlist, listings, sorted(held, key=_rank))


def _held(
    function: Unit, score: int, pin: Entry | None, scan: Scan, by_path: ByPath[RatchetOptions]
) -> Held:
    options = by_path.at(function.path)
    limit = pin.limit if pin and pin.limit else options.max
    slack = options.slack.over(limit) if pin else 0
    advises_only = scan.advises_only(function.path) or by_path.only_warns(function.path)
    return Held(function, score, limit, slack, pin, advises_only, options.max)


def _pins(listings: list[Listing], over: set[Unit]) -> dict[Unit, Entry]:
    """A raised limit is a new entry beside the old one, so the highest counts, then the latest."""
    rising = sorted(listings, key=lambda listing: (listing.entry.limit, listing.entry.date))
    pins = {}
    for listing in rising:
        for function in listing.functions:
            # A pattern holds only those of its family that need it.
            if function in over or not listing.matched:
                pins[function] = listing.entry
    return pins


def _rank(held: Held) -> tuple[bool, int, tuple[str, int, str]]:
    return held.status != "fail", -held.score, in_source_order(held.function)
