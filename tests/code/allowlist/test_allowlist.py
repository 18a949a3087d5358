import datetime

import pytest

from pytest_gates.code.allowlist.file import parse_allowlist
from pytest_gates.code.originality.gate import OriginalityGate
from pytest_gates.code.ratchet.metric import COMPLEXITY
from pytest_gates.core.errors import GatesError
from pytest_gates.core.files.reading import decode

from helpers import CONFIG, allowlist, calls, copy

AB = ("a.py::total", "b.py::other")
CLEAN = allowlist(AB)


def entries(text):
    data = text if isinstance(text, bytes) else text.encode()
    sections = [OriginalityGate.section, COMPLEXITY.section]
    return parse_allowlist(
        decode(data, "list"), "list", sections, datetime.date(2026, 6, 1)
    ).entries


@pytest.fixture
def listed(tree):
    return tree.write(
        {"pyproject.toml": CONFIG, "a.py": copy(), "b.py": copy("other"), "allowlist.yaml": CLEAN}
    )


@pytest.mark.parametrize(
    "text", ["", "\n# nothing yet\n", "---\n", "version: 1\n", "originality:\n", "originality: []"]
)
def test_an_empty_file_has_no_entries(text):
    assert entries(text) == ()


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-le"),
        (CLEAN + "# café").encode("cp1252"),
        CLEAN.replace("\n", "  \r\n"),
        CLEAN.replace("  ", "\u00a0\u00a0"),
        CLEAN.replace("  ", "\t"),
        f"```yaml\n{CLEAN}```\n",
        CLEAN.replace("date:", "Date :").replace("originality", "ORIGINALITY"),
        CLEAN.replace("a.py::", ".\\a.py::"),
        CLEAN.replace("on purpose.", "on purpose.  # a comment"),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(text):
    assert entries(text) == entries(CLEAN)


@pytest.mark.parametrize(
    "reason", ["see issue #12", "see #12 and #13, or PR # 14", "#12 explains it", "no", "1.10"]
)
def test_a_typed_reason_is_read_whole(reason):
    assert entries(CLEAN.replace("Two on purpose.", reason))[0].reason == reason


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("    date: 2026-01-05\n", "", "list:3: .* needs 'date'"),
        ("    reason: Two on purpose.\n", "", "list:3: .* needs 'reason'"),
        *[
            ("Two on purpose.", word, "list:5: .*placeholder")
            for word in ("", "TODO", "n/a", "'  '", "todo - fill in")
        ],
        ("2026-01-05", "2026-06-03", "list:4: .*in the future"),
        ("2026-01-05", "2026-02-30", "list:4: .*no such day"),
        ("2026-01-05", "03/01/2026", "list:4: .*ambiguous"),
        ("b.py::other", "./a.py::total", "list:3: .*two or more different"),
        (
            "    reason",
            "    date: 2026-01-06\n    reason",
            r"list:5: repeated key 'date' \(first on line 4\)",
        ),
        ("    reason", "    Date: 2026-01-06\n    reason", "list:5: repeated key 'Date'"),
        (
            "    reason",
            "    expiers: 2027-01-01\n    reason",
            "list:5: unknown key 'expiers'.*did you mean 'expires'",
        ),
        ("    reason", "<<<<<<< HEAD\n    reason", "list:5: unresolved merge conflict"),
        ("Two on purpose.", "Legacy: keep", "list:5: .*in quotes"),
        ("version: 1", "version: 3\nnew: key", "list:1: .*upgrade pytest-gates"),
    ],
)
def test_a_mistake_is_named_with_its_line(old, new, message):
    with pytest.raises(GatesError, match=message):
        entries(CLEAN.replace(old, new))


def test_a_date_one_day_ahead_is_another_time_zone():
    assert entries(CLEAN.replace("2026-01-05", "2026-06-02"))[0].date == datetime.date(2026, 6, 2)


def test_an_entry_covers_its_functions_and_a_third_copy_fails(listed):
    assert (listed.report("--strict").code, listed.findings()) == (0, [("allowed", list(AB))])
    outcome = listed.write({"c.py": copy("third")}).report("--strict", "--format", "json")
    [failing] = outcome.json["findings"]
    assert (outcome.code, failing["status"]) == (1, "fail")
    assert [function["new"] for function in failing["functions"]] == [False, False, True]


