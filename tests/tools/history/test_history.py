"""`gates history`, on small repositories."""

import sys

import pytest

from helpers import branchy, copy

STRICT = 'stale = "fail"\n[originality]\n[complexity]\nmax = 10\nslack = 0\n'


def commit_each(tree, *steps, config=STRICT):
    """One commit for each mapping of files, where None deletes. The first has the config too."""
    if config:
        tree.write({"gates.toml": config})
    for files in steps:
        for name, text in files.items():
            if text is None:
                (tree.root / name).unlink()
            else:
                tree.write({name: text})
        tree.commit()
    return tree


def report(tree, *arguments):
    done = tree.gates("history", "--format", "json", *arguments)
    assert done.code == 0, done.err
    return done.json


def statuses(tree, *arguments):
    return [commit["status"] for commit in report(tree, *arguments)["commits"]]


def refusal(tree, *arguments):
    done = tree.gates("history", *arguments)
    assert (done.code, done.out) == (2, "")
    assert "Traceback" not in done.err
    return done.err


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def growing(tree):
    return commit_each(
        tree,
        {"src/a.py": branchy("route", 12), "src/b.py": copy()},
        {"README.md": "Words.\n"},
        {"src/a.py": branchy("route", 14)},
        {"src/a.py": "import os\n" + branchy("route", 14)},
        {"src/c.py": copy("again")},
    )


def test_each_red_is_counted_once_by_its_cause(growing):
    found = report(growing)
    assert found["version"] == 1
    assert found["totals"] == {
        "commits": 4,
        "touching_code": 3,
        "red": 2,
        "red_share": 2 / 3,
        "passed_over": 0,
        "most_commands": 1,
    }
    assert [(cause["gate"], cause["rule"], cause["commits"]) for cause in found["causes"]] == [
        ("complexity", "too-complex", 1),
        ("originality", "near-copy", 1),
    ]
    grown, touched, pasted = found["commits"]
    assert "pinned limit of 12" in grown["findings"][0]["message"]
    assert (grown["commands"], grown["cleared"]) == (["gates allow --all"], True)
    assert touched["findings"] == []
    assert {place["path"] for place in pasted["findings"][0]["places"]} == {"src/b.py", "src/c.py"}


def test_the_trend_counts_accepted_findings_too(growing):
    first, *_, last = report(growing)["trend"]
    assert (first["functions"], first["failing"]) == (2, {"originality": 0, "complexity": 1})
    assert (last["functions"], last["failing"]) == (3, {"originality": 2, "complexity": 1})


def test_the_text_has_the_findings_and_ends_in_the_share(growing):
    text = growing.gates("history").out
    assert "  src/a.py:1: route has complexity 14" in text
    assert "  src/b.py:2: total: 2 similar functions" in text
    assert "also at src/c.py:2 again (new)" in text
    assert text.splitlines()[-1].startswith("2 of 3 commits that touched code were red (66.7%).")


def test_nothing_is_written_and_uncommitted_work_does_not_count(growing):
    expected = report(growing)
    growing.write({"src/a.py": "def (", "allowlist.yaml": "[", ".gitignore": "*.py\n"})
    before = snapshot(growing.root)
    assert report(growing) == expected
    assert snapshot(growing.root) == before


@pytest.mark.parametrize("kind", ["--no-checkout", "--bare"])
def test_a_clone_with_no_checkout_uses_the_committed_settings(growing, monkeypatch, kind):
    expected = report(growing)
    growing.git("clone", kind, ".", "clone")
    monkeypatch.chdir("clone")
    assert report(growing) == expected


def test_the_range_is_a_number_or_a_ref(growing):
    assert statuses(growing, "--last", 2) == ["passed", "failed"]
    assert report(growing, "--since", "HEAD~2") == report(growing, "--last", 2)


