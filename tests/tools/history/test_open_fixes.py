"""`gates history` ends with the fixes that a twin still lacks."""

import pytest

READER = """\
def {name}(lines, delimiter):
    rows = []
    for line in lines:
        if line.startswith("#") or not line.strip():
            continue
        cells = line.rstrip().split(delimiter)
        rows.append(Row(cells[0], weight=float(cells[1])))
    return rows
"""
OLD, NEW = "float(cells[1])", "float(cells[1] or '<0>')"
TWIN = READER.format(name="read_pairs")


@pytest.fixture
def fixed(tree):
    tree.write({"src/edges.py": READER.format(name="read_edges"), "src/pairs.py": TWIN})
    tree.commit()
    change(tree, "src/edges.py", OLD, NEW)
    return tree


def change(tree, path, old, new):
    tree.edit(path, old, new)
    tree.git("commit", "-am", f"Change {path}")


def open_fixes(tree):
    done = tree.gates("history", "--format", "json")
    assert done.code == 0, done.err
    return done.json["missed_fixes"]


def twins(tree):
    return [(fix["functions"][1]["id"], fix["functions"][1]["line"]) for fix in open_fixes(tree)]


def test_each_format_has_the_commit_the_fix_and_the_twin(fixed):
    (fix,) = open_fixes(fixed)
    assert (fix["kind"], fix["subject"]) == ("missed-fix", "Change src/edges.py")
    assert [one["path"] for one in fix["functions"]] == ["src/edges.py", "src/pairs.py"]
    *_, ending = fixed.gates("history").out.split("\n\n")
    commit, question, *code = ending.splitlines()
    assert "| rows.append(Row(cells[0], weight=float(cells[1])))" in code[1]
    assert commit.startswith(fix["commit"][:7])
    assert question.startswith("  src/edges.py:7: does this edit of read_edges belong in read_p")
    page = fixed.gates("history", "--format", "html").out
    assert "belong in read_pairs (src/pairs.py:7)" in page
    assert "&lt;0&gt;" in page
    assert "<0>" not in page


def test_the_twin_is_followed_to_its_name_and_lines_of_today(fixed):
    fixed.git("mv", "src/pairs.py", "src/links.py")
    change(fixed, "src/links.py", "def read_pairs", "import os\n\n\ndef read_pairs")
    change(fixed, "src/links.py", "read_pairs", "read_links")
    assert twins(fixed) == [("src/links.py::read_links", 10)]


def test_the_twin_is_followed_past_a_commit_that_does_not_parse(fixed):
    change(fixed, "src/pairs.py", "def ", "deaf ")
    change(fixed, "src/pairs.py", "deaf ", "\ndef ")
    assert twins(fixed) == [("src/pairs.py::read_pairs", 8)]


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [("src/pairs.py", OLD, NEW), ("src/pairs.py", TWIN, ""), ("src/edges.py", NEW, OLD)],
    ids=["twin-fixed", "twin-deleted", "reverted"],
)
def test_a_fix_that_is_no_longer_open_is_left_out(fixed, path, old, new):
    change(fixed, path, old, new)
    assert open_fixes(fixed) == []
    assert "Missed fixes" not in fixed.gates("history").out


def test_a_fix_that_was_made_twice_is_listed_once(fixed):
    change(fixed, "src/edges.py", NEW, OLD)
    change(fixed, "src/edges.py", OLD, NEW)
    assert twins(fixed) == [("src/pairs.py::read_pairs", 7)]


def test_the_newest_fix_is_first(fixed):
    change(fixed, "src/edges.py", ".split(delimiter)", ".split(delimiter, 2)")
    assert [line for _, line in twins(fixed)] == [6, 7]
