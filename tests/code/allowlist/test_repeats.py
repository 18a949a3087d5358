"""A block that was twice in one function at adoption may be moved apart."""

import pytest

from helpers import copy

BLOCK = """\
    rows = []
    for line in text.splitlines():
        cells = line.strip().split(sep)
        if len(cells) < 2:
            raise ValueError(line)
        name = cells[0].lower().replace("-", "_")
        rows.append((name, float(cells[1]), len(cells)))
    rows.sort(key=lambda row: (row[1], row[0]))
"""


def reader(name, body=BLOCK):
    return f"def {name}(text, sep):\n{body}    return rows\n"


WHOLE = reader("both", f"{BLOCK}    show(rows)\n{BLOCK}")
SHELL = reader("both", "    show(one(text, sep))\n    rows = two(text, sep)\n")
SPLIT = SHELL + reader("one") + reader("two")


@pytest.fixture
def project(tree):
    assert tree.write({"a.py": WHOLE}).gates("init").code == 0
    return tree.commit()


@pytest.mark.parametrize(
    "source",
    [
        SPLIT,
        reader("one") + reader("two"),
        reader("both", f"{BLOCK}    show(rows)\n    rows = two(text, sep)\n") + reader("two"),
    ],
    ids=["two helpers", "gone", "one helper"],
)
def test_a_split_is_green_before_and_after_the_commit(project, source):
    assert project.write({"a.py": source}).gates("check").code == 0
    assert project.gates("review", "--since", "HEAD").code == 0
    assert project.commit().gates("check").code == 0
    project.gates("tidy")
    assert "a.py::two" in project.read("allowlist.yaml")
    assert project.gates("check").code == 0


@pytest.mark.parametrize("source", [WHOLE, SPLIT], ids=["whole", "split"])
def test_a_further_copy_fails(project, source):
    assert project.write({"a.py": source, "b.py": reader("three")}).gates("check").code == 1


def test_init_counts_what_a_check_then_calls_allowed(tree):
    said = tree.write({"a.py": WHOLE, "b.py": copy("one") + copy("two")}).gates("init").out
    assert "a.py::both" in tree.read("allowlist.yaml")
    assert "originality: pinned 1 group of copies" in said
    assert "1 allowed" in tree.gates("check", "originality").out


def test_tidy_keeps_the_entry_for_as_long_as_the_repeat(project):
    fresh = project.read("allowlist.yaml")
    project.gates("tidy")
    assert project.read("allowlist.yaml") == fresh
    assert "now alone" in project.gates("log").out
    project.write({"a.py": reader("both")}).gates("tidy")
    assert "a.py::both" not in project.read("allowlist.yaml")