def test_two_copies_that_are_each_accepted_with_a_third_are_one_allowed_group(listed):
    listed.write({"c.py": copy("third"), "allowlist.yaml": allowlist(AB, ("other", "third"))})
    assert listed.findings() == [("allowed", ["a.py::total", "b.py::other", "c.py::third"])]


def test_a_cross_module_report_leaves_out_listed_pairs_and_pairs_in_one_file(listed):
    listed.write({"c.py": calls("f", 9) + calls("g", 9)})
    assert listed.findings("--cross-module") == [("allowed", list(AB))]


def test_a_low_threshold_shows_an_unlisted_pair_below_the_line(listed):
    listed.write({"c.py": calls("f", 6, "wx") + calls("g", 6, "yz")})
    assert listed.findings("--threshold", "0.5") == [
        ("info", ["c.py::f", "c.py::g"]),
        ("allowed", list(AB)),
    ]


@pytest.mark.parametrize(
    ("group", "message"),
    [
        (("total", "other"), "'total' is ambiguous; use one of: a.py::total, c.py::total"),
        (("other", AB[1]), "only one"),
    ],
)
def test_a_bare_name_must_mean_one_function(listed, group, message):
    outcome = listed.write(
        {"c.py": "def total(): ...", "allowlist.yaml": allowlist(group)}
    ).report()
    assert outcome.code == 2
    assert message in outcome.text


def test_an_entry_below_the_line_is_allowed_with_its_current_score(listed):
    listed.write({"a.py": calls("total", 8, ["x"]), "b.py": calls("other", 8, ["y"])})
    outcome = listed.report("--strict", "--format", "json")
    [finding] = outcome.json["findings"]
    assert (outcome.code, finding["status"], finding["score"]) == (0, "allowed", 0.8)


@pytest.mark.parametrize(("setting", "code"), [("fail", 1), ("warn", 0)])
@pytest.mark.parametrize("group", [AB, ("total", "other")])
def test_a_function_that_is_gone_makes_its_entry_stale(listed, setting, code, group):
    listed.write(
        {
            "pyproject.toml": f'[tool.gates]\nstale = "{setting}"\n',
            "allowlist.yaml": allowlist(group),
        }
    )
    (listed.root / "b.py").unlink()
    outcome = listed.report("--strict", "--format", "json")
    assert (outcome.code, [(each["line"], each["gone"]) for each in outcome.json["stale"]]) == (
        code,
        [(3, [group[1]])],
    )


@pytest.mark.parametrize(
    ("emptied", "words"),
    [(["b.py"], "b.py::other no longer exists\n"), (["a.py", "b.py"], "no longer exist\n")],
)
def test_a_stale_entry_says_what_is_gone_and_how_to_remove_it(listed, emptied, words):
    listed.write({"pyproject.toml": '[tool.gates]\nstale = "fail"\n' + CONFIG})
    out = listed.write(dict.fromkeys(emptied, "")).gates("check").out
    assert words in out
    assert "Remove it: gates tidy" in " ".join(out.split())


@pytest.mark.parametrize(("path", "stale"), [("a.py", 1), ("b.py", 1), ("c.py", 0)])
def test_a_report_on_one_file_shows_the_stale_entries_that_name_it(listed, path, stale):
    assert (
        len(listed.write({"b.py": "", "c.py": ""}).report("--format", "json", path).json["stale"])
        == stale
    )


@pytest.mark.parametrize("group", [AB, ("total", "other")])
def test_an_entry_is_not_stale_because_its_file_was_skipped_or_broken(listed, group):
    listed.write({"allowlist.yaml": allowlist(group)})
    assert listed.report("--format", "json", "--exclude", "b.py").json["stale"] == []
    assert (
        listed.write({"b.py": copy("other") + "("}).report("--format", "json").json["stale"] == []
    )


@pytest.mark.parametrize(("days", "code"), [(-1, 1), (0, 0)])
def test_an_entry_covers_nothing_after_the_day_it_expires(listed, days, code):
    day = datetime.date.today() + datetime.timedelta(days)
    outcome = listed.write({"allowlist.yaml": allowlist(AB, extra=f"    expires: {day}\n")}).report(
        "--strict"
    )
    assert (outcome.code, f"expired on {day}" in outcome.out) == (code, bool(code))
