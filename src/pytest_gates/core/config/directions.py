"""The settings that let more through in one config than in another."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import permutations
from typing import Any, NamedTuple, TypeVar

from pytest_gates.core.config.declaring import Looser, Options, declared, keyword
from pytest_gates.core.config.loading import Config
from pytest_gates.core.config.tables import TABLES, Slack
from pytest_gates.core.exact import limit_figure
from pytest_gates.core.words import some

T = TypeVar("T")

_LEVELS = ("off", "info", "warn", "fail")
# Tests call these gates, which have their defaults where there is no table.
_ALWAYS_ON = ("ambiguity", "convergence", "stagnation", "replay")


class LooserSetting(NamedTuple):
    """`table` is "" for the top level, and `key` is "" for a whole table."""

    table: str
    key: str
    message: str


def looser_settings(old: Config, new: Config) -> Iterator[LooserSetting]:
    """Every setting that lets more through in `new`. Both must have their `paths` spelt out.

    With the two configs swapped, it gives those that were tightened.
    """
    for table in dict.fromkeys([*TABLES, *sorted(old.tables)]):
        if table in _ALWAYS_ON or table in old.tables & new.tables:
            yield from _looser_in(table, _options(old, table), _options(new, table))
            for message in _looser_overrides(table, old, new):
                yield LooserSetting("overrides", "", message)
        elif table in old.tables:
            yield LooserSetting(table, "", f"the {table} table was removed")
    if old.tables:
        yield from _looser_in("", old, new)


def shown(value: object) -> str:
    """A setting's value in a message."""
    match value:
        case None | bool():
            return str(value).lower()
        case Fraction():
            return limit_figure(value)
        case re.Pattern():
            return str(value.pattern)
    return f"[{', '.join(map(shown, value))}]" if type(value) is tuple else str(value)


def _options(config: Config, table: str, paths: tuple[str, ...] = ()) -> Options:
    """A table's settings, under the overrides for just these `paths`."""
    options: Options = getattr(config, table) if table in TABLES else config.ratchet(table)
    for override in config.overrides:
        if override.paths == paths:
            options = replace(options, **override.settings.get(table, {}))
    return options


def _looser_overrides(table: str, old: Config, new: Config) -> Iterator[str]:
    before = [override.paths for override in old.overrides if table in override.settings]
    now = [override.paths for override in new.overrides if table in override.settings]
    for paths in dict.fromkeys(before + now):
        for found in _looser_in(table, _options(old, table, paths), _options(new, table, paths)):
            yield f"for {some(paths)}, {found.message}"
    # The later override wins where two match one file.
    for earlier, later in _swapped(before, now):
        if any(_looser_in(table, _options(new, table, earlier), _options(new, table, later))):
            yield f"the {table} override for {some(later)} now overrules that for {some(earlier)}"


def _looser_in(table: str, old: T, new: T) -> Iterator[LooserSetting]:
    for key, facts in declared(new).items():
        before, now = getattr(old, keyword(key)), getattr(new, keyword(key))
        if before != now:
            for message in _loosenings(facts["looser"], f"{table} {key}".strip(), before, now):
                yield LooserSetting(table, key, message)


def _loosenings(looser: Looser, name: str, old: Any, new: Any) -> Iterator[str]:
    if looser in ("more", "fewer", "more excluded", "fewer paths"):
        for item in sorted(set(new) - set(old)):
            if _lets_through(looser, item):
                yield f"{item} joined {name}"
        for item in sorted(set(old) - set(new)):
            if not _lets_through(looser, item) and not _is_still_in(looser, item, new):
                yield f"{item} left {name}"
    elif _is_looser(looser, old, new):
        yield f"{name} went from {shown(old)} to {shown(new)}"

    if looser == "more excluded":
        for earlier, later in _swapped(old, new):
            if earlier.startswith("!") and not later.startswith("!"):
                yield f"{later} now overrules {earlier} in {name}"


def _is_looser(looser: Looser, old: Any, new: Any) -> bool:
    """For two values that differ."""
    match looser:
        case "higher" if isinstance(new, Slack):  # Either part may decide, by the size of the pin.
            return bool(new.points > old.points or new.share > old.share)
        case "higher":
            return (new or 0) > (old or 0)
        case "lower":
            return (new or 0) < (old or 0)
        case "higher or unset":
            return new is None or (old is not None and new > old)
        case "quieter":
            return _LEVELS.index(new) < _LEVELS.index(old)
        case "toward false":  # Unset, it follows the top level, which may be either.
            return old is True or new is False
    return looser == "any change"


def _lets_through(looser: Looser, item: str) -> bool:
    """Whether an item loosens by being in its list. Any other loosens by leaving it."""
    # A pattern that starts with `!` takes files back in.
    return looser == "more" or (looser == "more excluded" and not item.startswith("!"))


def _is_still_in(looser: Looser, path: str, rest: tuple[str, ...]) -> bool:
    """A path that left a list may lie in a folder that stays."""
    is_below_root = "." in rest and not path.startswith("../")
    is_below_folder = any(path.startswith(f"{folder}/") for folder in rest)
    return looser == "fewer paths" and (is_below_root or is_below_folder)


def _swapped(old: Sequence[T], new: Sequence[T]) -> Iterator[tuple[T, T]]:
    """The pairs in which the second has only now come to follow the first."""
    # Of an item that is given twice, the last one counts.
    was = {item: place for place, item in enumerate(old)}
    now = {item: place for place, item in enumerate(new) if item in was}
    for earlier, later in permutations(now, 2):
        if now[earlier] < now[later] and was[earlier] > was[later]:
            yield earlier, later
