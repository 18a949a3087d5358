"""Why a scan passes over a file, and how much of what is written there a reviewer needs to see."""

import re
from enum import Enum
from pathlib import PurePosixPath

from pytest_gates.code.scan.ignore import PathPatterns
from pytest_gates.code.scan.index import Scan
from pytest_gates.code.scan.testing_code import TEST_FILE
from pytest_gates.core.config.loading import Config
from pytest_gates.tools.review.change import is_in_tree

_SKIPPED_AS = {"generated": "it is marked as generated", "migrations": "it counts as a migration"}
_SIGNS_OF_TESTS = re.compile(rb"\b(?:pytest|unittest|doctest|def test|class Test)")


class Scrutiny(Enum):
    """Which findings count in the new code of a file that is not scanned."""

    NONE = "none"
    COPIES_OF_SCANNED_CODE = "copies"
    ALL = "all"


def scrutiny_of(path: str, source: bytes, scan: Scan, *, is_new: bool) -> Scrutiny:
    """For a file that scanned code does not import. `scan` is by the base's rules."""
    if not is_in_tree(path, scan.config):
        return Scrutiny.NONE
    if _counts_as_test(path, scan):
        if _SIGNS_OF_TESTS.search(source):
            return Scrutiny.NONE
        # Helpers of tests assert, and so does much other code.
        if b"assert" in source:
            return Scrutiny.COPIES_OF_SCANNED_CODE
    # Tools repeat themselves, and a team that excluded a folder knows what it holds.
    is_expected = scan.skipped.get(path) == "migrations" or _is_excluded(path, scan.config)
    return Scrutiny.ALL if is_new and not is_expected else Scrutiny.COPIES_OF_SCANNED_CODE


def why_unscanned(path: str, scan: Scan) -> str:
    if path in scan.files:
        return "findings in it only advise"
    if scan.skipped.get(path) in _SKIPPED_AS:
        return _SKIPPED_AS[scan.skipped[path]]
    causes = {
        "it is outside `paths`": not is_in_tree(path, scan.config),
        "it is excluded": _is_excluded(path, scan.config),
        "it counts as a test": _counts_as_test(path, scan),
        "its name is not that of a Python file": not path.endswith(".py"),
    }
    holding = [cause for cause, holds in causes.items() if holds]
    return holding[0] if holding else _why_not_entered(path, scan.config)


def _why_not_entered(path: str, config: Config) -> str:
    for folder in PurePosixPath(path).parents[:-1]:
        if folder.name.startswith("."):
            return "its folder is hidden"
        if any((config.root / folder / sign).exists() for sign in ("pyvenv.cfg", "conda-meta")):
            return "its folder counts as a virtual environment"
    return "git ignores it, or its name or folder is one that is never scanned"


def _counts_as_test(path: str, scan: Scan) -> bool:
    if scan.config.include_tests:
        return False
    *folders, name = path.split("/")
    is_named_so = "tests" in folders or bool(TEST_FILE.fullmatch(name))
    return is_named_so or scan.skipped.get(path) == "tests"


def _is_excluded(path: str, config: Config) -> bool:
    return path in PathPatterns(config.exclude)
