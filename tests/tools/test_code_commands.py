import datetime
import tomllib
from unittest.mock import ANY

import pytest
import yaml

from helpers import BOTH_GATES, LOW_LIMITS, allowlist, branchy, calls, copy, filled_in

OLD_CODE = {"src/a.py": copy() + branchy("parse", 14), "src/b.py": copy("other")}


def listed(tree, section):
    """A gate's entries, the inherited ones first and with the date of their batch."""
    written = yaml.safe_load(tree.read("allowlist.yaml"))
    inherited = [
        line | {"date": batch["date"], "inherited": True}
        for batch in written.get("inherited") or []
        for line in batch.get(section) or []
    ]
    return inherited + (written.get(section) or [])


def run_printed_command(tree):
    [line] = [
        line for line in tree.gates("check").out.splitlines() if line.startswith("  gates allow")
    ]
    return tree.gates(*filled_in(line))


@pytest.fixture
def adopted(tree):
    config = '[tool.gates]\nstale = "fail"\n' + BOTH_GATES + "[tool.gates.cognitive]\nmax = 999\n"
    tree.write(OLD_CODE | {"pyproject.toml": config}).gates("init")
    return tree


@pytest.fixture
def configured(tree):
    return tree.write(OLD_CODE | {"pyproject.toml": BOTH_GATES})


def test_the_story_of_an_old_codebase(adopted, pytester):
    def failures():
        return pytester.runpytest().parseoutcomes().get("failed", 0)

    assert failures() == 0
    adopted.write({"src/c.py": copy("pasted", "row")})
    assert failures() == 1
    assert run_printed_command(adopted).code == 0
    assert failures() == 0
    assert [entry.get("inherited") for entry in listed(adopted, "originality")] == [True, None]
    adopted.write({"src/d.py": copy("again")})
    assert failures() == 1
    (adopted.root / "src/d.py").unlink()
    adopted.move("src/a.py", "src/core/a.py")
    assert failures() == 0
    (adopted.root / "src/c.py").unlink()
    assert "stale entry: src/c.py::pasted" in adopted.gates("check").out
    adopted.gates("tidy")
    assert failures() == 0


@pytest.mark.parametrize(
    "before", ["# mine\r\n[project]\r\nname = 'x'  # kept", "", "[tool.ruff]\n"]
)
def test_init_leaves_the_rest_of_pyproject_as_it_was(tree, before):
    tree.write(OLD_CODE | {"pyproject.toml": before.encode()}).gates(
        "init", "src", "--exclude", "gen/"
    )
    after = tree.read("pyproject.toml")
    assert after.startswith(before)
    assert after.count("\r\n") in (0, after.count("\n"))
    written = tomllib.loads(after)["tool"]["gates"]
    assert (written["paths"], written["exclude"]) == (["src"], ["gen/"])
    assert written["originality"] == written["complexity"] == {}


def test_init_without_pyproject_writes_gates_toml(tree, pytester):
    tree.write({"src/a.py": branchy("parse", 26)}).gates("init", "src")
    pytester.runpytest("gates.toml::originality", "gates.toml::complexity").assert_outcomes(
        passed=2
    )
    [pin] = listed(tree, "complexity")
    assert (pin["date"], pin["limit"], pin["inherited"]) == (datetime.date.today(), 26, True)


@pytest.mark.parametrize("first", [OLD_CODE, {"src/a.py": ""}])
def test_init_again_pins_nothing(tree, first):
    tree.write(first).gates("init")
    before = tree.read("allowlist.yaml")
    outcome = tree.write({"src/new.py": copy("x") + copy("y")}).gates("init")
    assert (outcome.code, tree.read("allowlist.yaml"), "already set up" in outcome.out) == (
        0,
        before,
        True,
    )


def test_init_keeps_config_that_was_written_by_hand(tree):
    tree.write(OLD_CODE | {"pyproject.toml": "[tool.gates.complexity]\nmax = 20\n"}).gates("init")
    assert (
        len(listed(tree, "originality")),
        listed(tree, "complexity"),
        tree.gates("check").code,
    ) == (1, [], 0)


@pytest.mark.parametrize("files", [{"src/bad.py": "def"}, {"pyproject.toml": "[broken"}])
def test_init_writes_nothing_when_it_cannot_check(tree, files):
    assert tree.write(OLD_CODE | files).gates("init").code == 2
    assert not {"gates.toml", "allowlist.yaml"} & {path.name for path in tree.root.iterdir()}


