"""Finding the function that a user typed."""

import re
from collections.abc import Sequence
from pathlib import Path

from pytest_gates.code.allowlist.patterns import Patterns
from pytest_gates.code.ids import ambiguity, parse_id, path_of
from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.scan.index import Scan
from pytest_gates.core.errors import GatesError
from pytest_gates.core.verdict import Place
from pytest_gates.core.words import suggest

# `path:line` or `path:cell 3:line`, with the column and the colon that messages put after it.
_PLACE = re.compile(r"(?P<path>.+?[^:])(?::cell (?P<cell>\d{1,9}))?:(?P<line>\d{1,9})(?::\d+)?:?")


def find_function(scan: Scan, typed: str, here: Path, *, or_lambda: bool = False) -> Unit:
    """By id, by a unique bare name, or by `path:line`. A path is from the root, or from `here`.

    With `or_lambda` it also finds a lambda, though a function of that name or line comes first.
    """
    wider = scan.with_lambdas if or_lambda else scan
    if not typed.strip():
        raise GatesError("a function's id cannot be empty")
    name = parse_id(typed)
    place = _PLACE.fullmatch(typed.strip().replace("\\", "/"))
    if place:
        cell = int(place["cell"]) if place["cell"] else None
        line = Place(place["path"], int(place["line"]), cell=cell)
        matches = _at_line(scan, line, here) or _at_line(wider, line, here)
    else:
        matches = _by_name(scan, wider, name, here)
    if len(matches) > 1:
        raise GatesError(ambiguity(name, matches))
    if not matches:
        raise GatesError(f"no scanned function is '{typed}'{_suggestion(wider, name)}")
    return matches[0]


def find_family(scan: Scan, typed: Sequence[str], here: Path) -> dict[str, list[Unit]] | None:
    """The functions of each pattern and id, by its name in an entry. None if all are ids."""
    patterns = Patterns(scan)
    if not any(patterns.is_pattern(parse_id(word)) for word in typed if "*" in word):
        return None
    family = {}
    for word in typed:
        if "*" in word and patterns.is_pattern(parse_id(word)):
            name, functions = _matching(patterns, parse_id(word), scan.config.label(here))
            family[name] = functions
        else:
            function = find_function(scan, word, here)
            family[parse_id(function.id)] = [function]
    return family


def _matching(patterns: Patterns, pattern: str, folder: str) -> tuple[str, list[Unit]]:
    """The pattern from the root, and what it matches. It may have been typed from `folder`."""
    spellings = [pattern, parse_id(f"{folder}/{pattern}")] if path_of(pattern) else [pattern]
    for spelling in spellings:
        functions = patterns.matches(spelling)
        if functions:
            return spelling, functions
    raise GatesError(f"'{pattern}' matches no scanned function; a pattern is PATH::NAME, with *")


def _at_line(scan: Scan, place: Place, here: Path) -> list[Unit]:
    """The innermost function around the line, in each file that the path could mean."""
    innermost = {}
    for label in sorted({scan.config.label(place.path), scan.config.label(here / place.path)}):
        for function in scan.files.get(label, ()):
            line, _ = function.span_of(place)
            is_around = (
                function.place.cell == place.cell and function.line <= line <= function.end_line
            )
            if is_around and function in scan.functions:
                innermost[label] = function
    return list(innermost.values())


def _by_name(scan: Scan, wider: Scan, name: str, here: Path) -> list[Unit]:
    exact = scan.find(name) or wider.find(name)
    return exact or _by_short_name(scan, name, here) or _by_short_name(wider, name, here)


def _by_short_name(scan: Scan, name: str, here: Path) -> list[Unit]:
    """An id whose path is from `here`, or a method's name without its class."""
    if "::" in name:
        path, _, qualified = name.partition("::")
        return scan.find(f"{scan.config.label(here / path)}::{qualified}")
    return [function for function in scan.functions if function.name.endswith(f".{name}")]


def _suggestion(scan: Scan, name: str) -> str:
    from difflib import get_close_matches

    path = path_of(name)
    known = [unit.id for unit in scan.files.get(path, ())] if path else list(scan.by_name)
    nearest = get_close_matches(name[:100], known, n=1)
    return f"; {suggest(name, nearest)}" if nearest else ""
