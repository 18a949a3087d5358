"""The terms of each function: its stems, each with the parts of the function that hold it.

They are read from the text, and not in the scan, so that a check pays nothing for them.
"""

import re
from array import array
from collections import Counter
from collections.abc import Sequence
from zlib import crc32

from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.scan.index import Scan
from pytest_gates.tools.find.stems import stems_of

# A term is the hash of a stem, with these in its lowest bits.
NAME, OWNER, SUMMARY, DOCSTRING, CODE, REPEATED = (1 << bit for bit in range(6))
FIELDS = 2 * REPEATED - 1

_REPEATS = 3
_HEADER_END = re.compile(r":[ \t]*+(?:#.*+)?\n")
_DOCSTRING = re.compile(r"""(?:\s*+#.*+\n)*+\s*+[rRuU]?("{3}|'{3}|"|')((?s:.*?))\1""")


def terms_of_functions(scan: Scan) -> list[Sequence[int]]:
    """The terms of each of `scan.functions`. Only a file with new content is read."""
    known: dict[bytes, list[bytes]] = scan.cache.load("terms")
    current: dict[bytes, list[bytes]] = {}
    packed: list[bytes] = []
    for path, units in scan.files.items():
        if not units:
            continue
        key = units[0].source_key
        current[key] = known[key] if key in known else _terms_in(scan.tree.lines(path), units)
        packed += current[key]
    if not current.keys() <= known.keys():
        scan.cache.save(current, "terms")
    return [memoryview(terms).cast("I") for terms in packed]


def fields_by_stem(function: Unit, file_lines: list[str]) -> dict[str, int]:
    """Where in a function each of its stems stands."""
    owner, _, own_name = function.qualified_name.rpartition(".")
    docstring, code = docstring_and_code(function, file_lines)
    summary, _, rest = docstring.strip().partition("\n")
    counts = Counter(stems_of(code))
    fields = {stem: CODE | REPEATED if n >= _REPEATS else CODE for stem, n in counts.items()}
    for field, part in ((NAME, own_name), (OWNER, owner), (SUMMARY, summary), (DOCSTRING, rest)):
        for stem in stems_of(part):
            fields[stem] = fields.get(stem, 0) | field
    return fields


def docstring_and_code(function: Unit, file_lines: list[str]) -> tuple[str, str]:
    """A function's docstring and the rest. A parse would be exact, and cost as much as a scan."""
    text = "\n".join(file_lines[function.line - 1 : function.end_line])
    header_end = _HEADER_END.search(text)
    found = _DOCSTRING.match(text, header_end.end()) if header_end else None
    if not found:
        return "", text
    return found[2], text[: found.start(1)] + text[found.end() :]


def term_of(stem: str) -> int:
    """A stem's term, in no field yet."""
    return crc32(stem.encode()) & ~FIELDS


def terms_of(stem: str) -> range:
    """A stem's term in every set of fields."""
    first = term_of(stem)
    return range(first, first + FIELDS + 1)


def _terms_in(lines: list[str], units: list[Unit]) -> list[bytes]:
    packed = []
    for unit in units:
        if unit.is_function:
            fields = fields_by_stem(unit, lines)
            packed.append(array("I", [term_of(stem) | fields[stem] for stem in fields]).tobytes())
    return packed