def test_a_merged_branch_is_one_commit(growing):
    growing.git("checkout", "-b", "side")
    commit_each(growing, {"src/d.py": "def ("}, {"src/d.py": branchy("late", 30, "other")})
    growing.git("checkout", "-")
    growing.git("merge", "--no-ff", "-m", "merge", "side")
    [merge] = report(growing, "--last", 1)["commits"]
    assert (merge["subject"], merge["status"]) == ("merge", "failed")
    assert statuses(growing, "--since", "side") == ["failed"]


def test_a_pin_follows_a_move_and_goes_stale_with_its_function(tree):
    route = branchy("route", 12)
    commit_each(
        tree,
        {"a.py": route, "keep.py": copy()},
        {"a.py": None, "b.py": route},
        {"b.py": None},
        {"b.py": route},
    )
    moved, deleted, restored = report(tree)["commits"]
    assert moved["status"] == "passed"
    assert (deleted["findings"][0]["rule"], deleted["commands"]) == ("stale-entry", ["gates tidy"])
    assert restored["findings"][0]["rule"] == "too-complex"


def test_a_commit_that_does_not_parse_is_passed_over(tree):
    commit_each(
        tree, {"a.py": "def ("}, {"a.py": copy()}, {"b.py": "x = (\n"}, {"b.py": branchy("f", 11)}
    )
    found = report(tree)
    assert [commit["status"] for commit in found["commits"]] == ["skipped", "skipped", "failed"]
    assert found["commits"][1]["errors"][0]["path"] == "b.py"
    assert (found["totals"]["commits"], found["totals"]["touching_code"]) == (2, 1)
    assert "passed over: work\n  b.py:1: " in tree.gates("history").out


def test_a_file_that_never_parses_can_be_excluded(tree):
    commit_each(tree, {"a.py": copy(), "old.py": "print 1"}, {"b.py": branchy("f", 11)})
    assert "old.py:1: " in refusal(tree)
    assert statuses(tree, "--set", "exclude=old.py") == ["failed"]


def test_each_commit_has_its_own_rules_for_what_is_scanned(tree):
    commit_each(
        tree,
        {"a.py": copy(), "b.py": branchy("f", 11)},
        {".gitattributes": "b.py linguist-generated\n"},
        {"b.py": branchy("f", 20), "tests/c.py": copy()},
        {".gitattributes": None},
    )
    assert statuses(tree) == ["passed", "failed"]


def test_a_move_into_src_is_followed(tree):
    route = branchy("route", 12)
    commit_each(
        tree, {"a.py": route}, {"a.py": None, "src/a.py": route}, {"tool.py": branchy("f", 30)}
    )
    assert statuses(tree) == ["passed", "failed"]


def test_a_commit_outside_the_tree_is_not_judged(growing):
    commit_each(growing, {"tests/test_a.py": copy()}, {"src/notes.md": "Words.\n"})
    found = report(growing, "--last", 2, "src")
    assert found["totals"]["red_share"] is None
    assert found["commits"] == []


def test_a_project_in_a_subfolder(tree, monkeypatch):
    commit_each(
        tree,
        {"api/gates.toml": STRICT, "api/src/a.py": copy(), "web/a.py": "def ("},
        {"web/b.py": branchy("f", 11)},
        {"api/src/b.py": branchy("f", 11)},
        config=None,
    )
    monkeypatch.chdir("api/src")
    [red] = report(tree)["commits"]
    assert red["findings"][0]["places"][0]["path"] == "src/b.py"


def test_with_no_settings_it_uses_those_that_init_writes(tree):
    commit_each(tree, {"a.py": copy()}, {"b.py": branchy("f", 60)}, config=None)
    before = report(tree)
    assert tree.gates("init").code == 0
    assert report(tree) == before
    assert before["totals"]["red"] == 1


