"""`--gates-report=FORMAT:PATH`. Under xdist the controller writes what the workers send it."""

import json
from pathlib import Path
from typing import Any

import pytest

from pytest_gates.core.config.loading import Config
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.files.output import guard_output, is_stream, write_output
from pytest_gates.core.files.reading import FILES_READ
from pytest_gates.core.verdict import Place, Remark, Verdict, unchecked
from pytest_gates.plugin.fixtures import project_settings
from pytest_gates.plugin.required import RequiredGates
from pytest_gates.report.formats import FORMATS, render


class GateReports:
    def __init__(self, config: pytest.Config, required: RequiredGates) -> None:
        self.config = config
        self.required = required
        self.gates = required.gates
        self.folder = config.invocation_params.dir
        FILES_READ.clear()  # Of an earlier session in this process.
        self.requests = [_parse_request(request, self.folder) for request in self.gates.requests]
        self.written: list[str] = []
        self.errors: list[str] = []

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if hasattr(self.config, "workerinput") or self.config.getoption("collectonly"):
            return
        for name, path in self.requests:
            try:
                self._write(name, path)
            except GatesError as error:
                self.errors.append(str(error))
                session.exitstatus = session.exitstatus or pytest.ExitCode.USAGE_ERROR

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        for path in self.written:
            terminalreporter.line(f"gates: wrote {path}")
        for error in self.errors:
            terminalreporter.line(f"ERROR: no gates report: {error}", red=True)

    def _write(self, name: str, path: str) -> None:
        # In the order of the config, since plugins may shuffle the items.
        sent = self.gates.verdicts_as_json
        ids = dict.fromkeys(map(self.gates.id_of, self.gates.checks))
        verdicts = [_verdict(json.loads(sent[gate])) for gate in ids if gate in sent]
        problems = tuple(map(Problem, self.required.problems()))
        if problems:
            verdicts.append(unchecked("gates", problems))
        text = render(name, verdicts, self._settings())
        guard_output(path, self.folder, inputs=[check.anchor for check in self.gates.checks])
        terminal = self.config.pluginmanager.get_plugin("terminalreporter")
        is_file = not is_stream(path, self.folder)
        if terminal and not is_file:
            # GitHub reads an annotation only at the start of a line.
            terminal.line("")
            terminal.flush()
        write_output(path, text, self.folder)
        if is_file:
            self.written.append(path)

    def _settings(self) -> Config:
        if self.gates.is_monorepo:
            return Config(self.folder)
        try:
            return project_settings(self.config)
        except GatesError:  # The broken config is among the verdicts.
            return Config(self.config.rootpath)


def _parse_request(request: str, folder: Path) -> tuple[str, str]:
    name, _, path = request.partition(":")
    if name.lower() not in FORMATS or not path:
        expected = f"FORMAT:PATH, with one of {', '.join(FORMATS)}"
        raise pytest.UsageError(f"--gates-report is {request!r}: expected {expected}")
    try:
        guard_output(path, folder)
    except GatesError as error:
        raise pytest.UsageError(f"--gates-report: {error}") from None
    return name.lower(), path


def _verdict(sent: dict[str, Any]) -> Verdict:
    sent["remarks"] = tuple(map(_remark, sent["remarks"]))
    return Verdict(**sent)


def _remark(sent: dict[str, Any]) -> Remark:
    sent["places"] = [Place(**place) for place in sent["places"]]
    sent["original"] = sent["original"] and Place(**sent["original"])
    for name, value in sent.items():
        if isinstance(value, list):
            sent[name] = tuple(value)
    return Remark(**sent)
