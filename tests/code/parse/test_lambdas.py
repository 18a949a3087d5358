import pytest

from pytest_gates.code.parse.extract import extract

from helpers import BOTH_GATES, branchy, filled_in

HARD = "lambda x: " + " else ".join(f"{n} if x == {n}" for n in range(12)) + " else x"
GATES = BOTH_GATES + "[tool.gates.cognitive]\nslack = 0\n"


def lambdas_in(source):
    units = extract(source.encode(), "a.py")
    return {unit.name: unit.cognitive for unit in units if unit.is_lambda}


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("key = lambda x: a if x else b", {"key": 1}),
        ("if a:\n key: Key = lambda: 0\nelse:\n key = lambda: a or b", {"key": 0, "key#2": 1}),
        ("A.key = lambda: 0\nb[0] = lambda: 0", {"A.key": 0, "<lambda>": 0}),
        ("g(lambda: 0, lambda: a or b)", {"<lambda>": 0, "<lambda>#2": 1}),
        ("TABLE = {1: lambda: 0}", {"TABLE.<lambda>": 0}),
        ("class A:\n b = lambda s: 0\n c = F(lambda: 0)", {"A.b": 0, "A.c.<lambda>": 0}),
        ("@d(lambda: 0)\ndef f(*, a=lambda: a or b): pass", {"f.<lambda>": 0, "f.<lambda>#2": 1}),
        ("f = lambda: lambda: a if b else c", {"f": 2}),
        ("f = lambda n: n and f(n - 1)", {"f": 2}),
        ("f = lambda: 0\ndef f(): pass", {"f#2": 0}),
        ("def f():\n g = lambda: 0\n def h(a=lambda: 0): pass", {}),
    ],
)
def test_names_and_scores(source, expected):
    assert lambdas_in(source) == expected


def test_the_printed_command_pins_a_lambda_wherever_it_moves(tree):
    tree.write({"pyproject.toml": GATES, "a.py": f"register({HARD})\n"})
    failed = tree.gates("check")
    assert failed.code == 1
    assert "a.py:1: fail: <lambda> has cognitive complexity 78" in failed.out
    [command] = [line for line in failed.out.splitlines() if "gates allow" in line]
    assert tree.gates(*filled_in(command)).code == 0
    assert tree.gates("check").code == 0

    tree.write({"a.py": f"\n\nregister(lambda: 0)\nregister({HARD})\n"})
    assert tree.gates("check").code == 0
    tree.write({"a.py": f"register({HARD} if a else b)\n"})
    assert tree.gates("check").code == 1


@pytest.mark.parametrize("typed", ["key", "A.key", "a.py::A.key", "a.py:2"])
def test_allow_finds_a_lambda(tree, typed):
    tree.write({"pyproject.toml": GATES, "a.py": f"class A:\n key = {HARD}\n"})
    assert tree.gates("allow", typed, "--reason", "A table of cases.").code == 0
    assert tree.gates("check").code == 0


def test_the_other_gates_do_not_see_lambdas(tree):
    tree.write({"pyproject.toml": GATES, "a.py": branchy("key", 11), "b.py": ""})
    assert tree.gates("allow", "key", "--reason", "A table of cases.").code == 0
    before = tree.gates("check", "originality", "complexity").out
    tree.write({"b.py": f"key = {HARD}\n"})
    assert tree.gates("check", "originality", "complexity").out == before
    assert tree.gates("allow", "key", "b.py::key", "--reason", "A table of cases.").code == 2
