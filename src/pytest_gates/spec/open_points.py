"""Finding what a text leaves open: markers such as TBD, a template's blanks, and vague words.

A text may talk about such things and be finished, so code, quotations and mentions do not count.
"""

import re
from typing import Literal, NamedTuple

# Stands for each hidden character, so that offsets stay true.
HIDDEN = "\ufffc"
# Ouroboros's list. A ledger's guess fails on these, and so the list must not grow.
VAGUE_IN_A_GUESS = (
    r"eas(?:y|ily|ier)|intuitive(?:ly)?|robust(?:ly)?|scalable|better|improv(?:e[sd]?|ing)"
    r"|optimi[sz]ed|user[-‐‑–\s]?friendly|seamless(?:ly)?"
)

_CONTEXT = 80
_CODE = re.compile(
    r"(?<![`\\])(`{1,8})(?!`).{1,1000}?(?<!`)\1(?!`)|<(code|pre|kbd)>.{0,2000}?</\2>"
    r"|\bhttps?://[^\s)>\]]+|(?<=\]\()[^\s()]{1,500}",
    re.DOTALL,
)
_QUOTATION = re.compile(
    r"""(?<!\w)"[^"]{1,400}"|“[^“”]{1,400}”|「[^「」]{1,400}」|(?<!\w)['‘][^'‘’]{1,200}['’](?!\w)"""
)
_VAGUE = re.compile(
    rf"(?<![\w-])(?:{VAGUE_IN_A_GUESS}|somehow|(?<!fail )(?<!fails )fast|quickly|efficient(?:ly)?"
    r"|performant|reasonabl[ey]|adequate(?:ly)?|as (?:needed|appropriate)|if possible|and so on)"
    r"(?![\w-])",
    re.IGNORECASE,
)
# Underscores that emphasise a word are no part of it.
_EMPHASIS = re.compile(r"(?<!\w)_{1,2}(?=[^\W_])|(?<=[^\W_])_{1,2}(?!\w)")

_MARKER = re.compile(
    r"(?<![a-z0-9/@-])(?<!\w\.)(?:needs[\s_-]clarification|todo|fixme|tb[dc]|t\.b\.d|(?-i:TBA|XXX)"
    r"|to\sbe\s(?:determined|decided|defined)|(?<![\w?])\?{3,})(?![a-z0-9/]|[.-]\w)",
    re.IGNORECASE,
)
_MENTION_BEFORE = re.compile(
    r"\b(?:no|word|literal|contains?|containing|says?|such as)\s+\[?$", re.IGNORECASE
)
_MENTION_AFTER = re.compile(
    r"\]?\s+(?:marker|placeholder|comment|tag|annotation|keyword)s?\b"
    r"|(?:,|\s+(?:and|or))\s+(?:TODO|FIXME)\b",
    re.IGNORECASE,
)
# A TODO is also a thing that programs keep, and a state of a task.
_THING_BEFORE = re.compile(
    r"\b(?:an?|the|each|every|any|new|one|that|this|like|to|in|of|for|from"
    r"|(?:status|state|column)(?: is|:)?|(?:mark|flag|label|show|start|creat)\w*\b.{0,40} as)\s+$"
    r"|(?-i:[A-Z]{3}),\s+(?:or\s+|and\s+)?$",
    re.IGNORECASE,
)
_THING_AFTER = re.compile(
    r"\s+(?:item|list|app(?:lication)?|entr(?:y|ie)|note|status|state|column|task|file|count"
    r"|manage(?:r|ment)|tracker|service|api|cli|system|title|is|are|has|can|must|shall)s?\b"
    r"|(?:,|\s+(?:and|or|to|->|→))\s+(?:(?-i:[A-Z_]{3,})\b|in.progress|doing|done)",
    re.IGNORECASE,
)
_CLAUSE_START = re.compile(r"(?:^(?:\[.\])?|[:：.;,!?(\[（。—–]|\s-|\b(?:is|are|be|still|yet))\s*$")
_NOTE_FOLLOWS = re.compile(r"\s?(?:\([^()]{1,40}\))?[:：]")
# Where a value starts: at the start of a text, or after a label or a step's keyword.
_VALUE_START = re.compile(r"(?:^(?:\[[ xX]\]|(?i:given|when|then|and))?|[:：])\s*$")
_VALUE_END = re.compile(r"[ .。]*(?:\n|$)")

_SLOT = re.compile(
    r"(?<![a-zA-Z0-9\]\[\\!])\[(?P<square>(?:[^\[\]]|\[[^\[\]]{1,60}\]){1,300})\](?![(\[\]])"
    r"|(?<![\w<\\])<(?P<angle>[a-zA-Z][\w ,'-]{1,200})>"
    r"|(?<!\$)\{\{\s*(?P<braces>[\w -]{1,80}?)\s*\}\}|\$ARGUMENTS\b|(?<![\w_])_{3,}(?![\w_])"
)
_SLOT_MENTION_BEFORE = re.compile(r"(?:placeholders?(?: text)?|such as|like)\s+\(?$")
_SLOT_MENTION_AFTER = re.compile(r"\s+(?:placeholder|marker|tag|button|key)s?\b")
_INSTRUCTION = re.compile(
    r"(?:describe|explain|insert|fill in|your|brief|specific|placeholder|add more|assumption about)"
    r"\b[\s_-]|.*(?:\be\.g\.|\bhere$)",
    re.IGNORECASE | re.DOTALL,
)
# The one-word and the capitalised blanks of the templates. Others like them are tags or buttons.
_TEMPLATE_WORDS = re.compile(
    r"action|event|system|trigger|precondition|condition|response(?:/action)?|role|feature|benefit"
    r"|name|description|placeholder|Entity \d|(?:[A-Z]+[ _])?(?:NAME|DATE)|#+-feature-name"
)
_PHRASE = re.compile(r"(?!see |from |and |or )[a-z]+(?:[ \n][a-z][a-z/-]*)+")
_WORDS = re.compile(r"[^\W\d_]{2}[\w\s,/'-]*")
# A reference, or a list of single words.
_DATA = re.compile(r"\d|^[\w-]+(?:,\s*[\w-]+)+$")
_HTML_TAG = re.compile(r"br|hr|details|summary|div|table|t[rdh]|[uo]l|li|center", re.IGNORECASE)
_STAND_IN = re.compile(
    r"(?:\[[ xX]\]\s*)?(?:(?:requirement|criterion) \d{1,2}|\.{3}|…|\?+|lorem ipsum.*)",
    re.IGNORECASE,
)


