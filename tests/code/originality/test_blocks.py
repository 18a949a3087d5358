"""Runs of statements that were pasted into other code."""

from textwrap import indent

import pytest

from helpers import CONFIG, filled_in

BLOCK = """\
parts = reply.get("net").split(",")
if len(parts) < 3:
    raise BadReply(parts)
found["number"] = int(parts[0])
found["owner"] = parts[1].title()
found["checked"] = clock.now()
found["route"] = routes.lookup(parts[2], strict=True)
audit.record("parsed", found["number"], reply.origin)
"""
EDITS = {
    "changed": BLOCK.replace("int(parts[0])", "float(parts[0]) + 7"),
    "added": BLOCK.replace('found["owner"]', 'log.debug(parts)\nfound["owner"]'),
    "removed": BLOCK.replace("    raise BadReply(parts)", "    pass"),
}


def host(name, block=BLOCK):
    """`block` from line 3, between statements that no other host has."""
    own = "".join(f"{name * number}({name * (number + 20)})\n" for number in range(2, 16))
    return f"def {name}(reply, found):\n" + indent(f"start_{name}()\n{block}{own}", "    ")


def found(tree, files):
    """Each finding's status, and its places with their lines."""
    findings = []
    for finding in tree.write(files).report("--format", "json").json["findings"]:
        places = [(place["id"], place["line"], place["end_line"]) for place in finding["functions"]]
        findings.append((finding["status"], places))
    return findings


def test_a_renamed_block_is_found_at_any_depth_once_with_its_lines(tree):
    nested = "if reply.ready:\n" + indent(BLOCK.replace("parts", "fields"), "    ")
    files = {"a.py": host("a"), "b.py": host("b", nested), "c.py": host("c")}
    places = [("a.py::a", 3, 10), ("b.py::b", 4, 11), ("c.py::c", 3, 10)]
    assert found(tree, files) == [("fail", places)]
    assert "b.py:4-11" in tree.report().out


def test_only_the_outermost_run_is_reported(tree):
    loop = f"for reply in found.replies:\n{indent(BLOCK, '    ')}"
    files = {"a.py": host("a", loop), "b.py": host("b", loop)}
    assert found(tree, files) == [("fail", [("a.py::a", 3, 11), ("b.py::b", 3, 11)])]


@pytest.mark.parametrize("edit", EDITS)
def test_a_block_survives_a_small_edit(tree, edit):
    end = 2 + EDITS[edit].count("\n")
    files = {"a.py": host("a"), "b.py": host("b", EDITS[edit])}
    assert found(tree, files) == [("fail", [("a.py::a", 3, 10), ("b.py::b", 3, end)])]


def test_of_two_blocks_the_larger_is_reported_and_then_the_other(tree):
    larger = "".join(f"if reply.has{n}:\n    found.run{n}(reply, key{n}=5)\n" for n in range(9))
    gaps = {"a": "del reply.one[0]\n" * 30, "b": "assert found.two, reply\n" * 30}

    def failing_lines(second):
        files = {f"{name}.py": host(name, BLOCK + gap + second) for name, gap in gaps.items()}
        return [places[0][1:] for status, places in found(tree, files) if status == "fail"]

    assert failing_lines(larger) == [(41, 58)]
    assert failing_lines("") == [(3, 10)]


@pytest.mark.parametrize(
    "block",
    [
        "".join(f"found.field{number} = reply\n" for number in range(30)),
        "".join(f"from m{number} import a, b, c\n" for number in range(30)),
    ],
    ids=["assignments", "imports"],
)
def test_statements_that_say_nothing_are_no_block(tree, block):
    findings = found(tree, {"a.py": host("a", block), "b.py": host("b", block)})
    assert [status for status, _ in findings if status != "info"] == []


@pytest.mark.parametrize(("more", "status"), [(0, "fail"), (1, "warn")])
def test_it_fails_from_the_limit_exactly(tree, more, status):
    tree.write({"a.py": host("a"), "b.py": host("b")})
    [finding] = tree.report("--format", "json").json["findings"]
    config = f"{CONFIG}min-block-nodes = {finding['shared'] + more}"
    assert [status for status, _ in found(tree, {"pyproject.toml": config})] == [status]


def test_failing_blocks_take_the_same_entries(tree):
    tree.write({"a.py": host("a"), "b.py": host("b")}).gates("init")
    assert (tree.gates("tidy").out, tree.gates("check").code) == ("Nothing to tidy.\n", 0)
    tree.move("b.py", "moved.py")
    outcome = tree.write({"c.py": host("c")}).gates("check")
    [command] = [line for line in outcome.out.splitlines() if line.startswith("  gates allow")]
    assert outcome.code == 1
    assert tree.gates(*filled_in(command)).code == 0
    assert tree.gates("check").code == 0


@pytest.mark.parametrize(
    ("source", "name"),
    [(BLOCK, "<module>"), ("class A:\n" + indent(BLOCK, "    "), "A.<body>")],
    ids=["module", "class"],
)
def test_code_outside_functions_is_compared_and_can_be_accepted(tree, source, name):
    ids = [f"a.py::{name}", f"b.py::{name}"]
    [(status, places)] = found(tree, {"pyproject.toml": CONFIG, "a.py": source, "b.py": source})
    assert (status, [place[0] for place in places]) == ("fail", ids)
    assert "BadReply" in tree.gates("check", "--format", "html").out
    tree.gates("allow", *ids, "--reason", "Two jobs that are deployed apart.")
    assert tree.gates("check").code == 0


@pytest.mark.parametrize(("callee", "count"), [("t.TypeVar", 0), ("TypeVar", 0), ("t.Signal", 1)])
def test_type_variables_are_no_finding(tree, callee, count):
    lines = "".join(f"T{n} = {callee}('T{n}', bound=kinds.Kind{n})\n" for n in range(9))
    assert len(found(tree, {"a.py": lines, "b.py": lines})) == count
