"""What the hooks of one session hand on to each other, where git tracks none of it."""

import json
import os
import time
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path

from pytest_gates.code.scan.cache import FOLDER as CACHE_FOLDER
from pytest_gates.core.config.finding import find_config, repository_top
from pytest_gates.core.files.writing import replace_file
from pytest_gates.core.git.process import git_answer
from pytest_gates.tools.hook.debt import Debt
from pytest_gates.tools.hook.marks import Mark

_VERSION = 1
_FOLDER = "gates-sessions"
_KEPT_SECONDS = 7 * 24 * 60 * 60


@dataclass
class Turn:
    """From a prompt to the agent's last word. `debts` and `told` are by project folder.

    `base` is a commit of the work tree as the turn found it, and `head` the one checked out then.
    With no git, `rules` has a checksum of each config and allowlist instead.
    """

    folder: str
    began: int
    base: str = ""
    head: str = ""
    rules: dict[str, int] = field(default_factory=dict)
    debts: dict[str, Debt] = field(default_factory=dict)
    told: dict[str, list[Mark]] = field(default_factory=dict)
    tries: int = 0
    is_over: bool = False

    def take_over(self, interrupted: "Turn") -> None:
        """The failures that the agent was told of stay its own when the user breaks in."""
        for root, debt in self.debts.items():
            own = [mark for mark in interrupted.told.get(root, ()) if mark.fails]
            debt.marks[:] = [mark for mark in debt.marks if mark not in own]


class Store:
    """In git's own folder, which `git clean` spares. With no git, in the cache's."""

    def __init__(self, here: Path, session: str) -> None:
        name = sha256(ascii(session).encode()).hexdigest()[:24] + ".json"
        self.top = repository_top(here, here)
        self.git_folder = _git_folder(self.top)
        if self.git_folder:
            self.file = self.git_folder / _FOLDER / name
            return
        way = Path(CACHE_FOLDER, _FOLDER, name)
        config = find_config(here)
        in_use = (folder for folder in (here, *here.parents) if (folder / way).exists())
        self.top = next(in_use, config.parent if config else here)
        self.file = self.top / way

    def load(self) -> Turn | None:
        """None also for a file that is damaged or of another version: it is only a cache."""
        with suppress(OSError, ValueError, TypeError, LookupError):
            stored = json.loads(self.file.read_bytes())
            turn = Turn(**stored["turn"])
            for root, (marks, stamps, unread) in turn.debts.items():
                turn.debts[root] = Debt([Mark(*mark) for mark in marks], stamps, unread)
            turn.told = {root: [Mark(*mark) for mark in marks] for root, marks in turn.told.items()}
            return turn if stored["version"] == _VERSION else None
        return None

    def save(self, turn: Turn) -> None:
        self.make_folder()
        data = json.dumps({"version": _VERSION, "turn": vars(turn)}).encode()
        replace_file(self.file, [data], durable=False)

    def make_folder(self) -> None:
        self.file.parent.mkdir(parents=True, exist_ok=True)
        if not self.git_folder:
            (self.file.parent / ".gitignore").write_bytes(b"*\n")

    def drop_old_sessions(self) -> None:
        with suppress(OSError), os.scandir(self.file.parent) as entries:
            for entry in entries:
                if entry.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    os.unlink(entry.path)


def _git_folder(top: Path) -> Path | None:
    folder = top / ".git"
    if not folder.is_file():
        return folder if folder.is_dir() else None
    # In a linked work tree or a submodule.
    answer = git_answer(top, "git cannot find its folder", "rev-parse", "--absolute-git-dir")
    return Path(os.fsdecode(answer.rstrip(b"\r\n")))
