"""What the hooks of one session hand on to each other, where git tracks none of it."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pytest_gates.code.compare import Debt, Snapshot
from pytest_gates.code.identity import Identity
from pytest_gates.core.config.finding import find_config, repository_top
from pytest_gates.core.errors import GatesError
from pytest_gates.core.files.user_cache import own_name, prune, user_cache
from pytest_gates.core.files.writing import replace_file
from pytest_gates.core.git.queries import git_answer

_VERSION = 2
_FOLDER = "gates-sessions"
_KEPT_DAYS = 7


@dataclass
class Turn:
    """From a prompt to the agent's last word. `began_with` and `told` are by project folder.

    `base` is a commit of the work tree as the turn found it, and `head` the one checked out then.
    With no git, `rules` has a checksum of each config and allowlist instead.
    `asked` names the questions of the whole session.
    """

    folder: str
    began: int
    base: str = ""
    head: str = ""
    rules: dict[str, int] = field(default_factory=dict)
    began_with: dict[str, Snapshot] = field(default_factory=dict)
    told: dict[str, list[Debt]] = field(default_factory=dict)
    asked: list[str] = field(default_factory=list)
    tries: int = 0
    is_over: bool = False

    def take_over(self, interrupted: "Turn") -> None:
        """The failures that the agent was told of stay its own when the user breaks in."""
        for root, snapshot in self.began_with.items():
            own = [debt for debt in interrupted.told.get(root, ()) if debt.fails]
            debts = [debt for debt in snapshot.debts if debt not in own]
            self.began_with[root] = snapshot._replace(debts=debts)


class Store:
    """In git's own folder, which `git clean` spares. With no git, in the user's cache."""

    def __init__(self, here: Path, session: str) -> None:
        self.top = repository_top(here, here)
        self.git_folder = _git_folder(self.top)
        if self.git_folder:
            self.file = self.git_folder / _FOLDER / f"{own_name('session', session)}.json"
            return
        config = find_config(here)
        # The agent may have gone down from the folder in which the session began.
        in_use = (top for top in (here, *here.parents) if _cached_file(top, session).exists())
        self.top = next(in_use, config.parent if config else here)
        self.file = _cached_file(self.top, session)

    def load(self) -> Turn | None:
        """None also for a file that is damaged or of another version: it is only a cache."""
        with suppress(OSError, ValueError, TypeError, LookupError):
            stored = json.loads(self.file.read_bytes())
            turn = Turn(**stored["turn"])
            for root, (functions, debts, unread, _) in turn.began_with.items():
                identities = {name: Identity(*code) for name, code in functions.items()}
                turn.began_with[root] = Snapshot(identities, list(map(_stored, debts)), unread)
            turn.told = {root: list(map(_stored, debts)) for root, debts in turn.told.items()}
            return turn if stored["version"] == _VERSION else None
        return None

    def save(self, turn: Turn) -> None:
        self.make_folder()
        data = json.dumps({"version": _VERSION, "turn": vars(turn)}).encode()
        replace_file(self.file, [data], durable=False)

    def make_folder(self) -> None:
        self.file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)

    def drop_old_sessions(self) -> None:
        prune(self.file.parent, _KEPT_DAYS)


def _cached_file(top: Path, session: str) -> Path:
    shared = user_cache()
    if not shared:
        raise GatesError("outside git, the hook needs a cache folder; set XDG_CACHE_HOME")
    return shared / _FOLDER / f"{own_name('session', session, str(top))}.json"


def _git_folder(top: Path) -> Path | None:
    folder = top / ".git"
    if not folder.is_file():
        return folder if folder.is_dir() else None
    # In a linked work tree or a submodule.
    return Path(git_answer(top, "git cannot find its folder", "rev-parse", "--absolute-git-dir"))


def _stored(row: Sequence[Any]) -> Debt:
    gate, level, members, *rest = row
    return Debt(gate, level, tuple(members), *rest)
