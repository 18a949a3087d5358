"""Is every required section decided, and are the guesses fit to build on?

And was an observation copied into a spec, where it passes for a requirement?
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from pytest_gates.core.documents.fields import fold_key
from pytest_gates.core.documents.nodes import Node, from_python
from pytest_gates.core.masking import mask
from pytest_gates.core.verdict import Level, Place, Remark, Verdict
from pytest_gates.core.words import count, shell_word, shorten, some
from pytest_gates.spec.ledger.entry import (
    GUESSES,
    IN_FORCE,
    OBSERVATION_MARK,
    UNRESOLVED,
    Entry,
    Source,
    Status,
    folded,
    full_key,
    is_blank,
    key_of,
    section_name,
)
from pytest_gates.spec.open_points import VAGUE_IN_A_GUESS, find_open_points
from pytest_gates.spec.spec_file import Spec, load_spec

_ASSUMPTIONS = (Source.ASSUMPTION, Source.AUTO_FILL_INFERENCE)
_STATUS_PRECEDENCE = (Status.BLOCKED, Status.CONFLICTING, *IN_FORCE, Status.WEAK)
_VAGUE = re.compile(rf"\b({VAGUE_IN_A_GUESS})\b", re.IGNORECASE)
_RISKY = re.compile(
    r"(?<![a-z])(credentials?|passwords?|api[-_ ]?keys?|production|prod|payments?"
    r"|legal(?:ly)?|medical(?:ly)?)(?![a-z])",
    re.IGNORECASE,
)
# A question mark that ends a sentence, unlike one in a URL or a type.
_QUESTION = re.compile(r"""\?["'’”)\]*!]{0,5}(?:\s|$)|[？؟¿]""")
_CODE_SPAN = re.compile(r"`[^`]{1,200}`")
# "None" and "not applicable" are decisions. These say that there is none yet.
_NO_ANSWER = re.compile(
    r"\W*(unknown|unclear|unsure|undecided|unspecified|no idea|(i )?(do not|don.t) know"
    r"|not (yet )?(known|sure|decided|specified))( yet)?\W*",
    re.IGNORECASE,
)
_MAX_SHOWN = 10

_FILE_NAME = re.compile(r"[^\n]{1,4096}\.(ya?ml|json|md|markdown)", re.IGNORECASE)
_SENTENCE_END = re.compile(r"[.!?;]\s|\n")
_FEWEST_WORDS_OF_A_SENTENCE = 4
# The parts of a spec where observations belong.
_CONTEXT_KEYS = ("brownfieldcontext", "metadata")


def judge_ledger(entries: Sequence[Entry], sections: Iterable[str], label: str) -> Verdict:
    """The verdict on a ledger that must decide `sections`. One with no file has no `label`."""
    required = list(dict.fromkeys(map(section_name, sections)))
    in_force = [entry for entry in entries if entry.status in IN_FORCE]
    remarks = [*_empty_sections(entries, required, label), *_unresolved(entries, required, label)]
    for entry in in_force:
        for rule, message in _doubts(entry):
            detail = [shorten(entry.value)]
            remarks.append(_needs_a_person(entry, "fail", rule, message, label, detail))
    for entry in entries:
        # An entry without a line was masked before it reached the file.
        if entry.masked and entry.line:
            place = Place(label, entry.line)
            remarks.append(credential_remark(place, some(entry.masked), full_key(entry)))

    guesses = sum(entry.provenance in GUESSES for entry in in_force)
    summary = (
        f"{count(len(in_force), 'decision')} in force, "
        f"{guesses:,} of them from a model or a timeout"
    )
    return Verdict(label or "ledger", summary, tuple(remarks))


def section_status(entries: Iterable[Entry]) -> Status:
    """The status of the section that has these entries."""
    statuses = {entry.status for entry in entries}
    return next((status for status in _STATUS_PRECEDENCE if status in statuses), Status.MISSING)


def credential_remark(place: Place, kind: str, holder: str = "") -> Remark:
    """The failure of a line, or of the entry named `holder`, that holds a credential."""
    message = f"{holder} holds what looks like {kind}; remove it, and revoke it".lstrip()
    return Remark("fail", "credential", message, (place,), key=f"{place.path} {holder or kind}")


def find_leaks(entries: Sequence[Entry], spec: Any, level: Level) -> Iterator[Remark]:
    """A remark on each text of a spec that has an observation, one of its sentences or a mark.

    `spec` is a `Spec`, the path of one, its data or a bare text.
    """
    root, label = _document_of(spec)
    passages = [(mask(text), line) for text, line in _texts_in(root, "")]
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
        yield Remark(level, "leak", message, _places(label, line), (shorten(text),))


