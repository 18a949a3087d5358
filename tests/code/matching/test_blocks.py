from textwrap import indent

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_gates.code.matching.blocks import find_blocks
from pytest_gates.code.parse.extract import extract
from pytest_gates.code.parse.unit import read_units

from helpers import CONFIG, calls, filled_in

BLOCK = """\
query = Query(model=model, alias_cols=False)
where = query.build_where(self.condition)
compiler = query.get_compiler(connection=editor.connection)
sql, params = where.as_sql(compiler, editor.connection)
result = sql % tuple(editor.quote_value(p) for p in params)
"""


def host(name, body=BLOCK, depth=0):
    """`body` from line 3 (4 if nested), between statements that no other host has."""
    inner = f"if {name}.ready:\n{indent(body, '    ')}" if depth else body
    own = "".join(f"{name}.step{n}_{name}(model + {n})\n" for n in range(6))
    return f"def {name}(self, model, editor):\n" + indent(
        f"self.start_{name}()\n{inner}{own}", "    "
    )


def blocks(tree, *arguments):
    found = tree.report("--format", "json", *arguments).json["blocks"]
    return [
        [(place["id"], place["line"], place["end_line"]) for place in block["functions"]]
        for block in found
    ]


def test_a_renamed_block_is_found_at_any_depth_once_with_its_lines(tree):
    renamed = BLOCK.replace("query", "q").replace("False", "True")
    tree.write({"a.py": host("a"), "b.py": host("b", renamed, depth=1), "c.py": host("c")})
    assert blocks(tree) == [[("a.py::a", 3, 7), ("b.py::b", 4, 8), ("c.py::c", 3, 7)]]
    assert (tree.report("--strict").code, "b.py:4-8" in tree.report().out) == (1, True)


def test_only_the_outermost_run_is_reported(tree):
    loop = f"for model in self.models:\n{indent(BLOCK, '    ')}"
    assert blocks(tree.write({"a.py": host("a", loop), "b.py": host("b", loop)})) == [
        [("a.py::a", 3, 8), ("b.py::b", 3, 8)]
    ]


LONGER = "".join(f"if model.has{n}:\n    editor.run{n}(model, key{n}=sql)\n" for n in range(5))


@pytest.mark.parametrize("runs", [(BLOCK, LONGER), (LONGER, BLOCK)], ids=["above", "below"])
def test_a_block_beside_a_larger_one_is_reported_too(tree, runs):
    gaps = {"a": "del model.one[0]\n", "b": "assert editor.two, self\n"}
    tree.write({f"{name}.py": host(name, (gap * 30).join(runs)) for name, gap in gaps.items()})
    assert sorted(end - line + 1 for [(_, line, end), _] in blocks(tree)) == [5, 10]


@pytest.mark.parametrize("runs", [(BLOCK, LONGER), (LONGER, BLOCK)], ids=["start", "end"])
def test_a_block_at_the_edge_of_a_larger_one_is_not_reported_again(tree, runs):
    again = "del model.one[0]\n" * 60 + BLOCK
    tree.write({"a.py": host("a", "".join(runs) + again), "b.py": host("b", "".join(runs))})
    assert blocks(tree) == [[("a.py::a", 3, 17), ("b.py::b", 3, 17)]]


def test_copies_of_a_whole_function_are_no_block_until_a_third_function_shares_it(tree):
    assert blocks(tree.write({"a.py": host("a"), "b.py": host("a")})) == []
    assert [len(block) for block in blocks(tree.write({"c.py": host("c")}))] == [3]


@pytest.mark.parametrize(
    "body",
    [
        "".join(f"parser.add_argument('--o', k{n}=len(model), help=_('Text'))\n" for n in range(9)),
        "".join(f"self.field{n} = model\n" for n in range(20)),
        f"table = {dict.fromkeys(range(30), 'x')}\n",
        "".join(f"from m{n} import a, b, c\n" for n in range(20)),
        "total += model * 2\n" * 20,
    ],
    ids=["calls", "assignments", "table", "imports", "one shape"],
)
def test_a_list_of_one_repeated_shape_is_no_finding(tree, body):
    other_values = body.replace("'x'", "'y'").replace("'--o'", "'--p'")
    tree.write(
        {
            "a.py": host("a", body),
            "b.py": host("b", other_values) + indent(calls("x", 40).partition("\n")[2], ""),
        }
    )
    assert blocks(tree) == []


@pytest.mark.parametrize(
    ("setting", "found"),
    [("min-block-nodes = 47", 1), ("min-block-nodes = 48", 0), ('blocks = "off"', 0)],
)
def test_the_settings(tree, setting, found):
    tree.write({"a.py": host("a"), "b.py": host("b")}).report()
    assert len(blocks(tree.write({"pyproject.toml": CONFIG + setting}))) == found


def test_failing_blocks_take_the_same_entries(tree):
    tree.write(
        {"pyproject.toml": CONFIG + 'blocks = "fail"', "a.py": host("a"), "b.py": host("b")}
    ).gates("init")
    assert (tree.gates("tidy").out, tree.gates("check").code) == ("Nothing to tidy.\n", 0)
    tree.move("b.py", "moved.py")
    outcome = tree.write({"c.py": host("c")}).gates("check")
    [command] = [line for line in outcome.out.splitlines() if line.startswith("  gates allow")]
    assert outcome.code == 1
    assert tree.gates(*filled_in(command)).code == 0
    assert tree.gates("check").code == 0


@given(st.lists(st.text("abc", min_size=1, max_size=7), min_size=2, max_size=2))
def test_the_longest_shared_run_is_always_found(bodies):
    # Each statement has 5 nodes, and is of no kind.
    statements = {"a": "x += y * y", "b": "x -= y * y", "c": "x *= y * y"}
    source = "".join(
        "def f():\n" + "".join(f"    {statements[letter]}\n" for letter in body) for body in bodies
    )
    found = find_blocks(read_units("f.py", extract(source.encode(), 5)), 5, lambda _: False)
    runs = [
        bodies[0][start:end]
        for start in range(7)
        for end in range(8)
        if bodies[0][start:end] in bodies[1]
    ]
    shared = [block for block in found if len(block.functions) == 2]
    assert max((block.nodes for block in shared), default=0) == 5 * max(map(len, runs))
