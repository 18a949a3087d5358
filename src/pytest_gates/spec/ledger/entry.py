"""A ledger entry: a value, what it rests on, and how it was decided."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum, auto
from functools import lru_cache
from typing import Any

from pytest_gates.core.config.declaring import argument
from pytest_gates.core.config.tables import REQUIRED_SECTIONS
from pytest_gates.core.documents import values
from pytest_gates.core.masking import MASK, find_credentials, is_secret_field, mask
from pytest_gates.core.words import composed

OBSERVATION_MARK = re.compile(r"\[from-(?:code|repo|research|data)\]", re.IGNORECASE)


class Source(StrEnum):
    """What a value rests on, strongest first."""

    USER_GOAL = auto()
    REPO_FACT = auto()
    EXISTING_CONVENTION = auto()
    NON_GOAL = auto()
    USER_PREFERENCE = auto()
    CONSERVATIVE_DEFAULT = auto()
    INFERENCE = auto()
    ASSUMPTION = auto()
    AUTO_FILL_INFERENCE = auto()
    BLOCKER = auto()


class Provenance(StrEnum):
    """How a value was decided."""

    USER_CONFIRMED = auto()
    MAINTAINER_POLICY = auto()
    LATERAL_CONSENSUS = auto()
    MODEL_INFERRED = auto()
    TIMEOUT_DEFAULT = auto()


class Status(StrEnum):
    """Where an entry or a section stands.

    `missing` is said of a section only, and `observed` of an observation.
    """

    CONFIRMED = auto()
    DEFAULTED = auto()
    INFERRED = auto()
    WEAK = auto()
    CONFLICTING = auto()
    BLOCKED = auto()
    OBSERVED = auto()
    MISSING = auto()


GUESSES = (Provenance.MODEL_INFERRED, Provenance.TIMEOUT_DEFAULT)
IN_FORCE = (Status.CONFIRMED, Status.DEFAULTED, Status.INFERRED)
UNRESOLVED = (Status.BLOCKED, Status.CONFLICTING)
FIRST_STATUS = {
    Source.USER_GOAL: Status.CONFIRMED,
    Source.REPO_FACT: Status.CONFIRMED,
    Source.EXISTING_CONVENTION: Status.CONFIRMED,
    Source.NON_GOAL: Status.CONFIRMED,
    Source.USER_PREFERENCE: Status.CONFIRMED,
    Source.CONSERVATIVE_DEFAULT: Status.DEFAULTED,
    Source.INFERENCE: Status.INFERRED,
    Source.ASSUMPTION: Status.INFERRED,
    Source.AUTO_FILL_INFERENCE: Status.INFERRED,
    Source.BLOCKER: Status.BLOCKED,
}
_IMPLIED_PROVENANCE = {
    Source.USER_GOAL: Provenance.USER_CONFIRMED,
    Source.NON_GOAL: Provenance.USER_CONFIRMED,
    Source.USER_PREFERENCE: Provenance.USER_CONFIRMED,
    Source.CONSERVATIVE_DEFAULT: Provenance.MAINTAINER_POLICY,
}


@dataclass(frozen=True, slots=True)
class Entry:
    """One answer in a ledger.

    `note` says which entry outranked this one, and why. `masked` names the kinds of credential
    that were hidden.
    """

    section: str
    key: str
    value: str
    source: Source
    provenance: Provenance
    confidence: float
    status: Status
    rationale: str = ""
    settled: bool = False
    note: str = ""
    masked: tuple[str, ...] = field(default=(), compare=False)
    line: int | None = field(default=None, compare=False, repr=False)


def new_entry(section: Any, key: Any, value: Any, source: Any, **optional: Any) -> Entry:
    """Make an entry: check and mask what was given, and fill in the rest.

    `optional` are the other fields, and None is absent.
    """
    given = {
        name: argument(name, typed, PARSERS[name])
        for name, typed in optional.items()
        if typed is not None
    }
    source = argument("source", source, PARSERS["source"])
    texts, credential_kinds = _masked(
        section=argument("section", section, _text),
        key=argument("key", key, _text),
        value=argument("value", value, _text),
        rationale=given.get("rationale", ""),
    )
    recorded_status = given.get("status")
    provenance = given.get("provenance") or _implied_provenance(source, recorded_status)
    implied_confidence = 1.0 if provenance is Provenance.USER_CONFIRMED else 0.5
    return Entry(
        section=argument("section", texts["section"], section_name),
        key=argument("key", texts["key"], values.text),
        value=texts["value"],
        source=source,
        provenance=provenance,
        confidence=given.get("confidence", implied_confidence),
        status=_first_status(source, texts["value"], recorded_status),
        rationale=texts["rationale"],
        settled=given.get("settled", False),
        masked=credential_kinds,
        line=given.get("line"),
    )


def full_key(entry: Entry) -> str:
    """How messages name an entry's key."""
    return f"{entry.section}/{entry.key}"


