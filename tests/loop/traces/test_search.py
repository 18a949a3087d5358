import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_gates.loop import check_trace

from helpers import tool_steps


def findings(trace, **keywords):
    (run,) = check_trace(trace, **keywords).data["runs"]
    return [(finding["pattern"], finding["step"]) for finding in run["findings"]]


@settings(max_examples=300)
@given(st.text("ab", min_size=1, max_size=14) | st.text("abcdefg", min_size=1, max_size=30))
def test_loops_in_a_recorded_run_follow_the_definition(tools):
    expected = []
    for pattern, holds in (("spinning", ends_in_a_spin), ("oscillation", ends_in_a_cycle)):
        ends = [end for end in range(1, len(tools) + 1) if holds(tools[:end])]
        if ends:
            expected.append((pattern, ends[0]))
    found = findings(tool_steps(tools))
    if expected:
        assert found == sorted(expected, key=lambda finding: finding[1])
    else:  # Then only a stall is left, in which six more steps are old than new.
        assert not found or len(tools) - len(set(tools)) >= 6


def ends_in_a_spin(tools):
    return tools[-10:].count(tools[-1]) >= 3


def ends_in_a_cycle(tools):
    turns = [tools[-length:] for length in range(2, 6)]
    return any(tools.endswith(turn * 2) and len(set(turn)) > 1 for turn in turns)


@pytest.mark.parametrize(
    ("tools", "found"),
    [
        ("aa1234567a", [("spinning", 10)]),
        ("aa12345678a", []),
        ("abcde" * 2, [("oscillation", 10)]),
        ("abcdef" * 2, [("spinning", 12)]),
    ],
)
def test_the_edges_of_the_windows(tools, found):
    assert findings(tool_steps(tools)) == found


def test_polling_is_no_loop_until_its_results_are_normalised():
    polls = [{"tool": "poll", "result": f"waiting, {minute} ahead"} for minute in range(3)]
    assert findings(polls) == []
    assert findings(polls, normalise=lambda text: text[:7]) == [("spinning", 3)]
    assert findings(polls, ignore_patterns=r"\d") == [("spinning", 3)]


def test_an_ignored_tool_makes_no_loop():
    assert findings(tool_steps("aaab"), ignore_tools={"a"}) == []


def test_colour_codes_and_spaces_hide_no_loop_and_ignoring_every_step_is_no_pass():
    steps = [
        {"tool": "test", "result": result}
        for result in ("1 failed", " 1\u00a0failed\n", "\x1b[31m1 failed\x1b[0m")
    ]
    assert not check_trace(steps)
    with pytest.raises(ValueError, match="nothing was checked"):
        check_trace(steps, ignore_tools="test")
