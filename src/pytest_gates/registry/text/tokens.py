"""Cutting a text into tokens, and tagging each with its lower-case form and its `@classes`."""

import re
import unicodedata
from functools import lru_cache
from itertools import filterfalse

from pytest_gates.registry.text.lexicon import word_classes

Tags = frozenset[str]

APOSTROPHES = "'’‘ʼ´`"
STOP: Tags = frozenset({"@any", "@stop"})
# A hyphen inside a compound is no token, so "step-by-step" reads as "step by step".
_TOKEN = re.compile(
    rf"""
      (?P<word> \d++(?:[.,:/]\d++)*+\w*+ | \w++(?:[{APOSTROPHES}][^\W\d_]{{1,5}}\b)? )
    | (?P<stop> (?:[.?!]++(?=[\s"”’')]|$) | \? | \n) [\s.?!]*+ )
    | [.!]++  # Taken whole, or the line above would scan the rest of the run again from each sign.
    | (?!(?<=\w)-[^\W\d]) (?P<sign>\S) (?P=sign)*+
    """,
    re.VERBOSE,
)
_QUESTION_END = STOP | {"@question_mark"}
_NOT_A_STATEMENT = frozenset(
    {"@wh", "@aux", "@command", "@write", "@speaker", "please", "your", "you"}
)
# Shorter lines are mostly headings, list items and answers to choose from.
_SHORTEST_STATEMENT = 6
_PASSAGE_WORDS = 22
_PASTED_PASSAGE_WORDS = 7

_SYMBOLS = {
    "@comma": ",",
    "@quote": '"“”„«»' + APOSTROPHES,
    "@currency": "$€£¥₹¢",
    "@operator": "+*×÷^=<>≤≥≠−/",
    "@minus": "-–−",
    "@math_sign": "√∫∑∏π∞∂≤≥≠±∈",
    "@bracket": "[]",
    "@hash": "#",
    "@bang": "!",
    "@opener": '"“„«([{:;-–—*•>#)' + APOSTROPHES,
}
_SHAPES = {
    "@digits": r"\d+(?:[.,/]\d+)*|[¼-¾⅐-⅞]",
    "@year": r"1[5-9]\d\d|20\d\d",
    "@date": r"\d\d?[/.]\d\d?[/.]\d{2,4}|\d+0s",
    "@clock": r"\d\d?:\d\d(?::\d\d)?(?:[ap]m)?|\d\d?[ap]m",
    "@nth": r"\d+(?:st|nd|rd|th)",
    "@measure": r"\d[\d.,]*(?:[kmcµ]?[gml]|[kmgt]b|[kmg]?hz|k|x|lbs?|oz|ft|in|mph"
    r"|hrs?|h|mins?|yrs?|ms|[kmg]?w|v|bn)",
    "@term": r"\d+[a-cnxyz]|[a-z][²³]",
    "@letter": r"[b-hj-z]",
    "@snake_case": r"_*[a-z][a-z\d]+_\w+",
    "@past": r"[a-z]{2,}[a-df-z]ed|used",
    "@ing": r"(?!.*thing|during|morning|evening)[a-z]*[aeiouy][a-z]*ing",
    "@plural": r"[a-z]{2,}[a-hj-rtv-z]s",
    "@adverb": r"[a-z]{3,}ly",
    "@abstract": r"[a-z]{3,}(?:tion|sion|ment|ness|ity|ism|ance|ence|ship|ology)s?",
    "@derived": r"[a-z]{3,}(?:ed|ing|ly|[ts]ion|ment|ness|ity|ism|[ae]nce|ous|ful|less|[ai]ble"
    r"|ive|ic|al|i[zs]e|ate|ology|[eo]sis|itis|ist|ure|ship|ency|graphy|ae)s?",
}
_SHAPE_TESTS = [(tag, re.compile(shape).fullmatch) for tag, shape in _SHAPES.items()]
# A token is cut to this length, which keeps the cache small and the shape tests short.
_LONGEST_WORD = 40


def tokenise(text: str) -> tuple[list[Tags], list[tuple[int, int]]]:
    """The tags of a text's words, signs and stops, and where each of them starts and ends.

    An empty stop stands at each end. The first carries the tags of the text as a whole.
    """
    tags = [STOP]
    bounds = [(0, 0)]
    is_shouted = text.isupper()
    for match in _TOKEN.finditer(text):
        piece = match[0].lower() if is_shouted else match[0]
        if match.lastgroup == "stop":
            tags.append(_QUESTION_END if "?" in piece else STOP)
        else:
            tags.append(_tags(piece[:_LONGEST_WORD]))
        bounds.append(match.span())
    tags.append(STOP)
    bounds.append((len(text), len(text)))
    if is_shouted or text.islower():
        tags[0] |= {"@caseless"}
    if _has_passage(tags, is_pasted="\n" in text.strip()):
        tags[0] |= {"@has_passage"}
    return tags, bounds


def _has_passage(tags: list[Tags], *, is_pasted: bool) -> bool:
    """Whether the text states enough to be the source for its own question.

    Less is enough in pasted text, which a line break suggests.
    """
    stated = first = 0
    for index, token in enumerate(tags):
        if "@stop" in token:
            is_statement = token is not _QUESTION_END and _NOT_A_STATEMENT.isdisjoint(tags[first])
            if is_statement and index - first >= _SHORTEST_STATEMENT:
                stated += index - first
            first = index + 1
    return stated >= (_PASTED_PASSAGE_WORDS if is_pasted else _PASSAGE_WORDS)


@lru_cache(maxsize=8192)
def _tags(token: str) -> Tags:
    """Tag a word, a number or a sign."""
    tags = {"@any", "@token"}
    if token[0].isalnum() or token[0] == "_":
        tags |= {"_", *_word_tags(token), *_case_tags(token)}
        # No list holds every name, so a capitalised word that is nothing else is taken for one.
        is_unknown = "@cap" in tags and tags.isdisjoint(("@known", "@derived", "@plural"))
        if is_unknown or "@given_name" in tags:
            tags.add("@somebody")
    else:
        tags.add(token)
        tags.update(tag for tag, signs in _SYMBOLS.items() if token[0] in signs)
    return frozenset(tags)


def _word_tags(token: str) -> set[str]:
    """The word without case, accents or apostrophes, and its classes and shapes."""
    word = token.lower()
    if word[0].isalpha():
        word = "".join(filterfalse(unicodedata.combining, unicodedata.normalize("NFD", word)))
    stem, *clitics = re.split(f"[{APOSTROPHES}]", word)
    word = stem + "".join(clitics)
    classes = word_classes()
    tags = {word, *classes.get(word, ())}
    if not clitics:
        tags.update(tag for tag, fits in _SHAPE_TESTS if fits(word))
    elif clitics != ["t"]:
        # "she's" is in the classes of "she", but "won't" is not in those of "won".
        tags.add("@clitic")
        tags.update(classes.get(stem, ()))
    return tags


def _case_tags(token: str) -> set[str]:
    if len(token) == 1:
        return {"@initial"} if token.isupper() else set()
    if token.isupper():
        return {"@caps"}
    if token[0].isupper():
        return {"@cap"}
    if token.isalpha() and token[0].islower() and not token.islower():
        return {"@camel_case"}
    return set()