def _empty_sections(entries: Sequence[Entry], required: list[str], label: str) -> Iterator[Remark]:
    # A section that is blocked or conflicting is reported as that, and not as empty.
    filled = {
        entry.section for entry in entries if entry.status not in (Status.WEAK, Status.OBSERVED)
    }
    if empty := [name for name in required if name not in filled]:
        noun = "sections" if empty[1:] else "section"
        message = f"no entry is in force in the required {noun} {some(empty, 20)}"
        remark = Remark("fail", "missing", message, _places(label), key=f"{label} sections")
        yield _advised(remark, "Record a decision:", "add", empty[0], "KEY")


def _unresolved(entries: Sequence[Entry], required: list[str], label: str) -> Iterator[Remark]:
    """A remark on each key that is blocked or conflicting. It fails in a required section."""
    groups = defaultdict(list)
    for entry in entries:
        if entry.status in UNRESOLVED:
            groups[key_of(entry), entry.status].append(entry)
    for ((section, _), status), group in groups.items():
        detail = [f"{entry.source}: {shorten(entry.value)}" for entry in group[:_MAX_SHOWN]]
        level: Level = "fail" if section in required else "warn"
        yield _needs_a_person(group[0], level, status, f"is {status}", label, detail)


def _doubts(entry: Entry) -> Iterator[tuple[str, str]]:
    """The rule and message of each reason not to build on an entry."""
    if entry.provenance in GUESSES and (flaw := _why_unclear(entry.value)):
        yield "unclear", f"is {entry.provenance}, and {flaw}"
    elif is_blank(entry.value):
        yield "blank", "is blank"
    elif _NO_ANSWER.fullmatch(entry.value):
        yield "blank", "says only that the answer is not known"
    elif points := [point for point in find_open_points(entry.value) if point.kind != "vague"]:
        yield points[0].kind, f"has {points[0]}"
    is_assumption = entry.source in _ASSUMPTIONS and entry.section != "non_goals"
    if is_assumption and (risk := _RISKY.search(f"{entry.value} {entry.key}")):
        yield "risky-assumption", f"is an assumption about '{risk[0]}', which a person must decide"


def _why_unclear(value: str) -> str | None:
    """Why a guess is unfit to build on, if it is."""
    prose = _CODE_SPAN.sub("code", value)
    if is_blank(prose):
        return "blank"
    if _QUESTION.search(prose):
        return "asks a question"
    vague = _VAGUE.search(prose)
    return f"leans on the vague word '{vague[0]}'" if vague else None


def _needs_a_person(
    entry: Entry, level: Level, rule: str, message: str, label: str, detail: list[str]
) -> Remark:
    remark = Remark(
        level,
        rule,
        f"{full_key(entry)} {message}",
        places=_places(label, entry.line),
        detail=tuple(filter(None, detail)),
        key=f"{label} {full_key(entry)}",
    )
    return _advised(remark, "Have a person decide it:", "settle", entry.section, entry.key)


def _places(label: str, line: int | None = None) -> tuple[Place, ...]:
    return (Place(label, line),) if label else ()


def _advised(remark: Remark, purpose: str, action: str, section: str, key: str) -> Remark:
    """Add what to type next: a command, or a call for a ledger that has no file."""
    if not remark.places:
        return replace(remark, advice=(f"{purpose} ledger.{action}({section!r}, {key!r}, ...)",))
    words = ["ledger", action, f"--ledger={remark.places[0].path}"]
    if section.startswith("-") or key.startswith("-"):
        words.append("--")
    words += [section, key, "VALUE"]
    if action == "add":
        words += ["--source", "SOURCE"]
    return replace(remark, advice=(purpose,), command=tuple(map(shell_word, words)))


def _document_of(spec: Any) -> tuple[Node, str]:
    """The content of a spec in any form, and its label if it is a file."""
    if isinstance(spec, Mapping):
        return from_python(dict(spec)), ""
    if isinstance(spec, str) and not _is_path(spec):
        return Node(spec), ""
    if not isinstance(spec, Spec):
        spec = load_spec(spec)
    return spec._root, spec._label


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
        for phrase in _phrases(entry.value):
            if phrase in spec_words and phrase not in decided_words:
                leaked[phrase] = entry
    return leaked


def _texts_in(node: Node, start: str) -> Iterator[tuple[str, int | None]]:
    """Each text under a node that may state a requirement, with its line."""
    if isinstance(node.value, str):
        yield start + node.as_prose.value, node.line
    elif isinstance(node.value, list):
        for child in node.value:
            yield from _texts_in(child, start)
    elif isinstance(node.value, dict):
        for key, child in node.value.items():
            if fold_key(key) not in _CONTEXT_KEYS:
                # A key with a space is the start of a sentence that had a colon in it.
                yield from _texts_in(child, f"{start}{key}: " if " " in key else start)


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
