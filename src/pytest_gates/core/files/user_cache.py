"""Our place in the user's cache folder, where no commit can put anything."""

import os
import re
import sys
import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

# A name from `own_name`, or that of its draft. A file of any other name is never deleted.
_OWN_FILE = re.compile(r"\.?[\w-]+-[0-9a-f]{16}\.(bin|json|steps)(\.[0-9a-f]{12}\.tmp)?")
_DAY_SECONDS = 24 * 60 * 60


def user_cache() -> Path | None:
    """The folder that holds the caches of all projects. None for a user who has no home."""
    folder = os.environ.get("XDG_CACHE_HOME", "")
    if not os.path.isabs(folder):
        usual = {"win32": "~/AppData/Local", "darwin": "~/Library/Caches"}
        folder = os.path.expanduser(usual.get(sys.platform, "~/.cache"))
    return Path(folder, "pytest-gates") if os.path.isabs(folder) else None


def own_name(word: object, *key: object) -> str:
    """A name for what is stored under `key`, by which `prune` knows it for ours."""
    digest = sha256(ascii(key).encode()).hexdigest()
    return f"{word}-{digest[:16]}"


def prune(folder: Path, days: int, keep: int = sys.maxsize) -> None:
    """Delete those of our files that are older than `days`, or not among the `keep` newest."""
    oldest = time.time() - days * _DAY_SECONDS
    with suppress(OSError), os.scandir(folder) as listing:
        ours = [entry for entry in listing if _OWN_FILE.fullmatch(entry.name)]
        ours.sort(key=lambda entry: entry.stat().st_mtime, reverse=True)
        for rank, entry in enumerate(ours):
            if rank >= keep or entry.stat().st_mtime < oldest:
                os.unlink(entry.path)
