"""Which files hold Python, and which of those are tests."""

import re

from pytest_gates.core.errors import GatesError

NOTEBOOK_SUFFIX = ".ipynb"
MODULE_SUFFIXES = (".py", ".pyi", ".pyw")
CODE_SUFFIXES = (*MODULE_SUFFIXES, NOTEBOOK_SUFFIX)

_SHEBANG_BYTES = 256
# The patterns are compiled on first use, as most runs need none of them.
_PYTHON_SHEBANG = (
    rb"(?:\xef\xbb\xbf)?#!(?:[^\r\n]*[/ \t])?"
    rb"(?:(?:python|pypy)[\d.]*[tw]?(?:\.exe)?|uv[ \t][^\r\n]*--script|pipx[ \t]+run)(?:\s|$)"
)
_DEFINITION_OR_IMPORT = rb"(?m)^[ \t]*(?:(?:async +)?def|class|import|from +[\w.]+ +import) "


class NotPythonError(GatesError):
    """A file of another language. It is passed over, unless the user named it."""


def is_script(file: str) -> bool:
    """Whether a regular file starts with a Python shebang."""
    try:
        with open(file, "rb", buffering=0) as opened:
            return has_python_shebang(opened.read(_SHEBANG_BYTES))
    except OSError:
        return False  # Nothing says that it is code.


def looks_like_python(source: bytes) -> bool:
    """For a file whose name does not say. JSON, TOML and short notes often parse, too."""
    return has_python_shebang(source) or bool(re.search(_DEFINITION_OR_IMPORT, source))


def has_python_shebang(source: bytes) -> bool:
    return b"#!" in source[:5] and bool(re.match(_PYTHON_SHEBANG, source[:_SHEBANG_BYTES]))


TEST_FILE = re.compile(r"test_.*\.py|.*_test\.py|conftest\.py", re.DOTALL)


def is_test_module(path: str, source: bytes) -> bool:
    """Whether it is a `tests.py` that tests something. Jinja's, for one, holds predicates."""
    if not path.endswith("tests.py") or path.rpartition("/")[2] != "tests.py":
        return False
    return bool(re.search(rb"unittest|pytest|doctest|Test|\bassert|\.test\b", source))
