"""A team that accepts every finding, with its allowlist held in memory."""

import datetime
from dataclasses import replace

from pytest_gates.code.allowlist.entries import Allowlist
from pytest_gates.code.allowlist.plan import Plan
from pytest_gates.code.gate import Findings
from pytest_gates.code.gates import Gates, sections_of
from pytest_gates.code.scan.index import Scan
from pytest_gates.core.documents.nodes import Node
from pytest_gates.core.files.reading import TextFile
from pytest_gates.core.git.log import Commit
from pytest_gates.tools.allowlist.accepting import Decision
from pytest_gates.tools.allowlist.allow import plan_adoption, plan_allow_all
from pytest_gates.tools.allowlist.tidy import plan_tidy
from pytest_gates.tools.history.results import Debt, Failure, Outcome

ALLOW, TIDY = "gates allow --all", "gates tidy"
_DECISION = Decision("Accepted in a replay of history.", None)
# Two should do. The rest are there to show it in the report if they do not.
_MAX_COMMANDS = 4


class Team:
    """It runs a command only when a commit is red, and only the commands that it must."""

    def __init__(self, gates: Gates, label: str) -> None:
        self._gates = gates
        sections = tuple(sections_of(gates))
        self._empty = Allowlist(label, TextFile(), Node(None), sections, (), datetime.date.today())
        self.allowlist = self._empty
        self._last_scan: Scan | None = None

    def adopt(self, scan: Scan) -> None:
        """Pin what fails, as `gates init` does."""
        self._carry_out(plan_adoption(list(self._gates.values()), scan, self._empty))
        self._last_scan = scan

    def meet(self, commit: Commit, scan: Scan) -> Outcome:
        """Check a commit, and if it is red, make it green."""
        findings = self._find(scan)
        failures = remaining = self._failures(findings)
        commands: list[str] = []
        while remaining and len(commands) < _MAX_COMMANDS:
            if all(failure.is_stale_entry for failure in remaining):
                command, plan = TIDY, plan_tidy(self._gates, scan, self.allowlist)
            else:
                found = [(gate, findings[name]) for name, gate in self._gates.items()]
                command, plan = ALLOW, plan_allow_all(found, _DECISION)
            commands.append(command)
            self._carry_out(plan)
            findings = self._find(scan)
            remaining = self._failures(findings)
        failures = tuple(map(self._with_newcomers, failures))
        self._last_scan = scan
        return Outcome(commit, failures, tuple(commands), is_cleared=not remaining)

    def debt(self, commit: Commit, scan: Scan) -> Debt:
        """What the gates would fail with no allowlist."""
        by_gate = {}
        for name, gate in self._gates.items():
            failures = gate.failures(gate.find(scan, self._empty))
            by_gate[name] = len({function for functions in failures for function in functions})
        return Debt(commit, len(scan.functions), by_gate)

    def _with_newcomers(self, failure: Failure) -> Failure:
        known = self._last_scan.with_lambdas.by_id if self._last_scan else {}
        new = [
            place for place in failure.remark.places if f"{place.path}::{place.name}" not in known
        ]
        return failure._replace(newcomers=frozenset(new))

    def _find(self, scan: Scan) -> dict[str, Findings]:
        return {name: gate.find(scan, self.allowlist) for name, gate in self._gates.items()}

    def _failures(self, findings: dict[str, Findings]) -> tuple[Failure, ...]:
        failures = []
        for name, gate in self._gates.items():
            remarks = gate.judge(findings[name]).remarks
            failures += [Failure(name, remark) for remark in remarks if remark.is_failure]
        return tuple(failures)

    def _carry_out(self, plan: Plan) -> None:
        revisions = {revision.entry.node: revision for revision in plan.revisions}
        entries = []
        for entry in self.allowlist.entries:
            revision = revisions.get(entry.node)
            if revision is None:
                entries.append(entry)
            elif not revision.drop:
                entries.append(revision.revised)
        # An entry is known by its node and ordered by its line, as in a file.
        numbered = enumerate([*entries, *plan.additions], 1)
        placed = tuple(replace(entry, node=Node(None, line)) for line, entry in numbered)
        self.allowlist = self.allowlist._replace(entries=placed)
