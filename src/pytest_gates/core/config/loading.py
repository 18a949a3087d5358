"""Loading a project's config: `[tool.gates]` in pyproject.toml, or all of gates.toml."""

# Options are frozen, so one can be the default of every config.
# ruff: noqa: RUF009

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from pytest_gates.core.config.declaring import Options, parsers, read_settings, setting
from pytest_gates.core.config.finding import find_config, has_gates_table, misspelt_tables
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
from pytest_gates.core.documents.fields import Fields, proper_name
from pytest_gates.core.documents.nodes import Node
from pytest_gates.core.documents.toml_reader import toml_tree
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.files.reading import read_text

CONFIG_VERSION = 1
# The other keys shape a search over the whole tree, and so cannot differ within it.
_KEYS_BY_PATH = ("level", "max", "slack", "min-nodes")


class Override(NamedTuple):
    """`paths` are in gitignore syntax. `settings` has keywords for each gate's options."""

    paths: tuple[str, ...]
    settings: Mapping[str, Mapping[str, Any]]
    line: int | None


@dataclass(frozen=True)
class Config:
    """A project's settings. `tables` names the gates that its config file has a table for."""

    root: Path
    file: Path | None = None
    tables: frozenset[str] = frozenset()
    paths: tuple[str, ...] = setting(
        (),
        values.paths,
        "fewer paths",
        "The folders and files to scan. Unset: the whole project",
    )
    exclude: tuple[str, ...] = setting(
        (), values.texts, "more excluded", "Patterns to skip, in gitignore syntax"
    )
    include: tuple[str, ...] = setting(
        ("scripts", "notebooks"),
        values.choices("generated", "migrations", "scripts", "notebooks"),
        "fewer",
        "Any of `generated`, `migrations` (else skipped), `scripts`, `notebooks` (else they warn)",
    )
    include_tests: bool = setting(False, values.flag, "toward false", "Scan tests too")
    allowlist: str = setting(
        "allowlist.yaml",
        values.path,
        "never",
        "The file of accepted findings. A review compares its entries, wherever they are",
    )
    ledger: str = setting(
        "ledger.yaml",
        values.path,
        "any change",
        "The file of `gates ledger` and the `ledger` fixture",
    )
    stale: str = setting(
        "warn",
        values.choice("fail", "warn"),
        "quieter",
        "Whether an entry for a function that is gone should `fail` or `warn`",
    )
    overrides: tuple[Override, ...] = field(default=(), hash=False)
    originality: OriginalityOptions = OriginalityOptions()
    complexity: RatchetOptions = RatchetOptions()
    cognitive: CognitiveOptions = CognitiveOptions()
    own_metrics: Mapping[str, OwnMetric] = field(default_factory=dict, hash=False)
    registry: RegistryOptions = RegistryOptions()
    spec: SpecOptions = SpecOptions()
    ambiguity: AmbiguityOptions = AmbiguityOptions()
    convergence: ConvergenceOptions = ConvergenceOptions()
    stagnation: StagnationOptions = StagnationOptions()
    traces: TracesOptions = TracesOptions()
    replay: ReplayOptions = ReplayOptions()

    def ratchet(self, name: str) -> RatchetOptions:
        """The settings of a gate that holds down one number for each function."""
        if name in self.own_metrics:
            return self.own_metrics[name].options
        options: RatchetOptions = getattr(self, name)
        return options

    def label(self, path: str | os.PathLike[str]) -> str:
        """A path as ids and messages spell it: from the root, with forward slashes."""
        return relative(self.root / path, self.root)


# The top-level keys that need no plugin.
_OWN_KEYS = [*parsers(Config), *TABLES, "overrides", "version"]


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

    unknown = _unknown_tables(root)
    offered = _metrics_or_complaint(file.parent, loaded, reader) if unknown else {}
    retired = [name for name in unknown if is_past and not proper_name(name, offered)]
    kinds = TABLES | dict.fromkeys([*offered, *retired], RatchetOptions)
    what = "[tool.gates]" if prefix else "the top level"
    found = reader.mapping(root, what, [*_OWN_KEYS, *offered, *retired])
    settings = read_settings(Config, found, reader)
    own_metrics = {}
    for name in filter(found.get, [*TABLES, *offered]):
        keys = reader.mapping(found[name], f"[{prefix}{name}]", parsers(kinds[name]))
        given = read_settings(kinds[name], keys, reader)
        if "warn" in given and given["warn"] > given.get("fail", OriginalityOptions.fail):
            warn = keys["warn"]
            reader.complain(warn.line, f"warn is {warn.value!r}: it must not be above fail")
        if name in offered:
            score, defaults = offered[name]
            own_metrics[name] = OwnMetric(score, replace(defaults, **given))
        else:
            settings[name] = kinds[name](**given)
    items = reader.items(found.get("overrides"), "overrides")
    settings["overrides"] = tuple(_read_override(item, kinds, reader) for item in items)
    reader.finish()
    tables = frozenset(kinds).intersection(found)
    return Config(file.parent, file, tables, own_metrics=own_metrics, **settings)


def _gates_table(root: Node, file_name: str, reader: Fields, *, is_past: bool) -> tuple[Node, str]:
    """The table that holds our settings, and the prefix of its tables' names in messages."""
    if file_name == "gates.toml" and list(root.value) != ["tool"]:
        return root, ""
    if not is_past:
        _refuse_misspelt(root, file_name)
    for name in ("tool", "gates"):
        root = reader.mapping(root, f"'{name}'", [name], ignore_others=True).get(name, Node(None))
    return root, "tool.gates."


def _refuse_misspelt(document: Node, file_name: str) -> None:
    for keys in misspelt_tables(document.to_python()):
        table = document
        for key in keys:
            table = table.value[key]
        message = f"[{'.'.join(keys)}] is not read, so its gates would not run; write [tool.gates]"
        raise GatesError(Problem(message, file_name, table.line))


def _read_override(node: Node, kinds: Mapping[str, type[Options]], reader: Fields) -> Override:
    gates = [name for name in kinds if issubclass(kinds[name], CodeGateOptions)]
    found = reader.mapping(node, "an override", ["paths", *gates], required=["paths"])
    settings = {}
    for name in filter(found.get, gates):
        known = parsers(kinds[name])
        allowed = [key for key in known if key in _KEYS_BY_PATH]
        given = reader.mapping(found[name], f"an override's {name}", known)
        for key in sorted(given.keys() - allowed):
            message = f"{key} cannot differ by path; of {name}, only {' and '.join(allowed)} can"
            reader.complain(given[key].line, message)
        settings[name] = read_settings(kinds[name], given, reader)
    return Override(reader.get(found, "paths", values.texts, ()), settings, node.line)


def _unknown_tables(root: Node) -> list[str]:
    children = root.value if isinstance(root.value, dict) else {}
    tables = [key for key in children if isinstance(children[key].value, dict)]
    return [key for key in tables if not proper_name(key, _OWN_KEYS)]


def _offered_metrics(root: Path, loaded: Sequence[object] = ()) -> dict[str, OwnMetric]:
    # This loads the project's plugins, which most runs do without.
    from pytest_gates.core.config.own_metrics import offered_metrics

    return offered_metrics(root, _OWN_KEYS, loaded)


def _metrics_or_complaint(
    root: Path, loaded: Sequence[object], reader: Fields
) -> dict[str, OwnMetric]:
    """A broken plugin must not hide the suggestion for a table that is only misspelt."""
    try:
        return _offered_metrics(root, loaded)
    except GatesError as error:
        reader.problems += error.problems
        return {}
