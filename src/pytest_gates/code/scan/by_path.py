"""A gate's own view of a scan: the files that it sees, and its settings for each."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Generic, TypeVar

from pytest_gates.code.scan.ignore import PathPatterns
from pytest_gates.code.scan.index import Scan
from pytest_gates.code.scan.scanner import Scanner
from pytest_gates.core.config.loading import Config
from pytest_gates.core.config.tables import CodeGateOptions
from pytest_gates.core.verdict import Place, Remark
from pytest_gates.core.words import some

Kind = TypeVar("Kind", bound=CodeGateOptions)


class ByPath(Generic[Kind]):
    """One gate's settings, with the overrides that name it."""

    def __init__(self, config: Config, gate: str, options: Kind) -> None:
        self._config = config
        self._options = options
        self._overrides = [
            (PathPatterns(override.paths), override.settings[gate], override)
            for override in config.overrides
            if gate in override.settings
        ]
        self._known: dict[str, Kind] = {}
        self.varies = bool(self._overrides)

    def at(self, path: str) -> Kind:
        """The settings for a file. A later override wins."""
        if path not in self._known:
            options = self._options
            for patterns, settings, _ in self._overrides:
                if path in patterns:
                    options = replace(options, **settings)
            self._known[path] = options
        return self._known[path]

    @property
    def strictest(self) -> Kind:
        """Settings that find all that any path's do. Of each key, the lowest value is strictest."""
        options = self._options
        for _, settings, _ in self._overrides:
            for key in settings.keys() - {"slack"}:
                options = replace(options, **{key: min(settings[key], getattr(options, key))})
        return options

    def only_warns(self, path: str) -> bool:
        """Whether a file only warns, in a gate that fails elsewhere."""
        return self.varies and self.at(path).level != self.strictest.level

    def remarks(self, scan: Scan) -> Iterator[Remark]:
        """A warning for each override that matches none of the gate's files."""
        config_name = self._config.file.name if self._config.file else ""
        for patterns, _, override in self._overrides:
            if not any(path in patterns for path in scan.files):
                message = f"the override for {some(override.paths)} matches no file that is checked"
                yield Remark(
                    "warn", "unused-override", message, (Place(config_name, override.line),)
                )


def seen_by(options: CodeGateOptions, scan: Scan) -> Scan:
    """The scan under a gate's own `exclude` and `include-tests`. It shares the units of `scan`."""
    if not options.exclude and options.include_tests is None:
        return scan
    tests = scan.config.include_tests if options.include_tests is None else options.include_tests
    config = replace(
        scan.config, exclude=scan.config.exclude + options.exclude, include_tests=tests
    )
    own = Scanner(scan.jobs, scan.cache).scan(config, scan.selection, scan.tree)
    files = {path: scan.files.get(path, units) for path, units in own.files.items()}
    return replace(own, files=files)
