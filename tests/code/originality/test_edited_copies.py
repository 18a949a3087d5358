"""Edited copies, look-alikes and twins, as the gate reports them."""

import shlex

import pytest

from helpers import copy

CONFIG = "[tool.gates.originality]\n"
STRICT = CONFIG + 'edited = "fail"\nsmall-lookalikes = "warn"\nasync-twins = "warn"\n'
# Neither the score nor a run of statements gives a level.
WHOLES_ONLY = CONFIG + 'warn = 0.9\nblocks = "off"\n'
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
    if not math.isfinite(value) or abs(value) > self.max_value:
        raise ValidationError(self.error_messages["range"], params={"limit": self.max_value})
    self.run_validators(value)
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


def found(tree, config, *sources, flags=()):
    """Each finding's rule, its status and its files."""
    files = {f"{name}.py": source for name, source in zip("abcd", sources, strict=False)}
    report = tree.write({"pyproject.toml": config, **files}).report("--format", "json", *flags).json
    return [
        (one["rule"], one["status"], "".join(unit["path"][0] for unit in one["functions"]))
        for one in report["findings"]
    ]


@pytest.mark.parametrize(
    ("setting", "status"),
    [('edited = "info"', "info"), ('edited = "warn"', "warn"), ("", "fail")],
)
def test_a_close_copy_takes_the_level(tree, setting, status):
    assert found(tree, WHOLES_ONLY + setting, CLEAN, EDITED) == [("edited-copy", status, "ab")]
    assert tree.gates("check").code == (1 if status == "fail" else 0)


def test_off_finds_none(tree):
    assert found(tree, WHOLES_ONLY + 'edited = "off"', CLEAN, EDITED) == []


def test_a_reworked_copy_only_warns(tree):
    assert found(tree, WHOLES_ONLY, CLEAN, REWORKED) == [("edited-copy", "warn", "ab")]


def test_a_near_copy_is_not_reported_again(tree):
    assert found(tree, STRICT, CLEAN, CLEAN) == [("near-copy", "fail", "ab")]


@pytest.mark.parametrize("test", ["items is not None", "isinstance(items, list)"])
def test_one_added_assert_does_not_get_a_copy_through(tree, test):
    guarded = CLEAN.replace("    try:", f"    assert {test}\n    try:")
    assert [status for _, status, _ in found(tree, STRICT, CLEAN, guarded)] == ["fail"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("separators(value)", "separators(value, strict=True)"),
        ("self.localize", "self.config.localize"),
        ("    try:", "    if not self.enabled:\n        return 0\n    try:"),
    ],
)
def test_a_small_edit_still_fails(tree, old, new):
    edited = CLEAN.replace(old, new)
    assert [status for _, status, _ in found(tree, STRICT, CLEAN, edited)] == ["fail"]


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
    assert "56 nodes shared (limit 24)" in tree.gates("check", "--format", name).out


def test_the_cache_follows_an_edit(tree):
    assert found(tree, STRICT, CLEAN, copy()) == []
    assert found(tree, STRICT, CLEAN, EDITED) == [("edited-copy", "fail", "ab")]
    assert found(tree, STRICT, copy(), EDITED) == []


def test_small_look_alikes_warn_and_those_with_the_same_words_fail(tree):
    other = SMALL.replace("`", "|")
    assert found(tree, CONFIG + 'small-lookalikes = "fail"', SMALL, other) == [
        ("near-copy", "fail", "ab")
    ]
    assert found(tree, STRICT, SMALL, other) == [("near-copy", "warn", "ab")]
    assert found(tree, STRICT, SMALL, other, SMALL) == [
        ("near-copy", "fail", "ac"),
        ("near-copy", "warn", "abc"),
    ]


def test_identical_tiny_methods_only_warn(tree):
    result = "str(value) if value is None else self.get(-1, value, key=-3)"
    body = f"(self, value):\n        return {result}\n"
    assert found(tree, STRICT, *[f"class A:\n    def f{body}"] * 2) == [("near-copy", "warn", "ab")]
    assert found(tree, STRICT, *[f"def f{body}"] * 2) == [("near-copy", "fail", "ab")]


@pytest.mark.parametrize(("twin", "key"), [(CLEAN, "near-copy"), (EDITED, "edited-copy")])
def test_async_twins_warn_and_two_async_copies_fail(tree, twin, key):
    twin = twin.replace("def ", "async def ")
    assert found(tree, STRICT, CLEAN, twin) == [(key, "warn", "ab")]
    assert (key, "fail", "ab") in found(tree, STRICT, CLEAN.replace("def ", "async def "), twin)


def test_a_copy_in_a_script_fails_only_once_scripts_are_included(tree):
    tree.write({"bin": "#!/usr/bin/env python3\n" + CLEAN})
    assert found(tree, "[tool.gates]\ninclude = []\n" + STRICT, CLEAN) == [
        ("near-copy", "warn", "ab")
    ]
    included = '[tool.gates]\ninclude = ["scripts"]\n' + STRICT
    assert found(tree, included, CLEAN) == [("near-copy", "fail", "ab")]


STRIP = """
def command_name(name):
    if name.startswith("kit."):
        name = name[len("kit.") :]
    name = name.replace(".", "-").lower()
    return f"kit-{name}"
"""


def test_a_small_function_that_is_all_inside_another_fails(tree):
    longer = STRIP.replace("(name):", "(name, style):\n    if style.is_plain:\n        return name")
    assert found(tree, CONFIG, STRIP, longer) == [("pasted-block", "fail", "ab")]
    assert "nodes shared (limit 24)" in tree.gates("check").out


def test_the_same_amount_only_informs_as_a_part_of_both(tree):
    one = STRIP.replace("(name):", "(name, style):\n    if style.is_plain:\n        return name")
    other = STRIP.replace("(name):", "(name, log):\n    log.debug('naming %s', [name, 3, 4])")
    assert found(tree, CONFIG, one, other) == [("pasted-block", "info", "ab")]


def test_a_higher_min_block_nodes_lets_it_pass(tree):
    longer = STRIP.replace("(name):", "(name, style):\n    if style.is_plain:\n        return name")
    config = CONFIG + "min-block-nodes = 100\n"
    assert found(tree, config, STRIP, longer) == [("pasted-block", "info", "ab")]


def test_another_order_does_not_get_a_small_copy_through(tree):
    steps = [
        "    store.flush(row.key, row.age, force=True)\n",
        "    audit.note(row.owner, 'saved', row.size)\n",
    ]
    one, other = ("def save(row):\n" + "".join(order) for order in (steps, steps[::-1]))
    assert found(tree, CONFIG, one, other) == [("near-copy", "fail", "ab")]


def test_a_tiny_function_inside_another_informs(tree):
    body = "    store.flush(row.key, force=True)\n    audit.note(row.owner, 'saved')\n"
    longer = f"def close(row):\n    if row.is_closed:\n        raise Closed(row.key)\n{body}"
    tiny = f"def save(row):\n{body}"
    assert found(tree, CONFIG, tiny, longer) == [("pasted-block", "info", "ab")]
