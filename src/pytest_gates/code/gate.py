"""What a code gate is. The commands and reports know gates only through this class."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Generic, Protocol, TypeVar

from pytest_gates.code.allowlist.base import Base
from pytest_gates.code.allowlist.entries import Allowlist, Entry, Section
from pytest_gates.code.allowlist.reasons import INHERITED_REASON
from pytest_gates.code.allowlist.resolving import Listing
from pytest_gates.code.compare import Debt
from pytest_gates.code.parse.unit import Unit
from pytest_gates.code.scan.index import Scan
from pytest_gates.core.config.tables import CodeGateOptions
from pytest_gates.core.verdict import Verdict


class Findings(Protocol):
    """What a gate found in a scan. `listings` are its entries, set against that scan."""

    @property
    def scan(self) -> Scan: ...

    @property
    def allowlist(self) -> Allowlist: ...

    @property
    def listings(self) -> list[Listing]: ...


# The functions of each failing finding.
Failures = list[tuple[Unit, ...]]
F = TypeVar("F", bound=Findings)


class CodeGate(ABC, Generic[F]):
    """A check on units, made from a project's config, with its own section of the allowlist."""

    section: Section
    options: CodeGateOptions

    @property
    def name(self) -> str:
        """Its table in the config, its section, and its test item."""
        return self.section.name

    @abstractmethod
    def find(self, scan: Scan, allowlist: Allowlist, base: Base | None) -> F:
        """Units to findings, with the entries resolved and their moves followed."""

    @abstractmethod
    def judge(self, findings: F) -> Verdict:
        """Findings to a verdict."""

    @abstractmethod
    def failures(self, findings: F) -> Failures:
        """The functions of each failing finding: what one entry would have to name."""

    def inheritance(self, findings: F) -> Failures:
        """What `gates init` pins: the failures, and what a mere move of code would make one."""
        return self.failures(findings)

    @abstractmethod
    def debts(self, findings: F) -> Iterator[Debt]:
        """Each finding that no entry accepts, for `compare`."""

    @abstractmethod
    def new_entry(self, findings: F, functions: Sequence[Unit], reason: str) -> Entry:
        """An entry that accepts the functions as they are today."""

    def inherited_reason(self, findings: F, functions: Sequence[Unit]) -> str:
        """The reason that `gates init` gives for accepting the functions."""
        return INHERITED_REASON

    @abstractmethod
    def covering_entries(self, findings: F, functions: Sequence[Unit]) -> list[Entry]:
        """The entries that accept the functions already. Raises if there is nothing to accept."""

    def alike(self, findings: F, functions: Sequence[Unit]) -> set[Unit]:
        """Those of the functions that share a finding of any level, or an entry, with another."""
        return set()

    @abstractmethod
    def needs(self, findings: F, listing: Listing) -> dict[Unit, int | None]:
        """The functions that an entry should still name, each with the tightest limit for it."""

    @abstractmethod
    def describe_entry(self, entry: Entry) -> str:
        """What a new entry accepts, in a few words."""

    @abstractmethod
    def describe_pins(self, number: int) -> str:
        """What `gates init` pinned, in a few words."""

    @abstractmethod
    def score_then(self, entry: Entry) -> str:
        """The figure that an entry recorded, for the log."""

    @abstractmethod
    def score_now(self, functions: Sequence[Unit]) -> str | None:
        """Today's figure for what is left of an entry, or None if too little is left."""
