"""A project that stays in memory while its files change, for editors and agents."""

import datetime
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from pytest_gates.code.allowlist.entries import Allowlist
from pytest_gates.code.allowlist.file import load_allowlist
from pytest_gates.code.gates import Gates, code_gates, sections_of
from pytest_gates.code.rules import Rules
from pytest_gates.code.run import Run, check
from pytest_gates.code.scan.cache import Cache, MemoryCache
from pytest_gates.code.scan.discovery import Found, find_files
from pytest_gates.code.scan.index import Scan
from pytest_gates.code.scan.scanner import Scanner
from pytest_gates.code.scan.selection import select
from pytest_gates.code.scan.tree import Tree
from pytest_gates.core.checks import guarded
from pytest_gates.core.config.finding import CONFIG_NAMES
from pytest_gates.core.config.loading import Config, load_config
from pytest_gates.core.errors import GatesError
from pytest_gates.core.verdict import Verdict, unchecked
from pytest_gates.tools.editor.watching import WatchedDisk, stamp_of

_GATES_WITHOUT_CONFIG = ("originality", "complexity")


class Workspace:
    """The project at `start`, with the defaults if it has no config.

    Every call answers for the disk as it is now, with `texts` in place of their files, and reads
    only what has changed since the last call. Nothing is written. It is for one thread at a time.
    """

    def __init__(self, start: Path) -> None:
        self.start = start
        self._scanner = Scanner(cache=_CacheOverlay(Cache(start)))
        self._layout: _Layout | None = None
        self._scan: Scan | None = None
        # The text or the stamp from which the scan has each file.
        self._versions: dict[str, object] = {}

    def config(self) -> Config:
        """Today's settings. Raises GatesError if they cannot be read."""
        return self._current().config

    def scan(self, texts: Mapping[str, bytes] = {}) -> Scan:
        """Today's units. It is the very same scan for as long as nothing has changed."""
        layout, last = self._current(), self._scan
        config = layout.config
        versions = {path: stamp_of(f"{config.root}/{path}") for path in layout.found.files}
        versions.update(texts)
        if last and last.config is config and versions == self._versions:
            return last

        unchanged = {}
        if last and last.config == config:
            for path, units in last.files.items():
                if versions.get(path) == self._versions[path]:
                    unchanged[path] = units
        tree = _WalkedTree(layout, texts)
        self._scan = self._scanner.scan(config, select(tree, config), tree, unchanged)
        self._versions = versions
        return self._scan

    def verdicts(
        self, texts: Mapping[str, bytes] = {}, focus: Collection[str] = (), since: str | None = None
    ) -> list[Verdict]:
        """The verdict of each gate on the files in `focus`, or one on why there is none.

        With `since`, they are on the saved files that have changed since that git ref.
        """
        try:
            layout = self._current()
            # An entry may expire while the process runs.
            allowlist = layout.allowlist._replace(today=datetime.date.today())
            if since is None:
                scan = self.scan(texts)
                narrow = scan.selection._replace(focus=tuple(focus))
                run = Run.of(replace(scan, selection=narrow), allowlist)
            else:
                rules = Rules(layout.config, allowlist)
                run = check(Tree(layout.config.root), rules, self._scanner, since=since)
        except GatesError as error:
            return [unchecked("config", error.problems)]
        return [guarded(name, partial(run.verdict, name)) for name in gates_of(run.config)]

    def _current(self) -> "_Layout":
        if not self._layout or self._layout.disk.has_changed():
            self._layout = _Layout(self.start)
        return self._layout


def gates_of(config: Config) -> Gates:
    """The code gates that a config turns on, or with no file those on copies and complexity."""
    wanted = config.tables if config.file else _GATES_WITHOUT_CONFIG
    return {name: gate for name, gate in code_gates(config).items() if name in wanted}


class _Layout:
    """A project's rules and its list of files, which hold until `disk` has changed."""

    def __init__(self, start: Path) -> None:
        self.disk = WatchedDisk()
        for folder in (start, *start.parents):
            for name in CONFIG_NAMES:
                self.disk.watch(folder / name)
        self.config = load_config(start)
        self.disk.watch(self.config.root / self.config.allowlist)

    @cached_property
    def allowlist(self) -> Allowlist:
        return load_allowlist(self.config, sections_of(code_gates(self.config)))

    @cached_property
    def found(self) -> Found:
        return find_files(self.config, Tree(self.config.root).roots(self.config), self.disk)


class _WalkedTree(Tree):
    """A work tree whose files have been searched for already."""

    def __init__(self, layout: _Layout, texts: Mapping[str, bytes]) -> None:
        super().__init__(layout.config.root, dict(texts))
        self._layout = layout

    def _on_disk(self, config: Config, roots: Iterable[str]) -> Found:
        if config is self._layout.config:
            return self._layout.found
        return super()._on_disk(config, roots)


class _CacheOverlay(MemoryCache):
    """Starts from what `gates check` has cached, and keeps all changes in memory."""

    def __init__(self, stored: Cache) -> None:
        super().__init__()
        self._stored = stored

    def load(self, *name: object) -> dict[Any, Any]:
        return super().load(*name) if name in self._maps else self._stored.load(*name)
