"""The hooks of a project that has gates: adding the items, the header and the summary."""

from collections.abc import Generator
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from pytest_gates.base.config import relative
from pytest_gates.base.errors import GatesError
from pytest_gates.plugin.fixtures import project_settings
from pytest_gates.plugin.items import GateFile, GateItem
from pytest_gates.plugin.scope import is_whole_run
from pytest_gates.report.terminal import warning_lines
from pytest_gates.run.checks import Check, Project, broken


class GateSession:
    def __init__(self, config: pytest.Config, file: Path | None) -> None:
        self.config = config
        self.file = file
        self.root = file.parent if file else config.invocation_params.dir
        self.forced: bool | None = config.getoption("gates_enabled")
        self.served: set[Path] = set()
        self.warnings: dict[str, list[str]] = {}

    @cached_property
    def checks(self) -> dict[Path, list[Check]]:
        """By the file that anchors their ids. Nothing is analysed here: every xdist worker collects."""
        try:
            project = Project(project_settings(self.config))
            checks = project.checks(project.gates or (["originality"] if self.forced else []))
        except GatesError as error:
            checks = [broken("config", self.file or self.root, error.problems)]
        anchors: dict[Path, list[Check]] = {}
        for check in checks:
            anchors.setdefault(check.anchor, []).append(check)
        return anchors

    @cached_property
    def adds_all(self) -> bool:
        return is_whole_run(self.config, self.root) if self.forced is None else self.forced

    def pytest_report_header(self) -> str:
        if self.forced is False:
            return "gates: off (--no-gates)"
        gates = ", ".join(dict.fromkeys(check.gate for checks in self.checks.values() for check in checks))
        if not gates:
            return "gates: none ran, as the config has no table for one, such as [tool.gates.originality]"
        if self.adds_all:
            return f"gates: {gates}"
        named = (self.config.invocation_params.dir / argument.partition("::")[0] for argument in self.config.args)
        if any(self._anchor_at(path) for path in named):
            return "gates: only those named, as this is not a whole run (--gates adds the rest)"
        return f"gates: none ran, as this is not a whole run (--gates adds {gates})"

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> GateFile | None:
        """Serve the node ids on the command line."""
        if self.forced is False or not parent.session.isinitpath(file_path):
            return None
        anchor = self._anchor_at(file_path)
        if anchor is None:
            return None
        self.served.add(anchor)
        return self._collector(parent, anchor, file_path)

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        """Items added here, and not later, obey -m, -k, --lf and --deselect."""
        report = yield
        if isinstance(collector, pytest.Session) and report.passed and self.adds_all:
            if self.served:
                report.result[:] = [node for node in report.result if not node.getparent(GateFile)]
            report.result += [self._collector(collector, anchor, anchor) for anchor in self.checks]
        return report

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        """An xdist worker sends the controller every plain attribute of a report."""
        report = yield
        if isinstance(item, GateItem) and report.when == "call" and item.verdict is not None:
            vars(report)["gate_warnings"] = warning_lines(item.verdict.remarks)
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if lines := getattr(report, "gate_warnings", None):
            self.warnings[report.nodeid] = lines

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self.warnings:
            terminalreporter.section("gate warnings", yellow=True)
        for nodeid in sorted(self.warnings):
            for line in self.warnings[nodeid]:
                terminalreporter.line(line)

    def _anchor_at(self, path: Path) -> Path | None:
        if path.suffix == ".py":
            return None
        return next((anchor for anchor in self.checks if anchor.resolve() == path.resolve()), None)

    def _collector(self, parent: pytest.Collector, anchor: Path, path: Path) -> GateFile:
        nodeid = relative(anchor, self.config.rootpath)
        return GateFile.from_parent(parent, path=path, nodeid=nodeid, checks=self.checks[anchor])
