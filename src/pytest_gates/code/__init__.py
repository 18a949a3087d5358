"""Gates on code: no near-copies, and no function that is too complex."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["GatesError", "Verdict", "check_complexity", "check_originality", "similarity"]

_MODULES = {
    "GatesError": "pytest_gates.core.errors",
    "Verdict": "pytest_gates.core.verdict",
    "check_complexity": "pytest_gates.code.api",
    "check_originality": "pytest_gates.code.api",
    "similarity": "pytest_gates.code.api",
}

if TYPE_CHECKING:
    from pytest_gates.code.api import check_complexity, check_originality, similarity
    from pytest_gates.core.errors import GatesError
    from pytest_gates.core.verdict import Verdict
else:

    def __getattr__(name):
        """Exports load on first use, since every worker and every cached run imports this file."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_MODULES[name]), name)
