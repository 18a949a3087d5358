"""Telling tests from other code."""

import re
from collections.abc import Collection

from pytest_gates.code.scan.disk import Disk
from pytest_gates.core.errors import GatesError

TEST_FILE = re.compile(r"test_.*\.py|.*_test\.py|conftest\.py", re.DOTALL)


def is_test_module(path: str, source: bytes) -> bool:
    """Whether it is a `tests.py` that tests something. Jinja's, for one, holds predicates."""
    if not path.endswith("tests.py") or path.rpartition("/")[2] != "tests.py":
        return False
    return bool(re.search(rb"unittest|pytest|doctest|Test|\bassert|\.test\b", source))


def is_test_support(folder: str, names: Collection[str], disk: Disk) -> bool:
    """Whether a folder named `test` is a package's API for its users' tests, as Django's is.

    Such a subpackage exports names, and has no test files of its own.
    """
    if any(map(TEST_FILE.fullmatch, names)) or not disk.is_file(f"{folder}../__init__.py"):
        return False
    try:
        exports = disk.read(f"{folder}__init__.py", folder)
    except GatesError:
        return False
    return bool(re.search(rb"(?m)^(?:from (?!__future__)\S+ import (?!\*)|__all__)", exports))
