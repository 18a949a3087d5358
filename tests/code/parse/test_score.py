import ast
from textwrap import indent

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_gates.code import GatesError, similarity
from pytest_gates.code.parse.syntax import formatted_parts
from pytest_gates.code.parse.tokens import SIZE_SHIFT
from pytest_gates.code.parse.unit import functions_in

from helpers import copy


def function(body, signature="def f(a, b)"):
    return f"{signature}:\n{indent(body, '    ')}\n"


def test_the_worked_example_shares_two_of_six_nodes():
    assert similarity(function("return a + 1"), function("return b - 2")) == 2 / 6


def test_repeats_count_as_a_multiset():
    assert similarity(function("g()\ng()\ng()"), function("g()")) == 3 / 9


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("return a + LIMIT", "return b + other"),
        ("x = 1, 'a', b'a', True", "y = 2.5, 'other', b'', False"),
        ('"""Doc."""\nreturn a  # comment', "return (\n    a\n)"),
        ("x: int = 1", "x = 1"),
        ("x: int\nreturn a", "return a"),
        ("if a:\n    x: int\n    g()", "if a:\n    g()"),
        ("return (await a).x", "return a.x"),
        ("return a(1)", "return b(1)"),
        ("g = make()\ng()", "h = make()\nh()"),
        ("while a:\n    g()\n    g = b", "while a:\n    h()\n    h = b"),
        ("return [g() for g in a]", "return [h() for h in a]"),
        ("return [len for len in a], len(a)", "return [x for x in a], len(a)"),
        ("return lambda g: g()", "return lambda h: h()"),
        ("[(g := x) for x in a]\ng()", "[(h := x) for x in a]\nh()"),
        ("with a as g:\n    g()", "with a as h:\n    h()"),
        ("try:\n    a\nexcept E as g:\n    g()", "try:\n    a\nexcept F as h:\n    h()"),
        (
            "match a:\n    case [g, *r]:\n        g(r())",
            "match a:\n    case [h, *s]:\n        h(s())",
        ),
        (
            "match a:\n    case {1: 2, **g}:\n        g()",
            "match a:\n    case {3: 4, **h}:\n        h()",
        ),
        ("def g():\n    return 1\nreturn g()", "def h(x):\n    raise x\nreturn h()"),
        ("async def g():\n    return 1\nreturn g()", "def h():\n    pass\nreturn h()"),
        ("import load as g\ng()", "import load\nload()"),
        ("class A:\n    x = 1", "class B(C):\n    pass"),
        ("from m import load as g\ng()", "from m import load\nload()"),
        ("return f'a{a}' 'b'", "return f'text {b} more'"),
    ],
)
def test_what_is_erased(one, other):
    assert similarity(function(one), function(other)) == 1


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("return a + b", "return a - b"),
        ("a += b", "a -= b"),
        ("return a and b", "return a or b"),
        ("return -a", "return ~a"),
        ("return a < b", "return a <= b"),
        ("return a < b < c", "return a < b <= c"),
        ("return a.x", "return a.y"),
        ("return a.b.x", "return a.b.y"),
        ("return a.x()", "return a.y()"),
        ("return min(a)", "return max(a)"),
        ("return g(x=a)", "return g(y=a)"),
        ("return g(*a)", "return g(**a)"),
        ("return 1", "return 'a'"),
        ("return 1", "return True"),
        ("return 'a'", "return b'a'"),
        ("return None", "return a"),
        ("return [a]", "return (a,)"),
        ("return a[1:]", "return a[:1]"),
        ("return g(a, 1)", "return g(1, a)"),
        ("return [x for x in a]", "return {x for x in a}"),
        ("return f'{a!r}'", "return f'{a}'"),
        ("return f'text {a}'", "return f'{a}'"),
        ("return (lambda g, h: a), g()", "return (lambda g, h: a), h()"),
        ("global g, h\ng = a\ng()", "global g, h\nh = a\nh()"),
        ("from m import load\nload()", "from m import dump\ndump()"),
        ("if a:\n    g()\n    h()", "if a:\n    g()\nelse:\n    h()"),
        ("match a:\n    case P(x=1):\n        pass", "match a:\n    case P(y=1):\n        pass"),
    ],
)
def test_what_is_kept(one, other):
    assert similarity(function(one), function(other)) < 1


