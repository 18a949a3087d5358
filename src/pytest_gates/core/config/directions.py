"""Which way each setting loosens its gate, and the settings that went that way."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import combinations
from math import inf
from typing import Any, NamedTuple, TypeVar

from pytest_gates.core.config import tables
from pytest_gates.core.config.declaring import Options, parsers
from pytest_gates.core.config.loading import Config
from pytest_gates.core.exact import limit_figure
from pytest_gates.core.words import some

# From a key, its old value and its new one, to a phrase for each way in which it is looser.
Direction = Callable[[str, Any, Any], Iterable[str]]

_Item = TypeVar("_Item")

_LEVELS = ("off", "info", "warn", "fail")


class LooserSetting(NamedTuple):
    """`table` is "" for the top level, and `key` is "" for a whole table."""

    table: str
    key: str
    message: str


def looser_settings(old: Config, new: Config) -> Iterator[LooserSetting]:
    """Every setting that lets more through in `new`. Both must have their `paths` spelt out."""
    for table in dict.fromkeys([*tables.TABLES, *sorted(old.tables)]):
        if not _needs_its_table(table):
            yield from _looser_in(table, getattr(old, table), getattr(new, table))
        elif table in old.tables and table not in new.tables:
            yield LooserSetting(table, "", f"the {table} table was removed")
        # A gate that was off let everything through, so no setting of it can be looser now.
        elif table in old.tables:
            yield from _looser_in(table, _options(old, table), _options(new, table))
            yield from _looser_overrides(table, old, new)
            yield from _reordered_overrides(table, old, new)
    if old.tables:
        yield from _looser_in("", old, new)


def stated_direction(options: type[Options], key: str) -> Direction | None:
    for kind in options.__mro__:
        if key in _DIRECTIONS.get(kind, {}):
            return _DIRECTIONS[kind][key]
    return None


def _needs_its_table(table: str) -> bool:
    """The other gates are called by tests, and have their defaults where there is no table."""
    return table not in ("ambiguity", "convergence", "stagnation", "replay")


def _options(config: Config, table: str) -> Options:
    options: Options = getattr(config, table) if table in tables.TABLES else config.ratchet(table)
    return options


def _looser_in(table: str, old: Options, new: Options) -> Iterator[LooserSetting]:
    for key in parsers(new):
        before, now = (getattr(options, key.replace("-", "_")) for options in (old, new))
        if before != now:
            direction = stated_direction(type(new), key) or _ANY_CHANGE
            for message in direction(f"{table} {key}".strip(), before, now):
                yield LooserSetting(table, key, message)


def _looser_overrides(table: str, old: Config, new: Config) -> Iterator[LooserSetting]:
    """For the paths of each override on either side, what holds there now against before."""
    overrides = [
        override for override in (*old.overrides, *new.overrides) if table in override.settings
    ]
    for paths in dict.fromkeys(override.paths for override in overrides):
        before, now = (_overridden(config, table, paths) for config in (old, new))
        for setting in _looser_in(table, before, now):
            yield LooserSetting("overrides", "", f"for {some(paths)}, {setting.message}")


def _reordered_overrides(table: str, old: Config, new: Config) -> Iterator[LooserSetting]:
    """The later override wins where two match one file."""
    before, now = (
        [override.paths for override in config.overrides if table in override.settings]
        for config in (old, new)
    )
    for earlier, later in _newly_ordered(before, now):
        if any(_looser_in(table, *(_overridden(new, table, paths) for paths in (earlier, later)))):
            message = (
                f"the {table} override for {some(later)} now overrules that for {some(earlier)}"
            )
            yield LooserSetting("overrides", "", message)


def _overridden(config: Config, table: str, paths: tuple[str, ...]) -> Options:
    options = _options(config, table)
    for override in config.overrides:
        if override.paths == paths:
            options = replace(options, **override.settings.get(table, {}))
    return options


def _when(is_looser: Callable[[Any, Any], bool]) -> Direction:
    def direction(key: str, old: Any, new: Any) -> Iterator[str]:
        if is_looser(old, new):
            yield f"{key} went from {_shown(old)} to {_shown(new)}"

    return direction


def _shown(value: object) -> str:
    match value:
        case None:
            return "none"
        case bool():
            return str(value).lower()
        case Fraction():
            return limit_figure(value)
        case re.Pattern():
            return str(value.pattern)
    return f"[{', '.join(map(_shown, value))}]" if type(value) is tuple else str(value)


def _more(key: str, old: tuple[str, ...], new: tuple[str, ...]) -> list[str]:
    return [f"{item} joined {key}" for item in _only_in(new, old)]


def _fewer(key: str, old: tuple[str, ...], new: tuple[str, ...]) -> list[str]:
    return [f"{item} left {key}" for item in _only_in(old, new)]


def _only_in(these: tuple[str, ...], those: tuple[str, ...]) -> list[str]:
    return sorted(set(these) - set(those))


def _more_excluded(key: str, old: tuple[str, ...], new: tuple[str, ...]) -> list[str]:
    """A pattern that starts with `!` takes files back in."""
    joined = [line for line in _more(key, old, new) if not line.startswith("!")]
    left = [line for line in _fewer(key, old, new) if line.startswith("!")]
    overruled = [
        f"{later} now overrules {earlier} in {key}"
        for earlier, later in _newly_ordered(old, new)
        if earlier.startswith("!") and not later.startswith("!")
    ]
    return joined + left + overruled


def _newly_ordered(old: Sequence[_Item], new: Sequence[_Item]) -> list[tuple[_Item, _Item]]:
    """The pairs of old items in which the second has only now come to follow the first."""

    def pairs(items: Sequence[_Item]) -> list[tuple[_Item, _Item]]:
        # Of an item that is given twice, the last one counts.
        last_first = dict.fromkeys(reversed(items))
        return [(earlier, later) for later, earlier in combinations(last_first, 2)]

    before = set(pairs(old))
    return [(earlier, later) for earlier, later in pairs(new) if (later, earlier) in before]


def _fewer_paths(key: str, old: tuple[str, ...], new: tuple[str, ...]) -> list[str]:
    def is_covered(path: str) -> bool:
        is_below = any(path.startswith(f"{folder}/") for folder in new)
        return is_below or ("." in new and not path.startswith("../"))

    return _fewer(key, tuple(path for path in old if not is_covered(path)), new)


def _unlimited(value: Fraction | None) -> Fraction | float:
    return inf if value is None else value


_HIGHER = _when(lambda old, new: (new or 0) > (old or 0))
_LOWER = _when(lambda old, new: (new or 0) < (old or 0))
_HIGHER_OR_UNSET = _when(lambda old, new: _unlimited(new) > _unlimited(old))
_QUIETER = _when(lambda old, new: _LEVELS.index(new) < _LEVELS.index(old))
# For a setting of which no value is the stricter one.
_ANY_CHANGE = _when(lambda old, new: True)
_NEVER = _when(lambda old, new: False)

_DIRECTIONS: Mapping[type, Mapping[str, Direction]] = {
    Config: {
        "paths": _fewer_paths,
        "exclude": _more_excluded,
        "include": _fewer,
        "include-tests": _LOWER,
        "allowlist": _NEVER,  # The entries are compared, wherever they are.
        "ledger": _ANY_CHANGE,
        "stale": _QUIETER,
    },
    tables.CodeGateOptions: {
        "level": _QUIETER,
        "exclude": _more_excluded,
        # Unset, it follows the top level, which may be either.
        "include-tests": _when(lambda old, new: old is not False and new is not True),
    },
    tables.OriginalityOptions: {
        "fail": _HIGHER,
        "warn": _HIGHER,
        "min-nodes": _HIGHER,
        "blocks": _QUIETER,
        "min-block-nodes": _HIGHER,
        "edited": _QUIETER,
        "small-lookalikes": _QUIETER,
        "async-twins": _QUIETER,
    },
    tables.RatchetOptions: {"max": _HIGHER, "slack": _when(lambda old, new: new.exceeds(old))},
    tables.RegistryOptions: {"path": _NEVER},  # So are the registry's.
    tables.SpecOptions: {
        "files": _fewer_paths,
        "scorer": _ANY_CHANGE,
        "attempts": _HIGHER,
        "sections": _fewer,
    },
    tables.TracesOptions: {"files": _fewer_paths},
    tables.AmbiguityOptions: {
        "max": _HIGHER,
        "goal-floor": _LOWER,
        "constraint-floor": _LOWER,
        "success-floor": _LOWER,
        "context-floor": _LOWER,
    },
    tables.ConvergenceOptions: {
        "threshold": _LOWER,
        "window": _LOWER,
        "min-generations": _LOWER,
        "max-generations": _HIGHER,
        "stagnation-window": _HIGHER,
    },
    tables.StagnationOptions: {
        "repeats": _HIGHER,
        "cycles": _HIGHER,
        "window": _LOWER,
        "max-cycle-length": _LOWER,
        "drift-window": _HIGHER,
        "min-drift": _LOWER,
        "improvement-window": _HIGHER,
        "min-improvement": _LOWER,
        "ignore-tools": _more,
        "ignore-patterns": _ANY_CHANGE,
        "ignore-arguments": _ANY_CHANGE,
        "max-steps": _HIGHER_OR_UNSET,
    },
    tables.ReplayOptions: {
        "k": _LOWER,
        "seed": _ANY_CHANGE,
        "concurrency": _NEVER,
        "timeout": _HIGHER_OR_UNSET,
        "benchmark": _ANY_CHANGE,
        "max-error": _HIGHER_OR_UNSET,
        "max-disagreement": _HIGHER_OR_UNSET,
        "max-incoherence": _HIGHER_OR_UNSET,
        "max-abstention": _HIGHER,
        "max-episode-error": _HIGHER_OR_UNSET,
        "max-steps": _HIGHER_OR_UNSET,
        "max-stuck": _HIGHER_OR_UNSET,
        "min-score": _LOWER,
        "confidence": _LOWER,
    },
}
