"""A ledger entry: a value, what it rests on, and how it was decided."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from pytest_gates.core.config.declaring import argument
from pytest_gates.core.config.tables import REQUIRED_SECTIONS
from pytest_gates.core.documents import values
from pytest_gates.core.masking import MASK, find_credentials, is_secret_field, mask
from pytest_gates.core.words import composed

OBSERVATION_MARK = re.compile(r"\[from-(?:code|repo|research|data)\]", re.IGNORECASE)


class Source(StrEnum):
    """What a value rests on, strongest first."""

    USER_GOAL = "user_goal"
    REPO_FACT = "repo_fact"
    EXISTING_CONVENTION = "existing_convention"
    NON_GOAL = "non_goal"
    USER_PREFERENCE = "user_preference"
    CONSERVATIVE_DEFAULT = "conservative_default"
    INFERENCE = "inference"
    ASSUMPTION = "assumption"
    AUTO_FILL_INFERENCE = "auto_fill_inference"
    BLOCKER = "blocker"


class Provenance(StrEnum):
    """How a value was decided."""

    USER_CONFIRMED = "user_confirmed"
    MAINTAINER_POLICY = "maintainer_policy"
    LATERAL_CONSENSUS = "lateral_consensus"
    MODEL_INFERRED = "model_inferred"
    TIMEOUT_DEFAULT = "timeout_default"


class Status(StrEnum):
    """Where an entry or a section stands.

    `missing` is said of a section only, and `observed` of an observation.
    """

    CONFIRMED = "confirmed"
    DEFAULTED = "defaulted"
    INFERRED = "inferred"
    WEAK = "weak"
    CONFLICTING = "conflicting"
    BLOCKED = "blocked"
    OBSERVED = "observed"
    MISSING = "missing"


GUESSES = (Provenance.MODEL_INFERRED, Provenance.TIMEOUT_DEFAULT)
IN_FORCE = (Status.CONFIRMED, Status.DEFAULTED, Status.INFERRED)
UNRESOLVED = (Status.BLOCKED, Status.CONFLICTING)
FIRST_STATUS = dict.fromkeys(Source, Status.CONFIRMED) | {
    Source.CONSERVATIVE_DEFAULT: Status.DEFAULTED,
    Source.INFERENCE: Status.INFERRED,
    Source.ASSUMPTION: Status.INFERRED,
    Source.AUTO_FILL_INFERENCE: Status.INFERRED,
    Source.BLOCKER: Status.BLOCKED,
}
_FROM_A_USER = (Source.USER_GOAL, Source.NON_GOAL, Source.USER_PREFERENCE)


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


def new_entry(line: int | None = None, **typed: Any) -> Entry:
    """Make an entry: check and mask the fields that were given, and fill in the rest."""
    fields = {
        name: argument(name, value, PARSERS.get(name, _text))
        for name, value in typed.items()
        if value is not None or name in ("section", "key", "value", "source")
    }
    masked = _mask_texts(fields)
    fields["section"] = argument("section", fields["section"], section_name)
    fields["key"] = argument("key", fields["key"], values.text)

    source, recorded = fields["source"], fields.get("status")
    implied = Provenance.MODEL_INFERRED
    if source is Source.CONSERVATIVE_DEFAULT:
        implied = Provenance.MAINTAINER_POLICY
    # Ouroboros files its own stand-ins under a user's sources, and nobody confirmed those.
    elif source in _FROM_A_USER and recorded not in (Status.DEFAULTED, Status.INFERRED):
        implied = Provenance.USER_CONFIRMED

    provenance = fields.setdefault("provenance", implied)
    fields.setdefault("confidence", 1.0 if provenance is Provenance.USER_CONFIRMED else 0.5)
    fields["status"] = _first_status(source, fields["value"], recorded)
    return Entry(**fields, masked=masked, line=line)


def key_of(entry: Entry) -> tuple[str, str]:
    """What the entries that compete with each other share."""
    return entry.section, folded(entry.key)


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
    name = values.word(values.text(value))
    # `constraint` is `constraints`, and `goals` is `goal`.
    other_number = name.removesuffix("s") if name.endswith("s") else f"{name}s"
    return other_number if other_number in REQUIRED_SECTIONS else name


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


def _mask_texts(fields: dict[str, Any]) -> tuple[str, ...]:
    """Hide the credentials in an entry's texts, and give their kinds."""
    kinds = []
    for name in TEXT_FIELDS:
        if found := [kind for kind, _, _ in find_credentials(fields.get(name, ""))]:
            kinds += found
            fields[name] = mask(fields[name])
    if is_secret_field(fields["key"], fields["value"]):
        fields["value"] = MASK
        kinds.append("a password")
    return tuple(dict.fromkeys(kinds))


def _text(value: object) -> str:
    if not isinstance(value, str | int | float):
        raise ValueError("expected text")
    # A lone surrogate, as a shell gives for a stray byte, could not be saved.
    return str(value).encode(errors="replace").decode().strip()


def _member_parser(enum: type[StrEnum]) -> Callable[[object], StrEnum]:
    proper_name = values.choice(*enum)
    return lambda value: enum(proper_name(value))


TEXT_FIELDS = ("section", "key", "value", "rationale")
# How each other field is read from a file, a flag or a keyword.
PARSERS: dict[str, Callable[[Any], Any]] = {
    "source": _member_parser(Source),
    "provenance": _member_parser(Provenance),
    "confidence": values.share,
    "status": _member_parser(Status),
    "settled": values.flag,
}
