import json

import pytest

from helpers import BOTH_GATES, PASSING_TEST, copy

GATE = "pyproject.toml::originality"
ABSENT = f"required, but deselected or skipped: {GATE}*"
EXCUSED = f"required, but xfailed or overruled: {GATE}"
MARKING = """
import pytest

@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.name == "originality":
            item.add_marker(pytest.mark.{})
"""
DROPPING = """
def pytest_collection_modifyitems(items):
    items[:] = [item for item in items if item.name != "originality"]
"""
OVERRULING = """
import pytest

@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    report.outcome = "passed"
    return report
"""


@pytest.fixture
def green(tree):
    files = {"pyproject.toml": BOTH_GATES, "src/a.py": copy(), "tests/test_one.py": PASSING_TEST}
    return tree.write(files)


@pytest.fixture
def red(green):
    return green.write({"src/b.py": copy("pasted")})


def assert_refused(result, message):
    assert result.ret == 1
    result.stdout.fnmatch_lines([message])
    assert "1 error" in result.outlines[-1]


@pytest.mark.parametrize(
    "arguments", [[], ["-m", "gate"], ["tests/test_one.py", "--gates"], ["--collect-only"]]
)
def test_a_run_with_every_gate_passes(green, pytester, arguments):
    assert pytester.runpytest("--gates-required", *arguments).ret == 0


def test_a_failing_gate_is_the_only_failure(red, pytester):
    pytester.runpytest("--gates-required").assert_outcomes(passed=2, failed=1)
    pytester.runpytest("--gates-required", "-x").assert_outcomes(passed=1, failed=1)


@pytest.mark.parametrize(
    "arguments",
    [
        ["-m", "not gate"],
        ["-m", "nothing"],
        ["-k", "not originality"],
        ["--deselect", GATE],
        ["--no-gates"],
        ["tests/test_one.py"],
    ],
)
def test_a_deselected_gate_fails(red, pytester, arguments):
    assert_refused(pytester.runpytest("--gates-required", *arguments), ABSENT)


@pytest.mark.parametrize("option", ["--no-gates", "--setup-plan"])
def test_options_that_were_not_typed(red, pytester, monkeypatch, option):
    with monkeypatch.context() as patch:
        patch.setenv("PYTEST_ADDOPTS", option)
        assert_refused(pytester.runpytest("--gates-required"), ABSENT)
    red.write({"pytest.ini": f"[pytest]\naddopts = {option}\n"})
    assert_refused(pytester.runpytest("--gates-required"), ABSENT)


def test_collecting_only_in_addopts_is_not_green(red, pytester):
    red.write({"pytest.ini": "[pytest]\naddopts = --collect-only\n"})
    result = pytester.runpytest("--gates-required", "--color=yes")
    assert result.ret == 1
    assert result.outlines[-1].startswith("\x1b[31m")


@pytest.mark.parametrize(
    ("conftest", "message"),
    [
        (DROPPING, ABSENT),
        (MARKING.format("skip"), ABSENT),
        (MARKING.format("slow"), ABSENT),
        (MARKING.format("xfail(run=False)"), ABSENT),
        (MARKING.format("xfail"), EXCUSED),
        (OVERRULING, EXCUSED),
    ],
    ids=["drop", "skip", "slow", "not run", "xfail", "overrule"],
)
def test_a_conftest_cannot_excuse_a_gate(red, pytester, conftest, message):
    pytester.makeconftest(conftest)
    assert pytester.runpytest("-m", "not slow").ret == 0
    assert_refused(pytester.runpytest("--gates-required", "-m", "not slow"), message)


@pytest.mark.parametrize("flag", ["--gates-required", "--gates-report=json:out.json"])
def test_without_config_no_gate_ran(pytester, flag):
    pytester.makepyfile(PASSING_TEST)
    assert_refused(pytester.runpytest(flag), "No gate is configured here*")


