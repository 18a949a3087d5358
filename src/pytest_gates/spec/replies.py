"""Reading scores out of a model's reply, however untidy. What is unclear is refused."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from operator import itemgetter
from typing import Any

from pytest_gates.core.documents import values
from pytest_gates.core.documents.fields import fold_key
from pytest_gates.core.documents.loading import parse_document
from pytest_gates.core.errors import GatesError
from pytest_gates.core.words import excerpt
from pytest_gates.loop.ambiguity import Score, Scores
from pytest_gates.spec.spec_file import dimension_name

_LONGEST_REPLY = 100_000
_LONGEST_REASON = 1000
_MOST_PIECES = 200

_THOUGHTS = re.compile(r"\A.*</think(?:ing)?>|<think(?:ing)?>.*", re.DOTALL | re.IGNORECASE)
_FENCE = re.compile(r"```\w*+\n([^`]*+)```")
_STRING_OR_BRACE = re.compile(r'"(?:[^"\\\n]++|\\.)*+"|[{}]')
_NUMBER_START = re.compile(r"\s*-?\.?(\d|nan|inf)", re.IGNORECASE)
_REASON_KEY = re.compile(r"(reason(ing|s)?|justification|rationale|explanation|why)$")
_SCORE_KEYS = ("score", "clarity", "clarityscore", "value")
# Such as `1. **Goal:** 0.9 - clear`, or a row of a table.
_SCORE_LINE = re.compile(
    r"^[\W\d]{0,12}"  # a bullet, a number or markup
    r"(?P<name>[a-z][a-z _]{2,40}?)"
    r"[*_\"' ]{0,4}[:=|][*_\"' ]{0,4}"
    r"(?P<score>-?[\d.,]{0,9}\d ?(?:%|/ ?\d{1,3})?)(?![\w/])"
    r"[^\w\n]{0,9}(?P<reason>.*)$",
    re.IGNORECASE | re.MULTILINE,
)

# One set of answers in a reply: each dimension's score, reason and question, unchecked.
_Answers = dict[str | None, tuple[Any, Any, Any]]


def parse_reply(reply: object, wanted: Sequence[str]) -> Scores:
    """The scores of the `wanted` dimensions in a reply, or a ValueError that says what is wrong.

    The last complete set counts, as a model may first repeat an example or correct itself.
    """
    if isinstance(reply, bytes):
        reply = reply.decode(errors="replace")
    if not isinstance(reply, str | Mapping):
        raise ValueError(f"the scorer returned a {type(reply).__name__}, not text")

    candidates = _in_text(reply) if isinstance(reply, str) else list(_in_data(reply))
    # Of equals, max() takes the first.
    best = max(reversed(candidates), key=lambda answers: len(answers.keys() & wanted))
    missing = [name for name in wanted if name not in best]
    if missing:
        raise ValueError(f"the reply has no score for {', '.join(missing)}")

    scores = {}
    for name in wanted:
        score, reason, question = best[name]
        scores[name] = Score(_share(name, score), _one_line(reason), _one_line(question))
    return scores


def _one_line(text: object) -> str:
    return excerpt(" ".join(str(text or "").split()), _LONGEST_REASON)


def _in_text(reply: str) -> list[_Answers]:
    """The sets of answers in a text, in the order in which they end."""
    text = _THOUGHTS.sub("", reply[-_LONGEST_REPLY:])
    in_lines: _Answers = {}
    end_of_lines = 0
    for line in _SCORE_LINE.finditer(text):
        if name := dimension_name(line["name"]):
            in_lines[name] = line["score"], line["reason"], ""
            end_of_lines = line.end("score")

    candidates = [(end_of_lines, in_lines)]
    for start, end in _pieces(text):
        piece = text[start:end]
        # YAML takes single quotes and bare keys in its stride, but not curly quotes.
        for spelling in dict.fromkeys([re.sub("[“”]", '"', piece), piece]):
            with suppress(GatesError):
                data = parse_document(spelling, "the reply").to_python()
                candidates += [(end, answers) for answers in _in_data(data)]
    return [answers for _, answers in sorted(candidates, key=itemgetter(0))]


def _pieces(text: str) -> list[tuple[int, int]]:
    """The spans that may be a document: the whole text, each fence and each pair of braces."""
    spans = [(0, len(text))]
    spans += [fence.span(1) for fence in _FENCE.finditer(text)]
    open_braces = []
    for token in _STRING_OR_BRACE.finditer(text):
        if token[0] == "{":
            open_braces.append(token.start())
        elif token[0] == "}" and open_braces:
            spans.append((open_braces.pop(), token.end()))
    return spans[-_MOST_PIECES:]


def _in_data(data: Any) -> Iterator[_Answers]:
    """The set of answers in each mapping, inner ones first."""
    if isinstance(data, list):
        rows = [row for row in data if isinstance(row, Mapping)]
        data = {str(row.get("dimension", row.get("name"))): row for row in rows}
    if isinstance(data, Mapping):
        for child in data.values():
            yield from _in_data(child)
        yield _in_mapping(_folded_keys(data))


def _in_mapping(data: dict[str, Any]) -> _Answers:
    """A dimension's key has a bare score, or a mapping that holds one and perhaps its reason."""
    # Reasons may also stand apart: under keys such as `goal_reason`, or in a mapping of their own.
    reasons = {}
    for key in filter(_REASON_KEY.search, data):
        by_name = _folded_keys(data[key]) or {_REASON_KEY.sub("", key): data[key]}
        for typed_name, reason in by_name.items():
            reasons[dimension_name(typed_name)] = reason

    answers: _Answers = {}
    for key, value in data.items():
        name = dimension_name(key)
        parts = _folded_keys(value)
        score = next((parts[part] for part in _SCORE_KEYS if part in parts), value)
        if name and _NUMBER_START.match(str(score)):
            own_reasons = map(parts.get, filter(_REASON_KEY.search, parts))
            answers[name] = score, next(own_reasons, reasons.get(name)), parts.get("question")
    return answers


def _folded_keys(value: object) -> dict[str, Any]:
    """A mapping with its keys in one spelling. Anything else is empty."""
    if not isinstance(value, Mapping):
        return {}
    return {fold_key(str(key)): child for key, child in value.items()}


def _share(name: str, score: object) -> float:
    """A number from 0 to 1, which may be written as `8/10`."""
    numerator, _, denominator = str(score).partition("/")
    try:
        if denominator:
            return values.share(round(values.number(numerator) / values.number(denominator), 6))
        return values.share(score)
    except (ValueError, ZeroDivisionError):
        typed = excerpt(str(score), 30)
        raise ValueError(f"the score of {name} is {typed}, not a number from 0 to 1") from None
