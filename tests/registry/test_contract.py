import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from pytest_gates.core.files.reading import MAX_FILE_BYTES
from pytest_gates.core.intervals import wilson
from pytest_gates.registry import GateResult, GatesError, contract, load_registry
from pytest_gates.registry.case_files import Case

EXAMPLE = Path(__file__).parents[2] / "examples/gate_package"
ENTRY = {
    "gate_id": "has_digit",
    "display_name": "Digit",
    "description": "Fires on a digit.",
    "method": "regex",
    "implementation": "digits.py:gate",
    "version": "1.0.0",
    "recall_threshold": 0.8,
    "activates_specialists": ["quantity"],
    "cases": {"positive": ["a1", "b2", "c3", "d4", "five"], "negative": list("vwxyz")},
}
WORKING = "return any(map(str.isdigit, text))"
IMPORTS = """\
import itertools, re, sys
from pytest_gates.registry import GateResult
turn = itertools.count()
"""
ALL = {"cases", "recall", "specificity", "result", "robustness"}


def project(tree, body=WORKING, *others, **changes):
    registry = yaml.safe_dump({"version": 1, "gates": [ENTRY | changes, *others]}, sort_keys=False)
    source = f"{IMPORTS}def gate(text):\n    {body}\n"
    return tree.write(
        {"pyproject.toml": "[tool.gates.registry]", "registry.yaml": registry, "digits.py": source}
    )


def failing(tree):
    gates = tree.gates("check", "--format", "json").json["gates"]
    failed = [gate["gate"] for gate in gates if gate["status"] in ("failed", "error")]
    return {name.removeprefix("has_digit::") for name in failed}


def test_each_clause_is_an_item(tree, pytester):
    project(tree)
    pytester.runpytest("-m", "gate").assert_outcomes(passed=5)
    pytester.runpytest("registry.yaml::has_digit::recall").assert_outcomes(passed=1)
    pytester.runpytest("registry.yaml::has_digit", "--gates").assert_outcomes(passed=5)


def test_a_failure_lists_the_missed_cases_and_is_rerun_alone(tree, pytester):
    project(tree, recall_threshold=0.81)
    result = pytester.runpytest()
    result.stdout.fnmatch_lines(
        ["*recall 0.80 (4 of 5), under its threshold of 0.81", "*registry.yaml:*: missed 'five'"]
    )
    pytester.runpytest("--lf").assert_outcomes(failed=1)


@pytest.mark.parametrize(
    ("body", "clauses"),
    [
        ("print(text); " + WORKING, set()),
        (
            "return GateResult(text[-1:].isdigit(), 1, [re.search('.', text), object()])",
            set(),
        ),
        ("return True", {"specificity"}),
        ("return False", {"recall"}),
        ("return re.search('[0-9]', text)", ALL - {"cases"}),
        ("return GateResult(True, 1.5)", ALL - {"cases"}),
        ("return GateResult(True, float('nan'))", ALL - {"cases"}),
        ("return GateResult('yes')", ALL - {"cases"}),
        ("return GateResult(text[-1:].isdigit(), next(turn) / 99)", {"result"}),
        ("return text[-1].isdigit()", {"robustness"}),
        ("return text.encode('ascii')[-1:].isdigit()", {"robustness"}),
        ("return sys.exit(0) if text == 'five' else text[-1:].isdigit()", {"recall", "result"}),
        ("return (", ALL),
        (WORKING + "\nimport pytest; pytest.importorskip('absent')", ALL),
    ],
)
def test_what_breaks_the_contract_whatever_the_thresholds(tree, body, clauses):
    assert failing(project(tree, body, recall_threshold=0, specificity_threshold=0)) == clauses


def test_a_regex_that_never_ends_is_stopped(tree, monkeypatch):
    monkeypatch.setattr(contract, "SECONDS_PER_INPUT", 0.2)
    backtracks = r"re.search(r'(\w+\W*)*9$', text[:99])"
    project(tree, f"return bool({backtracks}) if len(text) > 99 else text[-1:].isdigit()")
    assert failing(tree) == {"robustness"}


def test_an_exception_names_its_case_and_other_gates_still_run(tree, pytester):
    project(tree, "return 1 / (text != 'c3') > 0", "complexity")
    result = pytester.runpytest("-v")
    result.stdout.fnmatch_lines(
        ["*complexity::recall PASSED*", "*raised ZeroDivisionError: *, on 'c3'"]
    )


def test_repeats_count_once(tree):
    project(tree, cases=ENTRY["cases"] | {"negative": ["w", "x", "y", "z", "z "]})
    assert failing(tree) == {"cases"}


