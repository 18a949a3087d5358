"""Tables that were meant to be `[tool.gates]`, and would turn no gate on."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

# The patterns are for names without their case and punctuation.
_PACKAGE = re.compile(r"py(test)?gates?")
_NEARLY_GATES = re.compile(r"g[ates]{3,5}")
_PARENTS = frozenset({"tool", "tools", "pytest"})


def misspelt_tables(
    table: Mapping[str, Any], above: tuple[str, ...] = ()
) -> Iterator[tuple[str, ...]]:
    """The keys that lead to each such table of a TOML document."""
    for key, child in table.items():
        keys = (*above, key)
        if not isinstance(child, dict) or [k.strip().lower() for k in keys] == ["tool", "gates"]:
            continue
        name = re.sub(r"[\W_]", "", key.lower())
        if _PACKAGE.fullmatch(name) or (_NEARLY_GATES.fullmatch(name) and _names_a_gate(child)):
            yield keys
        elif name in _PARENTS and len(keys) < 3:
            yield from misspelt_tables(child, keys)


def _names_a_gate(table: Mapping[str, Any]) -> bool:
    """Another tool may well be called `gate`, so the name alone proves nothing."""
    from pytest_gates.core.config.tables import TABLES

    return any(key.lower() in TABLES and isinstance(table[key], dict) for key in table)
