"""Gates on code: no near-copies, and no function that is too complex."""

from typing import TYPE_CHECKING

from pytest_gates.core.exports import lazy_exports

__all__ = ["GatesError", "Verdict", "check_complexity", "check_originality", "similarity"]

if TYPE_CHECKING:
    from pytest_gates.code.api import check_complexity, check_originality, similarity
    from pytest_gates.core.errors import GatesError
    from pytest_gates.core.verdict import Verdict
else:
    # Every worker and every cached run imports this file.
    __getattr__ = lazy_exports(
        __name__,
        {
            "GatesError": "..core.errors",
            "Verdict": "..core.verdict",
            "check_complexity": ".api",
            "check_originality": ".api",
            "similarity": ".api",
        },
    )
