"""A copied file or class is one finding for a person, and one for each group for a program."""

from textwrap import indent

import pytest

from pytest_gates.core.verdict import Place, Remark, Verdict
from pytest_gates.report.folding import fold
from pytest_gates.report.terminal import failure_text, gate_report

from helpers import CONFIG, calls, copy, filled_in


def module(functions):
    return "".join(copy(f"f{n}", attribute=f"price{n}") for n in range(functions))


def in_class(name):
    """Its methods are long enough to fail."""
    methods = [
        calls(f"f{n}", 0, [letter * size for size in range(1, 12)])
        for n, letter in enumerate("xyz")
    ]
    return f"class {name}:\n{indent(''.join(methods), '    ')}\n"


def pair(number, level="fail", rule="near-copy", paths=("b.py", "a.py")):
    places = tuple(Place(path, number + 1, number + 1, f"f{number}") for path in paths)
    return Remark(level, rule, "alike", places, is_block=rule == "pasted-block")


def headlines(text):
    return [line for line in text.splitlines() if ": fail: " in line]


@pytest.fixture
def copied(tree):
    return tree.write({"pyproject.toml": CONFIG, "a.py": module(14), "b.py": module(14)})


def test_a_copied_file_is_one_finding(copied):
    text = copied.report("b.py").out
    assert headlines(text) == ["b.py:2: fail: b.py repeats 14 functions of a.py (14 fail)"]
    assert "fail  b.py:2 f0, a.py:2 f0: score 1.00 (limit 0.90); same code" in text
    assert "and 2 more (2 fail)" in text


def test_markdown_and_the_page_fold_too(copied):
    assert copied.report("--format", "markdown").out.count("**fail**") == 1
    page = copied.report("--format", "html").out
    assert page.count('class="finding"') == 1
    assert page.count('<table class="code">') == 14
    assert '<code class="names">f13</code>' in page


def test_programs_get_every_group(copied):
    assert len(copied.report("--format", "json").json["findings"]) == 14
    assert len(copied.report("--format", "sarif").json["runs"][0]["results"]) == 14
    assert copied.report("--format", "github").out.count("::error ") == 14


def test_its_commands_clear_every_failure(copied):
    text = copied.report("--strict").out
    for line in text.splitlines():
        if line.startswith("  gates allow"):
            assert copied.gates(*filled_in(line)).code == 0
    after = copied.report("--strict")
    assert after.code == 0
    assert "repeats 14 functions of b.py (14 allowed)" in after.out


def test_top_counts_groups_and_the_rest_still_fail(copied):
    result = copied.report("--strict", "--top", "4")
    assert result.code == 1
    assert "(4 fail)" in result.out
    assert "10 more failures not shown" in result.out


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.py": in_class("A") + in_class("B")}, "A repeats 3 functions of B"),
        (
            {"a.py": in_class("A"), "b.py": in_class("B")},
            "a.py::A repeats 3 functions of b.py::B",
        ),
        (
            dict.fromkeys(("a.py", "b.py", "c.py"), module(3)),
            "a.py repeats 3 functions of b.py, c.py",
        ),
    ],
)
def test_it_says_what_was_copied(tree, files, message):
    (headline,) = headlines(tree.write(files).report().out)
    assert headline.endswith(f"{message} (3 fail)")


@pytest.mark.parametrize(
    ("files", "findings"),
    [({"a.py": module(2), "b.py": module(2)}, 2), ({"a.py": module(3) * 2}, 3)],
)
def test_two_findings_and_loose_functions_of_one_file_stay_apart(tree, files, findings):
    assert len(headlines(tree.write(files).report().out)) == findings


def test_a_fold_of_any_rules_takes_the_worst_level_and_leaves_out_the_accepted():
    remarks = [
        pair(0, "info", "other"),
        pair(1, "warn"),
        pair(2, "allowed"),
        pair(3, rule="pasted-block"),
    ]
    accepted, folded = fold(remarks)
    assert accepted.remark is remarks[2]
    assert folded.remark.level == "fail"
    assert (
        folded.remark.message
        == "b.py repeats 2 functions and 1 block of a.py (1 fail, 1 warn, 1 info)"
    )


def test_a_folded_warning_names_its_functions():
    warnings = tuple(pair(number, "warn") for number in range(4))
    assert gate_report([Verdict("originality", "4 warn", warnings)]).startswith(
        "b.py:1: warn: b.py repeats 4 functions of a.py (4 warn) [f0, f1, f2 and 1 more]\n"
    )


def test_the_cut_counts_findings_and_not_folds():
    remarks = [pair(n, paths=(f"{copy}.py", "a.py")) for copy in range(52) for n in range(4)]
    text = failure_text(Verdict("originality", "208 fail", tuple(remarks)))
    assert len(headlines(text)) == 5
    assert "188 more failures" in text
