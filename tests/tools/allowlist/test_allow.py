import pytest
import yaml

from helpers import BOTH_GATES, CONFIG, branchy, calls, copy, filled_in

REASON = ("--reason", "Mirrors the protocol.")
UNALIKE = {"src/a.py": branchy("one", 12, "left"), "src/b.py": branchy("two", 13, "right")}
COPIES = {"src/c.py": copy("first"), "src/d.py": copy("second")}


@pytest.fixture
def project(tree):
    return tree.write({"pyproject.toml": BOTH_GATES})


def entries(tree, section):
    return yaml.safe_load(tree.read("allowlist.yaml")).get(section) or []


def limits(tree):
    return [pin["limit"] for pin in entries(tree, "complexity")]


def run_printed_commands(tree):
    lines = tree.gates("check").out.splitlines()
    commands = [filled_in(line) for line in lines if line.startswith("  gates allow")]
    assert commands
    return {tree.gates(*command).code for command in commands}


def test_all_accepts_every_gate_and_clears_stale_entries(project):
    project.write({"pyproject.toml": '[tool.gates]\nstale = "fail"\n' + BOTH_GATES})
    project.write({"src/old.py": branchy("old", 30, "gone")}).gates("allow", "old", *REASON)
    project.write(UNALIKE | COPIES | {"src/old.py": ""})
    assert "gates allow --all" in project.gates("check").out.splitlines()[-1]
    assert project.gates("allow", "--all", *REASON).code == 0
    assert (project.gates("check").code, limits(project)) == (0, [12, 13])
    assert "nothing to accept" in project.gates("allow", "--all", *REASON).out


def test_all_keeps_to_its_paths(project):
    project.write(UNALIKE | COPIES).gates("allow", "--all", "src/a.py", "src/d.py", *REASON)
    assert (limits(project), len(entries(project, "originality"))) == ([12], 1)


def test_all_leaves_a_gate_that_is_off(tree):
    tree.write(UNALIKE | COPIES | {"pyproject.toml": CONFIG}).gates("allow", "--all", *REASON)
    assert (limits(tree), tree.gates("check").code) == ([], 0)


@pytest.mark.parametrize(
    "words", [[], ["--all", "--group"], ["--all", "src/a.py::one"], ["--all", "nowhere"]]
)
def test_a_request_that_means_nothing_is_refused(project, words):
    assert project.write(UNALIKE).gates("allow", *words, *REASON).code == 2


def test_two_complex_functions_that_are_not_alike_get_two_pins(project):
    for _ in range(2):
        project.write(UNALIKE).gates("allow", "one", "two", *REASON)
        assert (limits(project), entries(project, "originality")) == ([12, 13], [])


def test_one_function_gets_a_pin_in_each_gate_that_it_fails(tree):
    config = BOTH_GATES + "[tool.gates.cognitive]\n"
    tree.write({"pyproject.toml": config, "src/a.py": branchy("route", 40)})
    assert (run_printed_commands(tree), tree.gates("check").code) == ({0}, 0)
    assert (limits(tree), len(entries(tree, "cognitive"))) == ([40], 1)


def test_complex_copies_get_only_the_entry_that_was_printed(project):
    project.write({"src/a.py": branchy("one", 12) + branchy("two", 12)})
    for _ in range(2):
        project.gates("allow", "one", "two", *REASON)
        assert (limits(project), len(entries(project, "originality"))) == ([], 1)


def test_copies_and_a_complex_function_in_one_command(project):
    project.write(UNALIKE | COPIES).gates("allow", "first", "one", "second", *REASON)
    [group] = entries(project, "originality")
    assert (limits(project), len(group["functions"])) == ([12], 2)


def test_a_pair_below_the_line_can_be_listed(project):
    project.write({"src/a.py": calls("one", 9, "ab") + calls("two", 9, "cd")})
    project.gates("allow", "one", "two", *REASON)
    assert len(entries(project, "originality")) == 1


@pytest.mark.parametrize("expires", [(), ("--expires", "2999-01-01")])
def test_a_raise_after_a_move_leaves_nothing_stale(project, expires):
    project.write({"src/a.py": branchy("route", 12)}).gates("allow", "route", *REASON)
    project.write({"src/a.py": "", "src/b.py": branchy("route", 13)})
    project.gates("allow", "route", "--reason", "One more case.", *expires)
    assert project.gates("check").code == 0
    assert sorted(limits(project)) == ([12, 13] if expires else [13])


def test_a_raise_leaves_one_pin_with_both_reasons_and_shows_in_the_log(project):
    project.write({"src/a.py": branchy("route", 12)}).gates("allow", "route", *REASON)
    project.commit().write({"src/a.py": branchy("route", 13)})
    project.gates("allow", "route", "--reason", "One more case.")
    [pin] = entries(project, "complexity")
    assert pin["reason"] == "Mirrors the protocol. | One more case."
    assert "limit was 12" in project.gates("log", "--since", "HEAD").out


def test_printed_commands_clear_a_large_group_that_also_shares_a_block(tree):
    body = "".join(f"        step{n}(x.a{n}, x.b{n})\n" for n in range(12))
    block = f"    if x.ready:\n{body}"
    many = "".join(f"def f{n}(x):\n{block}\n" for n in range(14))
    other = calls("other", 40).replace("()", "(x)").rstrip() + f"\n{block}"
    tree.write({"pyproject.toml": CONFIG + 'blocks = "fail"\nedited = "fail"\n'})
    tree.write({"src/a.py": many, "src/b.py": other})
    assert (run_printed_commands(tree), tree.gates("check").code) == ({0}, 0)


def test_a_function_with_no_finding_is_refused(project):
    refused = project.write({"src/plain.py": branchy("plain", 2)}).gates("allow", "plain", *REASON)
    assert refused.code == 2
    assert "within the limit" in refused.err


def test_one_copy_named_alone_is_told_of_its_group(project):
    refused = project.write(COPIES).gates("allow", "second", *REASON)
    assert refused.code == 2
    assert "shares code with src/c.py::first. To accept that, add --group." in refused.err
    assert project.gates("allow", "second", "--group", *REASON).code == 0
    assert project.gates("check").code == 0
