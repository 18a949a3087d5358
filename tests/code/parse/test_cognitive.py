from textwrap import indent

import pytest

from pytest_gates.code.parse.unit import functions_in


def score(body):
    return functions_in("async def f(a):\n" + indent(body, "    "))[0].cognitive


def scores(source):
    return {unit.name: unit.cognitive for unit in functions_in(source)}


def nested(heads):
    lines = [*heads, "pass"]
    return "\n".join("    " * depth + line for depth, line in enumerate(lines))


BODIES = {
    "with a:\n assert a\n return a": 0,
    "try: a()\nfinally: b()": 0,
    "if a: pass": 1,
    "if a: pass\nelif b: pass\nelif c: pass\nelse: pass": 4,
    "if a: pass\nelse:\n if b: pass": 4,
    "if a:\n if b: pass\n elif c:\n  if d: pass\n else: pass": 8,
    "if (b if a else c): pass": 2,
    "if a: pass\nif b: pass": 2,
    "for x in a:\n while x:\n  break": 3,
    "async for x in a: pass\nelse:\n if b: pass": 4,
    "try:\n if a: pass\nexcept A: pass\nexcept (B, C) as e:\n if b: pass": 5,
    "try: pass\nexcept* A: pass\nelse:\n if a: pass\nfinally:\n if b: pass": 5,
    "match a:\n case 1: pass\n case 2 | 3: pass\n case _:\n  if b: pass": 3,
    "match a:\n case 1 if b: pass\n case 2 if b and c: pass": 4,
    "a and b and c": 1,
    "a and (b and c)": 1,
    "a and b or c": 2,
    "a or b and c or d": 3,
    "a and (b or c and d) and e": 3,
    "a and not (b and c)": 2,
    "a and g(b and c)": 2,
    "if a:\n if b:\n  assert c or d": 4,
    "b if a else c": 1,
    "b if a else c if d else e": 3,
    "b if (c if a else d) else e": 2,
    "g(key=f'{a or b}')[c or d].e": 2,
    "[x for x in a]\n[x for x in a]": 2,
    "{x: y for x in a if x for y in x if y}": 5,
    "[x for x in [y for y in a]]": 2,
    "[[y for y in x] for x in a]": 3,
    "(b if x else c for x in a)": 3,
    "lambda: b if a else c": 2,
    "x = 1\ndef g():\n if a: pass": 2,
    "if a:\n def g():\n  if b: pass\n  elif c or d: pass": 6,
    "class A:\n x = a or b\n def g(self):\n  if a: pass": 3,
    "@d(a or b)\ndef g(x=lambda: b if a else c): pass": 3,
    # The exception for decorators.
    "def g():\n if a: pass\nreturn g": 1,
    "'A docstring.'\ndef g():\n if a: pass\nreturn wraps(a)(g)": 1,
    "def g():\n def h():\n  if a: pass\n return h\nreturn g": 1,
    "x = 1\ndef g():\n if a: pass\nreturn g": 2,
}


@pytest.mark.parametrize(("body", "expected"), BODIES.items())
def test_each_construct(body, expected):
    assert score(body) == expected


def test_flat_defaults_cost_less_than_nesting():
    assert score("x = a or 1\n" * 10) == 10
    assert score(nested(["if a:"] * 9)) == 45


def test_closures_hide_no_nesting_and_are_reported_once():
    heads = ["if a:"] * 3
    source = nested(["def f():", *heads, "def g():", *heads, "def h():", *heads])
    assert scores(source) == {"f": 54, "f.g": 0, "f.g.h": 0}


@pytest.mark.parametrize(
    ("source", "recursive"),
    [
        ("def f(): f(); f()", {"f"}),
        ("def f(): g()\ndef g(): h()\ndef h(): f(); z()\ndef i(): f()\ndef z(): 0", set("fgh")),
        ("def f(): g(); h()\ndef g(): h()\ndef h(): pass", set()),
        ("def f():\n def g(): g()\n x = 1", {"f"}),
        ("def f():\n def g(): f()\n x = 1", set()),
        ("def f(f): f()", set()),
        ("def f():\n f = other\n f()", set()),
        ("def f():\n from other import f\n f()", set()),
        ("def f(self): self.f()", set()),
        ("class A:\n def f(this): this.g()\n def g(self): A.f(self)", {"A.f", "A.g"}),
        ("class A:\n def open(self): open(); super().open(); other.open()", set()),
        ("class A:\n def f(self): self.g()\nclass B:\n def g(self): self.f()", set()),
    ],
)
def test_each_function_on_a_cycle_of_calls_costs_one(source, recursive):
    assert {name: n for name, n in scores(source).items() if n} == dict.fromkeys(recursive, 1)


def test_long_chains_do_not_overflow():
    assert score("if a: pass\n" + "elif a: pass\n" * 600) == 601
    ring = "".join(f"def f{n}(): f{(n + 1) % 1500}()\n" for n in range(1500))
    assert set(scores(ring).values()) == {1}