@pytest.mark.parametrize(
    "statement",
    [
        "g(@).x",
        "g(@)",
        "g(x=@)",
        "g(*a[@])",
        "a[@]()",
        "a[@][b]",
        "a[@] = b",
        "a = @",
        "a += @",
        "[@]",
        "-@",
        "@ + a",
        "a + @",
        "@ < a",
        "a < @",
        "a or @",
        "f'{@}'",
        "lambda: @",
        "return @",
        "assert @",
        "[@ for x in a]",
        "[x for x in @]",
        "[x for x in a if @]",
        "{@: x for x in a}",
        "{x: @ for x in a}",
        "if @: pass",
        "if a: @",
        "if a: pass\nelse: @",
        "with @: pass",
        "with a: @",
        "while @: pass",
        "for x in @: pass",
        "for a[@] in b: pass",
        "while a: @",
        "while a: pass\nelse: @",
        "match a:\n    case P(@): pass",
        "match a:\n    case P(x=@): pass",
    ],
)
def test_a_change_in_any_part_changes_the_whole_statement(statement):
    one, other = (functions_in(function(statement.replace("@", part)))[0] for part in ("1", "None"))
    assert one.fingerprints[0] != other.fingerprints[0]


@pytest.mark.parametrize(
    ("body", "sizes"), [("a.x", [3, 2, 1]), ("g(a)", [4, 3, 1, 1]), ("import m, n", [3, 1, 1])]
)
def test_a_fingerprint_holds_the_size_of_its_subtree(body, sizes):
    [unit] = functions_in(function(body))
    assert [fingerprint >> SIZE_SHIFT for fingerprint in unit.fingerprints] == sizes


def test_imports_of_more_names_share_only_the_names():
    assert similarity(function("import m"), function("import m, n")) == 1 / 4


@pytest.mark.parametrize("parameters", ["{}, /", "{}", "*{}", "*, {}", "**{}"])
def test_a_call_of_any_kind_of_parameter_is_erased(parameters):
    one, other = (function(f"{name}()", f"def f({parameters.format(name)})") for name in "gh")
    assert similarity(one, other) == 1


def test_split_and_empty_text_in_an_f_string_reads_the_same_on_every_python():
    empty, a, b, c = map(ast.Constant, ["", "a", "b", "c"])
    field = ast.FormattedValue(ast.Constant(1), -1)
    parts = formatted_parts(ast.JoinedStr([empty, field, a, b, c]))
    assert [part.value for part in parts] == [field.value, "abc"]


def test_async_decorators_and_the_signature_do_not_count():
    plain = function("with a as c:\n    for x in c:\n        b([y for y in x.get()])")
    body = (
        "async with a as c:\n"
        "    async for x in c:\n"
        "        await b([y async for y in await x.get()])"
    )
    signature = "@cache\nasync def g(b: int, *, a=make()) -> None"
    assert similarity(plain, function(body, signature)) == 1


@pytest.mark.parametrize(
    ("receiver", "call"), [("self", "self.go"), ("cls", "cls.go"), ("me", "me.go"), ("self", "go")]
)
def test_recursion_survives_a_rename_and_a_move_into_a_class(receiver, call):
    method = "class A:\n" + indent(
        function(f"return {call}(depth=depth - 1)", f"def go({receiver}, depth)"), "    "
    )
    assert similarity(function("return walk(n=n - 1)", "def walk(n)"), method) == 1


@pytest.mark.parametrize("receiver", ["self", "cls"])
def test_self_and_cls_recurse_whatever_the_first_parameter_is(receiver):
    method = f"class A:\n    def go(me): return {receiver}.go()"
    assert similarity("def walk(): return walk()", method) == 1


def test_a_method_of_the_first_argument_is_no_recursion_outside_a_class():
    assert similarity("def save(a): return a.save()", "def load(a): return a.load()") < 1


def test_a_copy_that_still_calls_the_recursive_original_scores_one():
    original, pasted = (
        function("return walk(a - 1)", f"def {name}(a)") for name in ("walk", "pasted")
    )
    assert similarity(original, pasted) == similarity(pasted, original) == 1


