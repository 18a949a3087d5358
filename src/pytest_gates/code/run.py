"""`check`: what the code gates find in a tree, by some rules."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from pytest_gates.code.allowlist.base import Base
from pytest_gates.code.allowlist.entries import Allowlist
from pytest_gates.code.allowlist.file import load_allowlist
from pytest_gates.code.compare import Snapshot, compare
from pytest_gates.code.gate import Failures, Findings
from pytest_gates.code.gates import code_gates, sections_of
from pytest_gates.code.ids import path_of
from pytest_gates.code.past import base_at
from pytest_gates.code.rules import Rules, past_allowlist, rules_in
from pytest_gates.code.scan.index import Scan
from pytest_gates.code.scan.scanner import Scanner
from pytest_gates.code.scan.selection import Selection, select
from pytest_gates.code.scan.tree import Tree
from pytest_gates.core.config.finding import CONFIG_NAMES
from pytest_gates.core.config.loading import read_config
from pytest_gates.core.errors import GatesError
from pytest_gates.core.verdict import Verdict

if TYPE_CHECKING:
    from pytest_gates.code.questions.asking import Question

# Beside the config and the allowlist, these have a say in what is scanned.
_IGNORE_FILES = (".gitignore", ".gitattributes")


def check(
    tree: Tree,
    rules: Rules,
    scanner: Scanner | None = None,
    paths: Sequence[str] = (),
    since: str | None = None,
    base: str | None = "HEAD",
) -> "Run":
    """Only what touches `paths`, or has changed `since` a git ref, is reported.

    An entry allows no more than was there at the commit `base`, or where the branch left `since`.
    """
    selection = select(tree, rules.config, paths)
    if since is not None:
        from pytest_gates.core.git.changes import ChangedFiles  # Most runs start no process.

        changed = ChangedFiles(tree.root, since)
        selection, base = selection._replace(changed=changed, since=since), changed.base
    return Run(tree, rules, scanner or Scanner(), selection, None if tree.is_past else base)


class Run:
    """One check. Each step is taken when it is first needed, and kept for the next gate."""

    def __init__(
        self,
        tree: Tree,
        rules: Rules,
        scanner: Scanner,
        selection: Selection,
        base_ref: str | None = None,
    ) -> None:
        self.tree = tree
        self.config = rules.config
        self.gates = code_gates(self.config)
        self.scanner = scanner
        self._allowlist = rules.allowlist
        self._selection = selection
        self._base_ref = base_ref
        self._findings: dict[str, Findings] = {}

    @classmethod
    def of(cls, scan: Scan, allowlist: Allowlist, base: Base | None = None) -> "Run":
        """A run on a scan that is at hand."""
        rules = Rules(scan.config, allowlist)
        run = cls(scan.tree, rules, Scanner(scan.jobs, scan.cache), scan.selection)
        run.scan, run.base = scan, base
        return run

    @property
    def gates_on(self) -> list[str]:
        """The gates that the config has a table for."""
        return [name for name in self.gates if name in self.config.tables]

    @cached_property
    def allowlist(self) -> Allowlist:
        if self._allowlist:
            return self._allowlist
        if self.tree.is_past:
            return past_allowlist(self.tree, self.config, self.gates)
        cache = self.scanner.cache_of(self.config)
        return load_allowlist(self.config, sections_of(self.gates), cache, self.tree.disk)

    @cached_property
    def scan(self) -> Scan:
        scan = self.scanner.scan(self.config, self._selection, self.tree)
        if self._selection.since is None:
            return scan
        return replace(scan, selection=self._with_newly_failing(scan))

    @cached_property
    def base(self) -> Base | None:
        if not self._base_ref:
            return None
        return base_at(self._base_ref, self.config, lambda: self.scan, self.allowlist, self.gates)

    def with_allowlist(self, allowlist: Allowlist) -> "Run":
        """The same check by other entries, such as those that a writer has read under its lock."""
        rules = Rules(self.config, allowlist)
        run = Run(self.tree, rules, self.scanner, self._selection, self._base_ref)
        run.scan, run.gates = self.scan, self.gates
        return run

    def report_only(self, paths: Iterable[str]) -> None:
        """Before the first step: report on just these files, and scan no more than ever."""
        self._selection = self._selection._replace(changed=frozenset(paths))

    def findings(self, gate: str) -> Findings:
        if gate not in self._findings:
            # With no entry to bound, git need not be asked.
            base = self.base if self.allowlist.entries else None
            self._findings[gate] = self.gates[gate].find(self.scan, self.allowlist, base)
        return self._findings[gate]

    def failures(self, gate: str) -> Failures:
        """The functions of each failing finding. A gate that only warns has none."""
        if self.gates[gate].options.level != "fail":
            return []
        return self.gates[gate].failures(self.findings(gate))

    def verdict(self, gate: str) -> Verdict:
        verdict = self.gates[gate].judge(self.findings(gate))
        if gate != "originality" or self._selection.since is None:
            return verdict
        remarks = (*verdict.remarks, *(question.remark for question in self.questions))
        data = {**verdict.data, "questions": [question.as_json() for question in self.questions]}
        return replace(verdict, remarks=remarks, data=data)

    @cached_property
    def questions(self) -> "list[Question]":
        """About the change since the base. A copy that fails, or was accepted, is settled."""
        from pytest_gates.code.questions.asking import REWRITTEN, questions_about

        if self.base is None:
            return []
        settled = [set(functions) for functions in self.failures("originality")]
        settled += [set(listing.functions) for listing in self.findings("originality").listings]
        questions = []
        for question in questions_about(self.scan, self.base):
            pair = {question.changed.unit, question.other.unit}
            if question.kind != REWRITTEN or not any(pair <= family for family in settled):
                questions.append(question)
        return questions

    def snapshot(self, gates: Iterable[str]) -> Snapshot:
        """What `compare` needs of it: its functions, and the debts that those gates find."""
        debts = [debt for name in gates for debt in self.gates[name].debts(self.findings(name))]
        return Snapshot.of(self.scan, debts)

    def _with_newly_failing(self, scan: Scan) -> Selection:
        """A change of the rules can make a file fail that did not change itself."""
        from pytest_gates.code.scan.commits import tree_at
        from pytest_gates.core.git.changes import ChangedFiles

        selection, changed = self._selection, self._selection.changed
        assert isinstance(changed, ChangedFiles)
        rule_files = (*CONFIG_NAMES, self.allowlist.label)
        if not any(name in changed for name in rule_files) and not changed.named(*_IGNORE_FILES):
            return selection
        gates = self.gates_on or ["originality"]
        try:
            with tree_at(changed.base, self.tree.root) as tree:
                base = check(tree, self._rules_of(tree), self.scanner._replace(takes_nothing=True))
                turned_on = self.config.tables - base.config.tables
                before = base.snapshot(gate for gate in gates if gate not in turned_on)
        except GatesError:
            return selection._replace(changed=None)  # Rules that cannot be applied excuse nothing.
        after = Run.of(scan, self.allowlist).snapshot(gates)
        failing = [debt for debt in compare(before, after).new if debt.fails]
        paths = {path_of(member) for debt in failing for member in debt.members}
        if base.config.stale != self.config.stale:
            paths.add(self.allowlist.label)
        return selection._replace(newly_failing=frozenset(paths))

    def _rules_of(self, base: Tree) -> Rules:
        """Today's config has the command line's settings too, so it stands in if it is the same."""
        rules = rules_in(base)
        if self.config.file is None or rules.config == read_config(self.config.file):
            return Rules(self.config)
        return rules


def by_old_rules(before: Run, after: Run) -> Run:
    """The tree of `after`, judged by the rules of `before`."""
    root = after.tree.root
    old_roots = before.tree.roots(before.config)
    paths = [path for path in old_roots if (root / path).exists()]
    new_roots = after.tree.roots(after.config)
    if len(paths) < len(old_roots):
        paths += new_roots  # A folder that was renamed gives way to today's.
    config = replace(before.config, root=root, paths=tuple(dict.fromkeys(paths)))
    allowlist = _with_full_ids(before)
    scan = after.scan
    if config != replace(after.config, paths=new_roots):
        scan = check(after.tree, Rules(config), before.scanner).scan
    return Run.of(scan, allowlist, Base.of(scan, before.scan, allowlist.entries))


def _with_full_ids(run: Run) -> Allowlist:
    """Bare names as the ids that they meant in `run`, so that a later namesake is no error."""

    def full_id(name: str) -> str:
        if "::" in name or "*" in name:
            return name
        matches = run.scan.with_lambdas.find(name)
        return matches[0].id if matches else f"?::{name}"

    entries = []
    for entry in run.allowlist.entries:
        digests = frozenset((full_id(name), digest) for name, digest in entry.digests)
        functions = tuple(map(full_id, entry.functions))
        entries.append(replace(entry, functions=functions, digests=digests))
    return run.allowlist._replace(entries=tuple(entries))
