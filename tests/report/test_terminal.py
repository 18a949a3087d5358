"""A terminal gets the first failures and what went unchecked, and the rest is counted."""

import pytest

from helpers import CONFIG, allowlist, branchy, copy

LIMIT = "[tool.gates.complexity]\nmax = 2\n"
ONLY_WARNS = LIMIT + 'level = "warn"\n'


def copies(number):
    """That many pairs, each in files of its own, so that none is folded."""
    return {
        f"src/{side}{n}.py": copy(attribute=f"price{n}") for n in range(number) for side in "ab"
    }


def test_a_green_run_is_a_line_for_each_gate(tree, pytester):
    tree.write({"pyproject.toml": ONLY_WARNS, "src/a.py": branchy("f", 4) + branchy("g", 5)})

    [line] = tree.gates("check").out.splitlines()
    assert line.endswith("; `gates check --all` lists 2 warnings")
    assert tree.gates("check", "--all").out.count(": warn: ") == 2
    result = pytester.runpytest()
    result.assert_outcomes(passed=1)
    assert "warn" not in result.stdout.str()


def test_the_line_counts_entries_and_names_the_command_that_clears_them(tree):
    tree.write({"pyproject.toml": LIMIT})
    tree.write({f"src/{name}.py": branchy(name, 5, name) for name in ("gone", "moves", "shrinks")})
    tree.gates("allow", "--all", "--reason", "They mirror the protocol.")
    tree.move("src/moves.py", "src/moved.py")
    tree.write({"src/gone.py": "", "src/shrinks.py": branchy("shrinks", 4, "shrinks")})

    [line] = tree.gates("check").out.splitlines()
    assert line.endswith("; `gates tidy` clears 1 stale entry, 1 moved entry, 1 loose pin")
    tree.gates("tidy")
    assert "`" not in tree.gates("check").out


def test_an_expired_entry_is_counted(tree):
    expired = allowlist(["f", "g"], extra="    expires: 2026-01-06\n")
    tree.write({"pyproject.toml": CONFIG, "allowlist.yaml": expired})
    tree.write({"src/a.py": copy("f") + branchy("g", 3)})
    [line] = tree.gates("check").out.splitlines()
    assert line.endswith("; `gates check --all` lists 1 expired entry")


def test_a_setting_with_no_effect_is_still_printed(tree, pytester):
    override = '[[tool.gates.overrides]]\npaths = ["nowhere"]\ncomplexity.max = 9\n'
    tree.write({"pyproject.toml": LIMIT + override, "src/a.py": branchy("f", 2)})
    assert "matches no file" in tree.gates("check").out
    assert "matches no file" in pytester.runpytest().stdout.str()


def test_a_red_run_has_no_warnings_about_other_code(tree):
    tree.write({"pyproject.toml": CONFIG + ONLY_WARNS, **copies(1), "src/c.py": branchy("f", 9)})
    outcome = tree.gates("check")
    assert (outcome.code, outcome.out.count(": fail: ")) == (1, 1)
    assert "src/c.py" not in outcome.out


def test_the_worst_twenty_failures_are_printed_with_every_error(tree):
    source = "".join(branchy(f"f{score}", score) for score in range(3, 26))
    tree.write({"pyproject.toml": LIMIT, "src/a.py": source})
    tree.write({f"src/broken{n}.py": "def (" for n in range(22)})

    brief = tree.gates("check").out
    assert (brief.count(": fail: "), brief.count(": error: ")) == (20, 22 + 1)  # And the verdict.
    assert "f6 has" in brief
    assert "f5 has" not in brief
    assert "3 more failures: `gates check --all` lists all" in brief
    assert tree.gates("check", "--all").out.count(": fail: ") == 23


@pytest.mark.parametrize(("flags", "shown"), [((), 20), (("--top", 23), 23)])
def test_check_originality_shows_twenty_unless_asked_for_more(tree, flags, shown):
    tree.write({"pyproject.toml": CONFIG + 'blocks = "off"\nedited = "off"\n', **copies(23)})
    text = tree.report(*flags).out
    assert text.count(": fail: ") == shown
    assert ("3 more findings: `--top 23` lists all" in text) == (shown == 20)
