"""The spec gate: is this specification clear, and who decided it?"""

from pytest_gates.core.errors import GatesError
from pytest_gates.core.verdict import Verdict
from pytest_gates.spec.criteria import criterion_key
from pytest_gates.spec.gate import check_spec
from pytest_gates.spec.ledger.decisions import Ledger
from pytest_gates.spec.ledger.entry import Entry, Provenance, Source, Status
from pytest_gates.spec.scoring.asking import score_spec
from pytest_gates.spec.spec_file import load_spec

__all__ = [
    "Entry",
    "GatesError",
    "Ledger",
    "Provenance",
    "Source",
    "Status",
    "Verdict",
    "check_spec",
    "criterion_key",
    "load_spec",
    "score_spec",
]
