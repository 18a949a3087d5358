"""Entries follow functions that move, and never come to cover more than they did."""

import re
from textwrap import indent

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from helpers import BOTH_GATES, LOW_LIMITS, allowlist, branchy, calls, copy


def adopted(tree, files):
    assert tree.write({"gates.toml": LOW_LIMITS} | files).gates("init").code == 0
    return tree


def follows(tree):
    """Green with a hint, then green and quiet after `gates tidy`."""
    before = tree.gates("check", "--all")
    tree.gates("tidy")
    after = tree.gates("check", "--all")
    return (
        before.code,
        "`gates tidy` would update" in before.out,
        after.code,
        "tidy" in after.out,
    ) == (
        0,
        True,
        0,
        False,
    )


@pytest.fixture
def copies(tree):
    return adopted(tree, {"p/a.py": copy(), "p/b.py": copy("other")})


@pytest.fixture
def pinned(tree):
    return adopted(tree, {"a.py": branchy("parse", 14), "keep.py": ""})


def test_line_shifts_and_edits_need_no_following(copies):
    copies.write(
        {"p/a.py": "import os\n" * 9 + copy(item="row").replace("return", "log(1)\n    return")}
    )
    outcome = copies.gates("check")
    assert (outcome.code, "warn" in outcome.out) == (0, False)


@pytest.mark.parametrize(("old", "new"), [("p/b.py", "q/c.py"), ("p", "q")])
def test_a_moved_copy(copies, old, new):
    copies.move(old, new)
    assert follows(copies)


def test_a_renamed_copy_is_known_by_its_partner(copies):
    assert follows(copies.edit("p/b.py", "other", "better"))
    assert "p/b.py::better" in copies.read("allowlist.yaml")


def test_a_moved_folder_whose_copies_share_a_name(tree):
    adopted(tree, {f"db/{name}/base.py": copy() for name in "abc"}).move("db", "backends")
    assert follows(tree)


def test_a_renamed_class_that_holds_both_copies(tree):
    source = "class A:\n" + indent(calls("f", 20) + calls("g", 20), "    ")
    assert follows(adopted(tree, {"a.py": source}).edit("a.py", "A:", "B:"))


@pytest.fixture
def below_the_line(tree):
    """An entry typed with no digests, for a pair that does not fail."""
    listed = allowlist(("a.py::f", "a.py::g"), extra="    score: 0.8\n")
    source = calls("f", 8, "x") + calls("g", 8, "y")
    return tree.write({"pyproject.toml": BOTH_GATES, "a.py": source, "allowlist.yaml": listed})


def test_a_renamed_pair_below_the_line(below_the_line):
    assert follows(below_the_line.commit().edit("a.py", "def g", "def h"))


def test_an_entry_below_the_line_does_not_pass_to_a_true_copy(below_the_line):
    below_the_line.write({"a.py": calls("f", 8, "x")}).commit()
    below_the_line.write({"a.py": calls("f", 8, "x") + calls("h", 8, "x")})
    assert below_the_line.gates("check").code == 1


@pytest.mark.parametrize("names", [("other", "other"), ("other", "third"), ("second", "third")])
def test_one_copy_cannot_become_two(copies, names):
    copies.write({"p/b.py": "", "p/c.py": copy(names[0]), "p/d.py": copy(names[1])})
    assert copies.gates("check").code == 1
    copies.gates("tidy")
    assert copies.gates("check").code == 1


def test_a_deleted_namesake_is_stale_although_a_later_entry_lists_another(tree):
    groups = allowlist(
        ("a.py::total", "b.py::total"), ("a.py::total", "b.py::total", "c.py::total")
    )
    tree.write(
        {"pyproject.toml": BOTH_GATES, "a.py": copy(), "c.py": copy(), "allowlist.yaml": groups}
    )
    assert "2 stale" in tree.gates("check").out


def test_an_entry_does_not_pass_to_unrelated_copies(copies):
    copies.write({"p/a.py": calls("f", 9), "p/b.py": calls("g", 9)})
    assert "1 fail, 1 stale" in copies.gates("check").out


