import pytest

from pytest_gates.core.git.blame import RecentPast

from helpers import CONFIG, copy


@pytest.fixture
def project(tree):
    return tree.write({"pyproject.toml": CONFIG, "src/a.py": copy()}).commit()


@pytest.mark.parametrize("is_committed", [False, True])
@pytest.mark.parametrize("path", ["src/a.py", "src/z.py"])
def test_a_failure_points_at_the_new_copy(project, path, is_committed):
    project.write({path: (copy() if path == "src/a.py" else "") + copy("pasted")})
    if is_committed:
        project.commit()
    first, second = project.gates("check").out.splitlines()[1:3]
    assert first.endswith("pasted  (new)")
    assert second.endswith("total  (older)")


def test_the_advice_names_the_original_and_not_an_accepted_copy_of_it(project):
    project.write({"src/_accepted.py": copy("accepted")})
    assert project.gates("allow", "accepted", "total", "--reason", "Tax rules differ.").code == 0
    project.commit().write({"src/z.py": copy("pasted")})
    assert "reuse total (src/a.py" in project.gates("check").out


def test_pytest_reports_only_what_changed(project, pytester):
    project.write({"src/z.py": copy("pasted")}).commit()
    pytester.runpytest("--gates-changed-since", "HEAD").assert_outcomes(passed=1)
    pytester.runpytest("--gates-changed-since", "HEAD~1").assert_outcomes(failed=1)


def test_a_second_run_blames_only_what_has_changed(project, monkeypatch):
    project.write({"src/z.py": copy("pasted")}).commit()
    first = project.gates("check").out
    blamed, real = [], RecentPast.line_ages
    monkeypatch.setattr(
        RecentPast, "line_ages", lambda past, path: blamed.append(path) or real(past, path)
    )
    assert (project.gates("check").out, blamed) == (first, [])

    project.write({"src/a.py": copy() + "LIMIT = 3\n"}).gates("check")
    assert blamed == ["src/a.py"]
    project.commit().gates("check")
    assert sorted(blamed[1:]) == ["src/a.py", "src/z.py"]