def test_flags_override_settings(growing):
    assert statuses(growing, "--set", "complexity.max=14") == ["passed", "passed", "failed"]
    assert statuses(growing, "src/b.py", "--last", 4, "src/c.py") == ["failed"]
    assert statuses(growing, "--set", 'exclude=["a.py", "c.py"]') == []


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--set", "complexity.maxx=3"], "did you mean 'max'"),
        (["--set", "complexity.max=many"], "--set: max is 'many'"),
        (["--set", "complexity.max"], "expected KEY=VALUE"),
        (["--set", "complexity.max.x=1"], "'max' is no table"),
        (["--set", "exclude=[a, b]"], "need quotes"),
        (["--since", "nowhere"], "git cannot find 'nowhere'"),
        (["--since", "HEAD"], "nothing to replay"),
        (["--last", "0"], "--last"),
        (["--last", "1", "--since", "HEAD~1"], "not allowed with"),
        (["nowhere"], "nowhere: no such file or folder"),
        (["src", "nowhere"], "nowhere: no such file or folder"),
    ],
)
def test_a_mistake_gets_a_message(growing, flags, message):
    assert message in refusal(growing, *flags)


def test_a_shallow_clone_says_how_far_it_reaches(growing, monkeypatch):
    growing.git("clone", "--depth=3", growing.root.as_uri(), "clone")
    monkeypatch.chdir("clone")
    assert "`git fetch --unshallow`, or ask for `--last 2`" in refusal(growing)
    assert "shallow clone" in refusal(growing, "--since", "HEAD~4")
    assert statuses(growing, "--last", 2) == ["passed", "failed"]


def test_with_no_history_there_is_nothing_to_replay(tree, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tree.root.parent))
    assert "needs a git repository" in refusal(tree)
    tree.git("init")
    assert "no commit yet" in refusal(tree)
    commit_each(tree, {"a.py": copy()})
    assert "only one commit" in refusal(tree)


def test_a_terminal_gets_a_progress_line(growing, monkeypatch):
    assert growing.gates("history").err == ""
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "\r3/5 commits" in growing.gates("history").err


def test_a_subject_stays_text(growing):
    growing.git("commit", "--amend", "-m", "<img src=x> \x1b[2J")
    page = growing.gates("history", "--format", "html").out
    assert "&lt;img src=x&gt;" in page
    assert "<img" not in page
    assert page.count("<svg") == 3
    assert "\x1b" not in page + growing.gates("history").out


def test_a_gate_of_the_projects_own_is_replayed(tree):
    hook = """
        def pytest_gates_metrics():
            return [{"name": "statements", "score": lambda node: len(node.body), "max": 3}]
    """
    commit_each(
        tree,
        {"conftest.py": hook, "a.py": branchy("f", 5)},
        {"a.py": "\n" + branchy("f", 5)},
        {"a.py": branchy("f", 6)},
        config="[statements]\n",
    )
    assert statuses(tree) == ["passed", "failed"]
    assert statuses(tree, "--set", "statements.max=6") == ["passed", "passed"]


def test_the_trend_of_a_long_range_has_evenly_spaced_points_and_both_ends(tree):
    commit_each(tree, *({"src/a.py": f"def f():\n    return {number}\n"} for number in range(32)))
    result = report(tree, "--last", 31)
    ids = [result["adopted_at"]["commit"], *(commit["commit"] for commit in result["commits"])]
    assert [point["commit"] for point in result["trend"]] == [*ids[::2], ids[-1]]


def test_the_trend_has_the_share_of_lines_that_are_duplicated(tree):
    tree.write({"pyproject.toml": "[tool.gates.originality]\n", "src/a.py": copy()})
    tree.write({"src/b.py": branchy("route", 6)}).commit()
    tree.write({"src/c.py": copy("pasted")}).commit()

    trend = tree.gates("history", "--last", 1, "--format", "json").json["trend"]
    assert [point["duplicated_share"] for point in trend] == [0, 10 / 21]
    text = tree.gates("history", "--last", 1).out
    assert "Lines duplicated 0.0% 47.6% +47.6 points" in " ".join(text.split())
    assert ": 47.6%</title>" in tree.gates("history", "--last", 1, "--format", "html").out
