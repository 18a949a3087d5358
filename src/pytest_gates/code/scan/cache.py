"""A project's cache: named maps of plain values. A fault in it costs time only."""

import marshal
import os
import sys
import zlib
from contextlib import suppress
from functools import cache
from hashlib import sha256
from itertools import chain
from pathlib import Path
from typing import Any

from pytest_gates import __version__
from pytest_gates.core.config.finding import repository_top
from pytest_gates.core.errors import GatesError
from pytest_gates.core.files.reading import MEGABYTE, read_bytes
from pytest_gates.core.files.user_cache import own_name, prune, user_cache
from pytest_gates.core.files.writing import replace_file

_KEPT_DAYS = 30
_MAX_FILES = 36
_MAX_BYTES = 2048 * MEGABYTE
_CHECKSUM_BYTES = 4

_PACKAGE_FOLDER = Path(__file__).parent.parent.parent
# All that a cached value is worked out by.
_SCORER_FOLDERS = ("core", "code")


class Cache:
    """A map is named by a word and the settings that it depends on.

    With no root, the cache holds nothing and writes nothing.
    """

    def __init__(self, root: Path | None) -> None:
        self._folder = cache_folder(root) if root else None

    @property
    def is_on_disk(self) -> bool:
        return self._folder is not None

    def load(self, *name: object) -> dict[Any, Any]:
        if not self._folder:
            return {}
        file_name = _file_name(name)
        try:
            data = memoryview(read_bytes(self._folder / file_name, file_name, _MAX_BYTES))
        except GatesError:
            return {}

        checksum, body = data[:_CHECKSUM_BYTES], data[_CHECKSUM_BYTES:]
        return marshal.loads(body) if checksum == _checksum(file_name, body) else {}

    def save(self, items: dict[Any, Any], *name: object) -> None:
        if not self._folder:
            return
        file_name, body = _file_name(name), marshal.dumps(items)
        with suppress(OSError):
            if not self._folder.exists():
                _drop_unused_projects(self._folder.parent)
                self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)

            chunks = [_checksum(file_name, body), body]
            replace_file(self._folder / file_name, chunks, durable=False)
            prune(self._folder, _KEPT_DAYS, _MAX_FILES)


class MemoryCache(Cache):
    """A cache for many scans in one process, which leaves the disk alone."""

    def __init__(self) -> None:
        super().__init__(None)
        self._maps: dict[tuple[object, ...], dict[Any, Any]] = {}

    def load(self, *name: object) -> dict[Any, Any]:
        return dict(self._maps.get(name, {}))

    def save(self, items: dict[Any, Any], *name: object) -> None:
        self._maps[name] = dict(items)


def cache_folder(root: Path) -> Path | None:
    """The project's own folder. None if that lies in the checkout, where a commit could fill it."""
    shared = user_cache()
    root = root.resolve()
    if not shared or Path(os.path.realpath(shared)).is_relative_to(repository_top(root, root)):
        return None
    return shared / own_name("project", str(root))


@cache
def scorer_revision() -> str:
    """A hash of the scorer's own source, so that no change to it can forget to void the cache."""
    platform = f"{__version__} {sys.version_info[:3]} {sys.hash_info.width} {sys.byteorder}"
    revision = sha256(platform.encode())
    walks = (os.walk(_PACKAGE_FOLDER / top) for top in _SCORER_FOLDERS)
    for folder, subfolders, names in chain.from_iterable(walks):
        subfolders[:] = sorted(name for name in subfolders if name != "__pycache__")
        for name in sorted(names):
            if name.endswith(".py"):
                with open(os.path.join(folder, name), "rb", buffering=0) as module:
                    revision.update(module.readall())
    return revision.hexdigest()


def _file_name(name: tuple[object, ...]) -> str:
    return own_name(name[0], scorer_revision(), name) + ".bin"


def _checksum(file_name: str, body: bytes | memoryview) -> bytes:
    return zlib.crc32(body, zlib.crc32(file_name.encode())).to_bytes(_CHECKSUM_BYTES)


def _drop_unused_projects(shared: Path) -> None:
    """Each new project clears out the old, so that those that have vanished do not pile up."""
    for folder in shared.glob("project-*"):
        prune(folder, _KEPT_DAYS)
        with suppress(OSError):  # It is not empty.
            folder.rmdir()
