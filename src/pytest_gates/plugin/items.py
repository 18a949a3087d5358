"""Checks as pytest items, under a collector for the file that their ids name."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from pytest_gates.core.checks import Check
from pytest_gates.core.verdict import Verdict
from pytest_gates.core.words import printable
from pytest_gates.report.terminal import failure_text


# What a gate's item shows to plugins that ask for its test function.
def gate() -> None:
    """A check from pytest-gates."""


class GateItem(pytest.Item):
    """One check as a test. A `pytest.Function` would run the user's autouse fixtures."""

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
        verdict = self.check.run()
        self.verdict = verdict
        if verdict.status == "skipped":
            pytest.skip(printable(verdict.summary))
        if not verdict.passed:
            pytest.fail(failure_text(verdict, self._limit_verdicts(verdict)), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, "::".join(self.check.names)

    def _limit_verdicts(self, own: Verdict) -> list[Verdict]:
        """If a function is over this gate's limit, the verdicts of all such gates in the run.

        They are worked out here, since their tests may run later or on another xdist worker.
        """
        if not any(remark.excess for remark in own.remarks):
            return []
        verdicts = []
        for item in self.session.items:
            if not isinstance(item, GateItem) or item.check.anchor != self.check.anchor:
                continue
            if item.check.limits_functions:
                verdicts.append(item.check.run() if item.verdict is None else item.verdict)
        return verdicts


class GateGroup(pytest.Collector):
    """The checks whose ids start alike, such as the clauses of one contract."""

    # How many of their names the checks share.
    depth = 1

    def __init__(self, *, checks: list[Check], **arguments: Any) -> None:
        super().__init__(**arguments)
        self.checks = checks

    def collect(self) -> Iterator[pytest.Item | pytest.Collector]:
        by_name: dict[str, list[Check]] = {}
        for check in self.checks:
            by_name.setdefault(check.names[self.depth], []).append(check)
        for name, checks in by_name.items():
            if len(checks[0].names) == self.depth + 1:
                yield GateItem.from_parent(self, name=name, check=checks[0])
            else:
                yield GateGroup.from_parent(self, name=name, checks=checks)


class GateFile(GateGroup, pytest.File):
    """The checks whose ids start with one file, such as pyproject.toml."""

    depth = 0
