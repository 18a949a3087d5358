"""Edited copies and leniency, as the gate reports them."""

import shlex

import pytest

from helpers import copy

CONFIG = "[tool.gates.originality]\n"
STRICT = CONFIG + 'edited = "fail"\nsmall-lookalikes = "warn"\nasync-twins = "warn"\n'
CLEAN = """
def clean(self, value):
    if value in self.empty_values:
        return None
    if self.localize:
        value = formats.sanitize_separators(value)
    try:
        value = float(value)
    except (ValueError, TypeError):
        raise ValidationError(self.error_messages["invalid"], code="invalid")
    return value
"""
EDITED = CLEAN.replace("float", "int")
REWORKED = (
    EDITED.replace("self.localize", "settings.USE_L10N")
    .replace("None", "self.default")
    .replace("code=", "kind=")
)
SMALL = """
def quote(self, name):
    if name.startswith("`") and name.endswith("`"):
        return name
    return "`%s`" % name
"""
CLOSE = """
def close(self):
    if self.handle is not None:
        self.handle.close()
        self.handle = None
"""
SHELL = """
def mask(text):
    hits = []
    def swap(match):
        hits.append(match.start())
        return {}
    out = PATTERN.sub(swap, text)
    return out.strip() if hits else None
"""


def found(tree, config, *sources, flags=()):
    """Each finding on whole functions: its JSON key, its status and its files."""
    files = {f"{name}.py": source for name, source in zip("abcd", sources, strict=False)}
    report = tree.write({"pyproject.toml": config, **files}).report("--format", "json", *flags).json
    return [
        (key, finding["status"], "".join(unit["path"][0] for unit in finding["functions"]))
        for key in ("findings", "edited")
        for finding in report[key]
    ]


@pytest.mark.parametrize(
    ("setting", "status"),
    [('edited = "info"', "info"), ('edited = "warn"', "warn"), ("", "fail")],
)
def test_a_strong_match_takes_the_level(tree, setting, status):
    assert found(tree, CONFIG + setting, CLEAN, EDITED) == [("edited", status, "ab")]
    assert tree.gates("check").code == (1 if status == "fail" else 0)


def test_off_finds_none(tree):
    assert found(tree, CONFIG + 'edited = "off"', CLEAN, EDITED) == []


def test_a_weak_match_only_informs(tree):
    assert found(tree, STRICT, CLEAN, REWORKED) == [("edited", "info", "ab")]


def test_a_near_copy_is_not_reported_again(tree):
    assert found(tree, STRICT, CLEAN, CLEAN) == [("findings", "fail", "ab")]


@pytest.mark.parametrize("test", ["items is not None", "isinstance(items, list)"])
def test_one_added_assert_does_not_get_a_copy_through(tree, test):
    guarded = copy("other").replace("    for", f"    assert {test}\n    for")
    assert found(tree, STRICT, copy(), guarded) == [("edited", "fail", "ab")]


def test_the_printed_command_accepts_it_and_tidy_keeps_an_inherited_one(tree):
    tree.write({"a.py": CLEAN, "b.py": EDITED}).gates("init")
    assert (tree.gates("check").code, tree.gates("tidy").out) == (0, "Nothing to tidy.\n")
    outcome = tree.write({"c.py": CLEAN.replace("float", "Decimal")}).gates("check")
    [command] = [line for line in outcome.out.splitlines() if line.startswith("  gates allow")]
    assert outcome.code == 1
    tree.gates(*shlex.split(command)[1:-1], "Three field types that change apart.")
    assert tree.gates("check").code == 0


@pytest.mark.parametrize("name", ["text", "sarif", "github", "gitlab", "markdown", "html"])
def test_every_format_shows_it(tree, name):
    tree.write({"pyproject.toml": STRICT, "a.py": CLEAN, "b.py": EDITED})
    assert "are edited copies" in tree.gates("check", "--format", name).out


def test_the_cache_follows_an_edit(tree):
    assert found(tree, STRICT, CLEAN, copy()) == []
    assert found(tree, STRICT, CLEAN, EDITED) == [("edited", "fail", "ab")]
    assert found(tree, STRICT, copy(), EDITED) == []


def test_tiny_identical_bodies_inform_unless_the_floor_was_raised(tree):
    assert found(tree, STRICT, CLOSE, CLOSE) == [("edited", "info", "ab")]
    assert found(tree, STRICT, CLOSE, CLOSE, flags=["--min-nodes", 20]) == []


def test_small_look_alikes_warn_and_those_with_the_same_words_fail(tree):
    other = SMALL.replace("`", "|")
    assert found(tree, CONFIG + 'small-lookalikes = "fail"', SMALL, other) == [
        ("findings", "fail", "ab")
    ]
    assert found(tree, STRICT, SMALL, other) == [("findings", "warn", "ab")]
    assert found(tree, STRICT, SMALL, other, SMALL) == [
        ("findings", "fail", "ac"),
        ("findings", "warn", "abc"),
    ]


def test_identical_tiny_methods_only_warn(tree):
    result = "str(value) if value is None else self.get(-1, value, key=-3)"
    body = f"(self, value):\n        return {result}\n"
    assert found(tree, STRICT, *[f"class A:\n    def f{body}"] * 2) == [("findings", "warn", "ab")]
    assert found(tree, STRICT, *[f"def f{body}"] * 2) == [("findings", "fail", "ab")]


@pytest.mark.parametrize(("twin", "key"), [(CLEAN, "findings"), (EDITED, "edited")])
def test_async_twins_warn_and_two_async_copies_fail(tree, twin, key):
    twin = twin.replace("def ", "async def ")
    assert found(tree, STRICT, CLEAN, twin) == [(key, "warn", "ab")]
    assert (key, "fail", "ab") in found(tree, STRICT, CLEAN.replace("def ", "async def "), twin)


def test_shells_are_copies_only_if_their_nested_functions_are(tree):
    one = SHELL.format("'*' * 12 + match.group(0)[-4:]")
    other = SHELL.format("datetime.strptime(match['day'], '%d').isoformat()")
    assert found(tree, STRICT, one, other) == []
    assert ("findings", "fail", "ab") in found(tree, STRICT, one, one)


def test_a_copy_in_a_script_fails_only_once_scripts_are_included(tree):
    tree.write({"bin": "#!/usr/bin/env python3\n" + CLEAN})
    assert found(tree, "[tool.gates]\ninclude = []\n" + STRICT, CLEAN) == [
        ("findings", "warn", "ab")
    ]
    included = '[tool.gates]\ninclude = ["scripts"]\n' + STRICT
    assert found(tree, included, CLEAN) == [("findings", "fail", "ab")]
