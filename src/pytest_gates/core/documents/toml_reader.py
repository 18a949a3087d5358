"""The one TOML reader: tomllib, with the line of each key."""

import re
from collections import Counter
from typing import Any

from pytest_gates.core.documents.fields import fold_key
from pytest_gates.core.documents.nodes import Node, from_python
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.files.reading import without_fence
from pytest_gates.core.words import LINE_END

_HEADER_OR_KEY = re.compile(r"""\s*+(?P<header>\[*+)(?P<keys>[-\w."'\s]++)[\]=]""")
# No setting lies deeper, and the bound keeps a very long dotted key cheap.
_MAX_KEYS = 6


def toml_tree(text: str, label: str) -> Node:
    """Parsed TOML with lines."""
    document = parse_toml(text, label)
    lines = _key_lines(text)

    def line_of(keys: tuple[str, ...]) -> int | None:
        # Inside an inline table, it is the line of the nearest key around it.
        folded = tuple(map(fold_key, keys[:_MAX_KEYS]))
        while folded and folded not in lines:
            folded = folded[:-1]
        return lines.get(folded)

    try:
        return from_python(document, line_of)
    except RecursionError as error:
        raise GatesError(Problem("is nested too deeply", label)) from error


def parse_toml(text: str, label: str) -> dict[str, Any]:
    import tomllib

    text = without_fence(LINE_END.sub("\n", text))
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        # Only now, since in a valid file a no-break space is part of a string.
        if "\u00a0" in text:
            return parse_toml(text.replace("\u00a0", " "), label)
        cause = str(error) if isinstance(error, ValueError) else "it is nested too deeply"
        # Before Python 3.14, tomllib gives the line in its message only.
        named_line = re.search(r"at line (\d+)", cause)
        line = int(named_line[1]) if named_line else text.count("\n") + 1
        raise GatesError(Problem(f"is not valid TOML: {cause}", label, line)) from error


def _key_lines(text: str) -> dict[tuple[str, ...], int]:
    """Where each table header and key stands in the text, since tomllib keeps no positions."""
    lines: dict[tuple[str, ...], int] = {}
    # How many items each array of tables has so far.
    lengths: Counter[tuple[str, ...]] = Counter()
    table: tuple[str, ...] = ()
    for number, line in enumerate(LINE_END.split(text), 1):
        found = _HEADER_OR_KEY.match(line)
        if not found:
            continue

        keys = () if found["header"] else table
        for part in found["keys"].split(".")[:_MAX_KEYS]:
            if keys in lengths:
                keys += (str(lengths[keys]),)
            keys += (fold_key(part.strip(" \t\"'")),)
            lines.setdefault(keys, number)
        if found["header"] == "[[":
            lengths[keys] += 1
            lines[*keys, str(lengths[keys])] = number
        if found["header"]:
            table = keys
    return lines
