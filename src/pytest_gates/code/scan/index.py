"""A scan: the units of a project at one moment, and the ways to look one up."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from pytest_gates.code.parse.unit import IS_FUNCTION, IS_LAMBDA, Unit
from pytest_gates.code.scan.cache import Cache
from pytest_gates.code.scan.kinds import NOTEBOOK_SUFFIX
from pytest_gates.code.scan.selection import Selection
from pytest_gates.code.scan.tree import Tree
from pytest_gates.core.config.loading import Config
from pytest_gates.core.errors import Problem
from pytest_gates.core.words import composed


@dataclass(frozen=True, eq=False)
class Scan:
    """`files` has the units of each file that was checked.

    `problems` names those that could not be, and `warnings` those of them that only advise.
    `skipped` has the kind of each file or folder that was left out by default.
    The lambdas that are in no function are in `files`, but only `with_lambdas` lists or finds them.
    """

    config: Config
    selection: Selection
    tree: Tree
    cache: Cache
    files: dict[str, list[Unit]]
    problems: list[Problem]
    warnings: list[Problem] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    # The most processes that a search of it may use.
    jobs: int | None = None
    hidden_traits: int = IS_LAMBDA
    # From the overrides of the gate that looks: files that only warn, or have a higher `min-nodes`.
    only_warning: frozenset[str] = frozenset()
    min_nodes: Mapping[str, int] = field(default_factory=dict)

    @cached_property
    def with_lambdas(self) -> "Scan":
        """The same scan, in which lambdas count among the functions."""
        return replace(self, hidden_traits=0) if self.hidden_traits else self

    @cached_property
    def units(self) -> list[Unit]:
        hidden = self.hidden_traits
        return [unit for units in self.files.values() for unit in units if not unit.traits & hidden]

    @cached_property
    def functions(self) -> list[Unit]:
        return [unit for unit in self.units if unit.traits & (IS_FUNCTION | IS_LAMBDA)]

    @cached_property
    def by_id(self) -> dict[str, Unit]:
        return {composed(f"{unit.path}::{unit.name}"): unit for unit in self.units}

    @cached_property
    def by_name(self) -> dict[str, list[Unit]]:
        index: dict[str, list[Unit]] = {}
        for unit in self.units:
            index.setdefault(unit.qualified_name, []).append(unit)
        return index

    def only(self, paths: Container[str]) -> "Scan":
        """The same scan, of just these files."""
        files = {path: units for path, units in self.files.items() if path in paths}
        return replace(self, files=files)

    def advises_only(self, path: str) -> bool:
        """Whether what is found in a file may not fail, as in a script outside `include`."""
        if path in self.only_warning:
            return True
        if path.endswith(".py"):
            return False
        if path.endswith(NOTEBOOK_SUFFIX):
            return "notebooks" not in self.config.include
        # A script that is named counts as any module does.
        return "scripts" not in self.config.include and path not in self.selection.roots

    def find(self, name: str) -> list[Unit]:
        """The functions that an id or a bare qualified name could mean."""
        if "::" in name:
            return self._with_id(composed(name))
        qualified, has_number, _ = name.partition("#")
        namesakes = self.by_name.get(qualified, [])
        matches = [unit for unit in namesakes if not has_number or unit.name == name]
        # A namesake in a file that only advises must not make an entry ambiguous.
        return [unit for unit in matches if not self.advises_only(unit.path)] or matches

    @cached_property
    def _files_by_composed_path(self) -> dict[str, list[Unit]]:
        files: dict[str, list[Unit]] = {}
        for path, units in self.files.items():
            files.setdefault(composed(path), []).extend(units)
        return files

    def _with_id(self, unit_id: str) -> list[Unit]:
        """As `by_id`, but an allowlist names few files, and only those are indexed."""
        path, _, name = unit_id.rpartition("::")
        if path not in self._names_in:
            units = self._files_by_composed_path.get(path, ())
            shown = (unit for unit in units if not unit.traits & self.hidden_traits)
            self._names_in[path] = {composed(unit.name): unit for unit in shown}
        unit = self._names_in[path].get(name)
        return [unit] if unit else []

    @cached_property
    def _names_in(self) -> dict[str, dict[str, Unit]]:
        return {}
