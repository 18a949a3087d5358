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

# `path:line` or `path:cell 3:line`, with the column and the colon that messages put after it.
_PLACE = re.compile(r"(?P<path>.+?[^:])(?::cell (?P<cell>\d{1,9}))?:(?P<line>\d{1,9})(?::\d+)?:?")


def find_function(scan: Scan, typed: str, here: Path, *, or_lambda: bool = False) -> Unit:
    """By id, by a unique bare name, or by `path:line`. A path is from the root, or from `here`.

    With `or_lambda` it also finds a lambda, though a function of that name or line comes first.
    """
    scan = scan.with_lambdas if or_lambda else scan
    if not typed.strip():
        raise GatesError("a function's id cannot be empty")
    name = parse_id(typed)
    if place := _PLACE.fullmatch(typed.strip().replace("\\", "/")):
        cell = int(place["cell"]) if place["cell"] else None
        matches = _at_line(scan, Place(place["path"], int(place["line"]), cell=cell), here)
    else:
        matches = _functions_first(scan.find(name) or _by_short_name(scan, name, here))

    if len(matches) > 1:
        raise GatesError(ambiguity(name, matches))
    if matches:
        return matches[0]

    from difflib import get_close_matches

    path = path_of(name)
    known = [unit.id for unit in scan.files.get(path, ())] if path else scan.by_name
    nearest = get_close_matches(name[:100], known, n=1)
    suggestion = f"; did you mean '{nearest[0]}'?" if nearest else ""
    raise GatesError(f"no scanned function is '{typed}'{suggestion}")


def find_family(scan: Scan, typed: Sequence[str], here: Path) -> dict[str, list[Unit]] | None:
    """The functions of each pattern and id, by its name in an entry. None if all are ids."""
    patterns = Patterns(scan)
    wild = [word for word in typed if "*" in word and patterns.is_pattern(parse_id(word))]
    if not wild:
        return None

    family = {}
    for pattern in map(parse_id, wild):
        from_root = pattern
        if path_of(pattern) and not patterns.matches(pattern):  # It may be typed from `here`.
            from_root = parse_id(f"{scan.config.label(here)}/{pattern}")
        family[from_root] = patterns.matches(from_root)
        if not family[from_root]:
            advice = "a pattern is PATH::NAME, with *"
            raise GatesError(f"'{pattern}' matches no scanned function; {advice}")

    for word in typed:
        if word not in wild:
            function = find_function(scan, word, here)
            family[parse_id(function.id)] = [function]
    return family


def _at_line(scan: Scan, place: Place, here: Path) -> list[Unit]:
    """The innermost function around the line, in each file that the path could mean."""
    innermost = []
    for label in sorted({scan.config.label(place.path), scan.config.label(here / place.path)}):
        around = []
        for function in scan.only([label]).functions:
            line, _ = function.span_of(place)
            if function.place.cell == place.cell and function.line <= line <= function.end_line:
                around.append(function)
        innermost += _functions_first(around)[-1:]
    return innermost


def _functions_first(units: list[Unit]) -> list[Unit]:
    return [unit for unit in units if not unit.is_lambda] or units


def _by_short_name(scan: Scan, name: str, here: Path) -> list[Unit]:
    """An id whose path is from `here`, or a method's name without its class."""
    if "::" in name:
        path, _, qualified = name.partition("::")
        return scan.find(f"{scan.config.label(here / path)}::{qualified}")
    return [function for function in scan.functions if function.name.endswith(f".{name}")]
