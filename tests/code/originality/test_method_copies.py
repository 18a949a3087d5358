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
    assert "different words" not in outcome.out


def test_it_still_fails_beside_a_look_alike_that_only_warns(tree):
    source = calls("first", 11).replace("step0()", "step0('rent')")
    files = {"src/a.py": source, "src/b.py": as_method(source)}
    files["src/c.py"] = as_method(source.replace("rent", "fuel"))
    outcome = tree.write({"pyproject.toml": LENIENT, **files}).gates("check", "--all")
    assert outcome.out.count(": fail: 2 similar functions") == 1
    assert "warn: 3 similar functions" in outcome.out