def test_a_disabled_gate_is_skipped_and_never_imported(tree, pytester):
    project(tree, "return (", enabled=False, cases="gone.csv")
    pytester.runpytest().assert_outcomes(skipped=1)
    assert load_registry("registry.yaml").route("a1").results == {}


@pytest.mark.parametrize(
    ("changes", "ran"), [({"method": "neural"}, 0), ({"method": "classifier", "slow": False}, 5)]
)
def test_models_are_slow_unless_they_say_otherwise(tree, pytester, changes, ran):
    project(tree, **changes)
    pytester.runpytest("-m", "not slow").assert_outcomes(passed=ran)


def test_callers_always_get_a_result(tree):
    registry = load_registry(project(tree, WORKING, "originality").root / "registry.yaml")
    route = registry.route("route 66")
    assert registry.run("has_digit", "no") == GateResult(False)
    assert route.fired == ("has_digit",)
    assert route.specialists == ("quantity",)
    assert list(route.results) == ["has_digit"]
    with pytest.raises(GatesError, match="over the limit of 1 MB"):
        registry.route("é" * 600_000)


def test_a_module_is_found_beside_the_registry(tree):
    project(tree, implementation="detect_digits.rules:gate")
    tree.move("digits.py", "src/detect_digits/rules.py")
    assert failing(tree) == set()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"gate_id": "digits"}, "registry.yaml:3: .*starts with is_, has_ or requires_"),
        ({"method": "magic"}, "registry.yaml:6: method is 'magic'"),
        ({"implementation": "digits.py"}, "registry.yaml:7: .*package.module:name"),
        ({"version": 1.1}, "registry.yaml:8: .*three parts"),
        ({"recall_threshold": 80}, "registry.yaml:9: .*from 0 to 1"),
        ({"cases": None}, "registry.yaml:3: has_digit needs 'cases'"),
        ({"cases": "gone.csv"}, "gone.csv: cannot be read"),
        (
            {"cases": {"positive": ["a"], "negative": ["a"]}},
            "registry.yaml:16: .*both positive and negative",
        ),
        ({"cases": {"positive": [{"Note": "a"}]}}, "registry.yaml:14: a case must be text"),
        ({"enable": True}, "did you mean 'enabled'"),
        ({"gate_id": "complexity"}, "repeated gate_id 'complexity'"),
    ],
)
def test_a_malformed_registry_gets_file_line_and_cause(tree, changes, message):
    project(tree, WORKING, "complexity", **changes)
    with pytest.raises(GatesError, match=message):
        load_registry("registry.yaml")
    assert tree.gates("check").code == 2


@pytest.mark.parametrize("registry", [None, "", "gates: [is_maths]"])
def test_a_registry_with_nothing_to_run_fails(tree, pytester, registry):
    tree.write({"pyproject.toml": "[tool.gates.registry]"})
    if registry is not None:
        tree.write({"registry.yaml": registry})
    pytester.runpytest().assert_outcomes(failed=1)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.csv", 'text,label\n"a, 1",true\nb,false\n'),
        (
            "c.CSV",
            "sep=;\r\nMy cases;;\r\nLabel; Text ;note\r\nTRUE;a, 1;x\r\n;;\r\nFALSCH;b\r\n".encode(
                "utf-8-sig"
            ),
        ),
        ("c.csv", "text\tlabel\na, 1\t1\nb\tno\n".encode("utf-16")),
        (
            "c.jsonl",
            '{"text": "a, 1", "label": true}\r\n\r\n{"Text": "b", "label": "0", "source": "x"}',
        ),
        ("c.yaml", "positive:\n  - a, 1\nnegative: [b]"),
        ("c.json", '[\n\t{"text": "a, 1", "label": "positive"},\n\t{"text": "b", "label": 0},\n]'),
    ],
)
def test_cases_files_as_people_save_them(tree, name, content):
    project(tree, cases=name).write({name: content})
    cases = load_registry("registry.yaml")["has_digit"]._cases()
    assert [(case.input, case.side) for case in cases] == [("a, 1", "positive"), ("b", "negative")]


