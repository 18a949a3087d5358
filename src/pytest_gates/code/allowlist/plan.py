"""Changes to the allowlist, as values that can be shown before they are made."""

from collections.abc import Sequence
from typing import NamedTuple

from pytest_gates.code.allowlist.entries import Allowlist, Entry, Section


class Revision(NamedTuple):
    """A change to one entry. With nothing `revised`, the entry goes."""

    entry: Entry
    revised: Entry | None = None


class Plan(NamedTuple):
    """What a command would do, and its words for it.

    `sections` are written even if they are empty.
    """

    messages: Sequence[str]
    additions: Sequence[Entry] = ()
    revisions: Sequence[Revision] = ()
    sections: Sequence[Section] = ()

    def entries_after(self, allowlist: Allowlist) -> list[Entry]:
        revised = {revision.entry.node: revision.revised for revision in self.revisions}
        staying = (revised.get(entry.node, entry) for entry in allowlist.entries)
        return [*filter(None, staying), *self.additions]


def combined(plans: Sequence[Plan]) -> Plan:
    """One plan from those of several sections."""
    return Plan(
        list(dict.fromkeys(message for plan in plans for message in plan.messages)),
        [entry for plan in plans for entry in plan.additions],
        [revision for plan in plans for revision in plan.revisions],
    )
