"""Code that moves out of a pinned function keeps its cover, and no other code gets it."""

from textwrap import indent

import pytest


def branches(name, numbers, word="size", last="None"):
    tests = "".join(f"    if x.{word}{n}:\n        return {n}\n" for n in numbers)
    return f"def {name}(x):\n{tests}    return {last}\n"


FIRST, SECOND = branches("_first", range(20)), branches("_second", range(20, 40))
SHELL = branches("big", [], last="_first(x) or _second(x)")


@pytest.fixture
def big(tree):
    tree.write(
        {
            "pyproject.toml": "[tool.gates.complexity]\nmax = 10\nslack = 0\n",
            "a.py": branches("big", range(40)),
        }
    )
    assert tree.gates("allow", "big", "--reason", "One table of rules.").code == 0
    return tree


@pytest.mark.parametrize(
    "files",
    [
        {"a.py": SHELL + FIRST + SECOND},
        {"a.py": SHELL, "b.py": FIRST + SECOND},
        {"a.py": SHELL.replace("big", "run") + FIRST + SECOND},
        {"a.py": FIRST + SECOND},
        {"a.py": branches("big", range(20), last="_second(x)") + SECOND},
    ],
    ids=["kept", "other file", "renamed", "gone", "one helper"],
)
def test_a_split_is_green_and_tidy_pins_the_parts(big, files):
    assert big.write(files).gates("check", "complexity").code == 0
    big.gates("tidy")
    after = big.gates("check", "complexity")
    assert (after.code, "tidy" in after.out) == (0, False)
    assert "limit: 41" not in big.read("allowlist.yaml")
    assert "::_second" in big.read("allowlist.yaml")
    assert big.read("allowlist.yaml").count("One table of rules.") >= 2


def test_a_pin_without_a_hint_covers_what_its_function_calls(big):
    big.edit("allowlist.yaml", "shape:", "# shape:").write({"a.py": SHELL + FIRST + SECOND})
    assert big.gates("check", "complexity").code == 0


@pytest.mark.parametrize(
    "source",
    [
        SHELL + FIRST + branches("_second", range(20, 55)),
        SHELL + FIRST + branches("_second", range(20), "colour"),
        branches("big", range(3)) + branches("other", range(20), "colour"),
        branches("other", range(20), "colour"),
        branches("big", range(40)) + FIRST,
    ],
    ids=["grown", "called stranger", "shrunk", "deleted", "copied"],
)
def test_a_split_is_no_loophole(big, source):
    big.write({"a.py": source}).gates("tidy")
    assert big.gates("check", "complexity").code == 1


def test_what_a_small_helper_took_from_the_pin_is_not_spent_twice(big):
    shell = branches("big", [], last="_small(x) or _rest(x)") + branches("_small", range(9))
    assert big.write({"a.py": shell + branches("_rest", range(9, 40))}).gates("check").code == 0
    assert big.write({"a.py": shell + branches("_rest", range(9, 47))}).gates("check").code == 1


def test_a_small_helper_with_other_code_takes_nothing_from_the_pin(big):
    shell = branches("big", [], last="_colour(x) + _first(x) or _second(x)")
    source = shell + branches("_colour", range(9), "colour") + FIRST + SECOND
    assert big.write({"a.py": source}).gates("check").code == 0


@pytest.mark.parametrize(("size", "code"), [(40, 0), (60, 1)], ids=["as it was", "grown"])
def test_a_nested_function_that_is_lifted_out_keeps_its_cognitive_score(tree, size, code):
    nested = indent(branches("inner", range(40)), "    ")
    tree.write({"a.py": f"def outer():\n{nested}    return inner\n"}).gates("init")
    tree.commit()
    tree.write({"a.py": branches("inner", range(size)) + "def outer():\n    return inner\n"})
    assert tree.gates("check", "cognitive").code == code
