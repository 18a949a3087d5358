"""Recording what a turn starts from, so that none of it is held against the agent."""

import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from zlib import crc32

from pytest_gates.code.scan.commits import Commits
from pytest_gates.code.scan.monorepo import projects_below
from pytest_gates.code.scan.tree import Tree
from pytest_gates.core.config.finding import find_config
from pytest_gates.core.config.loading import Config, read_config
from pytest_gates.core.errors import GatesError
from pytest_gates.core.git.objects import GitObjects
from pytest_gates.core.git.snapshot import head_of, snapshot
from pytest_gates.tools.hook.debt import Debt, Survey
from pytest_gates.tools.hook.store import Store, Turn


def config_files(here: Path) -> list[Path]:
    """That of the project around `here`, or else those below it."""
    file = find_config(here)
    return [file] if file else projects_below(here)


def begin(store: Store, here: Path, before_edit: Mapping[Path, bytes] = {}) -> Turn:
    """A turn that starts now. If an edit has been made already, `before_edit` has its files."""
    turn = Turn(str(here), int(time.time()))
    if store.git_folder:
        turn.head = head_of(store.top)
        # In the midst of a merge git may refuse. The findings can be recorded all the same.
        with suppress(GatesError):
            turn.base = snapshot(store.top, store.git_folder, before_edit)
    for file in config_files(here):
        # A broken config is reported when there is something to check.
        with suppress(GatesError):
            config = read_config(file)
            turn.debts[str(config.root)] = _debt_now(config, before_edit)
            turn.rules |= checksums([file, config.root / config.allowlist])
    store.drop_old_sessions()
    return turn


def begin_at_head(store: Store, here: Path) -> Turn:
    """For a turn of which only the end is seen: all that is uncommitted counts as its own."""
    head = head_of(store.top) if store.git_folder else ""
    if not head:
        return begin(store, here)
    # A second on, so that the last commit is surely older than the turn.
    return Turn(str(here), int(time.time()) + 1, base=head, head=head)


def debt_of(turn: Turn, store: Store, config: Config) -> Debt:
    """For a project that the turn did not begin in, it is worked out when first needed."""
    root = str(config.root)
    if root not in turn.debts:
        turn.debts[root] = debt_at(turn.base, store, config) if turn.base else Survey(config).debt()
    return turn.debts[root]


def debt_at(commit: str, store: Store, config: Config) -> Debt:
    with GitObjects(store.top) as objects:
        return Survey(config, Commits(objects, store.top).tree(commit, config.root)).debt()


def checksums(files: Iterable[Path]) -> dict[str, int]:
    return {str(file): crc32(file.read_bytes()) if file.is_file() else 0 for file in files}


def _debt_now(config: Config, before_edit: Mapping[Path, bytes]) -> Debt:
    inside = [file for file in before_edit if file.is_relative_to(config.root)]
    texts = {config.label(file): before_edit[file] for file in inside}
    return Survey(config, Tree(config.root, texts)).debt()
