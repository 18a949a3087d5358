"""The checks that a project's config turns on."""

from collections.abc import Collection, Sequence
from pathlib import Path

from pytest_gates.code.checks import code_check
from pytest_gates.code.run import Run
from pytest_gates.core.checks import Check
from pytest_gates.core.errors import GatesError
from pytest_gates.core.words import suggest


class Project:
    """All of a project's gates, around the run that its code gates share.

    `loaded` are the modules that pytest has imported, which may add to the registry.
    """

    def __init__(self, code: Run, loaded: Sequence[object] = ()) -> None:
        self.config = code.config
        self._code = code
        self._loaded = loaded

    @property
    def gates(self) -> list[str]:
        """The configured gates that run by themselves, with no test to call them."""
        known = (*self._code.gates, "registry", "spec", "traces")
        return [gate for gate in known if gate in self.config.tables]

    @property
    def anchor(self) -> Path:
        return self.config.file or self.config.root / "pyproject.toml"

    def select(self, names: Sequence[str]) -> list[Check]:
        """The checks of the named gates, or of all. To check nothing is an error."""
        if not self.gates:
            raise GatesError(
                "no gate is configured here; run `gates init`, or add [tool.gates.originality]"
            )
        if not names:
            return self.checks(self.gates)
        # Only the registry imports the project's code, so asking for the others must not load it.
        others = [gate for gate in self.gates if gate != "registry"]
        needed = others if set(names) <= {"code", *others} else self.gates
        return _named(self.checks(needed), names, self._code.gates)

    def checks(self, gates: Sequence[str]) -> list[Check]:
        return [check for gate in gates for check in self._checks_of(gate)]

    def _checks_of(self, gate: str) -> list[Check]:
        if gate == "registry":
            from pytest_gates.registry.checks import registry_checks

            return registry_checks(self.config, self._loaded)
        if gate == "spec":
            from pytest_gates.spec.checks import spec_checks

            return spec_checks(self.config)
        if gate == "traces":
            from pytest_gates.loop.traces.checks import trace_checks

            return trace_checks(self.config, self._loaded)
        return [code_check(self._code, gate, self.anchor)]


def _named(checks: list[Check], names: Sequence[str], code_gates: Collection[str]) -> list[Check]:
    """A name is a gate of the config, `code` for every code gate, or else an id in the registry."""
    gates = {check.gate for check in checks}
    by_name: dict[str, list[Check]] = {}
    for check in checks:
        by_name.setdefault(check.gate, []).append(check)
        alias = "code" if check.gate in code_gates else check.names[0]
        if alias not in gates:
            by_name.setdefault(alias, []).append(check)
    chosen: list[Check] = []
    for name in names:
        chosen += by_name.get(name) or _unknown(name, by_name)
    return list(dict.fromkeys(chosen))


def _unknown(name: str, by_name: dict[str, list[Check]]) -> list[Check]:
    """A registry that did not load may well hold the name, and its error is the one to show."""
    unloaded = [check for check in by_name.get("registry", ()) if check.names == ("registry",)]
    if unloaded:
        return unloaded
    raise GatesError(f"no gate named '{name}' is configured; {suggest(name, sorted(by_name))}")
