"""Is every required section decided, and are the guesses fit to build on?"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from pytest_gates.core.verdict import Place, Remark, Verdict
from pytest_gates.core.words import count, shell_word, shorten, some
from pytest_gates.spec.ledger.entry import (
    GUESSES,
    IN_FORCE,
    UNRESOLVED,
    Entry,
    Source,
    Status,
    full_key,
    is_blank,
    key_of,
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
# "None" and "not applicable" are decisions. These say that there is none yet.
_NO_ANSWER = re.compile(
    r"\W*(unknown|unclear|unsure|undecided|unspecified|no idea|(i )?(do not|don.t) know"
    r"|not (yet )?(known|sure|decided|specified))( yet)?\W*",
    re.IGNORECASE,
)
_MAX_SHOWN = 10


def judge_ledger(entries: Sequence[Entry], sections: Iterable[str], label: str) -> Verdict:
    """The verdict on a ledger that must decide `sections`. One with no file has no `label`."""
    required = dict.fromkeys(map(section_name, sections))
    remarks = []

    # A section that is blocked or conflicting is reported as that, and not as empty.
    filled = {entry.section for entry in entries if entry.status in (*IN_FORCE, *UNRESOLVED)}
    if empty := [name for name in required if name not in filled]:
        noun = "sections" if empty[1:] else "section"
        message = f"no entry is in force in the required {noun} {some(empty, 20)}"
        remark = Remark("fail", "missing", message, places(label), key=f"{label} sections")
        remarks.append(_advised(remark, "Record a decision:", "add", empty[0], "KEY"))

    for entry, rule, message, detail in _for_a_person(entries):
        name = full_key(entry)
        remark = Remark(
            "fail" if entry.section in required or entry.status in IN_FORCE else "warn",
            rule,
            f"{name} {message}",
            places(label, entry.line),
            tuple(filter(None, detail)),
            key=f"{label} {name}",
        )
        purpose = "Have a person decide it:"
        remarks.append(_advised(remark, purpose, "settle", entry.section, entry.key))

    guesses = [entry.provenance in GUESSES for entry in entries if entry.status in IN_FORCE]
    summary = (
        f"{count(len(guesses), 'decision')} in force, "
        f"{sum(guesses):,} of them from a model or a timeout"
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


def places(label: str, line: int | None = None) -> tuple[Place, ...]:
    """Where a remark stands. What has no file has no `label`, and no place."""
    return (Place(label, line),) if label else ()


def _for_a_person(entries: Sequence[Entry]) -> Iterator[tuple[Entry, str, str, list[str]]]:
    """Each unresolved key's first entry, then each doubtful one: with rule, message and detail."""
    groups = defaultdict(list)
    for entry in entries:
        if entry.status in UNRESOLVED:
            groups[key_of(entry), entry.status].append(entry)
    for (_, status), group in groups.items():
        detail = [f"{entry.source}: {shorten(entry.value)}" for entry in group[:_MAX_SHOWN]]
        yield group[0], status, f"is {status}", detail

    for entry in entries:
        if entry.status in IN_FORCE:
            for rule, message in _doubts(entry):
                yield entry, rule, message, [shorten(entry.value)]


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
