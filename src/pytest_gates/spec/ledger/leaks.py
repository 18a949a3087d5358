"""Was an observation copied into a spec, where it passes for a requirement?"""

import os
import re
from collections.abc import Iterator, Sequence
from typing import Any

from pytest_gates.core.documents.fields import fold_key
from pytest_gates.core.documents.nodes import Node, from_python
from pytest_gates.core.masking import mask
from pytest_gates.core.verdict import Level, Remark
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
from pytest_gates.spec.ledger.gate import places
from pytest_gates.spec.spec_file import Spec, load_spec

_FILE_NAME = re.compile(r"[^\n]{1,4096}\.(ya?ml|json|md|markdown)", re.IGNORECASE)
_SENTENCE_END = re.compile(r"[.!?;]\s|\n")
_FEWEST_WORDS_OF_A_SENTENCE = 4
# The parts of a spec where observations belong.
_CONTEXT_KEYS = ("brownfieldcontext", "metadata")


def find_leaks(entries: Sequence[Entry], spec: Any, level: Level) -> Iterator[Remark]:
    """A remark on each text of a spec that has an observation, one of its sentences or a mark.

    `spec` is a `Spec`, the path of one, its data or a bare text.
    """
    if isinstance(spec, os.PathLike) or _is_path(spec):
        spec = load_spec(spec)
    if isinstance(spec, Spec):
        root, label = spec._root, spec._label
    else:
        root, label = from_python(spec if isinstance(spec, str) else dict(spec)), ""

    passages = list(_texts_in(root, ""))
    leaked = _leaked_phrases(entries, "\n".join(_words(text) for text, _ in passages))
    for text, line in passages:
        words = _words(text)
        observation = next((entry for phrase, entry in leaked.items() if phrase in words), None)
        if observation:
            what, text = f"the observation under {full_key(observation)}", observation.value
        elif mark := OBSERVATION_MARK.search(text):
            what = f"text that is marked {mark[0]}"
        else:
            continue
        message = f"{what} has leaked into the spec"
        yield Remark(level, "leak", message, places(label, line), (shorten(text),))


def _is_path(text: object) -> bool:
    """Whether a text names a file. It need not exist, or a mistyped path would pass as clean."""
    if not (isinstance(text, str) and _FILE_NAME.fullmatch(text)):
        return False
    return " " not in text or "/" in text or os.path.exists(text)


def _texts_in(node: Node, start: str) -> Iterator[tuple[str, int | None]]:
    """Each text under a node that may state a requirement, masked as entries are, with its line."""
    if isinstance(node.value, str):
        yield mask(start + node.as_prose.value), node.line
    elif isinstance(node.value, list):
        for child in node.value:
            yield from _texts_in(child, start)
    elif isinstance(node.value, dict):
        for key, child in node.value.items():
            if fold_key(key) not in _CONTEXT_KEYS:
                # A key with a space is the start of a sentence that had a colon in it.
                yield from _texts_in(child, f"{start}{key}: " if " " in key else start)


def _leaked_phrases(entries: Sequence[Entry], spec_words: str) -> dict[str, Entry]:
    """The phrases of observations that stand in the spec, each with its observation."""
    # What a person or a policy decided too is a requirement in its own right.
    decided_words = "\n".join(
        _words(entry.value)
        for entry in entries
        if entry.status in IN_FORCE and entry.provenance not in GUESSES
    )
    leaked = {}
    for entry in entries:
        if entry.status is not Status.OBSERVED:
            continue

        # The whole observation counts, and each sentence that is long enough to be its own.
        text = OBSERVATION_MARK.sub("", entry.value)
        phrases = [_words(text)]
        for sentence in map(_words, _SENTENCE_END.split(text)):
            if len(sentence.split()) >= _FEWEST_WORDS_OF_A_SENTENCE:
                phrases.append(sentence)
        for phrase in filter(str.strip, phrases):
            if phrase in spec_words and phrase not in decided_words:
                leaked[phrase] = entry
    return leaked


def _words(text: str) -> str:
    """A text's folded words, with a space at each end so that only whole words match."""
    words = re.findall(r"\w+", folded(text))
    return f" {' '.join(words)} "