def test_check_selects_gates_and_two_wins_over_one(configured):
    report = configured.gates("check", "--format", "json").json
    assert [(gate["gate"], gate["status"]) for gate in report["gates"]] == [
        ("originality", "failed"),
        ("complexity", "failed"),
    ]
    assert [
        configured.gates("check", name).code for name in ("complexity", "code", "complexty")
    ] == [1, 1, 2]
    assert configured.write({"src/bad.py": "def"}).gates("check").code == 2


def test_check_with_nothing_configured_is_an_error(tree):
    assert tree.write(OLD_CODE).gates("check").code == 2


@pytest.mark.parametrize("names", [("total", "other"), ("src/a.py:4", ".\\src\\b.py::other")])
def test_allow_takes_names_ids_and_lines(configured, names):
    reason = 'See #12: it\'s "fine",\nвсё хорошо '
    configured.gates("allow", *names, "--reason", reason, "--expires", "1 Jan 2999")
    assert listed(configured, "originality") == [
        {
            "functions": ["src/a.py::total", "src/b.py::other"],
            "date": datetime.date.today(),
            "reason": reason,
            "score": 1.0,
            "expires": datetime.date(2999, 1, 1),
            "shape": ANY,
        }
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["parse", "--reason", "TODO"], "placeholder"),
        (["parse", "--reason", "Why not.", "--expires", "2020-01-01"], "has passed"),
        (["prase", "--reason", "Why not."], "did you mean 'parse'"),
        (["total", "--reason", "Why not."], "add --group"),
        (["total", "src/a.py:2", "--reason", "Why not."], "named twice"),
    ],
)
def test_allow_refuses_what_would_mean_nothing(configured, arguments, message):
    outcome = configured.gates("allow", *arguments)
    assert (
        outcome.code,
        message in outcome.err,
        (configured.root / "allowlist.yaml").exists(),
    ) == (2, True, False)


def test_the_same_request_twice_adds_one_entry(configured):
    for _ in range(2):
        configured.gates("allow", "parse", "--reason", "A parser.")
    assert len(listed(configured, "complexity")) == 1


@pytest.mark.parametrize(
    "files",
    [
        {"src/it's $(odd) é.py": copy("x")},
        {"src/many.py": "".join(copy(f"f{n}") for n in range(30))},
        {"src/a.py": copy() + branchy("parse", 15)},
    ],
    ids=["odd name", "large group", "raised limit"],
)
def test_the_printed_command_runs_as_printed(adopted, files):
    assert run_printed_command(adopted.write(files)).code == 0
    assert adopted.gates("check").code == 0


def test_tidy_drops_inherited_debt_that_was_paid_so_that_it_cannot_return(adopted):
    adopted.write({"src/a.py": calls("total", 9) + branchy("parse", 10)}).gates("tidy")
    assert listed(adopted, "originality") == listed(adopted, "complexity") == []
    assert adopted.write(OLD_CODE).gates("check").out.count("failed") == 2


def test_tidy_keeps_a_reviewed_entry_below_the_line(configured):
    text = allowlist(("total", "parse"))
    configured.write({"allowlist.yaml": text}).gates("tidy")
    [entry] = yaml.safe_load(text)["originality"]
    assert listed(configured, "originality") == [entry | {"shape": ANY}]


@pytest.mark.parametrize(("score", "limit"), [(12, 12), (16, 14)])
def test_tidy_lowers_a_limit_and_never_raises_one(adopted, score, limit):
    adopted.write({"src/a.py": copy() + branchy("parse", score)}).gates("tidy")
    assert listed(adopted, "complexity")[0]["limit"] == limit


def test_a_dry_run_writes_nothing(adopted):
    before = adopted.write({"src/b.py": ""}).read("allowlist.yaml")
    assert "drop the originality entry" in adopted.gates("tidy", "--dry-run").out
    assert adopted.read("allowlist.yaml") == before


@pytest.mark.parametrize(
    ("files", "code"),
    [
        ({"src/a.py": "("}, 2),
        ({"src/a.py": "", "src/moved.py": OLD_CODE["src/a.py"] + "("}, 2),
        ({".gitignore": "a.py"}, 0),
    ],
    ids=["broken", "moved into a broken file", "skipped"],
)
def test_tidy_leaves_what_it_did_not_scan(adopted, files, code):
    before = adopted.read("allowlist.yaml")
    assert (adopted.write(files).gates("tidy").code, adopted.read("allowlist.yaml")) == (
        code,
        before,
    )


def test_the_log_has_scores_then_and_now(adopted):
    adopted.write({"src/a.py": copy() + branchy("parse", 12)})
    adopted.gates("allow", "total", "other", "--reason", "Two <b>APIs</b> | @team")
    log = adopted.gates("log").out
    assert "2 entries; 1 inherited and not reviewed yet." in log
    assert "complexity: `src/a.py::parse` (limit 14, now 12; inherited)" in log
    assert "Two &lt;b&gt;APIs&lt;/b&gt; \\| @&#8203;team" in log


