"""Writes that a kill, a full disk or a second writer cannot damage."""

import os
import re
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from pytest_gates.core.errors import GatesError, Problem


def write_file(path: Path, data: bytes, label: str) -> None:
    """Replace a user's file in one step. A symlink is followed, and the file's mode is kept."""
    target = Path(os.path.realpath(path))
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() and not path.is_file():
            # A device or a pipe, such as /dev/null, is written to and never replaced.
            path.write_bytes(data)
        else:
            _replace_and_clear_drafts(target, data)
    except OSError as error:
        message = f"cannot be written, and is unchanged: {error.strerror or error}"
        raise GatesError(Problem(message, label)) from error


def replace_file(path: Path, chunks: Iterable[bytes | memoryview], *, durable: bool) -> None:
    """Write a draft beside `path`, and rename it. A `durable` one reaches the disk first."""
    draft = path.with_name(f".{path.name}.{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            file.writelines(chunks)
            file.flush()
            if durable:
                os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            draft.chmod(stat.S_IMODE(path.stat().st_mode))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def locked(path: Path, label: str) -> Iterator[None]:
    """Keep other writers of `path` waiting. The system frees the lock when its holder dies."""
    target = Path(os.path.realpath(path))
    with ExitStack() as held:
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            # The lock is beside the file, so that all writers meet there, and it leaves no trace.
            if sys.platform == "win32":
                from filelock import FileLock

                held.enter_context(FileLock(target.with_name(f".{target.name}.lock")))
            else:
                import fcntl

                # On the folder, since a writer replaces the file itself.
                folder = os.open(target.parent, os.O_RDONLY)
                held.callback(os.close, folder)
                fcntl.flock(folder, fcntl.LOCK_EX)
        except OSError as error:
            message = f"cannot be locked for writing: {error.strerror or error}"
            raise GatesError(Problem(message, label)) from error
        yield


def _replace_and_clear_drafts(target: Path, data: bytes) -> None:
    """Replace the file, and delete the drafts of it that killed writers left.

    A live writer's draft looks the same, so a writer whose draft is gone writes another.
    """
    while True:
        try:
            replace_file(target, [data], durable=True)
            break
        except FileNotFoundError as error:
            is_from_renaming = error.filename2 is not None
            if not is_from_renaming:
                raise
    draft_name = re.compile(rf"\.{re.escape(target.name)}\.[0-9a-f]{{12}}\.tmp")
    with suppress(OSError):
        for name in filter(draft_name.fullmatch, os.listdir(target.parent)):
            target.with_name(name).unlink(missing_ok=True)