def test_a_report_needs_one_gate_and_holds_what_was_required(red, pytester):
    report = "--gates-report=json:out.json"
    assert_refused(pytester.runpytest(report, "--no-gates"), "no gate ran in this pytest run*")
    assert pytester.runpytest(report, "--deselect", GATE).ret == 0
    assert pytester.runpytest(report, "--deselect", GATE, "--gates-required").ret == 1
    assert json.loads(red.read("out.json"))["status"] == "error"


@pytest.mark.parametrize("style", [[], ["-q", "--tb=line"], ["-v", "-rA"]])
def test_the_last_line_is_red(green, pytester, style):
    result = pytester.runpytest("--gates-required", "--no-gates", "--color=yes", *style)
    assert result.outlines[-1].startswith("\x1b[31m")
    assert "\x1b[32m in " not in result.outlines[-1]


def test_a_gate_that_the_registry_calls_slow_may_be_left_out(green, pytester):
    green.write({"pyproject.toml": BOTH_GATES + "[tool.gates.registry]\n"})
    entry = "gates:\n  - gate_id: is_math\n    slow: {}\n"
    arguments = ("--gates-required", "-k", "not is_math")
    green.write({"registry.yaml": entry.format("true")})
    assert pytester.runpytest(*arguments).ret == 0
    green.write({"registry.yaml": entry.format("false")})
    assert_refused(pytester.runpytest(*arguments), "required, *registry.yaml::is_math::*")


@pytest.mark.parametrize("option", ["--help", "--version", "--markers", "--fixtures"])
def test_a_listing_passes_only_if_typed(red, pytester, option):
    assert pytester.runpytest("--gates-required", option).ret == 0
    red.write({"pytest.ini": f"[pytest]\naddopts = {option}\n"})
    assert pytester.runpytest("--gates-required").ret == 1


def test_changed_since_counts_only_if_typed(red, pytester):
    red.write({"pytest.ini": "[pytest]\naddopts = --gates-changed-since=HEAD\n"}).commit()
    assert pytester.runpytest().ret == 0
    pytester.runpytest("--gates-required").assert_outcomes(passed=2, failed=1)
    assert pytester.runpytest("--gates-required", "--gates-changed-since=HEAD").ret == 0


@pytest.mark.parametrize(
    "hook",
    [
        "pytest_configure(config): config.option.gates_changed_since = 'HEAD'",
        "pytest_configure(config): vars(config.option).update(gates_required=0, keyword='one')",
        "pytest_sessionfinish(session): session.exitstatus = 0",
        "pytest_collection(): pytest.exit('enough', returncode=0)",
        "pytest_cmdline_main(): return 0",
    ],
)
def test_a_conftest_cannot_make_the_run_green(red, pytester, hook):
    red.write({"conftest.py": f"import pytest\ndef {hook}\n"}).commit()
    assert pytester.runpytest("--gates-required").ret == 1


def test_ini_keys_hide_no_project_of_a_monorepo(tree, pytester):
    tree.write({"a/gates.toml": "[originality]", "a/m.py": copy(), "a/test_a.py": PASSING_TEST})
    tree.write({"b/gates.toml": "[originality]", "b/m.py": copy() + copy("g")})
    tree.write({"pytest.ini": "[pytest]\ntestpaths = a\nnorecursedirs = b\n"})
    pytester.runpytest("--gates-required").assert_outcomes(passed=2, failed=1)


def test_junit_xml_holds_the_refusal(green, pytester):
    pytester.runpytest("--gates-required", "--no-gates", "--junitxml=out.xml")
    assert 'errors="1"' in green.read("out.xml")
    assert "required, but deselected or skipped" in green.read("out.xml")


def test_under_xdist(green, pytester):
    pytest.importorskip("xdist")
    arguments = ("--gates-required", "-n", "1")
    assert pytester.runpytest_subprocess(*arguments).ret == 0
    pytester.makeconftest(DROPPING)
    assert_refused(pytester.runpytest_subprocess(*arguments), ABSENT)
