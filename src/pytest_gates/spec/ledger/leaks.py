"""Finding observations that were copied into a spec, where they pass for requirements."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from pytest_gates.core.documents.fields import fold_key
from pytest_gates.core.documents.nodes import Node, from_python
from pytest_gates.core.masking import mask
from pytest_gates.core.verdict import Level, Place, Remark
from pytest_gates.core.words import shorten
from pytest_gates.spec.ledger.entry import (
    GUESSES,
    IN_FORCE,
    OBSERVATION_MARK,
    Entry,
    Status,
    folded,
    full_key,
)
from pytest_gates.spec.spec_file import Spec, load_spec

_FILE_NAME = re.compile(r"[^\n]{1,4096}\.(ya?ml|json|md|markdown)", re.IGNORECASE)
_SENTENCE_END = re.compile(r"[.!?;]\s|\n")
_FEWEST_WORDS_OF_A_SENTENCE = 4
# The parts of a spec where observations belong.
_CONTEXT_KEYS = ("brownfieldcontext", "metadata")


class Passage(NamedTuple):
    """One text of a spec, and its place if the spec is a file."""

    text: str
    places: tuple[Place, ...] = ()


def passages_of(spec: str | os.PathLike[str] | Mapping[str, Any] | Spec) -> list[Passage]:
    """The texts that state requirements, given a spec, its path, its data or a bare text."""
    if isinstance(spec, str) and not _is_path(spec):
        return [Passage(spec)]
    if isinstance(spec, Mapping):
        return [Passage(text) for text, _ in _texts_in(from_python(dict(spec)))]
    if not isinstance(spec, Spec):
        spec = load_spec(spec)
    return [Passage(text, (Place(spec._label, line),)) for text, line in _texts_in(spec._root)]


def find_leaks(
    entries: Sequence[Entry], passages: Sequence[Passage], level: Level
) -> Iterator[Remark]:
    """A remark on each passage that has an observation's words, one of its sentences or a mark."""
    passages = [Passage(mask(text), places) for text, places in passages]
    all_words = "\n".join(_words(passage.text) for passage in passages)
    leaked = _leaked_phrases(entries, all_words)
    for text, places in passages:
        words = _words(text)
        observation = next((entry for phrase, entry in leaked.items() if phrase in words), None)
        mark = OBSERVATION_MARK.search(text)
        if observation:
            message = f"the observation under {full_key(observation)} has leaked into the spec"
            yield Remark(level, "leak", message, places, (shorten(observation.value),))
        elif mark:
            message = f"text that is marked {mark[0]} has leaked into the spec"
            yield Remark(level, "leak", message, places, (shorten(text),))


def _leaked_phrases(entries: Sequence[Entry], spec_words: str) -> dict[str, Entry]:
    """The phrases of observations that stand in the spec, each with its observation."""
    # What a person or a policy decided too is a requirement in its own right.
    decided_words = "\n".join(
        _words(entry.value)
        for entry in entries
        if entry.status in IN_FORCE and entry.provenance not in GUESSES
    )
    observations = [entry for entry in entries if entry.status is Status.OBSERVED]
    leaked = {}
    for observation in observations:
        for phrase in _phrases(observation.value):
            if phrase in spec_words and phrase not in decided_words:
                leaked[phrase] = observation
    return leaked


def _texts_in(node: Node) -> Iterator[tuple[str, int | None]]:
    """Each text under a node, with its line."""
    if isinstance(node.value, str):
        yield node.as_prose.value, node.line
    elif isinstance(node.value, list):
        for child in node.value:
            yield from _texts_in(child)
    elif isinstance(node.value, dict):
        for key, child in node.value.items():
            if fold_key(key) not in _CONTEXT_KEYS:
                yield from _texts_under(key, child)


def _texts_under(key: str, node: Node) -> Iterator[tuple[str, int | None]]:
    # A key with a space is the start of a sentence that had a colon in it.
    start = f"{key}: " if " " in key else ""
    for text, line in _texts_in(node):
        yield start + text, line


def _is_path(text: str) -> bool:
    """Whether a text names a file. It need not exist, or a mistyped path would pass as clean."""
    if not _FILE_NAME.fullmatch(text):
        return False
    return " " not in text or "/" in text or os.path.exists(text)


def _phrases(observation: str) -> Iterator[str]:
    """The words of a whole observation, then those of each sentence long enough to be its own."""
    text = OBSERVATION_MARK.sub("", observation)
    whole = _words(text)
    if whole.strip():
        yield whole
    for sentence in _SENTENCE_END.split(text):
        words = _words(sentence)
        if len(words.split()) >= _FEWEST_WORDS_OF_A_SENTENCE:
            yield words


def _words(text: str) -> str:
    """A text's folded words, with a space at each end so that only whole words match."""
    words = re.findall(r"\w+", folded(text))
    return f" {' '.join(words)} "
