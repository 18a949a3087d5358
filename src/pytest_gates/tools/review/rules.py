"""Judging code by one side's config and allowlist."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from pytest_gates.code.allowlist.entries import Allowlist
from pytest_gates.code.gate import Findings
from pytest_gates.code.gates import code_gates
from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.scan.cache import Cache
from pytest_gates.code.scan.index import Scan
from pytest_gates.code.scan.scanner import Scanner
from pytest_gates.code.scan.selection import Selection
from pytest_gates.code.scan.tree import Tree
from pytest_gates.core.config.loading import Config
from pytest_gates.core.errors import GatesError
from pytest_gates.tools.allowlist.new_failures import Failures


class Judged:
    """A scan under its own config and an allowlist. Each gate searches when it is first asked."""

    def __init__(self, scan: Scan, allowlist: Allowlist) -> None:
        self.scan = scan
        self.allowlist = allowlist
        self.gates = code_gates(scan.config)
        self._findings: dict[str, Findings] = {}

    @cached_property
    def gates_on(self) -> list[str]:
        return gates_on(self.scan.config)

    @cached_property
    def paths(self) -> set[str]:
        """The files in which a finding fails."""
        return {path for path in self.scan.files if not self.scan.advises_only(path)}

    @cached_property
    def functions(self) -> dict[str, Unit]:
        """The functions of those files, by id."""
        return {unit.id: unit for unit in self.scan.functions if unit.path in self.paths}

    def findings(self, gate: str) -> Findings:
        if gate not in self._findings:
            self._findings[gate] = self.gates[gate].find(self.scan, self.allowlist)
        return self._findings[gate]

    def failures(self, gate: str) -> Failures:
        """None, if the gate is off or only warns."""
        if gate not in self.gates_on or self.gates[gate].options.level != "fail":
            return []
        return self.gates[gate].failures(self.findings(gate))


def gates_on(config: Config) -> list[str]:
    return [name for name in code_gates(config) if name in config.tables]


def scan_tree(config: Config, tree: Tree, scanner: Scanner, cache: Cache) -> Scan:
    """A scan of the config's paths. If there is nothing to scan, its `problems` say so."""
    selection = Selection(config.paths, is_whole_tree=True, focus=(), changed=None)
    try:
        return scanner.scan(config, selection, tree, cache)
    except GatesError as error:
        return Scan(config, selection, tree, Cache(None), {}, list(error.problems))


def units_in(
    paths: Iterable[str], config: Config, tree: Tree, scanner: Scanner
) -> dict[str, list[Unit]]:
    """The units of those of the files that are Python, whatever would keep them out of a scan."""
    present = tuple(path for path in paths if tree.disk.is_file(tree.root / path))
    if not present:
        return {}
    # Past the cache, from which so few files would push the others out.
    return scan_tree(replace(config, paths=present), tree, scanner, Cache(None)).files


def with_full_ids(allowlist: Allowlist, scan: Scan) -> Allowlist:
    """Bare names as the ids that they meant in `scan`, so that a later namesake is no error."""

    def full_id(name: str) -> str:
        if "::" in name or "*" in name:
            return name
        matches = scan.with_lambdas.find(name)
        return matches[0].id if matches else f"?::{name}"

    entries = [
        replace(entry, functions=tuple(map(full_id, entry.functions)))
        for entry in allowlist.entries
    ]
    return allowlist._replace(entries=tuple(entries))
