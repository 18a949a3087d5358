"""What the hooks of one session hand on to each other, where git tracks none of it."""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from pytest_gates.code.compare import Debt, Snapshot
from pytest_gates.core.config.finding import find_config, repository_top
from pytest_gates.core.errors import GatesError
from pytest_gates.core.files.user_cache import own_name, user_cache
from pytest_gates.core.files.writing import replace_file
from pytest_gates.core.git.snapshot import git_folder

_FOLDER = "gates-sessions"


@dataclass
class Turn:
    """From a prompt until the agent is let go, however many prompts come between.

    `head` is the commit that was checked out when it began. By the top of each work tree, `starts`
    has a commit of its files as the turn found them and the commit checked out there, and
    `folders` has where the agent first stood in it. `began_with` is by project folder.
    `told` has the size of each finding that the agent heard of, by the files that it had edited.
    `rules` has a checksum of each config and allowlist, for use with no git.
    `asked` names the questions of the whole session.
    """

    began: int
    head: str = ""
    starts: dict[str, tuple[str, str]] = field(default_factory=dict)
    folders: dict[str, str] = field(default_factory=dict)
    rules: dict[str, int] = field(default_factory=dict)
    began_with: dict[str, Snapshot] = field(default_factory=dict)
    told: dict[str, dict[str, int]] = field(default_factory=dict)
    asked: list[str] = field(default_factory=list)
    tries: int = 0
    is_over: bool = False


class Store:
    """In git's own folder, which `git clean` spares and all work trees share.

    With no git, it is in the user's cache.
    """

    def __init__(self, here: Path, session: str) -> None:
        self.top = repository_top(here, here)
        self.has_git = (self.top / ".git").exists()
        if self.has_git:
            folder = git_folder(self.top, shared=True)
            self.file = folder / _FOLDER / f"{own_name('session', session)}.json"
            return
        config = find_config(here)
        # The agent may have gone down from the folder in which the session began.
        in_use = (top for top in (here, *here.parents) if _cached_file(top, session).exists())
        self.top = next(in_use, config.parent if config else here)
        self.file = _cached_file(self.top, session)

    def load(self) -> Turn | None:
        """None also for a file that is damaged or has other fields: it is only a cache."""
        with suppress(OSError, ValueError, TypeError, LookupError):
            turn = Turn(**json.loads(self.file.read_bytes()))
            for root, (keys, debts, unread, stored, _) in turn.began_with.items():
                owed = [
                    Debt(gate, level, tuple(ids), size, key)
                    for gate, level, ids, size, key in debts
                ]
                turn.began_with[root] = Snapshot(keys, owed, unread, stored)
            return turn
        return None

    def save(self, turn: Turn) -> None:
        self.make_folder()
        replace_file(self.file, [json.dumps(vars(turn)).encode()], durable=False)

    def make_folder(self) -> None:
        self.file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)


def _cached_file(top: Path, session: str) -> Path:
    shared = user_cache()
    if not shared:
        raise GatesError("outside git, the hook needs a cache folder; set XDG_CACHE_HOME")
    return shared / _FOLDER / f"{own_name('session', session, str(top))}.json"
