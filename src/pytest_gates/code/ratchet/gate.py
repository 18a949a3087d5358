"""A ratchet gate: no function is over the maximum, or over the limit that is pinned for it."""

from collections.abc import Iterator, Sequence

from pytest_gates.code.allowlist.base import Base
from pytest_gates.code.allowlist.entries import Allowlist, Entry
from pytest_gates.code.allowlist.resolving import Listing
from pytest_gates.code.compare import Debt
from pytest_gates.code.gate import CodeGate
from pytest_gates.code.ids import parse_id
from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.ratchet.findings import RatchetFindings, find_held
from pytest_gates.code.ratchet.metric import Metric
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

    def find(self, scan: Scan, allowlist: Allowlist, base: Base | None) -> RatchetFindings:
        scan = seen_by(self.options, scan)
        if self.metric.scores_lambdas:
            scan = scan.with_lambdas
        self.metric.prepare(scan)
        return find_held(scan, allowlist, base, self.metric, self._by_path)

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
        limit = self.metric.score(function)
        entry = Entry(self.section, (), findings.allowlist.today, reason, limit=limit)
        return entry.for_code({parse_id(function.id): function}, findings.scan)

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

    def needs(self, findings: RatchetFindings, listing: Listing) -> dict[Unit, int | None]:
        """Someone's reason is kept for a function that is simple now, at the gate's maximum."""
        limits: dict[Unit, int | None] = {}
        for function in listing.names:
            score, maximum = self.metric.score(function), self._by_path.at(function.path).max
            if score > maximum or not listing.entry.inherited:
                limits[function] = min(max(score, maximum), listing.entry.limit or 0)
        return limits

    def describe_entry(self, entry: Entry) -> str:
        return f"{self.name} {entry.limit}"

    def describe_pins(self, number: int) -> str:
        return f"{count(number, 'function')} over {self.options.max}"

    def score_then(self, entry: Entry) -> str:
        return f"limit {entry.limit}"

    def score_now(self, functions: Sequence[Unit]) -> str | None:
        return str(max(map(self.metric.score, functions))) if functions else None
