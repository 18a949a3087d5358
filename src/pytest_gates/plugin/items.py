"""Checks as pytest items, under a collector for the file that their ids name."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from pytest_gates.base.verdict import Verdict
from pytest_gates.report.terminal import failure_text
from pytest_gates.run.check import Check


def gate() -> None:
    """A check from pytest-gates."""


class GateItem(pytest.Item):
    """Not a `pytest.Function`, which would run the user's autouse fixtures."""

    # Other plugins and conftest files take these for granted on every item.
    cls = instance = None
    module = sys.modules[__name__]
    function = obj = staticmethod(gate)

    def __init__(self, *, check: Check, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.check = check
        self.verdict: Verdict | None = None
        self.fixturenames: list[str] = []
        self.funcargs: dict[str, object] = {}
        self.originalname = self.name
        self.add_marker("gate")
        if check.slow:
            self.add_marker("slow")

    def runtest(self) -> None:
        self.verdict = verdict = self.check.run()
        if verdict.status == "skipped":
            pytest.skip(verdict.summary)
        if not verdict.passed:
            pytest.fail(failure_text(verdict), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, "::".join(self.check.names)


class GateGroup(pytest.Collector):
    def __init__(self, *, checks: list[Check], **arguments: Any) -> None:
        super().__init__(**arguments)
        self.checks = checks

    def collect(self) -> Iterator[pytest.Item]:
        for check in self.checks:
            yield GateItem.from_parent(self, name=check.names[-1], check=check)


class GateFile(pytest.File):
    def __init__(self, *, checks: list[Check], **arguments: Any) -> None:
        super().__init__(**arguments)
        self.checks = checks

    def collect(self) -> Iterator[pytest.Item | pytest.Collector]:
        by_name: dict[str, list[Check]] = {}
        for check in self.checks:
            by_name.setdefault(check.names[0], []).append(check)
        for name, checks in by_name.items():
            if len(checks[0].names) == 1:
                yield GateItem.from_parent(self, name=name, check=checks[0])
            else:
                yield GateGroup.from_parent(self, name=name, checks=checks)
