"""A ratchet gate: no function is over the maximum, or over the limit that is pinned for it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from pytest_gates.code.allowlist.entries import Allowlist, Entry
from pytest_gates.code.allowlist.ids import parse_id, path_of
from pytest_gates.code.allowlist.plan import Revision
from pytest_gates.code.allowlist.resolving import Listing, resolve, unexpired
from pytest_gates.code.compare import Debt
from pytest_gates.code.gate import CodeGate
from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.ratchet.findings import RatchetFindings, find_held
from pytest_gates.code.ratchet.metric import Metric
from pytest_gates.code.ratchet.moves import PinTracker
from pytest_gates.code.ratchet.sketch import shape_hint
from pytest_gates.code.ratchet.splits import follow_splits
from pytest_gates.code.ratchet.verdict import verdict_on
from pytest_gates.code.scan.by_path import ByPath, seen_by
from pytest_gates.code.scan.index import Scan
from pytest_gates.core.config.loading import Config
from pytest_gates.core.config.tables import RatchetOptions
from pytest_gates.core.errors import GatesError
from pytest_gates.core.verdict import Verdict
from pytest_gates.core.words import count


class RatchetGate(CodeGate[RatchetFindings]):
    options: RatchetOptions

    def __init__(self, metric: Metric, config: Config) -> None:
        self.metric = metric
        self.section = metric.section
        self.options = config.ratchet(metric.name)
        self._by_path = ByPath(config, metric.name, self.options)

    def find(self, scan: Scan, allowlist: Allowlist) -> RatchetFindings:
        scan = seen_by(self.options, scan)
        strictest = self._by_path.strictest
        if self.metric.scores_lambdas:
            scan = scan.with_lambdas
        self.metric.prepare(scan)
        tracker = PinTracker(scan, strictest.max, self.metric)
        listings = resolve(scan, allowlist, self.section, tracker)
        follow_splits(scan, unexpired(listings, allowlist), self.metric, strictest)
        return find_held(scan, allowlist, listings, self.metric, self._by_path)

    def judge(self, findings: RatchetFindings) -> Verdict:
        return verdict_on(findings, self.metric, self._by_path)

    def failures(self, findings: RatchetFindings) -> list[tuple[Unit, ...]]:
        return [(held.function,) for held in findings.held if held.status == "fail"]

    def debts(self, findings: RatchetFindings) -> Iterator[Debt]:
        for held in findings.held:
            if held.status != "allowed":
                level = self.options.capped(held.status)
                yield Debt(self.name, level, (held.function.id,), held.score)

    def new_entry(self, findings: RatchetFindings, functions: Sequence[Unit], reason: str) -> Entry:
        [function] = functions
        return Entry(
            self.section,
            (parse_id(function.id),),
            findings.allowlist.today,
            reason,
            limit=self.metric.score(function),
            shape=shape_hint(function),
        )

    def inherited_reason(self, findings: RatchetFindings, functions: Sequence[Unit]) -> str:
        # Only adoption needs the tokenizer.
        from pytest_gates.code.ratchet.noqa import has_complexity_noqa

        if self.metric.heeds_noqa and has_complexity_noqa(functions[0], findings.scan.tree):
            return "Marked `# noqa: C901` before the gate was adopted."
        return super().inherited_reason(findings, functions)

    def covering_entries(self, findings: RatchetFindings, functions: Sequence[Unit]) -> list[Entry]:
        [function] = functions
        for held in findings.held:
            if held.function is function:
                return [held.pin] if held.pin and held.status == "allowed" else []
        maximum = self._by_path.at(function.path).max
        raise GatesError(
            f"{function.id} has {self.metric.noun} {self.metric.score(function)}, "
            f"within the limit of {maximum}. To accept copies, name two or more functions."
        )

    def tighten(self, findings: RatchetFindings, listing: Listing) -> Revision:
        pin = listing.entry
        if not listing.found:
            is_skipped = path_of(pin.functions[0]) in findings.scan.skipped
            return Revision(pin, drop=bool(listing.gone) or (pin.inherited and is_skipped))
        [function] = listing.functions
        parts = [self._pin_of_part(pin, part) for part in listing.parts]
        maximum = self._by_path.at(function.path).max
        if pin.inherited and self.metric.score(function) <= maximum:
            return Revision(pin, drop=True, parts=parts)
        tightest = max(self.metric.score(function), maximum)
        return Revision(
            pin,
            names=listing.new_ids,
            limit=tightest if tightest < (pin.limit or 0) else None,
            shape=shape_hint(function) if pin.shape else None,
            parts=parts,
        )

    def _pin_of_part(self, pin: Entry, part: Unit) -> Entry:
        ids, limit = (parse_id(part.id),), self.metric.score(part)
        return replace(pin, functions=ids, limit=limit, shape=shape_hint(part), node=None)

    def describe_entry(self, entry: Entry) -> str:
        return f"{self.name} {entry.limit}"

    def describe_pins(self, number: int) -> str:
        return f"{count(number, 'function')} over {self.options.max}"

    def score_then(self, entry: Entry) -> str:
        return f"limit {entry.limit}"

    def score_now(self, functions: Sequence[Unit]) -> str | None:
        return str(max(map(self.metric.score, functions))) if functions else None
