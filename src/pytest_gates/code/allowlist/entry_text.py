"""Allowlist entries as YAML text, and the commands that add them."""

from collections.abc import Sequence

from pytest_gates.code.allowlist.entries import BATCH_KEYS, INHERITED, NO_DIGEST, Entry, Section
from pytest_gates.core.documents.yaml_edit import scalar
from pytest_gates.core.exact import limit_figure
from pytest_gates.core.words import shell_path


def entry_lines(entry: Entry) -> list[str]:
    """An entry as a list item at the left margin."""
    lines = [f"{key}: {value}" for key, value in _fields(entry, "").items()]
    if entry.section.holds_groups:
        lines[:1] = ["functions:", *(f"  - {scalar(name)}" for name in entry.functions)]
    return [f"- {lines[0]}", *(f"  {line}" for line in lines[1:])]


def entry_flow(entry: Entry, *, in_batch: bool = False) -> str:
    """An entry on one line: for a batch, or for a list that the user keeps in brackets."""
    left_out = BATCH_KEYS if in_batch else ()
    fields = _fields(entry, '"').items()
    return "{" + ", ".join(f"{key}: {value}" for key, value in fields if key not in left_out) + "}"


def shape_text(entry: Entry) -> str:
    """The digests in the order of the names, or "" if there is none."""
    digests = dict(entry.digests)
    return " ".join(digests.get(name, NO_DIGEST) for name in entry.functions) if digests else ""


def allow_command(section: Section, ids: Sequence[str], *flags: str) -> tuple[str, ...]:
    """The command that accepts a finding, once its blank has given way to a reason."""
    names = map(shell_path, ids)
    return "allow", *flags, *names, "--reason", f'"{section.blank}"'


def _fields(entry: Entry, quote: str) -> dict[str, object]:
    names = ", ".join(scalar(name, quote=quote) for name in entry.functions)
    subject = {"functions": f"[{names}]"} if entry.section.holds_groups else {"function": names}
    fields = {
        **subject,
        "limit": entry.limit,
        "date": entry.date,
        "reason": scalar(entry.reason, quote=quote),
        "score": None if entry.score is None else limit_figure(entry.score),
        "expires": entry.expires,
        INHERITED: "true" if entry.inherited else None,
        "shape": shape_text(entry),
    }
    return {key: value for key, value in fields.items() if value}
