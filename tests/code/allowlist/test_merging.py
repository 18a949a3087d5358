import subprocess

import pytest
import yaml

from helpers import BOTH_GATES, CONFIG, allowlist, branchy, calls, copy

COPIES = {f"src/{name}.py": copy(name) for name in "abc"}


def pin(name, limit, reason, extra=""):
    return (
        f"  - function: src/r.py::{name}\n    limit: {limit}\n"
        f"    date: 2026-01-05\n    reason: {reason}\n{extra}"
    )


def pins(*entries):
    return "version: 1\ncomplexity:\n" + "".join(entries)


def entries(tree, section):
    return yaml.safe_load(tree.read("allowlist.yaml"))[section]


def merge(tree, base, ours, theirs, *style):
    tree.write({"base": base.encode(), "allowlist.yaml": ours.encode(), "theirs": theirs.encode()})
    command = ["git", "merge-file", *style, "allowlist.yaml", "base", "theirs"]
    return subprocess.run(command, cwd=tree.root, check=False).returncode


@pytest.fixture
def project(tree):
    routes = branchy("one", 12, "left") + branchy("two", 12, "right")
    return tree.write({"pyproject.toml": BOTH_GATES, "src/r.py": routes})


def originality(tree):
    return tree.gates("check", "originality").code


def test_two_accepted_copies_of_one_function_are_accepted_together(project):
    project.write(COPIES | {"allowlist.yaml": allowlist("ab", "ac")}).commit()
    assert originality(project) == 0
    project.gates("tidy")
    groups = [entry["functions"] for entry in entries(project, "originality")]
    assert (groups, originality(project)) == ([["a", "b"], ["a", "c"]], 0)
    assert originality(project.write({"src/d.py": copy("d")})) == 1


@pytest.mark.parametrize(
    ("files", "listed"),
    [
        ({"src/a.py": calls("a", 9)}, allowlist("ab", "ac")),
        ({"src/d.py": copy("d")}, allowlist("ab", "bc", "cd")),
        ({}, allowlist("ab", "ac", extra="    expires: 2026-01-06\n")),
    ],
    ids=["not copies of it", "chain", "expired"],
)
def test_entries_do_not_chain_before_or_after_tidy(project, files, listed):
    assert originality(project.write(COPIES | files | {"allowlist.yaml": listed})) == 1
    project.gates("tidy")
    assert originality(project) == 1


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("style", [(), ("--diff3",)])
def test_a_conflict_is_named_with_its_line_and_nothing_is_written(project, style, newline):
    sides = pins(), pins(pin("one", 12, "Ours.")), pins(pin("two", 12, "Theirs."))
    assert merge(project, *(text.replace("\n", newline) for text in sides), *style) > 0
    before = project.read("allowlist.yaml")
    for command in ("check", "tidy"):
        outcome = project.gates(command)
        assert outcome.code == 2
        assert "allowlist.yaml:3" in outcome.out + outcome.err
        assert "delete the markers, and run `gates tidy`" in outcome.out + outcome.err
    assert project.read("allowlist.yaml") == before


def test_what_two_branches_accept_merges_without_conflict(project):
    project.write({"src/r.py": project.read("src/r.py") + branchy("pivot", 12, "middle")})
    texts = []
    for name in ("pivot", "one", "two"):
        project.gates("allow", name, "--reason", "One table of rules.")
        texts.append(project.read("allowlist.yaml"))
        project.write({"allowlist.yaml": texts[0]})
    assert merge(project, *texts) == 0
    assert project.gates("check", "complexity").code == 0


@pytest.mark.parametrize("kind", ["block", "edited"])
def test_two_accepted_blocks_or_edited_copies_are_accepted_together(tree, kind):
    steps = [f"    step{n}(x.a{n}, x.b{n})\n" for n in range(12)]
    for number, name in enumerate("abc"):
        own = [f"    x.{name}{n} = {name}{n}(x)\n" for n in range(30)]
        lines = own + steps if kind == "block" else [*steps[:number], *own[:2], *steps[number:]]
        tree.write({f"src/{name}.py": f"def {name}(x):\n" + "".join(lines)})
    tree.write({"pyproject.toml": CONFIG + 'blocks = "fail"\nedited = "fail"\n'})
    assert originality(tree.write({"allowlist.yaml": allowlist("ab")})) == 1
    assert originality(tree.write({"allowlist.yaml": allowlist("ab", "ac")})) == 0


def test_tidy_folds_pins_with_their_reasons_and_the_log_sees_no_loosening(project):
    piled = [pin("one", 11, "First."), pin("one", 13, "Second."), pin("one", 15, "First.")]
    project.write({"allowlist.yaml": pins(*piled)}).commit().gates("tidy")
    [folded] = entries(project, "complexity")
    assert (folded["limit"], folded["reason"]) == (12, "First. | Second.")
    assert "No changes." in project.gates("log", "--since", "HEAD").out
    assert "Nothing to tidy" in project.gates("tidy").out


def test_folding_does_not_outlive_an_expiry(project):
    ending = "    expires: 2999-01-01\n"
    text = pins(pin("one", 11, "For good."), pin("one", 12, "For now.", ending))
    text += allowlist("ab", "ac").removeprefix("version: 1\n") + ending
    project.write(COPIES | {"allowlist.yaml": text}).gates("tidy")
    for section in ("complexity", "originality"):
        kept = entries(project, section)
        assert all(entry.pop("shape") for entry in kept)
        assert kept == yaml.safe_load(text)[section]
