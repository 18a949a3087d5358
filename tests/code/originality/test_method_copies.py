"""A method counts as small sooner than a function, which must not let off a true copy."""

from textwrap import indent

from helpers import CONFIG, calls

LENIENT = CONFIG + 'small-lookalikes = "warn"\n'


def as_method(source):
    return "class Holder:\n" + indent(source.replace("():", "(self):"), "    ")


def test_a_function_that_is_pasted_into_a_class_fails(tree):
    tree.write({"pyproject.toml": LENIENT, "src/a.py": calls("first", 11)})
    outcome = tree.write({"src/b.py": as_method(calls("second", 11))}).gates("check")
    assert outcome.code == 1


def test_it_is_one_finding_with_a_method_that_has_another_value(tree):
    source = calls("first", 11).replace("step0()", "step0('rent')")
    files = {"src/a.py": source, "src/b.py": as_method(source)}
    files["src/c.py"] = as_method(source.replace("rent", "fuel"))
    outcome = tree.write({"pyproject.toml": LENIENT, **files}).gates("check", "--all")
    assert ": fail: 3 similar functions" in outcome.out
    assert "warn:" not in outcome.out
