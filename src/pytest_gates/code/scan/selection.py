"""Which code a run scans, and which part of that it reports on."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from pytest_gates.code.scan.discovery import is_within
from pytest_gates.code.scan.tree import Tree
from pytest_gates.core.config.loading import Config


class Selection(NamedTuple):
    """`roots` are scanned. `focus` and `changed`, where given, narrow the report.

    `since` is the git ref from which `changed` counts. `newly_failing` are reported as well: they
    fail by a change to the config, the allowlist or an ignore file.
    """

    roots: tuple[str, ...]
    is_whole_tree: bool
    focus: tuple[str, ...]
    changed: Container[str] | None = None
    since: str | None = None
    newly_failing: frozenset[str] = frozenset()

    def reports(self, path: str) -> bool:
        is_touched = self.changed is None or path in self.newly_failing or path in self.changed
        return is_touched and self._is_in_focus(path)

    def leaves_out(self, paths: Sequence[str]) -> bool:
        """Whether a finding in these files goes unreported only because none of them changed."""
        return any(map(self._is_in_focus, paths)) and not any(map(self.reports, paths))

    def covers(self, path: str) -> bool:
        """Whether the scan looked where `path` would be."""
        return self.is_whole_tree or any(is_within(path, root) for root in self.roots)

    def _is_in_focus(self, path: str) -> bool:
        return not self.focus or any(is_within(path, folder) for folder in self.focus)


def select(tree: Tree, config: Config, paths: Sequence[str] = ()) -> Selection:
    """The selection for the paths that a user named.

    Where a config file says what to scan, `paths` only choose what is reported. Without one, they
    are what is scanned.
    """
    focus = tuple(map(config.label, paths))
    is_whole_tree = config.file is not None or not paths
    roots = tree.roots(config) if is_whole_tree else ()
    return Selection(tuple(dict.fromkeys(roots + focus)), is_whole_tree, focus)