def is_blank(value: str) -> bool:
    """Whether a value has nothing that can be seen."""
    return not re.search(r"[^\s\u200b-\u200d\u2060\ufeff]", value)


def folded(text: str) -> str:
    """The form in which keys and values are compared: case and spacing do not count."""
    return " ".join(composed(text).casefold().split())


def section_name(value: object) -> str:
    """The proper name of a section, however it was typed."""
    return _proper_section(values.text(value))


# A ledger repeats a few sections in every entry.
@lru_cache(maxsize=256)
def _proper_section(text: str) -> str:
    name = values.word(text)
    # `constraint` is `constraints`, and `goals` is `goal`.
    for section in REQUIRED_SECTIONS:
        other_number = section.removesuffix("s") if section.endswith("s") else f"{section}s"
        if name == other_number:
            return section
    return name


def _implied_provenance(source: Source, recorded: Status | None) -> Provenance:
    implied = _IMPLIED_PROVENANCE.get(source, Provenance.MODEL_INFERRED)
    # Ouroboros files its own stand-ins under a user's sources, and nobody confirmed those.
    if implied is Provenance.USER_CONFIRMED and recorded in (Status.DEFAULTED, Status.INFERRED):
        return Provenance.MODEL_INFERRED
    return implied


def _first_status(source: Source, value: str, recorded: Status | None) -> Status:
    """An entry's status before it meets any other. `recorded` is the one in its file."""
    if recorded is Status.WEAK:
        return recorded
    if source is Source.BLOCKER or recorded is Status.BLOCKED:
        return Status.BLOCKED
    if OBSERVATION_MARK.match(value):
        return Status.OBSERVED
    if recorded is Status.MISSING:
        return Status.WEAK
    return recorded or FIRST_STATUS[source]


def _masked(**texts: str) -> tuple[dict[str, str], tuple[str, ...]]:
    """An entry's texts with their credentials hidden, and the kinds of those credentials."""
    kinds: list[str] = []
    for text in texts.values():
        kinds += [kind for kind, _, _ in find_credentials(text)]
    if kinds:
        texts = {name: mask(text) for name, text in texts.items()}
    if is_secret_field(texts["key"], texts["value"]):
        texts["value"] = MASK
        kinds.append("a password")
    return texts, tuple(dict.fromkeys(kinds))


def _text(value: object) -> str:
    if not isinstance(value, str | int | float):
        raise ValueError("expected text")
    # A lone surrogate, as a shell gives for a stray byte, could not be saved.
    return str(value).encode(errors="replace").decode().strip()


def _member_parser(enum: type[StrEnum]) -> Callable[[object], StrEnum]:
    members = {member.value: member for member in enum}
    proper_name = values.choice(*enum)

    def parse(value: object) -> StrEnum:
        # Nearly every entry has the exact spelling, and a look-up is much the faster.
        if isinstance(value, str) and value in members:
            return members[value]
        return members[proper_name(value)]

    return parse


# How each field is read from a file, a flag or a keyword.
PARSERS: dict[str, Callable[[Any], Any]] = {
    "source": _member_parser(Source),
    "provenance": _member_parser(Provenance),
    "status": _member_parser(Status),
    "confidence": values.share,
    "rationale": _text,
    "settled": values.flag,
    "line": int,
}
