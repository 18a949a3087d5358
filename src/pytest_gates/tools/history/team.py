"""A team that accepts every finding, with its allowlist held in memory."""

import datetime
from dataclasses import replace

from pytest_gates.code.allowlist.base import Base
from pytest_gates.code.allowlist.entries import Allowlist
from pytest_gates.code.allowlist.plan import Plan
from pytest_gates.code.gates import code_gates, sections_of
from pytest_gates.code.originality.copies import Copies
from pytest_gates.code.run import Run
from pytest_gates.code.scan.index import Scan
from pytest_gates.core.config.loading import Config
from pytest_gates.core.documents.nodes import Node
from pytest_gates.core.files.reading import TextFile
from pytest_gates.core.git.log import Commit
from pytest_gates.core.verdict import said_once
from pytest_gates.tools.allowlist.accepting import Decision
from pytest_gates.tools.allowlist.allow import plan_adoption, plan_allow_all
from pytest_gates.tools.allowlist.tidy import plan_tidy
from pytest_gates.tools.history.results import Failure, Outcome, TrendPoint

_STALE = "stale-entry"
_DECISION = Decision("Accepted in a replay of history.")
# Two should do. The rest are there to show it in the report if they do not.
_MAX_COMMANDS = 4


class Team:
    """It runs a command only when a commit is red, and only the commands that it must."""

    def __init__(self, config: Config) -> None:
        self._gates = {
            name: gate for name, gate in code_gates(config).items() if name in config.tables
        }
        label, sections = config.label(config.allowlist), tuple(sections_of(self._gates))
        self._empty = Allowlist(label, TextFile(), Node(None), sections, (), datetime.date.today())
        self.allowlist = self._empty

    def adopt(self, scan: Scan) -> None:
        """Pin what fails, as `gates init` does."""
        self._carry_out(plan_adoption(self._run(scan, self._empty), self._gates))

    def meet(self, commit: Commit, scan: Scan, base: Base) -> Outcome:
        """Check a commit, and if it is red, make it green."""
        run = self._run(scan, self.allowlist, base)
        failures = remaining = _failures(run, base)
        commands: list[str] = []
        while remaining and len(commands) < _MAX_COMMANDS:
            is_only_stale = all(failure.remark.rule == _STALE for failure in remaining)
            commands.append("gates tidy" if is_only_stale else "gates allow --all")
            self._carry_out(plan_tidy(run) if is_only_stale else plan_allow_all(run, _DECISION))
            run = self._run(scan, self.allowlist, base)
            remaining = _failures(run, base)
        return Outcome(commit, failures, commands, is_cleared=not remaining)

    def debt(self, commit: Commit, scan: Scan) -> TrendPoint:
        """What the gates would fail with no allowlist."""
        run = self._run(scan, self._empty)
        failing, share = {}, None
        for name, gate in self._gates.items():
            findings = run.findings(name)
            failing[name] = len(set().union(*gate.failures(findings)))
            if isinstance(findings, Copies):
                share = float(findings.duplicated_share)
        return TrendPoint(commit, len(scan.functions), failing, share)

    def _run(self, scan: Scan, allowlist: Allowlist, base: Base | None = None) -> Run:
        run = Run.of(scan, allowlist, base)
        run.gates = self._gates  # A project's own metric keeps the scores of unchanged files.
        return run

    def _carry_out(self, plan: Plan) -> None:
        # An entry is known by its node and ordered by its line, as in a file.
        numbered = enumerate(plan.entries_after(self.allowlist), 1)
        placed = tuple(replace(entry, node=Node(None, line)) for line, entry in numbered)
        self.allowlist = self.allowlist._replace(entries=placed)


def _failures(run: Run, base: Base) -> list[Failure]:
    gate_of = {}
    for gate in run.gates_on:
        for remark in run.verdict(gate).remarks:
            if remark.is_failure:
                gate_of[remark] = gate

    failures = []
    for remark, shown in said_once(gate_of).items():
        names = {}
        # The place of a stale entry is in an allowlist that nobody can open.
        for place in () if remark.rule == _STALE else remark.places:
            units = run.scan.with_lambdas.find(f"{place.path}::{place.name}")
            names[place] = place.name if any(map(base.forerunner, units)) else f"{place.name} (new)"
        failures.append(Failure(gate_of[remark], shown, names, is_joint=shown != remark))
    return failures
