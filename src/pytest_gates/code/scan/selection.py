"""Which code a run scans, and which part of that it reports on."""

from collections.abc import Container, Sequence
from pathlib import Path
from typing import NamedTuple

from pytest_gates.code.scan.discovery import is_within
from pytest_gates.core.config.loading import Config


class Selection(NamedTuple):
    """`roots` are scanned. `focus` and `changed`, where given, narrow the report.

    `since` is the git ref from which `changed` counts. `newly_failing` are reported as well: they
    fail by a change to the config, the allowlist or an ignore file. With `finds_only_focus`, a gate
    may leave out of its findings all that would not be reported.
    """

    roots: tuple[str, ...]
    is_whole_tree: bool
    focus: tuple[str, ...]
    changed: Container[str] | None
    since: str | None = None
    newly_failing: frozenset[str] = frozenset()
    finds_only_focus: bool = False

    def reports(self, path: str) -> bool:
        is_touched = self.changed is None or path in self.newly_failing or path in self.changed
        return is_touched and self._is_in_focus(path)

    def leaves_out(self, paths: Sequence[str]) -> bool:
        """Whether a finding in these files goes unreported only because none of them changed."""
        return any(map(self._is_in_focus, paths)) and not any(map(self.reports, paths))

    def changed_since(self, ref: str | None, root: Path) -> "Selection":
        """The selection that reports only on files changed since `ref`, if one is given."""
        if ref is None:
            return self
        from pytest_gates.core.git.changes import ChangedFiles

        return self._replace(changed=ChangedFiles(root, ref), since=ref)

    def covers(self, path: str) -> bool:
        """Whether the scan looked where `path` would be."""
        return self.is_whole_tree or any(is_within(path, root) for root in self.roots)

    def _is_in_focus(self, path: str) -> bool:
        return not self.focus or any(is_within(path, folder) for folder in self.focus)


def select(
    config: Config, paths: Sequence[str] = (), changed: frozenset[str] | None = None
) -> Selection:
    """The selection for the paths that a user named.

    Where a config file gives the tree, `paths` only choose what is reported. Without one, they
    are the tree.
    """
    focus = tuple(map(config.label, paths))
    is_whole_tree = config.file is not None or not paths
    tree = tuple(map(config.label, config.tree)) if is_whole_tree else ()
    return Selection(tuple(dict.fromkeys(tree + focus)), is_whole_tree, focus, changed)
