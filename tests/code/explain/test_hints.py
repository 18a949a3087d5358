"""The one-line hint is true: of what the names mean, and of what was edited."""

import ast
from textwrap import indent

import pytest

from helpers import CONFIG, copy

CAN_CALL = "same code, so one can call the other"
OWN = "same code, but RATES is each module's own"
USER = "def f(x):\n    return round(x * RATES['minor'])\n"
WORK = "for row in a:\n    b.write(row.name.strip(), flush=True)\nreturn b.finish(len(a))"
GUARD = "if b.closed:\n    return None\n"


def summary(tree, files, one=None, other=None):
    first, *_, last = [*files, *files]
    ids = one or f"{first}::f", other or f"{last}::f"
    return tree.write(files).report("--explain", *ids, "--format", "json").json["summary"]


def inside(header, body):
    return f"{header}\n{indent(body, '    ')}\n"


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("RATES = {}", "RATES = {}", OWN),
        ("from money import RATES", "from money import RATES", CAN_CALL),
        ("from money import RATES", "from money import FEES as RATES", OWN),
        ("from .money import RATES", "from .money import RATES", OWN),
        ("from .money import RATES", "from ..money import RATES", CAN_CALL),
        ("from .money import RATES", "from shop.money import RATES", CAN_CALL),
        ("from .money import RATES", "from money import RATES", OWN),
        ("RATES = {}", "from shop.a import RATES", CAN_CALL),
        ("from money import *", "from money import *", OWN),
        ("from money import RATES\nRATES = {}", "from money import RATES", OWN),
        ("import RATES", "import RATES\ndef round(x): ...", OWN.replace("RATES", "round")),
    ],
)
def test_globals_must_mean_the_same(tree, one, other, expected):
    files = {"src/shop/a.py": f"{one}\n{USER}", "src/shop/sub/b.py": f"{other}\n{USER}"}
    assert summary(tree, files) == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("def f():\n    return __name__", "__name__ is each module's own"),
        ("def f(x=LIMIT):\n    return x", "LIMIT is each module's own"),
        (
            "def f():\n    from . import m\n    return m",
            "a relative import starts from another package in each",
        ),
    ],
)
def test_meanings_that_hide(tree, source, expected):
    assert summary(tree, {"p/a.py": source, "q/a.py": source}) == f"same code, but {expected}"


def test_a_parameter_is_not_the_global_of_that_name(tree):
    files = {"a.py": USER + USER.replace("f(x)", "g(x, RATES)")}
    assert summary(tree, files, "f", "g") == "differs in what RATES stands for"


def test_one_file_shares_its_globals_but_not_its_closures(tree):
    assert summary(tree, {"a.py": USER * 2}, "a.py::f", "a.py::f#2") == CAN_CALL
    files = {"a.py": inside("def p(RATES):", USER) + inside("def q(RATES):", USER)}
    assert summary(tree, files, "p.f", "q.f") == "same code, but each is inside another function"
    files = {"a.py": inside("def p():", USER) + inside("def q():", USER)}
    assert summary(tree, files, "p.f", "q.f") == "same code, but each is inside another function"


@pytest.mark.parametrize(
    ("header", "value", "tied"),
    [
        ("class B:", "self.size", "self"),
        ("class B(A):", "self.size", "self"),
        ("class B:", "len(x)", None),
        ("class B(A):", "super().f(x)", "super"),
        ("class B(A):", "x.__size", "__size"),
    ],
)
def test_methods_of_two_classes(tree, header, value, tied):
    method = f"def f(self, x):\n    return {value}"
    files = {"a.py": inside("class A:", method) + inside(header, method)}
    expected = f"same code, but {tied} is each class's own" if tied else CAN_CALL
    assert summary(tree, files, "A.f", "B.f") == expected


@pytest.mark.parametrize(
    ("decorators", "expected"),
    [
        ("", "same code, but this is each class's own"),
        ("@classmethod\n", "same code, but this is each class's own"),
        ("@staticmethod\n@cache\n", CAN_CALL),
    ],
)
def test_a_receiver_may_have_any_name(tree, decorators, expected):
    method = f"{decorators}def f(this, x):\n    return this.size + x"
    files = {"a.py": inside("class A:", method) + inside("class B:", method)}
    assert summary(tree, files, "A.f", "B.f") == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("return [RATES for RATES in x], RATES", OWN),
        ("return {RATES: 1 for RATES in RATES}", OWN),
        ("return (lambda RATES: RATES), RATES", OWN),
        ("return lambda RATES=RATES: RATES", OWN),
        ("def g(RATES):\n    return RATES\nreturn g(RATES)", OWN),
        ("return [RATES for RATES in x]", CAN_CALL),
        ("return [RATES := row for row in x], RATES", CAN_CALL),
        ("RATES = x\ndef g():\n    nonlocal RATES\n    RATES += 1\nreturn g", CAN_CALL),
    ],
)
def test_an_inner_variable_hides_a_global_only_inside(tree, body, expected):
    source = "RATES = {}\n" + inside("def f(x):", body)
    assert summary(tree, {"a.py": source, "b.py": source}) == expected


def test_two_globals_are_not_one_variable_for_being_shadowed(tree):
    source = "def f(x):\n    return [LOW for LOW in x], LOW\n"
    files = {"a.py": source + source.replace("LOW", "HIGH")}
    assert summary(tree, files, "a.py::f", "a.py::f#2") == "differs only in LOW / HIGH"


