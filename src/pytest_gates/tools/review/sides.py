"""The three judgements that a review compares."""

import datetime
from dataclasses import replace
from functools import cached_property

from pytest_gates.code.allowlist.entries import Allowlist
from pytest_gates.code.allowlist.file import parse_allowlist
from pytest_gates.code.gates import code_gates, sections_of
from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.scan.cache import MemoryCache
from pytest_gates.code.scan.scanner import Scanner
from pytest_gates.code.scan.tree import Tree
from pytest_gates.core.errors import GatesError
from pytest_gates.core.files.reading import decode
from pytest_gates.tools.allowlist.changes import past_allowlist
from pytest_gates.tools.allowlist.new_failures import Failures, new_parts
from pytest_gates.tools.review.change import Change, rules_for_today
from pytest_gates.tools.review.rules import Judged, gates_on, scan_tree, units_in, with_full_ids


class Sides:
    """`base` and `today` judge each side by its own rules.

    `old_rules` judges today's code by the base's.
    """

    def __init__(self, change: Change, scanner: Scanner) -> None:
        self.change = change
        self.tree = Tree(change.new.root)
        self._scanner = scanner
        # Never `.gates_cache`: the change under review could have written it.
        self._cache = MemoryCache()
        scan = scan_tree(change.new, self.tree, scanner, self._cache)
        if scan.problems and gates_on(change.new):
            raise GatesError(*scan.problems)
        self.today = Judged(scan, self._new_allowlist())

    @cached_property
    def old_allowlist(self) -> Allowlist:
        old = self.change.old
        gates = self.today.gates | code_gates(old)
        data = self.change.before(old.allowlist) or b""
        return past_allowlist(data, f"{old.label(old.allowlist)} at the base", old, gates)

    @cached_property
    def base(self) -> Judged:
        old, tree = self.change.old, self.change.old_tree
        paths = tuple(path for path in old.paths if tree.object_id(path))
        scan = scan_tree(replace(old, paths=paths), tree, self._scanner, self._cache)
        return Judged(scan, with_full_ids(self.old_allowlist, scan))

    @cached_property
    def old_rules(self) -> Judged:
        config = rules_for_today(self.change)
        scan = self.today.scan
        if config != scan.config:
            scan = scan_tree(config, self.tree, self._scanner, self._cache)
        return Judged(scan, self.base.allowlist)

    def let_in(self, gate: str) -> Failures:
        """What fails by the base's rules and passes by today's."""
        has_same_entries = self.old_allowlist.entries == self.today.allowlist.entries
        if has_same_entries and self.old_rules.scan is self.today.scan:
            return []
        return new_parts(self.old_rules.failures(gate), self.today.failures(gate))

    def units_today(self, paths: list[str]) -> dict[str, list[Unit]]:
        return units_in(paths, self.old_rules.scan.config, self.tree, self._scanner)

    def units_at_base(self, paths: list[str]) -> dict[str, list[Unit]]:
        return units_in(paths, self.change.old, self.change.old_tree, self._scanner)

    def _new_allowlist(self) -> Allowlist:
        """A placeholder for a reason is a verdict here, and no error."""
        new = self.change.new
        label = new.label(new.allowlist)
        data = self.change.after(new.allowlist) if gates_on(new) else None
        file, sections = decode(data or b"", label), sections_of(code_gates(new))
        today = datetime.date.today()
        return parse_allowlist(file, label, sections, today, takes_placeholders=True)
