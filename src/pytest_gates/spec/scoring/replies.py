"""Reading scores out of a model's reply, however untidy. What is unclear is refused."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from operator import itemgetter
from typing import Any, NamedTuple

from pytest_gates.core.documents import values
from pytest_gates.core.documents.fields import fold_key
from pytest_gates.core.documents.loading import parse_document
from pytest_gates.core.errors import GatesError
from pytest_gates.core.masking import mask
from pytest_gates.core.words import excerpt, shorten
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


class Score(NamedTuple):
    """How clear a spec is on one dimension, from 0 to 1, and why."""

    clarity: Fraction
    reason: str


class _Answer(NamedTuple):
    """A score and its reason as the model typed them, not yet checked."""

    score: Any
    reason: Any


# One set of answers that a reply holds, by dimension.
_Answers = dict[str, _Answer]


def parse_reply(reply: object, wanted: Sequence[str]) -> dict[str, Score]:
    """The scores of the `wanted` dimensions in a reply, or a ValueError that says what is wrong.

    The last complete set counts, as a model may first repeat an example or correct itself.
    """
    best: _Answers = {}
    for answers in _candidates(reply):
        if len(answers.keys() & wanted) >= len(best.keys() & wanted):
            best = answers
    missing = [name for name in wanted if name not in best]
    if missing:
        raise ValueError(f"the reply has no score for {', '.join(missing)}")
    return {name: _checked(name, best[name]) for name in wanted}


def clarities_of(scores: Mapping[str, Score]) -> dict[str, float]:
    """Each dimension's score as a plain number."""
    return {name: float(score.clarity) for name, score in scores.items()}


def _candidates(reply: object) -> list[_Answers]:
    if isinstance(reply, Mapping):
        return list(_in_data(reply))
    if isinstance(reply, bytes):
        reply = reply.decode(errors="replace")
    if isinstance(reply, str):
        return _in_text(reply)
    raise ValueError(f"the scorer returned a {type(reply).__name__}, not text")


def _in_text(reply: str) -> list[_Answers]:
    """The sets of answers in a text, in the order in which they end."""
    text = _THOUGHTS.sub("", reply[-_LONGEST_REPLY:])
    candidates = [_in_lines(text)]
    for start, end in _pieces(text):
        candidates += [(end, answers) for answers in _in_document(text[start:end])]
    candidates.sort(key=itemgetter(0))
    return [answers for _, answers in candidates]


def _in_lines(text: str) -> tuple[int, _Answers]:
    """The answers that stand one to a line, after the offset at which the last score ends."""
    answers = {}
    end = 0
    for line in _SCORE_LINE.finditer(text):
        name = dimension_name(line["name"])
        if name:
            answers[name] = _Answer(line["score"], line["reason"])
            end = line.end("score")
    return end, answers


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


def _in_document(text: str) -> Iterator[_Answers]:
    # YAML takes single quotes and bare keys in its stride, but not curly quotes.
    straightened = text.replace("“", '"').replace("”", '"')
    spellings = [text] if straightened == text else [straightened, text]
    for spelling in spellings:
        with suppress(GatesError):
            document = parse_document(spelling, "the reply")
            yield from _in_data(document.to_python())


def _in_data(data: Any) -> Iterator[_Answers]:
    """The set of answers in each mapping, inner ones first."""
    if isinstance(data, list):
        rows = [row for row in data if isinstance(row, Mapping)]
        data = {str(row.get("dimension", row.get("name"))): row for row in rows}
    if isinstance(data, Mapping):
        for child in data.values():
            yield from _in_data(child)
        yield _in_mapping(data)


def _in_mapping(data: Mapping[Any, Any]) -> _Answers:
    reasons = _separate_reasons(data)
    answers = {}
    for key, value in data.items():
        name = dimension_name(str(key))
        if name:
            answers[name] = _answer(value, reasons.get(name))
    return {
        name: answer for name, answer in answers.items() if _NUMBER_START.match(str(answer.score))
    }


def _separate_reasons(data: Mapping[Any, Any]) -> dict[str | None, Any]:
    """By dimension, the reasons under keys such as `goal_reason`, or in a mapping of their own."""
    reasons = {}
    for key, value in data.items():
        name = fold_key(str(key))
        if not _REASON_KEY.search(name):
            continue
        if isinstance(value, Mapping):
            for inner_key, reason in value.items():
                reasons[dimension_name(str(inner_key))] = reason
        else:
            reasons[dimension_name(_REASON_KEY.sub("", name))] = value
    return reasons


def _answer(value: Any, separate_reason: Any) -> _Answer:
    """What stands under a dimension's key: a bare score, or a mapping that holds one."""
    if not isinstance(value, Mapping):
        return _Answer(value, separate_reason)
    parts = {fold_key(str(key)): part for key, part in value.items()}
    scores = (parts[key] for key in _SCORE_KEYS if key in parts)
    reasons = (part for key, part in parts.items() if _REASON_KEY.search(key))
    return _Answer(next(scores, None), next(reasons, separate_reason))


def _checked(name: str, answer: _Answer) -> Score:
    try:
        clarity = _ratio(answer.score)
    except (ValueError, ZeroDivisionError):
        typed = excerpt(str(answer.score), 30)
        raise ValueError(f"the score of {name} is {typed}, not a number from 0 to 1") from None
    words = mask(str(answer.reason or "")).split()
    return Score(clarity, shorten(" ".join(words), _LONGEST_REASON))


def _ratio(typed: Any) -> Fraction:
    """A number from 0 to 1, which may be written as `8/10`."""
    numerator, _, denominator = str(typed).partition("/")
    if not denominator:
        return values.ratio(typed)
    quotient = values.number(numerator) / values.number(denominator)
    return values.ratio(round(quotient, 6))
