"""The functions that are over a gate's maximum or have a pin."""

from operator import attrgetter
from typing import NamedTuple

from pytest_gates.code.allowlist.base import Base
from pytest_gates.code.allowlist.entries import Allowlist, Entry
from pytest_gates.code.allowlist.resolving import Listing, resolve, unexpired
from pytest_gates.code.parse.unit import Unit, in_source_order
from pytest_gates.code.ratchet.metric import Metric
from pytest_gates.code.scan.by_path import ByPath
from pytest_gates.code.scan.index import Scan
from pytest_gates.core.config.tables import RatchetOptions
from pytest_gates.core.verdict import Level

# What a split adds for each part: a path of its own, and a test of what it returns.
_PART_ALLOWANCE = 2


class Held(NamedTuple):
    """A function, its score and its limit: that of its pin, or else the maximum in its `options`.

    If it `is_outgrown`, the limit is what the base held, which is less than the pin.
    """

    function: Unit
    score: int
    limit: int
    options: RatchetOptions
    advises_only: bool
    pin: Entry | None = None
    is_outgrown: bool = False

    @property
    def status(self) -> Level:
        if self.score <= self.limit:
            return "allowed"
        return "warn" if self.advises_only or self.is_within_slack else "fail"

    @property
    def slack(self) -> int:
        """So many points over its limit it only warns. The gate's maximum has none."""
        is_unpinned = not self.pin or (self.is_outgrown and self.limit == self.options.max)
        return 0 if is_unpinned else self.options.slack.over(self.limit)

    @property
    def is_within_slack(self) -> bool:
        return self.score <= self.limit + self.slack


class RatchetFindings(NamedTuple):
    """`held` has the failing functions first, and the highest scores first among those."""

    scan: Scan
    allowlist: Allowlist
    listings: list[Listing]
    held: list[Held]


def find_held(
    scan: Scan,
    allowlist: Allowlist,
    base: Base | None,
    metric: Metric,
    by_path: ByPath[RatchetOptions],
) -> RatchetFindings:
    def unpinned(function: Unit) -> Held:
        options = by_path.at(function.path)
        advises_only = scan.advises_only(function.path) or by_path.only_warns(function.path)
        return Held(function, metric.score(function), options.max, options, advises_only)

    lowest = by_path.strictest.max
    high = [unpinned(unit) for unit in scan.functions if metric.score(unit) > lowest]
    held = {one.function: one for one in high if one.score > one.limit}
    over = set(held)
    listings = resolve(scan, allowlist, metric.section, over, base)

    # A raised limit is a new entry beside the old one, so the highest counts, then the latest.
    rising = sorted(unexpired(listings, allowlist), key=attrgetter("entry.limit", "entry.date"))
    for listing in rising:
        for function, limit in _limits(listing, over, metric).items():
            pinned = unpinned(function)._replace(pin=listing.entry, limit=limit)
            bounded = _bounded(pinned, listing.base, metric)
            listing.is_outgrown |= bounded.is_outgrown
            if not bounded.is_outgrown or held[function].status == "fail":
                held[function] = bounded
    return RatchetFindings(scan, allowlist, listings, sorted(held.values(), key=_rank))


def _limits(listing: Listing, over: set[Unit], metric: Metric) -> dict[Unit, int]:
    """What an entry allows each of its functions."""
    limit = listing.entry.limit or 0
    if listing.matched:  # A pattern holds only those of its family that need it.
        return {function: limit for function in listing.functions if function in over}
    limits = dict.fromkeys(listing.found.values(), limit)
    # The parts of a split function share its limit.
    total = sum(map(metric.score, [*listing.functions, *listing.small_parts]))
    if total <= limit + _PART_ALLOWANCE * len(listing.parts + listing.small_parts):
        return limits | {part: min(metric.score(part), limit) for part in listing.parts}
    listing.parts.clear()
    return limits


def _bounded(held: Held, base: Base | None, metric: Metric) -> Held:
    """A function that has fallen below its pin cannot grow back to it."""
    if base is None or held.score <= held.options.max or not base.has_changed(held.function):
        return held
    score_then = _score_at(base, held.function, metric)
    bounded = held._replace(limit=max(score_then, held.options.max), is_outgrown=True)
    return bounded if score_then < held.limit and not bounded.is_within_slack else held


def _score_at(base: Base, function: Unit, metric: Metric) -> int:
    """What the code scored then. A nested function with no score counted toward the outermost."""
    earlier = base.forerunner(function)
    if earlier is None:
        return 0
    metric.prepare(base.earlier)
    in_file = base.earlier.files[earlier.path]
    around = (unit for unit in in_file if unit.line <= earlier.line <= unit.end_line)
    scores = (metric.score(unit) for unit in around if unit.is_function)
    return metric.score(earlier) or max(scores, default=0)


def _rank(held: Held) -> tuple[bool, int, tuple[str, int, str]]:
    return held.status != "fail", -held.score, in_source_order(held.function)
