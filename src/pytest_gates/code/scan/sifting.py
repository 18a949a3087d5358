"""Reading the files that were found, and setting aside those that are not to be checked."""

from collections.abc import Container, Iterable

from pytest_gates.code.parse.unit import content_key
from pytest_gates.code.scan.cache import Cache
from pytest_gates.code.scan.discovery import Found, is_within
from pytest_gates.code.scan.kinds import NotPythonError, is_test_module
from pytest_gates.code.scan.tree import Tree
from pytest_gates.core.config.loading import Config
from pytest_gates.core.errors import GatesError, Problem

OTHER_LANGUAGE = "other_languages"


class Sieve:
    """Sorts files into `kept` (with content keys), `skipped` (with kinds) and `problems`.

    Only the texts whose keys are not among `parsed` are held, in `unparsed`.
    """

    def __init__(
        self,
        config: Config,
        tree: Tree,
        roots: Iterable[str],
        cache: Cache,
        parsed: Container[bytes] = (),
    ) -> None:
        self.kept: dict[str, bytes] = {}
        self.unparsed: dict[bytes, bytes] = {}
        self.skipped: dict[str, str] = {}
        self.problems: list[Problem] = []
        self._config = config
        self._tree = tree
        self._roots = frozenset(roots)
        self._cache = cache
        self._parsed = parsed
        # By content key, so that a cached run need not search every file's text.
        self._known_origins: dict[bytes, str] = cache.load("origins")
        self._origins: dict[bytes, str] = {}

    def sift(self, found: Found, paths: Iterable[str]) -> None:
        """Take `paths`, which are some or all of those found."""
        for path in paths:
            is_named = path in self._roots
            if path in found.set_aside and not is_named:
                self.skipped[path] = found.set_aside[path]
            else:
                self._read(path, may_skip=not is_named)
        if self.skipped:
            self._keep_what_was_meant(found)
        if not self._origins.keys() <= self._known_origins.keys():
            self._cache.save(self._origins, "origins")

    def _read(self, path: str, *, may_skip: bool) -> None:
        try:
            text = self._tree.read(path)
        except GatesError as error:
            if isinstance(error, NotPythonError) and path not in self._roots:
                self.skipped[path] = OTHER_LANGUAGE
            else:
                self.problems += error.problems
            return
        key = content_key(text)
        kind = self._kind_to_skip(path, key, text) if may_skip else ""
        if kind:
            self.skipped[path] = kind
            return
        self.kept[path] = key
        if key not in self._parsed:
            self.unparsed[key] = text

    def _kind_to_skip(self, path: str, key: bytes, text: bytes) -> str:
        """What a file's text shows it to be, if config leaves that out, or else nothing."""
        if not self._config.include_tests and is_test_module(path, text):
            return "tests"
        origin = self._known_origins.get(key)
        if origin is None:
            from pytest_gates.code.scan.origins import origin_of  # This loads the parser.

            origin = origin_of(text)
        self._origins[key] = origin
        return "" if origin in self._config.include else origin

    def _keep_what_was_meant(self, found: Found) -> None:
        """Whoever names a folder that holds only skipped files means those files."""
        for root in sorted(self._roots):
            if any(path not in self.skipped and is_within(path, root) for path in found.files):
                continue
            for path in [path for path in self.skipped if is_within(path, root)]:
                del self.skipped[path]
                self._read(path, may_skip=False)
