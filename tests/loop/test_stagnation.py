import uuid

import pytest

from pytest_gates.loop import StagnationMonitor


def test_a_failure_shows_the_steps_short_and_masked(stagnation):
    step = {
        "tool": "login",
        "arguments": {"password": "hunter2"},
        "result": "x" * 80 + " sk-" + "a1" * 999,
    }
    with pytest.raises(
        AssertionError, match=r"(?s)step 3: login.*persona: hacker \(go round the obstacle\)"
    ) as failure:
        stagnation.assert_progressing([step] * 3)
    message = str(failure.value)
    assert "hunter2" not in message
    assert "sk-a1" not in message
    assert len(message) < 700


def test_the_fixture_watches_a_running_loop(stagnation):
    with pytest.raises(AssertionError, match="no step was recorded"):
        stagnation.assert_progressing()
    state = {}
    for number in range(3):
        state[number] = {number}
        stagnation.record(state, drift=0.5)
    with pytest.raises(AssertionError, match=r"(?s)no_drift.*step 3: drift 0.5.*researcher"):
        stagnation.assert_progressing()


@pytest.mark.parametrize(
    "message",
    [
        lambda n: {"type": "tool", "content": "not found", "tool_call_id": n, "id": n},
        lambda n: {"role": "assistant", "tool_calls": [{"id": n, "function": {"name": "f"}}]},
        lambda n: {"kind": "request", "parts": [{"part_kind": "tool-return", "timestamp": n}]},
        lambda n: {"tools": {"messages": [{"type": "ai", "content": "hm", "id": n}]}},
    ],
)
def test_the_ids_and_times_of_messages_hide_no_loop(message):
    stagnation = StagnationMonitor()
    assert [stagnation.record(message(n)) for n in range(3)] == [None, None, "spinning"]


@pytest.mark.parametrize(
    "output",
    [
        lambda n: {"id": n, "role": "user"},
        lambda n: {"role": "tool", "tool_call_id": "c", "content": [{"id": n}]},
        lambda n: {"type": "ai", "tool_calls": [{"name": "get", "args": {"id": n}}]},
    ],
)
def test_an_id_in_the_data_is_a_difference(output):
    stagnation = StagnationMonitor()
    assert [stagnation.record(output(n)) for n in range(3)] == [None] * 3
    assert stagnation.record(output(2)) is None


@pytest.mark.parametrize(
    ("outputs", "found"),
    [
        (["not found"] * 6 + ["I give up."], "step 3: spinning"),
        ([{"id": str(uuid.uuid4()), "text": "no", "elapsed": n} for n in range(3)], "spinning"),
        ([None, "", KeyError("model"), "Error: overloaded"], "every step gave None"),
        (["plan", "edit", "revert"] * 4, "step 6: oscillation"),
    ],
)
def test_a_loop_before_the_end_fails(stagnation, outputs, found):
    for output in outputs:
        stagnation.record(output)
    with pytest.raises(AssertionError, match=found):
        stagnation.assert_progressing()


def test_an_earlier_stall_of_drift_is_found(stagnation):
    for number, drift in enumerate([0.5, 0.5, 0.5, 0.1]):
        stagnation.record(number, drift=drift)
    with pytest.raises(AssertionError, match="step 3: no_drift"):
        stagnation.assert_progressing()
    stagnation.assert_progressing(drift_window=4)


def test_recorded_calls_are_judged_as_a_trace(stagnation):
    for number in range(3):
        call = {"id": number, "function": {"name": "pay", "arguments": "{}"}}
        stagnation.record({"role": "assistant", "content": f"try {number}", "tool_calls": [call]})
        stagnation.record({"role": "tool", "tool_call_id": number, "content": "Error: declined"})
    with pytest.raises(AssertionError, match="step 3: pay"):
        stagnation.assert_progressing()


def test_work_that_differs_in_one_number_is_progress(stagnation):
    for page in range(9):
        stagnation.record({"id": str(uuid.uuid4()), "text": f"Wrote page {page} of the long book"})
    stagnation.assert_progressing()


def test_a_state_that_holds_the_whole_conversation_is_no_repeat(stagnation):
    messages = []
    for number in range(4):
        call = {"id": number, "function": {"name": "read", "arguments": f'{{"page": {number}}}'}}
        messages.append({"role": "assistant", "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": number, "content": f"page {number}"})
        stagnation.record({"messages": messages})
    stagnation.assert_progressing()


def test_a_failure_that_was_never_read_fails_the_test_itself(pytester):
    pytester.makepyfile("""
        def test_spin(stagnation):
            for _ in range(3):
                stagnation.record("again")

        def test_flip(convergence):
            for text in "abab":
                convergence.record_value(text)

        def test_regression(convergence):
            convergence.record_value("a", {"builds": True})
            convergence.record_value("a")
            convergence.assert_converged()

        def test_mended(convergence, stagnation):
            for state in (True, False, True):
                convergence.record_value("a", {"builds": state})
    """)
    pytester.runpytest().assert_outcomes(failed=3, passed=1)


def test_a_long_run_of_different_outputs_is_progress(stagnation):
    for page in range(1_020):
        stagnation.record(f"page {page}")
    stagnation.assert_progressing()
