"""What is looked for: a few words, or a draft of code."""

import re
from collections.abc import Sequence
from textwrap import dedent, indent
from typing import NamedTuple

from pytest_gates.code.ids import own_name
from pytest_gates.code.parse.unit import Unit, functions_in
from pytest_gates.code.search.terms import (
    NAME,
    SUMMARY,
    Phrases,
    compounds_of,
    fields_by_stem,
    phrases_of,
    stems_of,
)
from pytest_gates.core.errors import GatesError

MAX_CHARACTERS = 100_000
TOO_LONG = f"the text to find is over the limit of {MAX_CHARACTERS:,} characters"

_FENCED = re.compile(r"(?ms)^[ \t]*```[\w-]*[ \t]*\n(.*?)^[ \t]*```")
_DEFINITION = re.compile(r"(?m)^[ \t]*(?:async[ \t]+)?def[ \t]+(\w+)[ \t]*[(\[]")
# Words alone may parse too, but have none of these.
_SIGN_OF_CODE = re.compile(r"=|\w\([^)]")


class Query(NamedTuple):
    """`purpose` has the stems that say what is wanted: the words, or a draft's name and docstring.

    `names` are what the function may be called. `draft` has a draft's outermost functions.
    `note` says why a text that looks like a draft has none.
    """

    purpose: frozenset[str]
    names: frozenset[str]
    draft: tuple[Unit, ...] = ()
    phrases: tuple[Phrases, ...] = ()
    note: str = ""


def read_query(text: str) -> Query:
    """Raises GatesError for a text that is too long, or that has nothing to look for."""
    if len(text) > MAX_CHARACTERS:
        raise GatesError(TOO_LONG)
    if not text.strip():
        raise GatesError("nothing to find: give a few words, or a draft of a function")
    text = _without_fences(text)
    defined = _DEFINITION.findall(text)
    names = frozenset(defined or [_as_name(text)])
    query = Query(frozenset(stems_of(text)) | compounds_of(text), names)
    if not defined and not _SIGN_OF_CODE.search(text):
        return query
    source = text if defined else "def _():\n" + indent(dedent(text), " ")
    try:
        return _draft_query(source, names)
    except GatesError as error:
        [problem] = error.problems
        note = f"only the draft's words were used, as line {problem.line or 1}: {problem.message}"
        return query._replace(note=note if defined else "")


def _without_fences(text: str) -> str:
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    text = text.replace("\u00a0", " ")  # As a web page or a chat indents code.
    return "\n".join(_FENCED.findall(text)) or text


def _as_name(words: str) -> str:
    """`parse date` and `utils.parse_date` both name `parse_date`."""
    return "_".join(re.findall(r"\w+", words.rpartition(".")[2] or words))


def _draft_query(source: str, names: frozenset[str]) -> Query:
    draft: list[Unit] = []
    for function in functions_in(source):
        if not draft or function.line > draft[-1].end_line:
            draft.append(function)
    return query_of(draft, source.split("\n"))._replace(names=names)


def query_of(draft: Sequence[Unit], lines: list[str]) -> Query:
    """For functions that are parsed already. `lines` are those of their file."""
    names = frozenset(own_name(function.name) for function in draft)
    purpose: set[str] = set()
    for function in draft:
        for stem, fields in fields_by_stem(function, lines).items():
            if fields & (NAME | SUMMARY):
                purpose.add(stem)
    phrases = tuple(phrases_of(function, lines) for function in draft)
    return Query(frozenset(purpose), names, tuple(draft), phrases)
