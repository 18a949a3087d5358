import pytest

from pytest_gates.code.originality import gate as originality_gate
from pytest_gates.code.scan import scanner

from helpers import BY_SCORE, CONFIG, PASSING_TEST, calls, copy

GATE = "pyproject.toml::originality"
TESTPATHS = '[tool.pytest.ini_options]\ntestpaths = ["tests", "more"]\n'


@pytest.fixture
def red(tree):
    sources = {"src/a.py": copy(), "src/b.py": copy("pasted", "row")}
    tests = {"tests/test_one.py": PASSING_TEST, "more/test_two.py": PASSING_TEST}
    return tree.write({"pyproject.toml": CONFIG} | sources | tests)


def test_the_failure_says_where_how_much_and_what_to_do(red, pytester):
    result = pytester.runpytest("-m", "not slow", "--strict-markers", "--junitxml=out.xml")
    result.assert_outcomes(passed=2, failed=1)
    result.stdout.fnmatch_lines(
        [
            "gates: originality",
            "src/a.py:2: fail: 2 similar functions, score 1.00 (limit 0.90)*",
            "*src/b.py:2  pasted  (new)",
            "Share the code: reuse pasted (src/b.py:2).*",
            f"FAILED {GATE}*",
        ]
    )
    assert 'name="originality"' in red.read("out.xml")


@pytest.mark.parametrize(
    ("testpaths", "arguments", "gates", "tests"),
    [
        ("", [], 1, 2),
        ("", ["."], 1, 2),
        ("", ["tests"], 1, 1),
        ("", ["tests/test_one.py"], 0, 1),
        ("", ["tests", "more/test_two.py::test_one"], 0, 2),
        ("", ["tests/test_one.py", "more/test_two.py"], 1, 2),
        (TESTPATHS, ["tests", "more/test_two.py"], 1, 2),
        (TESTPATHS, [], 1, 2),
        (TESTPATHS, ["."], 1, 2),
        (TESTPATHS, ["tests", "more/"], 1, 2),
        (TESTPATHS, ["tests"], 0, 1),
        (TESTPATHS, ["tests/test_one.py", "--gates"], 1, 1),
        (TESTPATHS, ["--no-gates"], 0, 2),
        (TESTPATHS, [GATE], 1, 0),
        (TESTPATHS, [GATE, "--gates"], 1, 0),
        (TESTPATHS, [GATE, "tests", "more"], 1, 2),
        (TESTPATHS, [GATE, "tests/test_one.py"], 1, 1),
        (TESTPATHS, ["-m", "gate"], 1, 0),
        (TESTPATHS, ["-m", "not gate"], 0, 2),
        (TESTPATHS, ["-k", "originality"], 1, 0),
        (TESTPATHS, ["--deselect", GATE], 0, 2),
        (TESTPATHS, ["-p", "no:cacheprovider"], 1, 2),
        (TESTPATHS, ["--rootdir", "tests"], 1, 2),
    ],
)
def test_which_runs_hold_the_gate(red, pytester, testpaths, arguments, gates, tests):
    red.write({"pyproject.toml": CONFIG + testpaths})
    pytester.runpytest(*arguments).assert_outcomes(failed=gates, passed=tests)


@pytest.mark.parametrize(
    ("config", "arguments", "line"),
    [
        (CONFIG, ["tests/test_one.py"], "gates: none ran, as this is not a whole run*"),
        (CONFIG, ["-m", "unit"], "gates: none ran, as all were deselected*"),
        (CONFIG, ["-m", "gates"], "gates: none ran, * (their marker is `gate`)"),
        (CONFIG, ["--no-gates"], "gates: off (--no-gates)"),
        ("[tool.gates]", [], "gates: none ran, as the config has no table*"),
    ],
)
def test_the_last_lines_say_why_no_gate_ran(red, pytester, config, arguments, line):
    red.write({"pyproject.toml": config})
    result = pytester.runpytest("-q", "-rA", *arguments)
    pytest.LineMatcher(result.outlines[-2:]).fnmatch_lines([line])


def test_the_last_lines_name_a_gate_that_was_left_out(red, pytester):
    red.write({"pyproject.toml": CONFIG + "[tool.gates.complexity]\n"})
    assert (
        pytester.runpytest("-q", "--deselect", GATE).outlines[-2] == f"gates: did not run: {GATE}"
    )
    pytester.runpytest("-q").stdout.no_fnmatch_line("gates: *")


def test_absent_gates_and_marker_filters_under_xdist(red, pytester):
    pytest.importorskip("xdist")
    red.write({"pytest.ini": "[pytest]\naddopts = -m unit"})
    pytester.runpytest_subprocess("-q", "-n", "1").assert_outcomes(failed=1)
    result = pytester.runpytest_subprocess("-q", "-n", "1", "-m", "not gate")
    assert result.outlines[-2].startswith("gates: none ran")


@pytest.mark.parametrize(
    ("addopts", "arguments", "gates"),
    [
        ("-m unit", [], 1),
        ("-m 'unit and not slow'", [], 1),
        ("-m 'not gate'", [], 0),
        ("-m unit", ["-qmunit"], 0),
        ("-m unit", ["-k", "test_one"], 0),
        ("tests/test_one.py", [], 1),
    ],
)
def test_addopts_drops_the_gates_only_by_name(red, pytester, addopts, arguments, gates):
    red.write({"pytest.ini": f"[pytest]\nmarkers = unit\naddopts = {addopts}"})
    assert pytester.runpytest(*arguments).parseoutcomes().get("failed", 0) == gates


