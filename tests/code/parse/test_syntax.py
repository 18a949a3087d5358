import ast
import gc
import subprocess
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest

from pytest_gates.code import GatesError, similarity
from pytest_gates.code.parse.functions import walk_module
from pytest_gates.code.parse.syntax import UnparsableError, decode_source, parse, parsing

from helpers import copy

WARNS = "def f(a):\n    return a.match('\\d')\n"


def process_settings():
    return list(warnings.filters), sys.getrecursionlimit(), threading.stack_size(), gc.isenabled()


@pytest.fixture
def eager_thread_switches():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    yield
    sys.setswitchinterval(interval)


@pytest.mark.usefixtures("eager_thread_switches")
def test_threads_that_score_at_once_leave_the_process_as_it_was():
    source = copy() * 5 + WARNS
    similarity(source, source)  # Imports are done before the settings are noted.
    before = process_settings()
    for _ in range(5):
        with ThreadPoolExecutor(4) as pool:
            scores = set(pool.map(similarity, [source] * 12, [source] * 12))
        assert scores == {1}
        assert process_settings() == before


def test_a_call_that_fails_leaves_the_process_as_it_was():
    before = process_settings()
    with pytest.raises(GatesError):
        similarity("def f(:", copy())
    assert process_settings() == before


def test_a_collector_that_the_host_turned_off_stays_off():
    gc.disable()
    try:
        similarity(copy(), copy())
        assert not gc.isenabled()
    finally:
        gc.enable()


@pytest.mark.parametrize(
    "source",
    [WARNS, "x = f'\\d{x}'", "x = 1if x else 2", b"# coding: unicode_escape\nx = '\\d'"],
)
def test_warnings_about_scanned_code_are_neither_shown_nor_errors(source):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert parse(source).body


def test_the_hosts_own_warnings_are_heard_during_a_batch():
    with pytest.warns(UserWarning, match="mine"), parsing():
        warnings.warn("mine", stacklevel=1)


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (b"\xef\xbb\xbfx = '\xc3\xa9'\r\ny\rz\n", "x = 'é'\ny\nz\n"),
        (b"# coding: latin-1 \xe9\nx = '\xe9'", "# coding: latin-1 é\nx = 'é'"),
        (b"# caf\xe9\r\nx = 1", "# caf\ufffd\nx = 1"),
        (b"x = 1\ny = 2\n# caf\xe9", "x = 1\ny = 2\n# caf\ufffd"),
    ],
    ids=["bom and line ends", "declared", "stray byte on line 1", "stray byte later"],
)
def test_source_is_decoded_as_python_reads_it(source, text):
    assert decode_source(source) == text


def test_an_unknown_encoding_is_an_error():
    with pytest.raises(UnparsableError, match="cannot be decoded: unknown encoding: nonesuch"):
        decode_source(b"# coding: nonesuch\n")


def test_a_part_that_a_newer_python_leaves_out_is_walked():
    module = ast.parse("def f(ds):\n    return {d: 1 for d in ds}")
    module.body[0].body[0].value.value = None  # As 3.15 parses `{**d for d in ds}`.
    [function] = walk_module(module)[0]
    assert (function.walk.complexity, len(function.walk.tokens)) == (2, 6)


def test_a_kind_of_node_that_we_have_never_seen_is_walked():
    # A newer Python has its node types before our walk is imported, so this needs a new process.
    script = """
import ast
class Pipe(ast.expr):
    _fields = ("left", "right")
from pytest_gates.code.parse.functions import walk_module
module = ast.parse("def f(a): return a")
statement = module.body[0].body[0]
statement.value = Pipe(statement.value, ast.parse("b if a else c", mode="eval").body)
[function] = walk_module(module)[0]
print(function.walk.complexity, len(function.walk.tokens))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "2 7\n"
