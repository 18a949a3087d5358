"""The spec gate: is this specification clear, and who decided it?"""

from typing import TYPE_CHECKING

from pytest_gates.core.errors import GatesError
from pytest_gates.core.exports import lazy_exports
from pytest_gates.core.verdict import Verdict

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

if TYPE_CHECKING:
    from pytest_gates.spec.gate import check_spec
    from pytest_gates.spec.ledger.decisions import Ledger
    from pytest_gates.spec.ledger.entry import Entry, Provenance, Source, Status
    from pytest_gates.spec.scoring import score_spec
    from pytest_gates.spec.spec_file import criterion_key, load_spec
else:
    # pytest imports this file to list a project's specs, also in a run that gates none.
    __getattr__ = lazy_exports(
        __name__,
        {
            "Entry": ".ledger.entry",
            "Ledger": ".ledger.decisions",
            "Provenance": ".ledger.entry",
            "Source": ".ledger.entry",
            "Status": ".ledger.entry",
            "check_spec": ".gate",
            "criterion_key": ".spec_file",
            "load_spec": ".spec_file",
            "score_spec": ".scoring",
        },
    )
