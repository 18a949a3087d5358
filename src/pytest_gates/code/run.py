"""The one flow of the code gates: tree -> units -> findings -> verdict."""

from typing import Any

from pytest_gates.code.allowlist.entries import Allowlist
from pytest_gates.code.allowlist.file import load_allowlist
from pytest_gates.code.gate import CodeGate, Findings
from pytest_gates.code.gates import code_gates, sections_of
from pytest_gates.code.scan.index import Scan
from pytest_gates.code.scan.scanner import Scanner
from pytest_gates.code.scan.selection import Selection, select
from pytest_gates.code.scan.tree import Tree
from pytest_gates.core.config.loading import Config
from pytest_gates.core.verdict import Verdict


class CodeCheck:
    """One run of a project's code gates.

    pytest runs each gate as a test of its own, so each step keeps its result for the next gate.
    """

    def __init__(
        self,
        config: Config,
        selection: Selection | None = None,
        scanner: Scanner | None = None,
        tree: Tree | None = None,
    ) -> None:
        self.config = config
        self.gates = code_gates(config)
        self._selection = selection or select(config)
        self._scanner = scanner or Scanner()
        self._tree = tree or Tree(config.root)
        self._scan: Scan | None = None
        self._allowlist: Allowlist | None = None
        self._findings: dict[str, Findings] = {}

    @classmethod
    def of(cls, scan: Scan, allowlist: Allowlist) -> "CodeCheck":
        """A run on a scan and an allowlist that are at hand."""
        code = cls(scan.config, scan.selection, tree=scan.tree)
        code._scan, code._allowlist = scan, allowlist
        return code

    def verdict(self, name: str) -> Verdict:
        """Run one gate from end to end. A report is then a matter of formatting its verdict."""
        gate = self.gates[name]
        scan = self.scan()
        findings = self._find(gate, scan, self.allowlist())
        return gate.judge(findings)

    def scan(self) -> Scan:
        """Tree to units."""
        if self._scan is None:
            scan = self._scanner.scan(self.config, self._selection, self._tree)
            if self._selection.since is not None:
                from pytest_gates.code.rule_changes import with_newly_failing

                scan = with_newly_failing(scan, self.allowlist(), self._scanner)
            self._scan = scan
        return self._scan

    def allowlist(self) -> Allowlist:
        if self._allowlist is None:
            cache = self._scanner.cache_of(self.config)
            self._allowlist = load_allowlist(self.config, sections_of(self.gates), cache)
        return self._allowlist

    def all_findings(self) -> dict[str, Findings]:
        """The findings of every gate, by its name."""
        return {
            name: self._find(gate, self.scan(), self.allowlist())
            for name, gate in self.gates.items()
        }

    def _find(self, gate: CodeGate[Any], scan: Scan, allowlist: Allowlist) -> Findings:
        if gate.name not in self._findings:
            self._findings[gate.name] = gate.find(scan, allowlist)
        return self._findings[gate.name]
