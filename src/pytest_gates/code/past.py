"""A commit as the base of a check of the work tree."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path

from pytest_gates.code.allowlist.base import Base
from pytest_gates.code.allowlist.entries import Allowlist
from pytest_gates.code.gates import Gates
from pytest_gates.code.rules import past_allowlist
from pytest_gates.code.scan.index import Scan
from pytest_gates.code.scan.scanner import Scanner
from pytest_gates.code.scan.tree import Tree
from pytest_gates.core.config.finding import find_repository
from pytest_gates.core.config.loading import Config
from pytest_gates.core.errors import GatesError


def base_at(
    ref: str, config: Config, scanning: Callable[[], Scan], allowlist: Allowlist, gates: Gates
) -> Base | None:
    """None if nothing differs, or if git knows no such commit, as outside a repository."""
    top = find_repository(config.root)
    if top is None:
        return None

    # Most runs of the advisory report have no entry, and need none of this.
    from concurrent.futures import ThreadPoolExecutor

    from pytest_gates.core.git.queries import differing_files

    # Git looks at every file while we read them.
    with ThreadPoolExecutor(1) as background:
        differing = background.submit(differing_files, top, ref)
        scan = scanning()

    try:
        changed = {config.label(top / path) for path in differing.result()}
        if changed.isdisjoint(scan.files):
            return None
        entries = allowlist.entries
        if allowlist.label in changed:
            with _tree_at(ref, config.root) as tree:
                entries = past_allowlist(tree, config, gates).entries
    except GatesError:
        return None
    return Base(scan, partial(_changed_files_at, ref, scan, changed), entries, changed)


def _tree_at(ref: str, root: Path) -> AbstractContextManager[Tree]:
    from pytest_gates.code.scan.commits import tree_at
    from pytest_gates.core.git.queries import commit_of

    return tree_at(commit_of(root, ref), root)


def _changed_files_at(ref: str, scan: Scan, changed: set[str]) -> Scan:
    """A scan of the files that were edited or deleted, as the commit has them."""
    texts = {}
    with _tree_at(ref, scan.tree.root) as tree:
        for path in changed:
            is_code = path in scan.files or (path.endswith(".py") and scan.tree.is_deleted(path))
            if is_code and (content := tree.content(path)) is not None:
                texts[path] = content
    earlier = Scanner().rescan(scan, Tree(scan.tree.root, texts), texts.keys())
    added = changed - texts.keys()
    return earlier.only(earlier.files.keys() - added)
