"""The scans of one commit after another, each made from the one before."""

import posixpath
from collections.abc import Sequence
from dataclasses import replace

from pytest_gates.code.scan.cache import MemoryCache
from pytest_gates.code.scan.commits import Commits, CommitTree
from pytest_gates.code.scan.discovery import is_within
from pytest_gates.code.scan.index import Scan
from pytest_gates.code.scan.kinds import MODULE_SUFFIXES, NOTEBOOK_SUFFIX
from pytest_gates.code.scan.scanner import Scanner
from pytest_gates.code.scan.selection import Selection
from pytest_gates.code.scan.tree import Tree
from pytest_gates.core.config.loading import Config
from pytest_gates.core.errors import GatesError, Problem

# Files that are no code, but have a say in which files are.
_RULE_FILES = (".gitignore", ".gitattributes", "pyvenv.cfg", "pyproject.toml", "__init__.py")


class Scans:
    """Steps through commits. `scan` is that of the last one that changed the code."""

    def __init__(self, config: Config, commits: Commits, scanner: Scanner) -> None:
        self._config = config
        self._commits = commits
        self._scanner = scanner
        self._tree: CommitTree | None = None
        # The content of each file that was checked, or could not be.
        self._object_ids: dict[str, str | None] = {}
        self._has_links = False
        nothing = Selection((), is_whole_tree=True, focus=(), changed=None)
        self.scan = Scan(config, nothing, Tree(config.root), MemoryCache(), {}, [])

    def require_paths(self, commit_ids: Sequence[str]) -> None:
        """Raise GatesError for a path to scan that none of the commits has, as a misspelt one."""
        missing = list(map(self._config.label, self._config.paths))
        for commit_id in reversed(commit_ids):
            if not missing:
                return
            tree = self._commits.tree(commit_id, self._config.root)
            missing = [path for path in missing if not tree.object_id(path)]
        if missing:
            message = "no such file or folder in any commit of the range"
            raise GatesError(*(Problem(message, path) for path in missing))

    def advance(self, commit_id: str) -> bool:
        """Go to a commit, and say whether it touched the code that is scanned."""
        previous = self._tree
        tree = self._tree = self._commits.tree(commit_id, self._config.root)
        roots = self._roots(tree)
        is_same_tree = previous is not None and roots == self.scan.selection.roots
        if previous and is_same_tree and not self._may_differ(previous, tree):
            return False
        scan = self._rescan(tree, roots)
        unchecked = [problem.path for problem in scan.problems + scan.warnings if problem.path]
        object_ids = {path: tree.object_id(path) for path in [*scan.files, *unchecked]}
        is_touched = object_ids != self._object_ids or previous is None
        self.scan, self._object_ids = scan, object_ids
        self._has_links = tree.disk.has_followed_a_link
        return is_touched

    def _roots(self, tree: CommitTree) -> tuple[str, ...]:
        """Today's paths, but for those that the commit does not have yet."""
        config = self._config
        if not config.paths:
            return ("src",) if tree.disk.is_folder(config.root / "src") else (".",)
        paths = tuple(dict.fromkeys(map(config.label, config.paths)))
        return tuple(path for path in paths if tree.object_id(path)) or paths

    def _may_differ(self, old: CommitTree, new: CommitTree) -> bool:
        """A quick look at the names of the changed files, which spares most commits a walk."""
        changes = self._commits.objects.changes(old.disk.top_entry, new.disk.top_entry)
        if self._has_links:
            return bool(changes)
        top = self._commits.top
        return any(self._bears_on_scan(self._config.label(top / path)) for path in changes)

    def _bears_on_scan(self, path: str) -> bool:
        name = posixpath.basename(path)
        if name in _RULE_FILES or path in self._object_ids:
            return True
        may_be_code = "." not in name or name.endswith((*MODULE_SUFFIXES, NOTEBOOK_SUFFIX))
        return may_be_code and any(is_within(path, root) for root in self.scan.selection.roots)

    def _rescan(self, tree: CommitTree, roots: tuple[str, ...]) -> Scan:
        known = self._object_ids
        changed = {path for path in known if tree.object_id(path) != known[path]}
        base = replace(self.scan, selection=self.scan.selection._replace(roots=roots))
        try:
            return self._scanner.rescan(base, tree, changed)
        except GatesError as error:
            # The commit lacks the paths, or has no code in them.
            problems = list(error.problems)
            return replace(base, tree=tree, files={}, problems=problems, warnings=[])
