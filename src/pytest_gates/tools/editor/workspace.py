"""A project that stays in memory while its files change, for editors and agents."""

import datetime
import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from pytest_gates.code.allowlist.entries import Allowlist
from pytest_gates.code.allowlist.file import load_allowlist
from pytest_gates.code.gates import code_gates, sections_of
from pytest_gates.code.rules import Rules
from pytest_gates.code.run import Run, check
from pytest_gates.code.scan.cache import Cache, MemoryCache
from pytest_gates.code.scan.discovery import Found
from pytest_gates.code.scan.index import Scan
from pytest_gates.code.scan.scanner import Scanner
from pytest_gates.code.scan.selection import select
from pytest_gates.code.scan.tree import Tree
from pytest_gates.core.checks import guarded
from pytest_gates.core.config.finding import CONFIG_NAMES
from pytest_gates.core.config.loading import Config, load_config
from pytest_gates.core.errors import GatesError
from pytest_gates.core.verdict import Verdict, unchecked
from pytest_gates.tools.editor.watching import Stamps, Walk

# The text that stands in for each file, by its path from the project's root.
Texts = Mapping[str, bytes]

_GATES_WITHOUT_CONFIG = ("originality", "complexity")


class Workspace:
    """The project that `start` lies in, or `start` itself with the defaults if it has no config.

    Every call answers for the disk as it is now, with `texts` in place of their files, and reads
    only what has changed since the last call. Nothing is written. It is for one thread at a time.
    """

    def __init__(self, start: Path) -> None:
        self.start = start
        self._state: _State | None = None

    def config(self) -> Config:
        """Today's settings. Raises GatesError if they cannot be read."""
        return self._current().config

    def gates(self) -> list[str]:
        """The code gates that the config turns on, or with none those on copies and complexity."""
        config = self.config()
        wanted = config.tables if config.file else _GATES_WITHOUT_CONFIG
        return [name for name in code_gates(config) if name in wanted]

    def scan(self, texts: Texts | None = None) -> Scan:
        """Today's units. Raises GatesError if the config is broken or there is no file."""
        return self._current().scan(texts or {})

    def check(self, texts: Texts | None = None, focus: Collection[str] = ()) -> Run:
        """A run on today's scan and allowlist. `focus` narrows its findings to some paths."""
        state = self._current()
        scan = state.scan(texts or {})
        return Run.of(focused(scan, focus) if focus else scan, state.allowlist())

    def verdicts(
        self, texts: Texts | None = None, focus: Collection[str] = (), since: str | None = None
    ) -> list[Verdict]:
        """The verdict of each of `gates`, or one that says why nothing could be checked.

        With `since`, they are on the saved files that have changed since that git ref.
        """
        try:
            if since is None:
                code = self.check(texts, focus)
            else:
                state = self._current()
                rules = Rules(state.config, state.allowlist())
                code = check(Tree(state.config.root), rules, state.scanner, since=since)
            names = self.gates()
        except GatesError as error:
            return [unchecked("config", error.problems)]
        return [guarded(name, partial(code.verdict, name)) for name in names]

    def _current(self) -> "_State":
        if self._state is None or self._state.is_outdated():
            self._state = None
            self._state = _State(self.start)
        return self._state


def focused(scan: Scan, paths: Collection[str]) -> Scan:
    """The same scan, in which the gates judge only what concerns `paths`."""
    selection = scan.selection._replace(focus=tuple(paths), finds_only_focus=True)
    return replace(scan, selection=selection)


class _State:
    """All that is known under one config and allowlist."""

    def __init__(self, start: Path) -> None:
        self._config_stamps = Stamps()
        for folder in (start, *start.parents):
            for name in CONFIG_NAMES:
                self._config_stamps.watch(folder / name)
        self.config = load_config(start)
        self._config_stamps.watch(self.config.root / self.config.allowlist)
        self.scanner = Scanner(cache=_CacheOverlay(Cache(self.config.root)))
        self._selection = select(Tree(self.config.root), self.config)
        self._walk: Walk | None = None
        self._file_stamps = Stamps()
        self._scan: Scan | None = None
        self._texts: Texts = {}

    def is_outdated(self) -> bool:
        return bool(self._config_stamps.changed())

    def scan(self, texts: Texts) -> Scan:
        walk = self._walk
        if walk is None or walk.stamps.changed():
            walk = Walk(self.config, self._selection.roots)
        changed = self._changed_on_disk(walk) | _differing(texts, self._texts)
        if self._scan and walk is self._walk and not changed:
            return self._scan
        tree = _WalkedTree(self.config, texts, walk)
        # If the scan fails, what has changed is forgotten, so the next one starts afresh.
        known, self._scan = self._scan.files if self._scan else {}, None
        unchanged = {path: units for path, units in known.items() if path not in changed}
        self._scan = self.scanner.scan(self.config, self._selection, tree, unchanged)
        self._walk, self._texts = walk, dict(texts)
        return self._scan

    def allowlist(self) -> Allowlist:
        # An entry may expire while the process runs.
        return self._allowlist._replace(today=datetime.date.today())

    @cached_property
    def _allowlist(self) -> Allowlist:
        return load_allowlist(self.config, sections_of(code_gates(self.config)))

    def _changed_on_disk(self, walk: Walk) -> set[str]:
        changed = self._file_stamps.changed()
        self._file_stamps.forget(changed)
        prefix = os.path.join(self.config.root, "")
        if changed or walk is not self._walk:
            for path in walk.found.files:
                self._file_stamps.watch(prefix + path)
        return {path.removeprefix(prefix) for path in changed}


class _WalkedTree(Tree):
    """A work tree whose files have been searched for already."""

    def __init__(self, config: Config, texts: Texts, walk: Walk) -> None:
        super().__init__(config.root, dict(texts))
        self._config = config
        self._found = walk.found

    def _on_disk(self, config: Config, roots: Iterable[str]) -> Found:
        return self._found if config is self._config else super()._on_disk(config, roots)


class _CacheOverlay(MemoryCache):
    """Starts from what `gates check` has cached, and keeps all changes in memory."""

    def __init__(self, stored: Cache) -> None:
        super().__init__()
        self._stored = stored

    def load(self, *name: object) -> dict[Any, Any]:
        return super().load(*name) if name in self._maps else self._stored.load(*name)


def _differing(texts: Texts, others: Texts) -> set[str]:
    return {path for path in {*texts, *others} if texts.get(path) != others.get(path)}
