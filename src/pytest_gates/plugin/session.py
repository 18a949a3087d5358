"""The hooks of a project that has gates: adding the items, the header and the summary."""

from collections.abc import Generator, Iterable
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import pytest

from pytest_gates.code.rules import Rules
from pytest_gates.code.run import check as check_code
from pytest_gates.code.scan.tree import Tree
from pytest_gates.core.checks import Check, broken
from pytest_gates.core.config.loading import Config, read_config, relative
from pytest_gates.core.errors import GatesError
from pytest_gates.core.words import printable
from pytest_gates.plugin.items import GateFile, GateItem
from pytest_gates.plugin.scope import is_whole_run
from pytest_gates.report.terminal import gap_lines
from pytest_gates.tools.check.project import Project

# What --gates runs in a project whose config turns no gate on.
_DEFAULT_GATES = ("originality",)


class GateSession:
    """Adds the checks of the projects whose config is in `files` to one pytest run."""

    def __init__(self, config: pytest.Config, files: list[Path]) -> None:
        self.config = config
        self.files = files
        # True with --gates, False with --no-gates, and None with neither.
        self.forced: bool | None = config.getoption("gates_enabled")
        self.warnings: dict[str, list[str]] = {}

    @cached_property
    def projects(self) -> dict[Path, list[Check]]:
        """The checks by project root. Nothing is analysed here: every xdist worker collects."""
        if not self.files:
            return {self.config.invocation_params.dir: self._checks_of(None)}
        return {file.parent: self._checks_of(file) for file in self.files}

    @cached_property
    def checks(self) -> dict[Path, list[Check]]:
        """The checks by the file that anchors their ids."""
        anchors: dict[Path, list[Check]] = {}
        for check in chain.from_iterable(self.projects.values()):
            anchors.setdefault(check.anchor, []).append(check)
        return anchors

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

    def pytest_report_header(self) -> str:
        """Say which gates run, or why none does."""
        if self.forced is False:
            return "gates: off (--no-gates)"
        if self.added:
            return f"gates: {_names(self.added)}"
        if not self.checks:
            return (
                "gates: none ran, as the config has no table for one, "
                "such as [tool.gates.originality]"
            )
        if self._is_any_named():
            return "gates: only those named, as this is not a whole run (--gates adds the rest)"
        left_out = _names(chain.from_iterable(self.checks.values()))
        return f"gates: none ran, as this is not a whole run (--gates adds {left_out})"

    def pytest_report_collectionfinish(self, items: list[pytest.Item]) -> list[str]:
        """Say if every gate was deselected, which `-m unit` in addopts would do unseen."""
        if self.added and not any(isinstance(item, GateItem) for item in items):
            return ["gates: none ran, as all were deselected (their marker is `gate`)"]
        return []

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> GateFile | None:
        """Serve the node ids on the command line."""
        if self.forced is False or not parent.session.isinitpath(file_path):
            return None
        anchor = self._anchor_at(file_path)
        return self._collector(parent, anchor, file_path) if anchor else None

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
        """Put what went unchecked on the report, whose attributes an xdist worker sends on."""
        report = yield
        if isinstance(item, GateItem) and report.when == "call" and item.verdict is not None:
            verdict = item.as_seen_from_top(item.verdict)
            lines = gap_lines(verdict.remarks)
            # pytest shows nothing else of a gate that passes.
            if verdict.passed and verdict.data.get("left_out"):
                lines = [*lines, printable(f"{verdict.gate}: {verdict.summary}")]
            vars(report)["gate_warnings"] = lines
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        lines = getattr(report, "gate_warnings", None)
        if lines:
            self.warnings[report.nodeid] = lines

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self.warnings:
            terminalreporter.section("gate warnings", yellow=True)
        for nodeid in sorted(self.warnings):
            for line in self.warnings[nodeid]:
                terminalreporter.line(line)

    def _checks_of(self, file: Path | None) -> list[Check]:
        try:
            loaded = list(self.config.pluginmanager.get_plugins())
            settings = (
                read_config(file, loaded) if file else Config(self.config.invocation_params.dir)
            )
            since = self.config.getoption("gates_changed_since")
            code = check_code(Tree(settings.root), Rules(settings), since=since)
            project = Project(code, loaded)
            if self.forced and not project.gates:
                return project.checks(_DEFAULT_GATES)
            return project.checks(project.gates)
        except GatesError as error:
            return [broken("config", file or self.config.rootpath, error.problems)]

    def _is_any_named(self) -> bool:
        """Whether the command line names a file that anchors checks, or a node id in one."""
        here = self.config.invocation_params.dir
        paths = [here / argument.partition("::")[0] for argument in self.config.args]
        return any(self._anchor_at(path) for path in paths)

    def _anchor_at(self, path: Path) -> Path | None:
        if path.suffix == ".py":  # Never an anchor, and by far the commonest file.
            return None
        for anchor in self.checks:
            if anchor.resolve() == path.resolve():
                return anchor
        return None

    def _collector(self, parent: pytest.Collector, anchor: Path, path: Path) -> GateFile:
        nodeid = relative(anchor, self.config.rootpath)
        checks = self.checks[anchor]
        folder = self._folder_of(checks[0])
        return GateFile.from_parent(parent, path=path, nodeid=nodeid, checks=checks, folder=folder)

    def _folder_of(self, check: Check) -> str:
        """The way to a check's project from where pytest started, if there are several."""
        if len(self.projects) == 1:
            return "."
        [root] = [root for root, checks in self.projects.items() if check in checks]
        return relative(root, self.config.invocation_params.dir)


def _anchor_of(node: pytest.Item | pytest.Collector) -> Path | None:
    file = node.getparent(GateFile)
    return file.checks[0].anchor if file else None


def _names(checks: Iterable[Check]) -> str:
    return ", ".join(dict.fromkeys(check.gate for check in checks))
