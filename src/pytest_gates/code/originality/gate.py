"""The originality gate: no function is a near-copy of another."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from operator import attrgetter

from pytest_gates.code.allowlist.base import Base
from pytest_gates.code.allowlist.entries import Allowlist, Entry
from pytest_gates.code.allowlist.resolving import Listing
from pytest_gates.code.compare import Debt
from pytest_gates.code.gate import CodeGate, Failures
from pytest_gates.code.ids import parse_id
from pytest_gates.code.originality.copies import (
    Copies,
    View,
    closest_score,
    find_copies,
    set_against,
)
from pytest_gates.code.originality.cover import SECTION
from pytest_gates.code.originality.verdict import verdict_on
from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.scan.by_path import ByPath, seen_by
from pytest_gates.code.scan.index import Scan
from pytest_gates.core.config.loading import Config
from pytest_gates.core.config.tables import OriginalityOptions
from pytest_gates.core.exact import figure, limit_figure
from pytest_gates.core.verdict import Verdict
from pytest_gates.core.words import count


class OriginalityGate(CodeGate[Copies]):
    section = SECTION
    options: OriginalityOptions

    def __init__(self, config: Config, view: View | None = None) -> None:
        self.options = config.originality
        self.view = view or View()
        self._by_path = ByPath(config, self.name, self.options)

    def find(self, scan: Scan, allowlist: Allowlist, base: Base | None) -> Copies:
        scan = self._by_its_own_settings(scan)
        return set_against(scan, allowlist, base, find_copies(scan, self.view))

    def judge(self, findings: Copies) -> Verdict:
        verdict = verdict_on(findings, self.view)
        return replace(verdict, remarks=(*verdict.remarks, *self._by_path.remarks(findings.scan)))

    def failures(self, findings: Copies) -> Failures:
        failing = [found.functions for found in findings.findings if found.level == "fail"]
        return list(dict.fromkeys(failing))

    def inheritance(self, findings: Copies) -> Failures:
        return [*self.failures(findings), *((function,) for function in findings.repeating)]

    def debts(self, findings: Copies) -> Iterator[Debt]:
        for found in findings.findings:
            if found.level != "allowed":
                ids = sorted(function.id for function in found.functions)
                yield Debt(self.name, self.options.capped(found.level), tuple(ids))

    def new_entry(self, findings: Copies, functions: Sequence[Unit], reason: str) -> Entry:
        # Rounded so that it stays on its side of the line.
        score = Fraction(figure(closest_score(functions), self.options.fail, 1, digits=3))
        named = {parse_id(unit.id): unit for unit in sorted(functions, key=attrgetter("id"))}
        entry = Entry(SECTION, (), findings.allowlist.today, reason, score)
        return entry.for_code(named, findings.scan)

    def covering_entries(self, findings: Copies, functions: Sequence[Unit]) -> list[Entry]:
        listings = [one for one in findings.cover.listings_of(functions[0]) if not one.is_outgrown]
        return [listing.entry for listing in listings if set(functions) <= set(listing.functions)]

    def alike(self, findings: Copies, functions: Sequence[Unit]) -> set[Unit]:
        named = set(functions)
        shared = [named.intersection(found.functions) for found in findings.findings]
        return {function for members in shared if len(members) > 1 for function in members}

    def needs(self, findings: Copies, listing: Listing) -> dict[Unit, int | None]:
        """Someone may list a pair on purpose that does not fail. Nobody chose an inherited one."""
        members = set(listing.functions)
        is_chosen = not listing.entry.inherited or listing.unseen
        chosen = set(listing.found.values()) if is_chosen else set()
        copies_of = findings.cover.copies_of
        needed = [unit for unit in listing.names if unit in chosen or members & copies_of[unit]]
        if listing.entry.inherited and not needed:
            needed = [unit for unit in listing.names if unit in findings.repeating][:1]
        return dict.fromkeys(needed)

    def describe_entry(self, entry: Entry) -> str:
        score = f"score {limit_figure(entry.score or 0)}"
        if any("*" in name for name in entry.functions):
            return f"copies, {score}"
        return f"{count(len(entry.functions), 'copy', 'copies')}, {score}"

    def describe_pins(self, number: int) -> str:
        return f"{count(number, 'group')} of copies"

    def score_then(self, entry: Entry) -> str:
        if entry.score is None:
            return "score not recorded"
        return f"score {limit_figure(entry.score)}"

    def score_now(self, functions: Sequence[Unit]) -> str | None:
        if len(functions) < 2:
            return None
        return figure(closest_score(functions), self.options.fail, 1, digits=3).removesuffix("0")

    def _by_its_own_settings(self, scan: Scan) -> Scan:
        """The search runs on the strictest settings, and lets off what a file's own do."""
        scan = seen_by(self.options, scan)
        by_path = self._by_path
        if not by_path.varies:
            return scan
        strictest = by_path.strictest
        min_nodes = {path: by_path.at(path).min_nodes for path in scan.files}
        return replace(
            scan,
            config=replace(scan.config, originality=strictest),
            only_warning=frozenset(filter(by_path.only_warns, scan.files)),
            min_nodes={
                path: size for path, size in min_nodes.items() if size > strictest.min_nodes
            },
        )
