"""How a function is spelt, down to its locals. Among look-alikes, that tells the closest."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from pytest_gates.code.parse.unit import Unit
from pytest_gates.tools.find.overlap import shares
from pytest_gates.tools.find.terms import docstring_and_code

_TOKEN = re.compile(r"\w+|\S")
_WORD = re.compile(r"\w+")
_PARAMETERS = re.compile(r"(?s)\((.*?)\)\s*(?:->|:)")


class Spelling(NamedTuple):
    """The words in its list of parameters, and each three tokens in a row of its body."""

    parameters: frozenset[str]
    phrases: frozenset[tuple[str, str, str]]


def spelling_of(function: Unit, file_lines: list[str]) -> Spelling:
    _, code = docstring_and_code(function, file_lines)
    header = _PARAMETERS.search(code)
    parameters, body = (header[1], code[header.end() :]) if header else ("", code)
    tokens = _TOKEN.findall(body)
    phrases = zip(tokens, tokens[1:], tokens[2:], strict=False)
    return Spelling(frozenset(_WORD.findall(parameters)), frozenset(phrases))


def spelling_scores(draft: Sequence[Spelling], others: Sequence[Spelling]) -> list[float]:
    by_parameters = shares([own.parameters for own in draft], [own.parameters for own in others])
    by_phrases = shares([own.phrases for own in draft], [own.phrases for own in others])
    columns = zip(by_parameters, by_phrases, strict=True)
    return [(2 * parameters + 3 * phrases) / 5 for parameters, phrases in columns]
