"""From prose and identifiers to stems, so that `parsing dates` meets `parse_date`."""

import re
from itertools import pairwise

from pytest_gates.code.parse.tokens import Memo
from pytest_gates.core.words import composed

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


def stems_of(text: str) -> list[str]:
    """The stems of a text in their order, without the words that say nothing."""
    return list(filter(None, map(_STEMS.__getitem__, _PART.findall(composed(text)))))


def compounds_of(text: str) -> set[str]:
    """The stem of each two words in a row as one, since code says `urlencode` and `filename`."""
    parts = _PART.findall(text.casefold())
    return {_stem(first + second) for first, second in pairwise(parts)} - {""}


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