def test_json_lines_cases_may_be_larger_than_other_files(tree):
    padding = " " * MAX_FILE_BYTES
    content = f'{{"text": "a1", "label": 1}}\n{padding}\n{{"text": "b", "label": 0}}\n'
    project(tree, cases="c.jsonl").write({"c.jsonl": content.encode()})
    cases = load_registry("registry.yaml")["has_digit"]._cases()
    assert cases == [Case("a1", "positive", "c.jsonl", 1), Case("b", "negative", "c.jsonl", 3)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("c.csv", "a,1\n", "c.csv:1: needs a header"),
        ("c.csv", 'text,label\n"a\nb",1\nc,maybe\n', "c.csv:4: label is 'maybe'"),
        ("c.csv", "text,label\na, b,1\n", "c.csv:2: has more cells"),
        ("c.csv", 'text,label\na,1\n"b,0\nc,1\n', "c.csv:3: is not valid CSV"),
        ("c.jsonl", '{"text": "a", "label": 1}\n{"text": "b"', "c.jsonl:2: .*cut off"),
        ("c.jsonl", '\n{"text": "a"}', "c.jsonl:2: a case needs 'label'"),
        ("c.jsonl", '{"text": "a", "label": 1, "label": 0}', "c.jsonl:1: .*label"),
        ("c.jsonl", "[" * 600 + "]" * 600, "c.jsonl:1: is nested more than 100"),
        ("c.json", '{"positive": [],\n"positive": []}', "c.json:2: repeated key"),
    ],
)
def test_a_malformed_cases_file(tree, name, content, message):
    project(tree, cases=name).write({name: content})
    with pytest.raises(GatesError, match=message):
        load_registry("registry.yaml")


@pytest.mark.parametrize(
    ("changes", "code", "after_locking"),
    [
        ({"enabled": False}, 0, 0),
        ({"recall_threshold": 0.5}, 1, 0),
        ({"specificity_threshold": 0.5}, 1, 0),
        ({"method": "rule", "version": "1.0.1"}, 0, 0),
        ({"method": "rule"}, 1, 1),
        ({"method": "rule", "version": "1.0.0-rc.1"}, 1, 1),
        ({"gate_id": "has_number"}, 1, 1),
    ],
)
def test_the_lock(tree, changes, code, after_locking):
    project(tree).gates("registry", "lock")
    assert project(tree, **changes).gates("check").code == code
    assert tree.gates("registry", "lock").code == after_locking
    assert tree.gates("check").code == after_locking


def test_the_list_has_counts_rates_and_an_interval(tree):
    row = project(tree).gates("registry", "list").out.splitlines()[1]
    assert " ".join(row.split()) == "has_digit regex 1.0.0 5 5 0.80 0.38-0.96 1.00 passed"
    assert wilson(81 / 263, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)


def test_a_new_gate_fails_until_it_is_filled_in(tree):
    assert tree.gates("registry", "new", "has_digit").code == 0
    assert tree.gates("check").code == 1
    tree.edit("registry.yaml", "positive: []", "positive: [1, 2, 3, 4, 5]  # mine")
    tree.edit("registry.yaml", "negative: []", "negative: [a, b, c, d, e]")
    tree.edit("detectors/has_digit.py", 'raise NotImplementedError("write this gate")', WORKING)
    assert tree.gates("registry", "new", "complexity").code == 0
    assert tree.gates("registry", "new", "has_digit").code == 2
    assert tree.gates("registry", "new", "../x").code == 2
    assert tree.gates("check", "has_digit").code == 0
    assert "# mine" in tree.read("registry.yaml")


def test_a_conftest_adds_a_gate_for_pytest_and_for_the_command(tree, pytester):
    entry = ENTRY | {"gate_id": "has_more", "recall_threshold": 1}
    hook = f"""
        def pytest_gates_entries():
            return [{entry} | dict(implementation=lambda text: text[-1:].isdigit())]
    """
    test = """
        def test_it(gate_registry):
            assert gate_registry.route("7").fired == ("has_digit", "has_more")
    """
    project(tree).write({"tests/conftest.py": hook, "tests/test_it.py": test})
    pytester.runpytest().assert_outcomes(passed=10, failed=1)
    assert failing(tree) == {"has_more::recall"}


def test_an_installed_package_offers_its_gate(tree, monkeypatch):
    pytest.importorskip("hatchling")
    install = [sys.executable, "-m", "pip", "install", "-q", "--target", "site"]
    offline = ["--no-deps", "--no-build-isolation", "--no-index"]
    subprocess.run([*install, *offline, EXAMPLE], check=True)
    monkeypatch.syspath_prepend(tree.root / "site")
    tree.write({"pyproject.toml": "[tool.gates.registry]", "registry.yaml": "gates: [is_legal]"})
    assert (
        tree.gates("check").out
        == "is_legal (contract): passed: recall 0.83 (5 of 6), specificity 1.00 (5 of 5)\n"
    )


@pytest.mark.parametrize(("fires_on", "failed"), [("av", {"specificity"}), ("abv", set())])
def test_a_gate_must_beat_chance_whatever_its_thresholds(tree, fires_on, failed):
    body = f"return text[:1] in {fires_on!r}"
    assert failing(project(tree, body, recall_threshold=0.1, specificity_threshold=0.1)) == failed
