"""Loading a project's config: `[tool.gates]` in pyproject.toml, or all of gates.toml."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pytest_gates.core.config.declaring import Options, parsers, read_settings, setting
from pytest_gates.core.config.finding import find_config, has_gates_table
from pytest_gates.core.config.misspellings import misspelt_tables
from pytest_gates.core.config.overrides import Override, read_overrides
from pytest_gates.core.config.tables import (
    TABLES,
    AmbiguityOptions,
    CodeGateOptions,
    CognitiveOptions,
    ConvergenceOptions,
    OriginalityOptions,
    OwnMetric,
    RatchetOptions,
    RegistryOptions,
    ReplayOptions,
    SpecOptions,
    StagnationOptions,
    TracesOptions,
)
from pytest_gates.core.documents import values
from pytest_gates.core.documents.fields import Fields, fold_key
from pytest_gates.core.documents.nodes import Node
from pytest_gates.core.documents.toml_reader import toml_tree
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.files.reading import read_text

CONFIG_VERSION = 1
# The first two kinds of file are skipped, and the others only advise, unless `include` has them.
INCLUDABLE = ("generated", "migrations", "scripts", "notebooks")


@dataclass(frozen=True)
class Config(Options):
    """A project's settings. `tables` names the gates that its config file has a table for."""

    root: Path
    file: Path | None = None
    tables: frozenset[str] = frozenset()
    paths: tuple[str, ...] = setting((), values.paths)
    exclude: tuple[str, ...] = setting((), values.texts)
    include: tuple[str, ...] = setting(("scripts", "notebooks"), values.choices(*INCLUDABLE))
    include_tests: bool = setting(False, values.flag)
    allowlist: str = setting("allowlist.yaml", values.path)
    ledger: str = setting("ledger.yaml", values.path)
    stale: str = setting("warn", values.choice("fail", "warn"))
    overrides: tuple[Override, ...] = field(default=(), hash=False)
    originality: OriginalityOptions = field(default_factory=OriginalityOptions)
    complexity: RatchetOptions = field(default_factory=RatchetOptions)
    cognitive: CognitiveOptions = field(default_factory=CognitiveOptions)
    own_metrics: Mapping[str, OwnMetric] = field(default_factory=dict, hash=False)
    registry: RegistryOptions = field(default_factory=RegistryOptions)
    spec: SpecOptions = field(default_factory=SpecOptions)
    ambiguity: AmbiguityOptions = field(default_factory=AmbiguityOptions)
    convergence: ConvergenceOptions = field(default_factory=ConvergenceOptions)
    stagnation: StagnationOptions = field(default_factory=StagnationOptions)
    traces: TracesOptions = field(default_factory=TracesOptions)
    replay: ReplayOptions = field(default_factory=ReplayOptions)

    @property
    def tree(self) -> tuple[str, ...]:
        """The paths to scan, relative to the root."""
        if self.paths:
            return self.paths
        return ("src",) if (self.root / "src").is_dir() else (".",)

    def ratchet(self, name: str) -> RatchetOptions:
        """The settings of a gate that holds down one number for each function."""
        if name in self.own_metrics:
            return self.own_metrics[name].options
        options: RatchetOptions = getattr(self, name)
        return options

    def label(self, path: str | os.PathLike[str]) -> str:
        """A path as ids and messages spell it: from the root, with forward slashes."""
        return relative(self.root / path, self.root)


def relative(path: str | os.PathLike[str], start: Path) -> str:
    """The way from `start` to `path`, with forward slashes."""
    try:
        return os.path.relpath(path, start).replace(os.sep, "/")
    except ValueError:  # On another Windows drive.
        return Path(path).as_posix()


def load_config(start: Path) -> Config:
    """The config of the project that `start` is in, or the defaults with `start` as the root."""
    file = find_config(start)
    return read_config(file) if file else Config(start)


def read_config(file: Path, loaded: Sequence[object] = ()) -> Config:
    """`loaded` are the plugins that pytest has imported, which are not imported again."""
    pyproject = file.with_name("pyproject.toml")
    if file.name == "gates.toml" and has_gates_table(pyproject):
        text = read_text(pyproject, pyproject.name).text
        _refuse_misspelt(toml_tree(text, pyproject.name), pyproject.name)
        raise GatesError(
            Problem("pyproject.toml has [tool.gates] too; keep only one of them", file.name)
        )
    return parse_config(read_text(file, file.name).text, file, loaded)


