"""The decisions behind a spec: what is in force, and who decided it."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from pytest_gates.core.config.declaring import argument, override
from pytest_gates.core.config.tables import SpecOptions
from pytest_gates.core.errors import GatesError
from pytest_gates.core.files.writing import locked
from pytest_gates.core.gc_pause import without_collection
from pytest_gates.core.masking import mask
from pytest_gates.core.verdict import Place, Remark, Verdict, assert_passed
from pytest_gates.core.words import some, suggest
from pytest_gates.spec.ledger.contest import Contest, standings
from pytest_gates.spec.ledger.entry import (
    OBSERVATION_MARK,
    Entry,
    Source,
    Status,
    folded,
    full_key,
    key_of,
    new_entry,
    section_name,
)
from pytest_gates.spec.ledger.file import LedgerFile
from pytest_gates.spec.ledger.gate import credential_remark, judge_ledger, section_status
from pytest_gates.spec.ledger.leaks import find_leaks

_MOST_KEYS_TO_SUGGEST_FROM = 2000


class Ledger:
    """A record of the answers given while a spec was drawn up, and of which are in force.

    Nothing is ever deleted. Keys are the same whatever their case or spacing.
    """

    def __init__(self) -> None:
        self._options = SpecOptions()
        # Oldest first, each with the status that it was recorded with.
        self._recorded: list[Entry] = []
        self._contests: dict[tuple[str, str], Contest] = defaultdict(Contest)
        # Of the file that was last loaded or saved.
        self._label = ""
        self._real_path = ""
        self._saved_count = 0
        self._credential_remarks: list[Remark] = []

    def __len__(self) -> int:
        return len(self._recorded)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Ledger":
        """Read our own file, as YAML or JSON, or Ouroboros's JSON."""
        return open_ledger(Path(path), os.fspath(path))

    @property
    def entries(self) -> tuple[Entry, ...]:
        """Every entry, oldest first, each with today's status."""
        return tuple(standings(self._recorded))

    @property
    def requirements(self) -> tuple[Entry, ...]:
        """The entries in force, by section and key."""
        winners = [self._contests[key].active for key in sorted(self._contests)]
        return tuple(filter(None, winners))

    @property
    def observations(self) -> tuple[Entry, ...]:
        """The entries that are context only, and decide nothing."""
        return tuple(entry for entry in self._recorded if entry.status is Status.OBSERVED)

    @property
    def notices(self) -> tuple[str, ...]:
        """A message for each entry in which a credential was masked."""
        return tuple(
            f"masked what looks like {some(entry.masked)} in {full_key(entry)}"
            for entry in self._recorded
            if entry.masked
        )

    def add(
        self,
        section: str,
        key: str,
        value: str,
        *,
        source: str,
        confidence: float | None = None,
        provenance: str | None = None,
        rationale: str = "",
    ) -> Entry:
        """Record an answer, and give it back with its status."""
        entry = new_entry(
            section=section,
            key=key,
            value=value,
            source=source,
            confidence=confidence,
            provenance=provenance,
            rationale=rationale,
        )
        return self._record(entry)

    def settle(self, section: str, key: str, value: str, *, rationale: str = "") -> Entry:
        """Record a person's choice. It stands until a person decides otherwise."""
        entry = new_entry(
            section=section,
            key=key,
            value=value,
            source=Source.USER_GOAL,
            rationale=rationale,
            settled=True,
        )
        if key_of(entry) not in self._contests:
            cause = self._no_such_key(section, key)
            raise GatesError(f"there is nothing to settle: {cause}. `add` records a first answer")
        if OBSERVATION_MARK.match(entry.value) or not entry.value:
            raise GatesError("a key is settled with a decision, not with an observation or a blank")
        return self._record(entry)

    def active(self, section: str, key: str) -> Entry | None:
        """The entry in force under a key, if there is one."""
        return self._contest(section, key).active

    def history(self, section: str, key: str) -> tuple[Entry, ...]:
        """Every entry under one key, oldest first."""
        return tuple(standings(self._contest(section, key).recorded))

    def status(self, section: str) -> Status:
        """Where a section stands.

        It is blocked or conflicting if any key is. Otherwise it has the status of its best entry
        in force, and without one it is weak or missing.
        """
        name = argument("section", section, section_name)
        return section_status(standings(entry for entry in self._recorded if entry.section == name))

    def check(self, *, sections: Iterable[str] | None = None) -> Verdict:
        """Gate the ledger. `sections` are those that must be decided."""
        if sections is not None and not isinstance(sections, str):
            sections = list(sections)
        options = override(self._options, sections=sections)
        verdict = judge_ledger(self.entries, options.sections, self._label)
        return replace(verdict, remarks=(*verdict.remarks, *self._credential_remarks))

    def assert_complete(self, *, sections: Iterable[str] | None = None) -> None:
        """Assert that `check` passes."""
        __tracebackhide__ = True
        assert_passed(self.check(sections=sections))

    def assert_no_leak(self, spec: str | os.PathLike[str] | Mapping[str, Any]) -> None:
        """Assert that no observation stands in `spec`: a spec's path, its data or any text."""
        __tracebackhide__ = True
        remarks = tuple(find_leaks(self.entries, spec, "fail"))
        assert_passed(Verdict("leaks", "an observation is context, not a requirement", remarks))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Append what the file lacks, and take in what other writers have added since."""
        label = os.fspath(path)
        with locked(Path(path), label):
            file = LedgerFile(Path(path), label, must_exist=False)
            file.append(self._missing_from(file))
        self._mirror(file)

    def _mirror(self, file: LedgerFile) -> None:
        """Start afresh from a file."""
        self._recorded = file.entries
        self._contests.clear()
        for entry in file.entries:
            self._contests[key_of(entry)].add(entry)
        self._label = file.label
        self._real_path = os.path.realpath(file.path)
        self._saved_count = len(file.entries)
        self._credential_remarks = list(file.comment_remarks())

    def _record(self, entry: Entry) -> Entry:
        self._recorded.append(entry)
        contest = self._contests[key_of(entry)]
        return contest.standing(contest.add(entry))

    def _contest(self, section: str, key: str) -> Contest:
        """The contest under a key as a caller typed it. That of an unknown key is empty."""
        name = argument("section", section, section_name)
        return self._contests.get((name, folded(mask(str(key)))), Contest())

    def _missing_from(self, file: LedgerFile) -> list[Entry]:
        """The entries that a save has to append to a file."""
        saved = self._recorded[: self._saved_count]
        unsaved = self._recorded[self._saved_count :]
        if file.entries and os.path.realpath(file.path) == self._real_path:
            # What was edited out of the file that this came from must not come back.
            return unsaved
        if not saved and unsaved == file.entries:
            # A script that builds the same ledger again adds nothing.
            return []

        # Each entry of the file cancels one that equals it.
        on_file = Counter(file.entries)
        missing = []
        for entry in saved:
            on_file[entry] -= 1
            if on_file[entry] < 0:
                missing.append(entry)
        return missing + unsaved

    def _no_such_key(self, section: str, key: str) -> str:
        """The message for an unknown key, which names the nearest one in its section."""
        name, asked = section_name(section), mask(str(key))
        message = f"no entry has the key {name}/{asked}"
        first_entries = [contest.recorded[0] for contest in self._contests.values()]
        if known := [entry.key for entry in first_entries if entry.section == name]:
            message += f"; {suggest(asked, known[:_MOST_KEYS_TO_SUGGEST_FROM])}"
        return message


@without_collection()
def open_ledger(
    path: Path, label: str, *, must_exist: bool = True, options: SpecOptions | None = None
) -> Ledger:
    """Load a ledger that is gated under a project's `options`. `label` is its name in messages."""
    file = LedgerFile(path, label, must_exist=must_exist)
    ledger = Ledger()
    ledger._mirror(file)
    ledger._options = options or SpecOptions()

    # An entry's credential stands in the file until a save masks it.
    unmasked = [
        credential_remark(Place(label, entry.line), some(entry.masked), full_key(entry))
        for entry in file.entries
        if entry.masked
    ]
    ledger._credential_remarks = unmasked + ledger._credential_remarks
    return ledger