@pytest.mark.parametrize(
    ("outer", "parameter", "erased"),
    [
        ("from m import {0}", "", False),
        ("from m import {0}", "{0}", True),
        ("global {0}; {0} = 1", "", False),
    ],
)
def test_an_enclosing_import_or_global_is_kept_unless_a_parameter_hides_it(
    outer, parameter, erased
):
    source = f"def outer():\n    {outer}\n    def inner({parameter}): {{0}}()\n"
    one, other = (functions_in(source.format(name))[1] for name in "gh")
    assert (one.shape == other.shape) == erased


def test_an_enclosing_import_keeps_its_own_name_under_an_alias():
    source = "def outer():\n    from m import load as {0}\n    def inner(): {0}()\n"
    assert functions_in(source.format("g"))[1].shape == functions_in("def f(): load()")[0].shape


def test_a_name_from_an_enclosing_function_is_erased_even_when_bound_later():
    source = "def outer(p):\n    def inner():\n        return p({0}())\n    {0} = 1\n"
    assert len({functions_in(source.format(name))[1].shape for name in ("g", "h")}) == 1


def test_ids_cover_every_depth_and_number_repeats_in_source_order():
    source = """
    class A:
        @property
        def x(self):
            def inner():
                class B:
                    async def m(self): ...
        @x.setter
        def x(self, value): ...
    try:
        def f(): ...
    except E:
        match y:
            case 1:
                def f(): ...
    finally:
        def f(): ...
    """
    names = [unit.name for unit in functions_in(source)]
    assert names == ["A.x", "A.x.inner", "A.x.inner.B.m", "A.x#2", "f", "f#2", "f#3"]


@pytest.mark.parametrize(
    ("body", "compared"),
    [
        ('"""Doc."""', False),
        ("pass", False),
        ("...", False),
        ("raise NotImplementedError(f'{type(a).__name__} lacks {b}')", False),
        ("return {'a': [1, -2], 'b': (None, True)}", False),
        ("table: dict = {'a': 1}\nreturn table", False),
        ("return super().save(a, b.id, 'x', *rest, force=True, **more)", False),
        ("return await (await a.open()).send(b)", False),
        ("return [+1, -1]", False),
        ("pass\n...\nraise E(a)", False),
        ("return [~1]", True),
        ("return {g(1): 'a'}", True),
        ("return g(*h(a))", True),
        ("return g(x=a + 1)", False),
        ('self.a, self.b = g(f"/{a.id}", json={"k": b[0]})', False),
        ("a = g(b)\nreturn a", False),
        ("a = g(b)\nreturn h(a)", True),
        ("return g(a if b else c)", True),
        ("return g(a or 1).send(b)", True),
        ("return g(x=[k for k in a]).send(b)", True),
        ("return {'a': g(1)}", True),
        ("log(a)\nraise E(a)", True),
        ("return g(a + 1, h(b))", True),
        ("return a.filter(b).sort(b).head(3)", True),
    ],
)
def test_stubs_tables_and_plain_forwarding_are_not_compared(body, compared):
    assert functions_in(function(body))[0].comparable == compared


@pytest.mark.parametrize(
    "body",
    [
        "if a == 0:\n    return 0\n"
        + "".join(f"elif a == {n}:\n    return {n}\n" for n in range(500)),
        "return " + " + ".join(["a"] * 2000),
        "return '\\ud800\\d', 0x" + "f" * 5000,
    ],
    ids=["elifs", "sum", "odd literals"],
)
def test_whatever_python_can_parse_is_scored(body):
    assert similarity(function(body), function(body.replace("a", "b"))) == 1


@pytest.mark.parametrize(
    ("source", "cause"), [("x = 1", "holds no function"), ("def f(:", "<source>:1: syntax error")]
)
def test_source_that_cannot_be_scored_is_an_error(source, cause):
    with pytest.raises(GatesError, match=cause):
        similarity(source, copy())


names = st.from_regex(r"v_[a-zé]{1,6}", fullmatch=True)


@given(names, names)
def test_renaming_leaves_the_score_alone(name, item):
    assert similarity(copy(), copy(name, item)) == 1
