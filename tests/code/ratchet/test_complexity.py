import ast
import importlib
import inspect
from textwrap import indent

import pytest
from radon.visitors import ComplexityVisitor

from pytest_gates.code import check_complexity
from pytest_gates.code.parse.functions import walk_module
from pytest_gates.code.parse.unit import functions_in

from helpers import BOTH_GATES, LOW_LIMITS, branchy

CONSTRUCTS = """
async def f(a):
    assert a and (b or c)
    while a if b else c:
        async for x in [y for y in a if y if b for z in y]:
            pass
        else:
            pass
    else:
        g = lambda v=a or b: a or v
    try:
        with a as b, c:
            f"{a if b else c:{d or e}}"
    except (A or B):
        pass
    except C:
        pass
    else:
        pass
    finally:
        pass
    match a:
        case 1 | 2 if b and c:
            pass
        case _:
            pass
    match a:
        case [x] as y:
            pass
    @(a or b)
    def inner(x=a or b):
        if x:
            class Inner:
                y = 1 if x else 2
                def method(self):
                    return a and b and c
"""


def pin(function, limit):
    fields = f"function: '{function}', limit: {limit}, date: 2026-01-05, reason: A parser."
    return f"complexity:\n  - {{{fields}}}\n"


@pytest.mark.parametrize(
    "module", [None, "argparse", "dataclasses", "tarfile", "traceback", "asyncio.base_events"]
)
def test_scores_equal_radons(module):
    source = inspect.getsource(importlib.import_module(module)) if module else CONSTRUCTS
    functions = walk_module(ast.parse(source))[0]
    radon = {
        each.name: ComplexityVisitor.from_ast(each.node).functions[0].complexity
        for each in functions
    }
    assert {each.name: each.walk.complexity for each in functions} == radon


@pytest.mark.parametrize(
    ("body", "score"),
    [
        ("try:\n    a\nexcept* A:\n    b\nexcept* B:\n    c\nelse:\n    d", 4),
        ("if a:\n    b\n" + "elif a:\n    b\n" * 500, 502),
        ("x: (a or b) = 1", 1),
    ],
    ids=["except*", "500 elifs", "annotation"],
)
def test_where_we_differ_from_radon(body, score):
    assert functions_in(f"def f():\n{indent(body, '    ')}")[0].complexity == score


def test_the_failure_gives_place_score_limit_and_letter(tree, pytester):
    source = (
        branchy("at_limit", 10)
        + "def outer():\n    class C:\n"
        + indent(branchy("method", 11, "other"), " " * 8)
    )
    tree.write({"pyproject.toml": "[tool.gates.complexity]\nmax = 10", "a.py": source})
    result = pytester.runpytest("pyproject.toml::complexity")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(
        ["a.py:24: fail: outer.C.method has complexity 11 (C), over the limit of 10"]
    )
    result.stdout.no_fnmatch_line("*at_limit*")


@pytest.mark.parametrize(
    ("score", "code", "words"),
    [
        (15, 1, "over its pinned limit of 14"),
        (14, 0, "1 allowed"),
        (13, 0, "`gates tidy` would tighten"),
    ],
)
def test_a_pin_is_a_ratchet(tree, score, code, words):
    tree.write(
        {
            "pyproject.toml": BOTH_GATES,
            "a.py": branchy("f", score),
            "allowlist.yaml": pin("a.py::f", 14),
        }
    )
    outcome = tree.gates("check", "--all")
    assert (outcome.code, words in outcome.out) == (code, True)


def test_an_expired_pin_covers_nothing(tree):
    expired = pin("f", 26).replace("}", ", expires: 2026-01-06}")
    assert not check_complexity(
        root=tree.write({"a.py": branchy("f", 26), "allowlist.yaml": expired}).root
    )


def test_the_function_takes_its_own_maximum(tree):
    tree.write({"a.py": branchy("f", 14)})
    assert [check_complexity(max=limit).status for limit in (13, 14)] == ["failed", "passed"]


def test_a_function_at_the_maximum_is_no_finding(tree):
    assert check_complexity(root=tree.write({"a.py": branchy("f", 10)}).root).data["findings"] == []


def test_the_highest_of_two_pins_counts_even_if_it_is_older(tree):
    pins = pin("f", 14) + pin("f", 12).removeprefix("complexity:\n").replace("01-05", "01-06")
    verdict = check_complexity(
        root=tree.write({"a.py": branchy("f", 14), "allowlist.yaml": pins}).root
    )
    assert [(each["status"], each["limit"]) for each in verdict.data["findings"]] == [
        ("allowed", 14)
    ]


@pytest.mark.parametrize(
    ("elsewhere", "failing"), [("", []), (branchy("g", 14), ["a.py::g"])], ids=["edited", "kept"]
)
def test_a_pin_on_a_repeated_name_stays_with_that_name_after_an_edit(tree, elsewhere, failing):
    tree.write({"gates.toml": LOW_LIMITS})
    tree.write({"a.py": branchy("f", 14) + branchy("f", 2)}).gates("init")
    verdict = check_complexity(
        root=tree.write({"a.py": branchy("f", 14, "new") + branchy("f", 2) + elsewhere}).root
    )
    found = [(each["status"], each["functions"][0]["id"]) for each in verdict.data["findings"]]
    assert found == [*(("fail", each) for each in failing), ("allowed", "a.py::f")]