def test_a_testpath_without_tests_need_not_be_named(red, pytester):
    red.write({"pytest.ini": "[pytest]\ntestpaths = tests src"})
    pytester.runpytest("tests").assert_outcomes(passed=1, failed=1)


@pytest.mark.parametrize("arguments", [[], ["."], ["apps"], ["--gates-required"]])
def test_the_top_of_a_monorepo_runs_the_gates_below(tree, pytester, arguments):
    tree.write({"apps/a/pyproject.toml": CONFIG, "apps/a/m.py": copy() + copy("g")})
    tree.write({"tests/sample/gates.toml": "[originality]", "tests/test_one.py": PASSING_TEST})
    result = pytester.runpytest(*arguments)
    assert result.parseoutcomes()["failed"] == 1
    result.stdout.fnmatch_lines(["apps/a/m.py:*: fail: *"])
    pytester.runpytest("tests").assert_outcomes(passed=1)


@pytest.mark.parametrize("arguments", [[], ["tests"]])
def test_last_failed_reruns_the_gate_alone(red, pytester, arguments):
    red.write({"tests/pytest.ini": ""})
    pytester.runpytest(*arguments)
    pytester.runpytest("--lf", *arguments).assert_outcomes(failed=1)


def test_a_run_from_another_folder_finds_the_project(red, pytester, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    pytester.runpytest(red.root).assert_outcomes(failed=1, passed=2)


def test_each_named_project_of_a_monorepo_has_its_gates(tree, pytester):
    tree.write(
        {
            "a/pyproject.toml": CONFIG,
            "a/m.py": copy() + copy("g"),
            "b/gates.toml": "[originality]",
            "b/m.py": "",
        }
    )
    pytester.runpytest("b", "a").assert_outcomes(passed=1, failed=1)


def test_without_config_the_flag_runs_originality_on_defaults(red, pytester):
    (red.root / "pyproject.toml").unlink()
    pytester.runpytest().assert_outcomes(passed=2)
    pytester.runpytest("--gates").assert_outcomes(passed=2, failed=1)
    pytester.runpytest("--gates", "--lf").assert_outcomes(failed=1)


def test_without_config_nothing_heavy_is_loaded(pytester):
    pytester.makepyfile("""
        import sys

        def test_modules():
            heavy = ("yaml", "radon", "jinja2", "pytest_gates.code", "pytest_gates.tools")
            assert not [name for name in sys.modules if name.startswith(heavy)]
    """)
    result = pytester.runpytest_subprocess()
    result.assert_outcomes(passed=1)
    result.stdout.no_fnmatch_line("gates:*")


@pytest.mark.parametrize("workers", [[], ["-n", "2"]])
def test_what_went_unchecked_is_summarised_and_never_fails(red, pytester, workers):
    if workers:
        pytest.importorskip("xdist")
    override = '[[tool.gates.overrides]]\npaths = ["nowhere"]\noriginality.level = "warn"\n'
    red.write({"pyproject.toml": BY_SCORE.replace("[", "[tool.gates.") + override})
    red.write({"src/b.py": calls("f", 17) + calls("g", 17, ["x", "y", "z"])})
    result = pytester.runpytest_subprocess("-W", "error", *workers)
    result.assert_outcomes(passed=3)
    result.stdout.fnmatch_lines(["*gate warnings*", "pyproject.toml:*: warn: *matches no file*"])
    result.stdout.no_fnmatch_line("src/b.py*")


def test_worker_processes_run_under_pytest(red, pytester, monkeypatch):
    monkeypatch.setattr(scanner, "BYTES_PER_JOB", 10)
    pytester.runpytest("-W", "error").assert_outcomes(passed=2, failed=1)


def test_the_users_fixtures_and_hooks_are_not_disturbed(red, pytester):
    pytester.makeconftest("""
        import pytest

        @pytest.fixture(autouse=True)
        def database():
            raise RuntimeError("no database")

        def pytest_runtest_setup(item):
            item.fixturenames, item.funcargs, item.module.__name__, item.function.__doc__, item.cls
    """)
    red.write({"src/b.py": ""})
    pytester.runpytest("-m", "gate").assert_outcomes(passed=1)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"pyproject.toml": CONFIG + "fial = 1"}, "pyproject.toml:2: error: unknown key 'fial'*"),
        ({"allowlist.yaml": "a: ["}, "allowlist.yaml:*: error: is not valid YAML*"),
        ({"src/b.py": "def"}, "src/b.py:1: error: syntax error*"),
    ],
)
def test_what_cannot_be_checked_is_a_failed_test(red, pytester, files, message):
    red.write(files)
    result = pytester.runpytest()
    result.assert_outcomes(passed=2, failed=1)
    result.stdout.fnmatch_lines([message])


def test_a_crash_is_a_failed_test(red, pytester, monkeypatch):
    monkeypatch.setattr(originality_gate, "find_copies", lambda *_, **__: 1 / 0)
    result = pytester.runpytest()
    result.assert_outcomes(passed=2, failed=1)
    result.stdout.fnmatch_lines(["*the gate crashed: ZeroDivisionError*"])


def test_the_fixture_takes_its_own_threshold(tree, pytester):
    tree.write({"gates.toml": BY_SCORE, "src/a.py": calls("f", 9) + calls("g", 9, ["x"])})
    pytester.makepyfile("""
        def test_loose(originality):
            originality.assert_original("src", fail=0.95)

        def test_default(originality):
            originality.assert_original("src")

        def test_typo(originality):
            originality.assert_original("scr")
    """)
    result = pytester.runpytest()
    result.assert_outcomes(passed=1, failed=3)
    result.stdout.fnmatch_lines(["*src/a.py:1: fail: *score 0.90*", "*scr: error: no such file*"])