def test_the_hint_of_a_crowd_says_how_many_it_read(tree):
    tree.write({f"m{n}.py": copy().replace("* rate", f"* RATE_{n}") for n in range(101)})
    assert "; among the first 100, differs only in RATE_" in tree.report().out


def test_the_cached_hint_follows_the_imports_and_parses_nothing(tree, monkeypatch):
    source = copy().replace("* rate", "* RATES")
    tree.write(dict.fromkeys(("a.py", "b.py"), f"from money import RATES\n{source}"))
    assert CAN_CALL in tree.report().out
    tree.write({"b.py": f"RATES = 2\n{source}"})
    assert OWN in tree.report().out
    with monkeypatch.context() as patch:
        patch.delattr(ast, "parse")
        cached = tree.report().out
    assert OWN in cached


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        (GUARD + inside("else:", WORK), GUARD + WORK, "in an enclosing `else`"),
        (
            GUARD + inside("elif a.ready:", WORK),
            GUARD + inside("if a.ready:", WORK),
            "in nesting",
        ),
        (
            "if a:\n    go()\n" + inside("else:", WORK),
            "if a:\n    go()\n" + WORK,
            "in an enclosing `else`",
        ),
        (
            GUARD + "elif a is b:\n    raise Same\n" + inside("else:", WORK),
            GUARD + "elif a is b:\n    raise Same\n" + WORK,
            "in an enclosing `else`",
        ),
        (inside("with b.lock:", WORK), WORK, "in an enclosing `with b.lock`"),
        (inside("if a:", WORK), WORK.replace("True", "1"), "in an enclosing `if a`, True / 1"),
        (
            inside("try:", WORK) + "except OSError:\n    pass",
            WORK,
            "in an enclosing `try`, 1 extra statement",
        ),
        (GUARD + inside("else:", WORK), WORK, "in an enclosing `else`, 1 extra statement"),
        (
            GUARD + "".join(f"elif a.x{n}:\n    return {n}\n" for n in range(12)),
            GUARD + "".join(f"if a.x{n}:\n    return {n}\n" for n in range(12)),
            "in nesting",
        ),
        (GUARD + WORK, WORK, "in 1 extra statement"),
        (f"del a.x\n{WORK}", f"assert b\n{WORK}", "in 2 extra statements"),
        ("x = a.open()\ny = b.read(1)", "y = b.read(2)", "in 1 extra statement, 1 / 2"),
        ("return go(a, deep=True)", "return go(a)", "in deep=True / nothing"),
        ("return go(a, b, 1)", "return go(a, 1)", "in b / nothing"),
        ("return -1", "return None", "only in -1 / None"),
        ("return await a.get()", "return a.get()", "in what is awaited"),
        ("x, y = a\ngo(x)\nreturn x, y", "x, y = a\ngo(y)\nreturn x, y", "in x / y"),
        (f"a.open()\n{WORK}", f"{WORK}\na.open()", "in 1 moved statement"),
        ("a['X'] = 'DENY'", "b['X'] = \"SAMEORIGIN\"", "only in 'DENY' / 'SAMEORIGIN'"),
        ("return min(a), sql.OR", "return max(a), sql.XOR", "only in min / max, sql.OR / sql.XOR"),
        ("return f'to {a}'", "return f'from {a}'", "only in 'to' / 'from'"),
        ("return 1", "return True", "only in 1 / True"),
        ("return a.price + 1", "return a.cost + 1", "in price / cost"),
        ("go(a)\nreturn b", "go(a)\nif a:\n    log(a)\nreturn b", "in 1 extra statement"),
        ("def h(x):\n    return x + 1", "def k(y):\n    return y + 2", "only in 1 / 2"),
        ("return " + "a + " * 2000 + "1", "return " + "a + " * 2000 + "2", "only in 1 / 2"),
    ],
    ids=range(26),
)
def test_an_edit_is_called_what_it_is(tree, one, other, expected):
    files = {"a.py": inside("async def f(a, b):", one), "b.py": inside("async def f(a, b):", other)}
    # Otherwise a function that lies inside the other is explained as a block, which has no edit.
    tree.write({"pyproject.toml": CONFIG + 'blocks = "off"\n'})
    assert summary(tree, files) == f"differs {expected}"
    mirrored = summary(tree, files, "b.py::f", "a.py::f")
    assert mirrored == f"differs {expected}" or " / " in expected


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("x = a.get()\nreturn [i for i in x]", '"Doc."\ny: int = a.get()\nreturn [j for j in y]'),
        ("return f(a)", "return g(a)"),
    ],
)
def test_names_and_notes_are_no_difference(tree, one, other):
    files = {"a.py": inside("def f(a):", one), "b.py": inside("def g(a):", other)}
    assert summary(tree, files, "a.py::f", "b.py::g") == CAN_CALL


def test_a_long_chain_that_lost_its_last_branch(tree):
    def chain(length):
        branches = "".join(f"elif a.x{n} == {n}:\n    return g{n}(a)\n" for n in range(length))
        return inside("def f(a, b):", GUARD + branches)

    # With a limit that neither reaches they are in no finding, and so are compared whole.
    tree.write({"gates.toml": "[originality]\nmin_nodes = 100000\n"})
    assert summary(tree, {"a.py": chain(300), "b.py": chain(299)}) == "differs in 1 extra statement"
