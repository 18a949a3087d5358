import json

import pytest
import yaml
from spec_samples import KEY, SPEC, gate

from pytest_gates.spec import Ledger, check_spec


def test_a_spec_on_the_limit_passes_and_nothing_in_it_is_run(tree):
    assert gate(tree, SPEC).code == 0
    assert not (tree.root / "ran").exists()
    assert not check_spec("s.yaml", max=0.19)


@pytest.mark.parametrize(
    ("old", "new", "code", "message"),
    [
        ("0.2", "0.2001", 1, "s.yaml:12: fail: ambiguity 0.2001 is over the limit of 0.20"),
        ("ambiguity_score: 0.2", "seed_id: 1", 1, "has no ambiguity score"),
        ("List the tasks", '" "', 1, "s.yaml:1: fail: has no goal"),
        ("acceptance_criteria", "criteria", 1, "has no acceptance criteria"),
        (
            "No network",
            f"No network  # {KEY}",
            1,
            "s.yaml:3: fail: holds what looks like an API key",
        ),
        ("No network", f'"\\x73{KEY[1:]}"', 1, "s.yaml:3: fail: holds what looks like an API key"),
        (
            "goal:",
            "db: {password: swordfish}\ngoal:",
            1,
            "s.yaml:1: fail: holds what looks like a password",
        ),
        (
            "0.2",
            "0\n  clarity: {goal: 1, constraint: 1, success: 0.55}",
            1,
            "success is under its floor",
        ),
        (
            "0.2",
            "1\n  clarity: {Goal: 83%, constraints: '0,75', success_criteria: 0.81}",
            0,
            "0.20 (metadata.clarity)",
        ),
        (
            "0.2",
            "0\n  clarity: {goal: 1, constraint: 1, success: 1}\n"
            "brownfield_context: {project_type: Brownfield}",
            2,
            "s.yaml:13: error: clarity lacks context",
        ),
        ("0.2", ".nan", 2, "s.yaml:12: error: ambiguity_score is '.nan'"),
        ("0.2", KEY, 2, "ambiguity_score is '[masked]'"),
        (
            "description: It",
            "descripton: It",
            2,
            "s.yaml:6: error: a criterion needs 'description'",
        ),
        ("Tasks can be created", "descripton: typo", 2, "s.yaml:5: error: a criterion needs"),
        ("List the tasks", "false", 1, "has no goal"),
        ("type: string", "kind: string", 2, "s.yaml:10: error: a field needs"),
        (
            "0.2",
            "0.2\n  ledger: gone.yaml",
            2,
            "s.yaml:13: error: its ledger gone.yaml does not exist",
        ),
        (SPEC, "- a list", 2, "a spec must be a mapping"),
        (
            SPEC,
            "a: &a [x, x]\n"
            + "".join(f"{'a' * n}a: &{'a' * n}a [*{'a' * n}, *{'a' * n}]\n" for n in range(1, 40)),
            2,
            "expand past the limit of 10 MB",
        ),
    ],
    ids=lambda value: str(value)[:20],
)
def test_verdicts(tree, old, new, code, message):
    outcome = gate(tree, SPEC.replace(old, new))
    assert outcome.code == code, outcome.text
    assert message in outcome.out
    assert KEY not in outcome.text


@pytest.mark.parametrize("flags", [[], ["-n2"]], ids=["plain", "xdist"])
def test_each_file_is_an_item_and_an_empty_pattern_fails(tree, pytester, flags):
    if flags:
        pytest.importorskip("xdist")
    config = '[tool.gates.spec]\nfiles = ["specs/*", "none/*.yaml"]\nsections = ["goal"]\n'
    tree.write(
        {
            "pyproject.toml": config,
            "specs/a é.json": json.dumps(yaml.safe_load(SPEC)),
            "specs/notes.md": "",
            "specs/b.yaml": SPEC + "  ledger: ../l.yaml\n",
        }
    )
    ledger = Ledger()
    ledger.add("goal", "main", "Which tasks?", source="inference")
    ledger.save("l.yaml")
    result = pytester.runpytest("-m", "gate", "-rA", *flags)
    result.assert_outcomes(passed=1, failed=2)
    result.stdout.fnmatch_lines_random(
        [
            "PASSED specs/a é.json::spec",
            "l.yaml:4: fail: goal/main is model_inferred, and asks a question",
            "*'none/*.yaml' matches no*",
        ]
    )
    pytester.runpytest("specs/b.yaml::spec").assert_outcomes(failed=1)
    assert tree.gates("check", "spec").code == 2
    tree.edit("pyproject.toml", ', "none/*.yaml"', "").gates(
        "ledger", "settle", "--ledger=l.yaml", "goal", "main", "Open ones"
    )
    assert tree.gates("check").code == tree.gates("spec").code == 0


def test_a_spec_that_is_not_ready_says_what_to_clarify_first(tree):
    gate(tree, SPEC + "  clarity: {goal: 1, constraint: 0.9, success: 0.55}")
    [remark] = check_spec("s.yaml").remarks
    assert remark.message == (
        "is not ready: ambiguity 0.165 is within the limit of 0.20, and success is under its floor"
    )
    assert remark.detail == (
        "dimension   clarity  floor  weight",
        "goal        1.00     0.75   0.40",
        "constraint  0.90     0.65   0.30",
        "success     0.55     0.70   0.30    under its floor",
    )
    assert remark.advice == (
        "Clarify success first. What can be run or observed to tell that the work is done?",
    )
