import json

import pytest
from spec_samples import GOOD, KEY, SPEC

from pytest_gates.spec import GatesError, score_spec


@pytest.mark.parametrize(
    "reply",
    [
        "",
        None,
        "{" * 50_000,
        GOOD[:-8],
        GOOD.replace("0.9", "9"),
        GOOD.replace("0.9", "NaN"),
        GOOD.replace("0.9", "true"),
        OSError(KEY),
    ],
    ids=range(8),
)
def test_retries_are_bounded_and_nothing_is_guessed(tree, reply):
    def scorer(prompt):
        prompts.append(prompt)
        if isinstance(reply, Exception):
            raise reply
        return reply

    prompts = []
    tree.write({"s.yaml": SPEC.replace("No network", KEY)})
    with pytest.raises(GatesError, match="in 3 attempts") as error:
        score_spec("s.yaml", scorer)
    assert len(prompts) == 3
    assert KEY not in f"{prompts}{error.value}"
    assert not (tree.root / "s.yaml.score").exists()


def test_a_retry_says_what_was_wrong_and_an_echo_is_no_score(tree):
    async def scorer(prompt):
        reply = {
            "goal": {"score": 0.1, "reason": f"Which tasks? {KEY}"},
            "constraint": 1,
            "success": 1,
        }
        return json.dumps(reply) if "has no score for goal" in prompt else prompt

    tree.write({"s.yaml": SPEC + "  clarity: " + GOOD})
    assert score_spec("s.yaml", scorer)["goal"] == 0.1
    assert "goal: Which tasks? [masked]" in tree.gates("spec", "s.yaml").out
