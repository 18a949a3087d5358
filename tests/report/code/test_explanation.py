from textwrap import indent

import pytest

from helpers import BY_SCORE, allowlist, copy


def explained(tree, one, other, *flags):
    tree.write(
        {
            "a.py": f"def f(a, b):\n{indent(one, '    ')}\n",
            "b.py": f"def g(a, b):\n{indent(other, '    ')}\n",
        }
    )
    return tree.report("--explain", "f", "b.py:1", *flags)


@pytest.mark.parametrize(
    ("one", "other", "summary"),
    [
        (
            "x = a.get()\nreturn [i for i in x]",
            '"""Doc."""\ny: int = a.get()\nreturn [j for j in y]',
            "same code, so one can call the other",
        ),
        ("a['X'] = 'DENY'", "b['X'] = \"SAMEORIGIN\"", "differs only in 'DENY' / 'SAMEORIGIN'"),
        (
            "return min(a), sql.OR",
            "return max(a), sql.XOR",
            "differs only in min / max, sql.OR / sql.XOR",
        ),
        ("return f'to {a}'", "return f'from {a}'", "differs only in 'to ' / 'from '"),
        ("return 1", "return True", "differs only in 1 / True"),
        ("x, y = a\nreturn x", "x, y = a\nreturn y", "differs in x / y"),
        ("return a.price + 1", "return a.cost + 1", "differs in a.price / a.cost"),
        ("go(a)\nreturn b", "go(a)\nif a:\n    log(a)\nreturn b", "differs in 1 extra statement"),
        ("def h(x):\n    return x + 1", "def k(y):\n    return y + 2", "differs only in 1 / 2"),
        ("return super().f(a)", "return super().g(a)", "differs in super().f / super().g"),
        ("return f(a)", "return g(a)", "same code, so one can call the other"),
        ("return " + "a + " * 2000 + "1", "return " + "a + " * 2000 + "2", "differs only in 1 / 2"),
    ],
    ids=lambda value: value[:20],
)
def test_what_really_differs(tree, one, other, summary):
    assert explained(tree, one, other, "--format", "json").json["summary"] == summary


def test_side_by_side_with_marks_and_advice(tree, monkeypatch):
    monkeypatch.setenv("COLUMNS", "103")
    assert explained(tree, "é = 'DENY'\nreturn é", "x = 'ANY'\nreturn x").out.splitlines() == [
        "score 1.00 (fails from 0.90, warns from 0.85)",
        "likeness 0.40 with 0 shared words (no edited copy)",
        "",
        f"{'a.py:1 f':50} | b.py:1 g",
        f"{'    1 def f(a, b):':50} |     1 def g(a, b):",
        "    2     é = 'DENY'".ljust(50) + " |     2     x = 'ANY'",
        f"{'          ~   ^^^^^^':50} |           ~   ^^^^^",
        f"{'    3     return é':50} |     3     return x",
        f"{'                 ~':50} |                  ~",
        *("", "Literals:", "  'DENY' / 'ANY'", "", "Renamed locals:", "  é / x", ""),
        "They differ only in values. One shared function would take 1 parameter: 'DENY' / 'ANY'.",
    ]


def test_a_narrow_terminal_stacks_them(tree, monkeypatch):
    monkeypatch.setenv("COLUMNS", "60")
    lines = explained(tree, f"return '{'x' * 90}'", "return ''").out.splitlines()
    assert "b.py:1 g" in lines
    assert max(map(len, lines[: lines.index("Literals:")])) <= 60


def test_an_unknown_function_exits_2(tree):
    assert tree.write({"a.py": copy()}).report("--explain", "total", "other").code == 2


def test_the_report_carries_the_one_line_form_and_keeps_it_current(tree):
    for digits in (3, 4):
        tree.write(
            {
                "gates.toml": BY_SCORE,
                "a.py": copy(),
                "b.py": "class A:" + indent(copy("g").replace("2)", f"{digits})"), "\t"),
            }
        )
        assert f"(limit 0.90); differs only in 2 / {digits}\n" in tree.report().out


def test_the_hint_sets_apart_what_the_score_leaves_out(tree):
    nested = "    def inner():\n        {}\n    result = 0"
    tree.write(
        {
            f"{name}.py": copy().replace("    result = 0", nested.format(body))
            for name, body in (("a", "x()"), ("b", "del y"))
        }
    )
    assert "score 1.00 (limit 0.90); differs in nested definitions" in tree.report().out


@pytest.mark.parametrize(("opening", "name"), [("", "<module>"), ("class C:\n", "C.<body>")])
def test_code_outside_functions_is_compared_without_what_lies_around_it(tree, opening, name):
    ids = [f"a.py::{name}", f"b.py::{name}"]
    for path, imported, limit in (("a.py", "os", 1), ("b.py", "sys", 2)):
        steps = "".join(f"x{n} = load(key{n}).get({limit}, other{n})\n" for n in range(9))
        body = f"import {imported}\n{steps}def run():\n    return {imported}\n"
        tree.write({path: opening + indent(body, "    " if opening else "")})
    tree.write({"gates.toml": "[originality]\n", "allowlist.yaml": allowlist(ids)})
    explanation = tree.report("--explain", *ids)
    assert "1 / 2" in explanation.out
    assert "sys" not in explanation.out
    page = tree.gates("check", "--format", "html")
    assert (page.code, "1 / 2" in page.out) == (0, True)
