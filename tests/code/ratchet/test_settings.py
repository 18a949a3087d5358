"""The cognitive gate, slack, gates that only warn, and what `gates init` writes for them."""

import pytest
import yaml

from helpers import branchy, copy

FLAT = "def flat(d):\n    return [" + ", ".join(f"d.k{n} or 0" for n in range(10)) + "]\n"
DEEP = "def deep(a):\n" + "".join(f"{'    ' * n}if a[{n}]:\n" for n in range(1, 10))
DEEP += "    " * 10 + "return a\n"


def pinned(tree, slack, limit):
    pin = f"{{function: route, limit: {limit}, date: 2026-01-05, reason: One table.}}"
    config = f"[complexity]\nmax = 10\nslack = {slack}\n"
    return tree.write({"gates.toml": config, "allowlist.yaml": f"complexity:\n  - {pin}\n"})


def allowlist_of(tree):
    return yaml.safe_load(tree.read("allowlist.yaml"))


def test_cognitive_fails_nested_code_and_passes_flat_code(tree):
    tree.write({"gates.toml": "[cognitive]", "src/a.py": FLAT + DEEP})
    outcome = tree.gates("check", "code")
    assert outcome.code == 1
    assert "src/a.py:3: fail: deep has cognitive complexity 45, over the limit of 30" in outcome.out
    assert "flat" not in outcome.out
    assert "Cognitive complexity (limit 30)" in tree.gates("check", "--format", "html").out
    assert "A function is hard to follow" in tree.gates("check", "--format", "sarif").out
    tree.gates("allow", "deep", "--reason", "Mirrors the form.")
    assert allowlist_of(tree)["cognitive"][0]["limit"] == 45
    assert tree.gates("check").code == 0


def test_without_its_table_cognitive_is_off_and_leaves_no_trace_in_the_allowlist(tree):
    tree.write({"gates.toml": "[complexity]\nmax = 10", "src/a.py": FLAT + DEEP})
    tree.gates("allow", "flat", "--reason", "Only defaults.")
    assert tree.gates("check").code == 0
    assert list(allowlist_of(tree)) == ["version", "originality", "complexity"]


def test_init_turns_cognitive_on_and_stays_green(tree):
    tree.write({"gates.toml": "[complexity]", "allowlist.yaml": "version: 1\n", "src/a.py": DEEP})
    assert "cognitive: pinned 1 function" in tree.gates("init").out
    assert "cognitive: passed: 1 allowed" in tree.gates("check").out


def test_after_init_deleting_a_pinned_function_only_warns(tree):
    tree.write({"src/a.py": FLAT + DEEP}).gates("init")
    outcome = tree.write({"src/a.py": FLAT}).gates("check", "--all")
    assert outcome.code == 0
    assert "warn: stale entry" in outcome.out


@pytest.mark.parametrize(
    ("slack", "limit", "last"),
    [("2", 40, 42), ('"10%"', 40, 44), ('"10 %"', 19, 20), ('[2, "10%"]', 12, 14)],
)
def test_growth_warns_up_to_the_slack_and_the_pin_stays(tree, slack, limit, last):
    outcome = (
        pinned(tree, slack, limit)
        .write({"src/a.py": branchy("route", last)})
        .gates("check", "--all")
    )
    assert outcome.code == 0
    assert f"limit of {limit} but within the slack, which ends at {last}" in outcome.out
    tree.gates("tidy")
    assert allowlist_of(tree)["complexity"][0]["limit"] == limit
    assert tree.write({"src/a.py": branchy("route", last + 1)}).gates("check").code == 1


def test_a_function_without_a_pin_has_no_slack(tree):
    tree.write({"gates.toml": "[complexity]\nslack = 5", "src/a.py": branchy("route", 26)})
    assert tree.gates("check").code == 1


@pytest.mark.parametrize("slack", ["-1", "0.1", '"-5%"', "true", "[]", "[1, 2]", '"some"'])
def test_a_bad_slack_is_refused(tree, slack):
    outcome = pinned(tree, slack, 12).write({"src/a.py": FLAT}).gates("check")
    assert outcome.code == 2
    assert "gates.toml:3: error: slack is" in outcome.out
    assert "a percentage such as" in outcome.out


@pytest.mark.parametrize("gate", ["originality", "complexity", "cognitive"])
def test_a_gate_that_only_warns_passes_but_for_errors(tree, gate):
    tree.write({"src/a.py": branchy("route", 26) + DEEP + copy() + copy("other")})
    assert tree.write({"gates.toml": f"[{gate}]"}).gates("check").code == 1
    outcome = tree.write({"gates.toml": f'[{gate}]\nlevel = "warn"'}).gates("check")
    assert outcome.code == 0
    assert f"{gate}: passed: 1 warn" in outcome.out
    assert '"fail"' not in tree.gates("check", "--format", "json").out
    assert tree.write({"src/b.py": "def ("}).gates("check").code == 2


def test_the_log_reports_each_setting_that_was_loosened_and_none_that_was_tightened(tree):
    strict = 'stale = "fail"\n[originality]\n[complexity]\n[cognitive]\nmax = 15\nslack = 1\n'
    loose = (
        'stale = "warn"\n[originality]\nlevel = "warn"\n[complexity]\nlevel = "warn"\n'
        '[cognitive]\nmax = 30\nslack = [2, "10%"]\n'
    )
    tree.write({"gates.toml": strict, "src/a.py": FLAT}).commit().write({"gates.toml": loose})
    assert tree.gates("log", "--since", "HEAD").out.splitlines()[-5:] == [
        "- originality level went from fail to warn",
        "- complexity level went from fail to warn",
        "- cognitive max went from 15 to 30",
        "- cognitive slack went from 1 to 10% (at least 2)",
        "- stale went from fail to warn",
    ]
    tree.commit().write({"gates.toml": strict})
    assert "loosened" not in tree.gates("log", "--since", "HEAD").out


@pytest.mark.parametrize(
    ("signature", "is_marked"),
    [
        ("def route(x):  # noqa: C901", True),
        ("def route(x):  # type: ignore # NOQA:E501,C901, PLR0912 - a table", True),
        ("async def route(  # noqa: C901\n    x,\n):", True),
        ("def route(\n    x: int = {1: 2},  # noqa: E501 C901\n):", True),
        ("def route(\n    x: int,\n) -> int:  # noqa: C901", True),
        ("def route(x):  # noqa", False),
        ("def route(x):  # noqa: C9011", False),
        ("def route(x='# noqa: C901'):", False),
        ("def route(x):\n    # noqa: C901", False),
    ],
)
def test_init_says_which_pins_had_a_noqa(tree, signature, is_marked):
    source = branchy("route", 60).replace("def route(x):", signature)
    tree.write({"src/a.py": source}).gates("init")
    for gate in ("complexity", "cognitive"):
        [batch] = [batch for batch in allowlist_of(tree)["inherited"] if gate in batch]
        assert len(batch[gate]) == 1
        assert ("`# noqa: C901`" in batch["reason"]) == is_marked
    assert tree.gates("check").code == 0