def with_offered_metrics(config: Config) -> Config:
    """The config, knowing also the plugins' metrics that it has no table for."""
    offered = _offered_metrics(config.root)
    return replace(config, own_metrics={**offered, **config.own_metrics})


def parse_config(
    text: str, file: Path, loaded: Sequence[object] = (), *, is_past: bool = False
) -> Config:
    """In a config that `is_past`, an unknown table is taken for that of a hook since removed."""
    reader = Fields(file.name)
    root, prefix = _gates_table(toml_tree(text, file.name), file.name, reader, is_past=is_past)
    reader.version(root, CONFIG_VERSION)
    what = f"[{prefix.rstrip('.')}]" if prefix else "the top level"
    unknown = _unknown_tables(root)
    offered = _metrics_or_complaint(file.parent, loaded, reader) if unknown else {}
    retired = _not_among(unknown, [*offered]) if is_past else []
    found = reader.mapping(root, what, [*_own_keys(), *offered, *retired])
    own_metrics = {
        name: _read_metric(metric, found[name], f"[{prefix}{name}]", reader)
        for name, metric in offered.items()
        if name in found
    }
    tables = {
        name: _read_table(name, found[name], prefix, reader) for name in TABLES if name in found
    }
    settings = read_settings(Config, found, reader)
    code_gates = {name: kind for name, kind in TABLES.items() if issubclass(kind, CodeGateOptions)}
    gates = {**code_gates, **dict.fromkeys([*offered, *retired], RatchetOptions)}
    settings["overrides"] = read_overrides(found.get("overrides"), gates, reader)
    reader.finish()
    names = frozenset([*tables, *own_metrics, *retired])
    return Config(file.parent, file, names, own_metrics=own_metrics, **settings, **tables)


def _refuse_misspelt(document: Node, file_name: str) -> None:
    for keys in misspelt_tables(_tables_in(document, depth=4)):
        table = document
        for key in keys:
            table = table.value[key]
        message = f"[{'.'.join(keys)}] is not read, so its gates would not run; write [tool.gates]"
        raise GatesError(Problem(message, file_name, table.line))


def _tables_in(node: Node, depth: int) -> dict[str, Any]:
    children = node.value.items() if depth else ()
    return {
        key: _tables_in(child, depth - 1)
        for key, child in children
        if isinstance(child.value, dict)
    }


def _gates_table(
    document: Node, file_name: str, reader: Fields, *, is_past: bool
) -> tuple[Node, str]:
    """The table that holds our settings, and the prefix of its tables' names in messages."""
    if file_name == "gates.toml" and list(document.value) != ["tool"]:
        return document, ""
    if not is_past:
        _refuse_misspelt(document, file_name)
    table = document
    for name in ("tool", "gates"):
        found = reader.mapping(table, f"'{name}'", [name], ignore_others=True)
        table = found.get(name, Node(None))
    return table, "tool.gates."


def _read_table(name: str, node: Node, prefix: str, reader: Fields) -> Any:
    options = TABLES[name]
    found = reader.mapping(node, f"[{prefix}{name}]", parsers(options))
    return options(**read_settings(options, found, reader))


def _own_keys() -> list[str]:
    """The top-level keys that need no plugin."""
    return [*parsers(Config), *TABLES, "overrides", "version"]


def _unknown_tables(root: Node) -> list[str]:
    children = root.value if isinstance(root.value, dict) else {}
    tables = [key for key, child in children.items() if isinstance(child.value, dict)]
    return _not_among(tables, _own_keys())


def _not_among(keys: list[str], known: list[str]) -> list[str]:
    folded = set(map(fold_key, known))
    return [key for key in keys if fold_key(key) not in folded]


def _offered_metrics(root: Path, loaded: Sequence[object] = ()) -> dict[str, OwnMetric]:
    # This loads pluggy and the project's plugins, which most runs do without.
    from pytest_gates.core.config.own_metrics import offered_metrics

    return offered_metrics(root, _own_keys(), loaded)


def _metrics_or_complaint(
    root: Path, loaded: Sequence[object], reader: Fields
) -> dict[str, OwnMetric]:
    """A broken plugin must not hide the suggestion for a table that is only misspelt."""
    try:
        return _offered_metrics(root, loaded)
    except GatesError as error:
        reader.problems += error.problems
        return {}


def _read_metric(metric: OwnMetric, node: Node, what: str, reader: Fields) -> OwnMetric:
    found = reader.mapping(node, what, parsers(RatchetOptions))
    settings = read_settings(RatchetOptions, found, reader)
    return metric._replace(options=replace(metric.options, **settings))
