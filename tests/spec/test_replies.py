import json

import pytest
from spec_samples import GOOD, SPEC

from pytest_gates.spec import score_spec


@pytest.mark.parametrize(
    "reply",
    [
        f"Sure! Here {{it}} is:\n```json\n{GOOD}\n```\nAnything else?",
        '<think>{"goal": 0, "constraint": 0, "success": 0}</think>' + GOOD,
        '{"goal": 0, "constraint": 0, "success": 0} No, wait: ' + GOOD,
        'Example: {"goal": 1, "constraint": 1, "success": 1}\n'
        "Mine:\ngoal: 0.9\nconstraint: 0.8\nsuccess: 0.7",
        "{'Goal': '90%', constraints: 8/10, 'success_criteria': {'score': .7, 'why': 'a } b'},}",
        '{"scores": '
        + GOOD
        + ', "reasons": {"goal": "0 doubts", "constraint": "b", "success": "c"}}',
        '{"goal_clarity_score": 0.9, "constraint_clarity_score": 0.8, '
        '"success_criteria_clarity_score": 0.7}',
        '[{"dimension": "goal", "score": 0.9}, {"name": "constraint", "score": 0.8},'
        '{"name": "success", "score": 0.7}]',
        "1. **Goal:** 0.9 - clear\n2. **Constraint clarity**: 0,8\n| success | 0.7 | fine |",
        "```yaml\ngoal: {score: 0.9}\nconstraint: {score: 0.8}\nsuccess:\n  score: 0.7\n```",
        GOOD.replace('"', "“", 1).replace('goal"', "goal”"),
        json.loads(GOOD),
    ],
)
def test_untidy_replies(tree, reply):
    tree.write({"s.yaml": SPEC})
    assert score_spec("s.yaml", lambda prompt: reply, attempts=1) == json.loads(GOOD)
