import pytest
from spec_samples import GOOD, SPEC, gate


@pytest.fixture
def scored(tree):
    scorer = f"def ask(prompt):\n    print('calling')\n    return '{GOOD}'\n"
    tree.write(
        {
            "gates.toml": "[spec]\nfiles = 's.yaml'\nscorer = 'model.py:ask'\n",
            "model.py": scorer,
        }
    )
    assert gate(tree, SPEC).code == 1
    assert tree.gates("spec", "score", "--format=json").json["specs"][0]["ambiguity"] == 0.19
    return tree.write({"model.py": "raise SystemExit('CI has no key')"})


def test_a_pin_outranks_the_metadata_and_survives_resaving(scored):
    resaved = (
        "# A note.\n" + SPEC.replace("0.2", "0.9").replace("goal", "Goal").replace("\n", " \r\n")
    ).encode("utf-16")
    assert gate(scored, resaved).out == "s.yaml: passed: ambiguity 0.19 (pinned); 2 criteria\n"


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("s.yaml", "No network", "Any network", "was edited after it was scored"),
        (
            "s.yaml",
            "metadata",
            "exit_conditions: [x]\nmetadata",
            "was edited after it was scored",
        ),
        (
            "s.yaml.score",
            '"prompt_revision": 2',
            '"prompt_revision": 0',
            "revision 0 of the prompt",
        ),
        ("s.yaml.score", "0.7", "0.69", "success is under its floor"),
        ("s.yaml.score", "0.7", "7", "s.yaml.score:18: error: score is 7"),
    ],
)
def test_an_edit_fails(scored, name, old, new, message):
    outcome = scored.edit(name, old, new).gates("spec")
    assert outcome.code == (2 if "error:" in message else 1), outcome.text
    assert message in outcome.out