class OpenPoint(NamedTuple):
    """Words that leave something open, and their offset in the text."""

    offset: int
    kind: Literal["open-marker", "blank", "vague"]
    words: str

    def __str__(self) -> str:
        noun = {"open-marker": "open marker", "blank": "unfilled blank", "vague": "vague word"}
        return f"the {noun[self.kind]} {self.words!r}"


# An open point, after the line of the file that has it.
Located = tuple[int, OpenPoint]


def find_open_points(text: str, *, is_heading: bool = False) -> list[OpenPoint]:
    """All that one sentence, paragraph or heading leaves open, in order."""
    if not is_heading and _STAND_IN.fullmatch(text.strip()):
        return [OpenPoint(0, "blank", text.strip())]
    with_quotations = hide(_CODE, text).replace("*", " ")
    prose = hide(_EMPHASIS, hide(_QUOTATION, with_quotations), " ")
    points = [OpenPoint(found.start(), "vague", found[0]) for found in _VAGUE.finditer(prose)]
    for found in _MARKER.finditer(with_quotations):
        if _is_open_marker(found, prose):
            points.append(OpenPoint(found.start(), "open-marker", found[0]))
    for found in _SLOT.finditer(with_quotations):
        if _is_blank(found, prose):
            words = text[found.start() : found.end()].split()
            points.append(OpenPoint(found.start(), "blank", " ".join(words)))
    return sorted(points)


def hide(pattern: re.Pattern[str], text: str, filler: str = HIDDEN) -> str:
    """A text of the same length and lines, in which nothing that matches can be read."""
    return pattern.sub(lambda found: re.sub(".", filler, found[0]), text)


def offsets_of(word: str, text: str) -> list[int]:
    return [found.start() for found in re.finditer(re.escape(word), text)]


def _around(found: re.Match[str], prose: str) -> tuple[str, str]:
    start, end = found.span()
    return prose[max(0, start - _CONTEXT) : start], prose[end : end + _CONTEXT]


def _is_open_marker(found: re.Match[str], prose: str) -> bool:
    """Whether a marker is used, and not quoted, mentioned or part of a name."""
    word = found[0]
    if prose[found.start()] == HIDDEN:
        # With its question, spec-kit's marker is open even inside a quoted message.
        return word.startswith("NEEDS") and found.string.startswith(":", found.end())
    before, after = _around(found, prose)
    if before.endswith("_") or after.startswith("_"):
        return False
    is_note = bool(_NOTE_FOLLOWS.match(after))
    if is_note and _CLAUSE_START.search(before):
        return True
    if _MENTION_BEFORE.search(before) or _MENTION_AFTER.match(after):
        return False
    return _stands_as_marker(word, before, after, is_note)


def _stands_as_marker(word: str, before: str, after: str, is_note: bool) -> bool:
    """TBD means one thing. The others are also plain words, so their place must tell."""
    if word.lower() in ("tbd", "t.b.d") or word.startswith(("TBC", "NEEDS", "?")):
        return True
    if _THING_BEFORE.search(before) or _THING_AFTER.match(after):
        return False
    starts_clause = bool(_CLAUSE_START.search(before))
    ends_clause = bool(_VALUE_END.match(after)) or after.startswith((")", "]", ",", ";", ". "))
    if word in ("TODO", "FIXME"):
        return any((starts_clause, ends_clause, is_note))
    return starts_clause and ends_clause


def _is_blank(found: re.Match[str], prose: str) -> bool:
    """Whether brackets or underscores wait to be filled in, and are not talked about."""
    if found[0] == "$ARGUMENTS":
        return True
    inside = found[found.lastgroup] if found.lastgroup else ""
    if prose[found.start()] == HIDDEN or _MARKER.match(inside):
        return False
    before, after = _around(found, prose)
    if _SLOT_MENTION_BEFORE.search(before) or _SLOT_MENTION_AFTER.match(after):
        return False
    is_value = bool(_VALUE_START.search(before) and _VALUE_END.match(after))
    return not inside or bool(_INSTRUCTION.match(inside)) or _is_unfilled(found, inside, is_value)


def _is_unfilled(found: re.Match[str], inside: str, is_value: bool) -> bool:
    """Whether brackets hold the name of what belongs there. `is_value` if they stand alone."""
    if found["braces"]:
        return is_value or inside.isupper()
    if found["angle"]:
        return is_value and not _HTML_TAG.fullmatch(inside.strip())
    if _TEMPLATE_WORDS.fullmatch(inside) or _PHRASE.fullmatch(inside):
        return True
    return is_value and bool(_WORDS.fullmatch(inside)) and not _DATA.search(inside)
