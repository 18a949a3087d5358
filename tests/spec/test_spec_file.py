import pytest
from spec_samples import SPEC, gate

from pytest_gates.spec import load_spec


def test_prose_is_read_as_it_was_meant(tree):
    gate(
        tree,
        SPEC.replace("Tasks can be created", "Icons show: done, failed").replace(
            "No network", "no #2"
        ),
    )
    spec = load_spec("s.yaml")
    assert (spec.constraints, spec.criteria[0].description) == (
        ("no #2",),
        "Icons show: done, failed",
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("List the tasks", "[a, b]", "s.yaml:1: error: goal must be text"),
        ("{name: title, type: string}", "{name: a, type: b}\n    - {name: a, type: b}", "repeated"),
        ("ambiguity_score: 0.2", "clarity: 0.9", "s.yaml:12: error: clarity must map"),
        ("ambiguity_score: 0.2", "clarity: {gaol: 1}", "did you mean 'goal'?"),
        ("ambiguity_score: 0.2", "clarity: {goal: 1, goal_score: 1}", "repeats goal"),
    ],
)
def test_a_malformed_part_is_named(tree, old, new, message):
    outcome = gate(tree, SPEC.replace(old, new))
    assert (outcome.code, message in outcome.out) == (2, True)
