"""Gates on code: no near-copies, and no function that is too complex."""

from typing import TYPE_CHECKING

from pytest_gates.base.lazy import lazy_exports

__all__ = ["GatesError", "Verdict", "check_complexity", "check_originality", "similarity"]

if TYPE_CHECKING:
    from pytest_gates.base.errors import GatesError
    from pytest_gates.base.verdict import Verdict
    from pytest_gates.code.api import check_complexity, check_originality, similarity
else:
    __getattr__ = lazy_exports(
        __name__,
        {
            "..base.errors": ("GatesError",),
            "..base.verdict": ("Verdict",),
            ".api": ("check_complexity", "check_originality", "similarity"),
        },
    )
