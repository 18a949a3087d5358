"""Blocks that are found by their words."""

from textwrap import indent

import pytest

CONFIG = "[tool.gates.originality]\n"
FAILING = CONFIG + 'min-block-nodes = 30\nblocks = "fail"\n'
BLOCK = """\
parts = reply.get("net").split(",")
if len(parts) < 3:
    raise BadReply(parts)
found["number"] = int(parts[0])
found["owner"] = parts[1].title()
found["checked"] = clock.now()
"""
EDITS = {
    "changed": BLOCK.replace("int(parts[0])", "float(parts[0]) + 7"),
    "added": BLOCK.replace('found["number"]', 'log.debug(parts)\nfound["number"]'),
    "removed": BLOCK.replace("    raise BadReply(parts)", "    pass"),
}
TABLE = "def codes():\n    return " + repr({f"C{n}": (n, f"C-{n}") for n in range(12)}) + "\n"


def host(name, block):
    """A function that is like no other, but for the block."""
    own = "".join(f"    {name}_step_{number}({name}_only)\n" for number in range(14))
    return f"def {name}(reply, found):\n{own}{indent(block, '    ')}"


def blocks(tree, files, config=CONFIG):
    report = tree.write({"pyproject.toml": config, **files}).report("--format", "json").json
    return [
        (
            block["status"],
            [(unit["id"], unit["end_line"] - unit["line"] + 1) for unit in block["functions"]],
        )
        for block in report["blocks"]
    ]


@pytest.mark.parametrize("edit", EDITS)
def test_a_block_survives_a_small_edit(tree, edit):
    files = {"a.py": host("a", BLOCK), "b.py": host("b", EDITS[edit])}
    [(status, places)] = blocks(tree, files, CONFIG + 'blocks = "info"')
    assert (status, [length for _, length in places]) == ("info", [6, EDITS[edit].count("\n")])


def test_it_may_be_smaller_only_where_its_words_are_the_same(tree):
    small = BLOCK.rpartition('found["checked"]')[0]
    assert len(blocks(tree, {"a.py": host("a", small), "b.py": host("b", small)})) == 1
    reworded = small.replace("net", "org").replace("number", "id").replace("owner", "name")
    assert blocks(tree, {"b.py": host("b", reworded)}) == []


@pytest.mark.parametrize(("edited", "status"), [("info", "info"), ("fail", "fail")])
def test_it_fails_only_where_both_settings_say_so(tree, edited, status):
    files = {"a.py": host("a", BLOCK), "b.py": host("b", EDITS["changed"])}
    [(found, _)] = blocks(tree, files, f'{FAILING}edited = "{edited}"')
    assert found == status


def test_twice_in_one_function_is_found_and_never_fails(tree):
    twice = f"if a:\n{indent(BLOCK, '    ')}else:\n{indent(EDITS['changed'], '    ')}"
    config = f'{FAILING}edited = "fail"'
    assert blocks(tree, {"a.py": host("a", twice)}, config) == [("warn", [("a.py::a", 6)] * 2)]


def test_a_table_is_reported_only_with_the_same_values(tree):
    assert len(blocks(tree, {"a.py": TABLE, "b.py": TABLE})) == 1
    assert blocks(tree, {"b.py": TABLE.replace("C", "D")}) == []


@pytest.mark.parametrize(
    ("source", "name"),
    [
        (BLOCK + "save(found, parts)\n", "<module>"),
        ("class A:\n" + indent(BLOCK + "save(found, parts)\n", "    "), "A.<body>"),
    ],
)
def test_code_outside_functions_is_compared_and_can_be_accepted(tree, source, name):
    config = f'{CONFIG}blocks = "fail"\nedited = "fail"'
    ids = [f"a.py::{name}", f"b.py::{name}"]
    files = {"a.py": source, "b.py": source}
    assert blocks(tree, files, config) == [("fail", [(ids[0], 7), (ids[1], 7)])]
    assert "BadReply" in tree.gates("check", "--format", "html").out
    tree.gates("allow", *ids, "--reason", "Two jobs that are deployed apart.")
    assert tree.gates("check").code == 0


def test_a_short_list_of_settings_is_no_finding(tree):
    settings = "".join(f"FORMAT_{number} = 'd.m.{number}'\n" for number in range(20))
    assert blocks(tree, {"a.py": settings, "b.py": settings}) == []


@pytest.mark.parametrize(("callee", "found"), [("t.TypeVar", 0), ("TypeVar", 0), ("t.Signal", 1)])
def test_type_variables_are_no_finding(tree, callee, found):
    lines = "".join(f"T{n} = {callee}('T{n}', bound=kinds.Kind{n})\n" for n in range(9))
    assert len(blocks(tree, {"a.py": lines, "b.py": lines})) == found
