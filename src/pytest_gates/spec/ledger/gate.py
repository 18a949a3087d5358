"""Is every required section decided, and are the guesses fit to build on?"""

import re
from collections.abc import Iterable, Iterator, Sequence

from pytest_gates.core.verdict import Level, Place, Remark, Verdict
from pytest_gates.core.words import count, shell_word, shorten, some
from pytest_gates.spec.ledger.entry import (
    GUESSES,
    IN_FORCE,
    UNRESOLVED,
    Entry,
    Source,
    Status,
    folded,
    full_key,
    is_blank,
    section_name,
)
from pytest_gates.spec.open_points import VAGUE_IN_A_GUESS, find_open_points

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
_MAX_SHOWN = 10


def judge_ledger(entries: Sequence[Entry], sections: Iterable[str], label: str | None) -> Verdict:
    """The verdict on a ledger that must decide `sections`. One with no file has no `label`."""
    required = list(dict.fromkeys(section_name(section) for section in sections))
    in_force = [entry for entry in entries if entry.status in IN_FORCE]
    remarks = (
        *_empty_sections(entries, required, label),
        *_unresolved_keys(entries, required, label),
        *_doubtful_decisions(in_force, label),
        *_credentials_on_file(entries, label),
    )
    guesses = [entry for entry in in_force if entry.provenance in GUESSES]
    summary = (
        f"{count(len(in_force), 'decision')} in force, "
        f"{len(guesses):,} of them from a model or a timeout"
    )
    return Verdict(label or "ledger", summary, remarks)


def section_status(entries: Iterable[Entry]) -> Status:
    """The status of the section that has these entries."""
    statuses = {entry.status for entry in entries}
    for status in _STATUS_PRECEDENCE:
        if status in statuses:
            return status
    return Status.MISSING


def _empty_sections(
    entries: Sequence[Entry], required: list[str], label: str | None
) -> Iterator[Remark]:
    # A section that is blocked or conflicting is reported as that, and not as empty.
    filled = {
        entry.section for entry in entries if entry.status not in (Status.WEAK, Status.OBSERVED)
    }
    empty = [name for name in required if name not in filled]
    if not empty:
        return
    noun = "section" if len(empty) == 1 else "sections"
    message = f"no entry is in force in the required {noun} {some(empty, 20)}"
    placeholders = ["VALUE", "--source", "SOURCE"]
    advice, command = _advice("Record a decision:", label, "add", empty[0], "KEY", placeholders)
    yield Remark(
        "fail",
        "missing",
        message,
        _places(label),
        advice=(advice,),
        command=command,
        key=f"{label} sections",
    )


def _unresolved_keys(
    entries: Sequence[Entry], required: list[str], label: str | None
) -> Iterator[Remark]:
    groups: dict[tuple[str, str, Status], list[Entry]] = {}
    for entry in entries:
        if entry.status in UNRESOLVED:
            groups.setdefault((entry.section, folded(entry.key), entry.status), []).append(entry)
    for (section, _, status), group in groups.items():
        detail = [f"{entry.source}: {shorten(entry.value)}" for entry in group[:_MAX_SHOWN]]
        level: Level = "fail" if section in required else "warn"
        yield _needs_a_person(group[0], level, status, f"is {status}", label, detail)


def _doubtful_decisions(in_force: Sequence[Entry], label: str | None) -> Iterator[Remark]:
    for entry in in_force:
        for rule, message in _doubts(entry):
            detail = [shorten(entry.value)] if entry.value else []
            yield _needs_a_person(entry, "fail", rule, message, label, detail)


def _doubts(entry: Entry) -> Iterator[tuple[str, str]]:
    """The rule and message of each reason not to build on an entry."""
    flaw = _why_unclear(entry.value) if entry.provenance in GUESSES else None
    if flaw:
        yield "unclear", f"is {entry.provenance}, and {flaw}"
    else:
        yield from _left_open(entry.value)
    if entry.source in _ASSUMPTIONS and entry.section != "non_goals":
        risk = _RISKY.search(f"{entry.value} {entry.key}")
        if risk:
            message = f"is an assumption about '{risk[0]}', which a person must decide"
            yield "risky-assumption", message


def _left_open(value: str) -> list[tuple[str, str]]:
    """Whoever gave it, a blank or a marker decides nothing."""
    if is_blank(value):
        return [("blank", "is blank")]
    points = [point for point in find_open_points(value) if point.kind != "vague"]
    return [(point.kind, f"has {point}") for point in points[:1]]


def _why_unclear(value: str) -> str | None:
    prose = _CODE_SPAN.sub("code", value)
    if is_blank(prose):
        return "blank"
    if _QUESTION.search(prose):
        return "asks a question"
    vague = _VAGUE.search(prose)
    if vague:
        return f"leans on the vague word '{vague[0]}'"
    return None


def _credentials_on_file(entries: Sequence[Entry], label: str | None) -> Iterator[Remark]:
    for entry in entries:
        # An entry without a line was masked before it reached the file.
        if entry.masked and entry.line:
            name = full_key(entry)
            message = f"{name} holds what looks like {some(entry.masked)}; remove it, and revoke it"
            place = Place(label or "", entry.line)
            yield Remark("fail", "credential", message, (place,), key=f"{label} {name}")


def _needs_a_person(
    entry: Entry, level: Level, rule: str, message: str, label: str | None, detail: list[str]
) -> Remark:
    name = full_key(entry)
    purpose = "Have a person decide it:"
    advice, command = _advice(purpose, label, "settle", entry.section, entry.key, ["VALUE"])
    return Remark(
        level,
        rule,
        f"{name} {message}",
        places=_places(label, entry.line),
        detail=tuple(detail),
        advice=(advice,),
        command=command,
        key=f"{label} {name}",
    )


def _places(label: str | None, line: int | None = None) -> tuple[Place, ...]:
    return (Place(label, line),) if label else ()


def _advice(
    purpose: str, label: str | None, action: str, section: str, key: str, placeholders: list[str]
) -> tuple[str, tuple[str, ...]]:
    """What to type next: a command, or a call for a ledger that has no file."""
    if label is None:
        return f"{purpose} ledger.{action}({section!r}, {key!r}, ...)", ()
    words = ["ledger", action, f"--ledger={label}"]
    if section.startswith("-") or key.startswith("-"):
        words.append("--")
    words += [section, key, *placeholders]
    return purpose, tuple(map(shell_word, words))
