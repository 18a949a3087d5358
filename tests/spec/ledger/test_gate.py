import pytest
from spec_samples import complete, under_one_key

from pytest_gates.spec import Provenance


def test_each_required_section_needs_a_decision():
    assert complete().check()
    ledger = under_one_key(("[from-code] it is so", "repo_fact"))
    with pytest.raises(AssertionError, match="required sections goal, actors"):
        ledger.assert_complete()
    ledger.add("goal", "k", "x", source="inference")
    assert ledger.check(sections=["Goal"])


@pytest.mark.parametrize(("section", "passes"), [("inputs", False), ("extra", True)])
def test_an_open_key_fails_a_required_section(section, passes):
    ledger = complete()
    ledger.add(section, "other", "which?", source="blocker")
    assert (ledger.check().passed, len(ledger.check().remarks)) == (passes, 1)


@pytest.mark.parametrize("provenance", Provenance)
@pytest.mark.parametrize(
    "value", ["Which one?", "Is it CSV? Maybe", "A User friendly UI", "Works seamlessly"]
)
def test_only_guesses_must_be_clear(value, provenance):
    ledger = complete()
    ledger.add("outputs", "other", value, source="inference", provenance=provenance)
    assert ledger.check().passed == (provenance not in ("model_inferred", "timeout_default"))


@pytest.mark.parametrize("provenance", Provenance)
@pytest.mark.parametrize(
    "value",
    ["", " \u200b", "TBD", "Unknown.", "not sure yet", "CSV or [NEEDS CLARIFICATION: what]"],
)
def test_a_blank_or_a_marker_decides_nothing_whoever_gave_it(value, provenance):
    ledger = complete()
    ledger.add("outputs", "other", value, source="user_goal", provenance=provenance)
    assert not ledger.check()
    ledger.settle("outputs", "other", "CSV")
    assert ledger.check()


def test_the_command_refuses_a_blank_and_a_stored_one_opens_and_fails(tree):
    stored = "entries:\n- {section: goal, key: main, value: '', source: user_goal}\n"
    tree.write({"ledger.yaml": stored})
    assert tree.gates("ledger", "add", "goal", "main", " ", "--source=user_goal").code == 2
    assert tree.read("ledger.yaml") == stored
    assert "ledger.yaml:2: fail: goal/main is blank" in tree.gates("spec", "ledger.yaml").out


@pytest.mark.parametrize(
    ("section", "value", "passes"),
    [
        ("inputs", "Use the production database", False),
        ("inputs", "PAYMENTS go by card", False),
        ("non_goals", "No payment handling", True),
        ("inputs", "A reproduction of illegal moves", True),
        ("inputs", "GET /tasks?done=1 with `easy` and easy_install, uneasy", True),
    ],
)
def test_assumptions(section, value, passes):
    ledger = complete()
    ledger.add(section, "other", value, source="assumption")
    assert ledger.check().passed == passes