def test_the_log_since_a_commit_has_only_what_a_reviewer_must_see(adopted):
    adopted.commit().move("src/a.py", "src/z.py")
    adopted.edit("src/z.py", "parse", "read").gates("tidy")
    assert "No changes." in adopted.gates("log", "--since", "HEAD").out

    adopted.commit().write({"src/b.py": branchy("fresh", 11, "other")}).gates("tidy")
    adopted.edit("allowlist.yaml", "limit: 14", "limit: 20").gates(
        "allow", "fresh", "--reason", "A new parser."
    )
    _, added, loosened, removed = adopted.gates("log", "--since", "HEAD").out.split("### ")
    assert ("::fresh" in added, "limit was 14" in loosened, "::other" in removed) == (
        True,
        True,
        True,
    )
    assert adopted.gates("log", "--since", "nowhere").code == 2


def test_the_log_since_a_commit_shows_loosened_config(adopted):
    adopted.commit().edit("pyproject.toml", "max = 10", "max = 99").edit(
        "pyproject.toml", "originality]", "originality]\nfail = 0.88"
    )
    assert adopted.gates("log", "--since", "HEAD").out.endswith(
        "### Config loosened\n\n- complexity max went from 10 to 99\n"
    )


def test_two_branches_that_each_add_an_entry_merge_cleanly(adopted):
    adopted.commit().git("branch", "other")
    for name, switch in (("0", "other"), ("z", "-")):
        adopted.write({f"src/{name}.py": branchy("f", 11, f"in_{name}")})
        run_printed_command(adopted)
        adopted.commit().git("checkout", switch)
    adopted.git("merge", "other")
    assert (len(listed(adopted, "complexity")), adopted.gates("check").code) == (3, 0)


def test_a_review_replaces_the_inherited_entry_so_that_its_expiry_counts(tree):
    tree.write({"gates.toml": LOW_LIMITS})
    tree.write({"src/a.py": copy() + copy("other") + branchy("parse", 12)}).gates("init")
    for names in (["total", "other"], ["parse"]):
        assert (
            "in place of the inherited"
            in tree.gates("allow", *names, "--reason=Read it.", "--expires=2999-01-01").out
        )
    assert (tree.read("allowlist.yaml").count("reason: "), tree.gates("check").code) == (2, 0)
    outcome = tree.edit("allowlist.yaml", "2999", "2020").gates("check")
    assert ("originality: failed" in outcome.out, "complexity: failed" in outcome.out) == (
        True,
        True,
    )


def test_a_swapped_member_under_a_new_reason_is_in_the_log(tree):
    files = {"gates.toml": "[originality]", "a.py": copy("f"), "b.py": copy("g")}
    tree.write(files | {"allowlist.yaml": allowlist(["a.py::f", "b.py::g"])}).commit()
    tree.write({"b.py": "", "allowlist.yaml": "", "c.py": copy("h")}).gates(
        "allow", "f", "h", "--reason=Another excuse"
    )
    assert "Another excuse" in tree.gates("log", "--since=HEAD").out


@pytest.mark.parametrize(
    ("test", "code"), [("class Fake:\n    def f(self): pass", 1), ("def f(): pass", 0)]
)
def test_only_a_namesake_in_a_skipped_file_keeps_a_bare_name_from_going_stale(tree, test, code):
    tree.write(
        {
            "gates.toml": 'stale = "fail"\n[originality]',
            "b.py": copy("g"),
            "tests/x.py": test,
            "allowlist.yaml": allowlist("fg"),
        }
    )
    assert tree.gates("check").code == code


def test_the_printed_command_writes_to_the_allowlist_that_was_checked(tree):
    check = ("--strict", "--allowlist=other list.yaml")
    printed = tree.write({"a.py": copy("f") + copy("g")}).report(*check).out
    tree.gates(*filled_in(next(line for line in printed.splitlines() if "gates allow" in line)))
    assert tree.report(*check).code == 0


def test_a_report_never_overwrites_an_input(tree):
    assert tree.write({"a.py": copy()}).report("--output", "a.py").code == 2
    assert tree.read("a.py") == copy()


def test_a_differing_default_is_a_difference(tree):
    tree.write(
        {
            "a.py": "".join(
                copy(name).replace("rate)", f"rate={n})", 1) for n, name in enumerate("fg")
            )
        }
    )
    assert "differs only in 0 / 1" in tree.report().out
