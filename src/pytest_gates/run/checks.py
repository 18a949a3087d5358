"""The checks that a project's config turns on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_gates.base.config import Config
from pytest_gates.base.errors import GatesError, Problem
from pytest_gates.base.verdict import Remark, Verdict
from pytest_gates.base.words import suggest

if TYPE_CHECKING:
    from pytest_gates.code.codebase import Codebase

CODE_GATES = ("originality", "complexity")


@dataclass(frozen=True)
class Check:
    """One test item: `names` follow the path of `anchor` in its id. Nothing runs until `run`."""

    gate: str
    anchor: Path
    names: tuple[str, ...]
    work: Callable[[], Verdict]
    slow: bool = False

    @property
    def answers_to(self) -> tuple[str, ...]:
        """The names that select it in `gates check`."""
        return (self.gate, "code") if self.gate in CODE_GATES else (self.gate, self.names[0])

    def run(self) -> Verdict:
        return guarded(self.gate, self.work)


def guarded(gate: str, work: Callable[[], Verdict]) -> Verdict:
    """A gate that cannot check, or that crashes, gives a verdict that says so."""
    try:
        return work()
    except GatesError as error:
        return Verdict.of_problems(gate, error.problems)
    except Exception as error:
        import traceback

        trace = tuple("".join(traceback.format_exception(error, limit=-8)).splitlines())
        return Verdict(gate, "could not check", (Remark("error", "crash", f"the gate crashed: {error!r}", (), trace),))


def broken(gate: str, anchor: Path, problems: tuple[Problem, ...]) -> Check:
    """Stands in for the checks that could not be listed."""
    return Check(gate, anchor, (gate,), partial(Verdict.of_problems, gate, problems))


class Project:
    """A config, and the scan that its code gates share."""

    def __init__(self, config: Config, code: "Codebase | None" = None) -> None:
        self.config = config
        self._code = code

    @property
    def gates(self) -> list[str]:
        return [gate for gate in CODE_GATES if gate in self.config.tables]

    @cached_property
    def code(self) -> "Codebase":
        from pytest_gates.code.codebase import Codebase

        return self._code or Codebase(self.config)

    def select(self, names: Sequence[str]) -> list[Check]:
        """The checks of the named gates, or of all. To check nothing is an error."""
        if not self.gates:
            raise GatesError("no gate is configured here; run `gates init`, or add [tool.gates.originality]")
        checks = self.checks(self.gates)
        known = dict.fromkeys(name for check in checks for name in check.answers_to)
        for name in names:
            if name not in known:
                raise GatesError(f"no gate named '{name}' is configured; {suggest(name, known)}")
        return [check for check in checks if not names or set(names) & set(check.answers_to)]

    def checks(self, gates: list[str]) -> list[Check]:
        anchor = self.config.file or self.config.root / "pyproject.toml"
        return [Check(gate, anchor, (gate,), partial(self._check_code, gate)) for gate in gates]

    def _check_code(self, gate: str) -> Verdict:
        from pytest_gates.code.complexity import check_complexity
        from pytest_gates.code.originality_gate import check_originality

        return check_originality(self.code) if gate == "originality" else check_complexity(self.code)
