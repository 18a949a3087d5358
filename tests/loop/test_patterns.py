import pytest

from pytest_gates.loop import PERSONA_FOR_PATTERN, ExecutionHistory, detect_stagnation


@pytest.mark.parametrize(
    ("outputs", "drifts", "pattern", "persona"),
    [
        ("baaa", [0.5] * 4, "spinning", "hacker"),
        ("abab", [0.5] * 4, "oscillation", "architect"),
        ("aa", [0.9, 0.5, 0.509, 0.501], "no_drift", "researcher"),
        ("aaab", [0.5, 0.491, 0.491, 0.482], "no_drift", "researcher"),
        ("", [0.5, 0.5, 0.491, 0.482], "diminishing_returns", "simplifier"),
        ("aba", [0.31, 0.3, 0.3], None, None),
        ("abac", [0.58, 0.57, 0.562, 0.554], None, None),
        ("", [0.5, 0.501, 0.492, 0.483], None, None),
        ("", [0.1, 0.3, 0.3, 0.7], "no_drift", "researcher"),
        ("", [0.4, 0, 0, 0, 0], None, None),
        ("", [0.5, 0.5], None, None),
    ],
)
def test_the_first_pattern_at_the_end_of_a_history(outputs, drifts, pattern, persona):
    found = detect_stagnation(ExecutionHistory(output_hashes=list(outputs), drift_scores=drifts))
    assert found == pattern
    assert PERSONA_FOR_PATTERN.get(found) == persona


@pytest.mark.parametrize(("outputs", "pattern"), [("ababab", "oscillation"), ("cbabab", None)])
def test_an_oscillation_needs_as_many_cycles_as_are_set(outputs, pattern):
    assert detect_stagnation(ExecutionHistory(output_hashes=list(outputs)), cycles=3) == pattern