def test_a_new_handler_that_shifts_the_numbers(tree):
    handlers = calls("_", 3) + copy("_") + copy("_") + branchy("_", 12) + branchy("_", 13, "other")
    assert follows(adopted(tree, {"a.py": handlers}).write({"a.py": calls("_", 1) + handlers}))


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("b/c.py", branchy("parse", 14)),
        ("a.py", branchy("read", 14)),
        ("b/c.py", branchy("read", 14)),
        ("b/c.py", branchy("parse", 14).replace("size3", "width")),
    ],
    ids=["moved", "renamed", "both", "moved and edited"],
)
def test_a_pin_follows_its_function(pinned, path, source):
    assert follows(pinned.write({"a.py": ""} | {path: source}))


@pytest.mark.parametrize(("path", "name"), [("a.py", "render"), ("b.py", "parse")])
def test_a_pin_does_not_pass_to_an_unrelated_function(pinned, path, name):
    outcome = pinned.write({"a.py": ""} | {path: branchy(name, 14, "colour")}).gates(
        "check", "complexity"
    )
    assert "1 fail, 1 stale" in outcome.out


def test_a_pin_does_not_pass_to_two_functions(pinned):
    assert (
        pinned.write({"a.py": branchy("one", 14) + branchy("two", 14)})
        .gates("check", "complexity")
        .code
        == 1
    )


def test_a_moved_function_keeps_its_limit(pinned):
    outcome = pinned.write({"a.py": "", "b.py": branchy("parse", 15)}).gates("check")
    assert "over its pinned limit of 14" in outcome.out


def test_the_hint_is_never_a_key(pinned):
    assert pinned.write({"a.py": branchy("parse", 14, "rewritten")}).gates("check").code == 0


def test_a_pin_without_a_hint_follows_a_moved_file(pinned):
    undigested = re.sub(r", shape: [\w-]+", "", pinned.read("allowlist.yaml"))
    assert "shape" not in undigested
    pinned.write({"allowlist.yaml": undigested}).move("a.py", "b.py")
    assert follows(pinned)


@pytest.mark.parametrize("groups", [1, 20])
def test_groups_whose_files_and_classes_are_all_renamed(tree, groups):
    def files(stem, owner):
        return {
            f"{stem}{side}{n}.py": f"class {owner}:\n" + indent(calls("run", 9, f"w{n}_"), "    ")
            for n in range(groups)
            for side in "ab"
        }

    old = files("old", "A")
    assert follows(adopted(tree, old).write(dict.fromkeys(old, "") | files("new", "B")))


def test_a_submodule_that_is_not_checked_out_keeps_its_entries(copies):
    copies.write({".gitmodules": '[submodule "p"]\n\tpath = p\n', "keep.py": copy("kept")})
    for name in ("a.py", "b.py"):
        (copies.root / "p" / name).unlink()
    copies.gates("tidy")
    assert copies.gates("check").code == 0
    assert "p/b.py::other" in copies.read("allowlist.yaml")


@settings(max_examples=15, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.sets(st.tuples(st.sampled_from("abcd"), st.sampled_from(["total", "other"])), min_size=3))
def test_following_moves_never_accepts_more_copies(tree, places):
    files = {f"{file}.py": "" for file in "abcd"}
    for file, name in sorted(places):
        files[f"{file}.py"] += copy(name)
    listed = allowlist(("a.py::total", "gone.py::other"))
    tree.write(files | {"pyproject.toml": BOTH_GATES, "allowlist.yaml": listed})
    assert tree.gates("check", "originality").code == 1
    tree.gates("tidy")
    assert tree.gates("check", "originality").code == 1


def test_the_stored_digest_is_the_same_on_every_python(pinned):
    """Users' files hold it, so another value would lose them every function that moves."""
    assert "shape: a51a6998-67-__Js2MJS4_2BrVl3}" in pinned.read("allowlist.yaml")
