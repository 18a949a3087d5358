"""The hooks of a project that has gates: adding the items, the header and the summary."""

import json
import re
from collections.abc import Generator, Iterable
from dataclasses import asdict, replace
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any

import pytest

from pytest_gates.code.rules import Rules
from pytest_gates.code.run import check as check_code
from pytest_gates.code.scan.tree import Tree
from pytest_gates.core.checks import Check, broken
from pytest_gates.core.config.loading import relative
from pytest_gates.core.errors import GatesError
from pytest_gates.core.verdict import Verdict
from pytest_gates.core.words import printable, some
from pytest_gates.plugin.fixtures import settings_in
from pytest_gates.plugin.items import GateFile, GateItem
from pytest_gates.plugin.scope import is_whole_run, typed_options
from pytest_gates.report.terminal import gap_lines, question_blocks
from pytest_gates.tools.check.from_top import from_top
from pytest_gates.tools.check.project import Project

# What --gates runs in a project whose config turns no gate on.
_DEFAULT_GATES = ("originality",)


class GateSession:
    """Adds the checks of the projects whose config is in `files` to one pytest run."""

    def __init__(self, config: pytest.Config, files: list[Path], *, is_monorepo: bool) -> None:
        self.config = config
        self.files = files
        self.is_monorepo = is_monorepo
        self.since: str | None = config.getoption("gates_changed_since")
        # True with --gates, False with --no-gates, and None with neither.
        self.forced: bool | None = config.getoption("gates_enabled")
        self.requests: list[str] = config.getoption("gates_report") or []
        self.verdicts_as_json: dict[str, str] = {}
        self.warnings: dict[str, list[str]] = {}
        # The status of each gate that gave a verdict, and those whose failure pytest let pass.
        self.statuses: dict[str, str] = {}
        self.excused: set[str] = set()

    @cached_property
    def projects(self) -> dict[Path, list[Check]]:
        """The checks by project root. Nothing is analysed here: every xdist worker collects."""
        if self.forced and not self.files:
            return {self.config.invocation_params.dir: self._checks_of(None)}
        return {file.parent: self._checks_of(file) for file in self.files}

    @cached_property
    def checks(self) -> list[Check]:
        """In the order of the config."""
        return list(chain.from_iterable(self.projects.values()))

    @cached_property
    def added(self) -> list[Check]:
        """The checks that join the run without being named."""
        if self.forced is False:
            return []
        added = []
        for root, checks in self.projects.items():
            if self.forced or is_whole_run(self.config, root):
                added += checks
        return added

    def absent(self) -> list[Check]:
        """The configured checks that have given no verdict."""
        return [check for check in self.checks if self.id_of(check) not in self.statuses]

    def id_of(self, check: Check) -> str:
        """As its item's node id, which xdist and other plugins may rewrite."""
        return "::".join([relative(check.anchor, self.config.rootpath), *check.names])

    def pytest_report_header(self) -> list[str]:
        return [f"gates: {_names(self.added)}"] if self.added else []

    @pytest.hookimpl(wrapper=True)
    def pytest_collection_modifyitems(self) -> Generator[None, None, None]:
        """Let the gates through a marker filter that addopts sets for the project's own tests."""
        option = self.config.option
        original = option.markexpr
        words = re.findall(r"\w+", original)
        if words and "gate" not in words and not typed_options(self.config).markexpr:
            # A filter that speaks of slow tests still decides on slow gates.
            kept = "gate and not slow" if "slow" in words else "gate"
            option.markexpr = f"({original}) or {kept}"
        try:
            return (yield)
        finally:
            option.markexpr = original

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> GateFile | None:
        """Serve the node ids on the command line."""
        if self.forced is False or not parent.session.isinitpath(file_path):
            return None
        if file_path.suffix != ".py":  # Never an anchor, and by far the commonest file.
            for check in self.checks:
                if check.anchor.resolve() == file_path.resolve():
                    return self._collector(parent, check.anchor, file_path)
        return None

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        """Add the gates to the run. Added any later, they would ignore -m, -k and --deselect."""
        report = yield
        if isinstance(collector, pytest.Session) and report.passed and self.added:
            anchors = dict.fromkeys(check.anchor for check in self.added)
            # A gate that the command line names too must not run twice.
            report.result[:] = [node for node in report.result if _anchor_of(node) not in anchors]
            report.result += [self._collector(collector, anchor, anchor) for anchor in anchors]
        return report

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        """Put the outcome on the report, whose attributes an xdist worker sends on."""
        report = yield
        if isinstance(item, GateItem) and report.when == "call" and item.verdict is not None:
            verdict = item.verdict
            lines = gap_lines(verdict.remarks) + question_blocks(verdict.remarks)
            # pytest shows nothing else of a gate that passes.
            if verdict.passed and verdict.data.get("left_out"):
                lines = [*lines, printable(f"{verdict.gate}: {verdict.summary}")]
            # Only a report needs all of it.
            whole = json.dumps(asdict(verdict)) if self.requests else ""
            vars(report)["gate_outcome"] = [self.id_of(item.check), verdict.status, lines, whole]
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        sent = getattr(report, "gate_outcome", None)
        # An attempt that pytest-rerunfailures repeats is not the gate's last word.
        if not sent or str(report.outcome) == "rerun":
            return
        gate, status, self.warnings[gate], self.verdicts_as_json[gate] = sent
        self.statuses[gate] = status
        is_hidden_failure = status in ("failed", "error") and not report.failed
        if is_hidden_failure or hasattr(report, "wasxfail"):
            self.excused.add(gate)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: Any) -> Generator[None, None, None]:
        if any(self.warnings.values()):
            title = "gate warnings and questions" if self.since else "gate warnings"
            terminalreporter.section(title, yellow=True)
        for gate in sorted(self.warnings):
            for line in self.warnings[gate]:
                terminalreporter.line(line)
        yield
        # After pytest's own sections, so that only its line of totals follows.
        absence = self._absence()
        if absence and not self.config.getoption("collectonly"):
            terminalreporter.line(printable(f"gates: {absence}"), yellow=True)

    def _absence(self) -> str | None:
        """Which gates did not run, and why."""
        if self.forced is False:
            return "off (--no-gates)"
        if not self.checks:
            return "none ran, as the config has no table for one, such as [tool.gates.originality]"
        absent = self.absent()
        if not absent:
            return None
        if self.statuses:
            return f"did not run: {some(list(map(self.id_of, absent)))}"
        if self.added:
            return "none ran, as all were deselected or not reached (their marker is `gate`)"
        return f"none ran, as this is not a whole run (--gates adds {_names(absent)})"

    def _checks_of(self, file: Path | None) -> list[Check]:
        try:
            settings = settings_in(self.config, file)
            code = check_code(Tree(settings.root), Rules(settings), since=self.since)
            project = Project(code, list(self.config.pluginmanager.get_plugins()))
            checks = project.checks(project.gates or (_DEFAULT_GATES if self.forced else ()))
        except GatesError as error:
            checks = [broken("config", file or self.config.rootpath, error.problems)]
        return [replace(check, work=partial(self._verdict, check, file)) for check in checks]

    def _verdict(self, check: Check, file: Path | None) -> Verdict:
        """A check's verdict as this run shows it."""
        verdict = check.run()
        if any(request.lower().startswith("html:") for request in self.requests):
            verdict = check.exhibit(verdict)
        if file and self.is_monorepo:
            # Paths and commands start where pytest was started.
            return from_top(relative(file.parent, self.config.invocation_params.dir), verdict)
        return verdict

    def _collector(self, parent: pytest.Collector, anchor: Path, path: Path) -> GateFile:
        nodeid = relative(anchor, self.config.rootpath)
        checks = [check for check in self.checks if check.anchor == anchor]
        return GateFile.from_parent(parent, path=path, nodeid=nodeid, checks=checks)


def _anchor_of(node: pytest.Item | pytest.Collector) -> Path | None:
    file = node.getparent(GateFile)
    return file.checks[0].anchor if file else None


def _names(checks: Iterable[Check]) -> str:
    return ", ".join(dict.fromkeys(check.gate for check in checks))
