"""What a clone ignores beside its `.gitignore` files. It starts no git, as every scan asks."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from pytest_gates.code.scan.disk import Disk
from pytest_gates.core.errors import GatesError

_SETTING = re.compile(
    r'^[ \t]*(ignorecase|excludesfile)[ \t]*=[ \t]*"?([^"#;\r\n]*)', re.MULTILINE | re.IGNORECASE
)
_USERS_CONFIGS = ("~/.config/git/config", "~/.gitconfig")
_USERS_EXCLUDES = "~/.config/git/ignore"


class GitSettings(NamedTuple):
    """The paths of `info/exclude` and `core.excludesFile`, and `core.ignoreCase`.

    The last two are read roughly, so git has to confirm whatever they would skip.
    """

    info_exclude: str
    excludes_file: str
    ignores_case: bool


def git_settings(top: Path, disk: Disk) -> GitSettings | None:
    """None if `top` is not the top of a work tree."""
    if not disk.exists(top / ".git"):
        return None
    shared = _shared_folder(top, disk)
    configs = [*map(os.path.expanduser, _USERS_CONFIGS), str(shared / "config")]
    text = "\n".join(_text(config, disk) for config in configs)
    settings = {key.lower(): value.strip() for key, value in _SETTING.findall(text)}
    return GitSettings(
        str(shared / "info/exclude"),
        str(top / os.path.expanduser(settings.get("excludesfile", _USERS_EXCLUDES))),
        settings.get("ignorecase", "").lower() in ("true", "yes", "on", "1"),
    )


def _shared_folder(top: Path, disk: Disk) -> Path:
    """In a submodule or a linked worktree, `.git` is a file that says where git's folder is."""
    if disk.is_folder(top / ".git"):
        return top / ".git"
    own = top / _text(str(top / ".git"), disk).removeprefix("gitdir:").strip()
    return own / _text(str(own / "commondir"), disk).strip()


def _text(file: str, disk: Disk) -> str:
    try:
        return os.fsdecode(disk.read(file, file)).replace("\0", "")
    except GatesError:
        return ""
