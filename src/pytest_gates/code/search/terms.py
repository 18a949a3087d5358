"""What a search reads in a function's text: its stems, where each stands, and its phrases.

They are read here, and not in the scan, so that a check pays nothing for them.
"""

import re
from array import array
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from zlib import crc32

from pytest_gates.code.parse.tokens import Memo
from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.scan.index import Scan
from pytest_gates.core.words import composed

Phrases = frozenset[tuple[str, str, str]]

_TOKEN = re.compile(r"\w+|\S")

_PARAMETERS = re.compile(r"(?s)\((.*?)\)\s*(?:->|:)")

# A term is the hash of a stem, with these in its lowest bits.
NAME, OWNER, SUMMARY, DOCSTRING, CODE, REPEATED = (1 << bit for bit in range(6))
FIELDS = 2 * REPEATED - 1

_REPEATS = 3
_HEADER_END = re.compile(r":[ \t]*+(?:#.*+)?\n")
_DOCSTRING = re.compile(r"""(?:\s*+#.*+\n)*+\s*+[rRuU]?("{3}|'{3}|"|')((?s:.*?))\1""")

# The parts of `snake_case`, `camelCase` and `HTTPServer`. Chinese and Japanese have no spaces, so
# each of their characters is a part.
_PART = re.compile(
    r"[A-Z]+(?![a-z])|[\u3040-\u9fff]|[^\W\d_\u3040-\u9fff][^\W\d_A-Z\u3040-\u9fff]*|\d+"
)
_FILLER = """
    a an and are as at be been by can cls def do does for from given has have if in into it its of
    on or return returns self should that the their them then these this to was when which will with
"""
_FILLER_WORDS = frozenset(_FILLER.split())
# What code writes short, and prose in full.
_SHORT_FORMS = """
    addr:address app:application arg:argument attr:attribute auth:authentication bool:boolean
    calc:calculate char:character cmd:command col:column conf:configuration config:configuration
    conn:connection coord:coordinate ctx:context db:database del:delete dest:destination
    dict:dictionary dim:dimension dir:directory doc:document elem:element env:environment err:error
    eval:evaluate exc:exception exec:execute expr:expression ext:extension fmt:format fn:function
    func:function idx:index img:image info:information init:initialize int:integer lang:language
    len:length lib:library max:maximum min:minimum msg:message num:number obj:object op:operation
    opt:option param:parameter perm:permission pkg:package pos:position prev:previous
    ref:reference repo:repository repr:representation req:request resp:response seq:sequence
    src:source str:string temp:temporary tmp:temporary txt:text val:value var:variable
"""
_LONG_FORMS = dict(pair.split(":") for pair in _SHORT_FORMS.split())
_VERB_ENDING = re.compile(r"(?<=....)(?:ifi|iz|ific)$")
_PLURAL = re.compile(r"(?<=..[^su])s$")
_ENDING = re.compile(r"(?:ation|ion|ing|ed|er|or|ly|ment|able)$")
_SHORTEST_STEM = 3


def phrases_of(function: Unit, file_lines: list[str]) -> Phrases:
    """Each three tokens in a row of its body. Among look-alikes, these tell the closest."""
    _, code = _docstring_and_code(function, file_lines)
    tokens = _TOKEN.findall(_PARAMETERS.split(code, 1)[-1])
    return frozenset(zip(tokens, tokens[1:], tokens[2:], strict=False))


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
    docstring, code = _docstring_and_code(function, file_lines)
    summary, _, rest = docstring.strip().partition("\n")
    counts = Counter(stems_of(code))
    fields = {stem: CODE | REPEATED if n >= _REPEATS else CODE for stem, n in counts.items()}
    for field, part in ((NAME, own_name), (OWNER, owner), (SUMMARY, summary), (DOCSTRING, rest)):
        for stem in stems_of(part):
            fields[stem] = fields.get(stem, 0) | field
    return fields


def terms_of(stem: str) -> range:
    """A stem's term in every set of fields. Index it with one."""
    first = crc32(stem.encode()) & ~FIELDS
    return range(first, first + FIELDS + 1)


def stems_of(text: str) -> list[str]:
    """A text's stems, without filler words, so that `parsing dates` meets `parse_date`."""
    return list(filter(None, map(_STEMS.__getitem__, _PART.findall(composed(text)))))


def compounds_of(text: str) -> set[str]:
    """The stem of each two words in a row as one, since code says `urlencode` and `filename`."""
    parts = _PART.findall(text.casefold())
    return {_stem(first + second) for first, second in pairwise(parts)} - {""}


def _docstring_and_code(function: Unit, file_lines: list[str]) -> tuple[str, str]:
    """A function's docstring and the rest. A parse would be exact, and cost as much as a scan."""
    text = "\n".join(file_lines[function.line - 1 : function.end_line])
    header_end = _HEADER_END.search(text)
    found = _DOCSTRING.match(text, header_end.end()) if header_end else None
    if not found:
        return "", text
    return found[2], text[: found.start(1)] + text[found.end() :]


def _terms_in(lines: list[str], units: list[Unit]) -> list[bytes]:
    packed = []
    for unit in units:
        if unit.is_function:
            fields = fields_by_stem(unit, lines)
            packed.append(array("I", [terms_of(stem)[fields[stem]] for stem in fields]).tobytes())
    return packed


def _stem(part: str) -> str:
    word = part.casefold()
    if word in _FILLER_WORDS:
        return ""
    word = _PLURAL.sub("", word)
    word = _LONG_FORMS.get(word, word)
    bare = _ENDING.sub("", word)
    stem = bare if len(bare) >= _SHORTEST_STEM else word
    if len(stem) <= _SHORTEST_STEM:
        return stem
    return _VERB_ENDING.sub("", _without_spelling_changes(stem))


def _without_spelling_changes(stem: str) -> str:
    """Undo what an ending does to a word: `parse`, `copied`, `mapping`, `validate`."""
    stem = stem.removesuffix("e")
    if stem.endswith("y"):
        return stem[:-1] + "i"
    if stem[-1] == stem[-2] and len(stem) > _SHORTEST_STEM and stem.isalpha():
        return stem[:-1]
    return stem.removesuffix("at") if len(stem) > 2 * _SHORTEST_STEM else stem


_STEMS = Memo(_stem)
