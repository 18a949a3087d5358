"""Shapes that real tools write, though seldom."""

import pytest

from pytest_gates.loop import StagnationMonitor, check_trace
from pytest_gates.loop.traces.reading import read_trace


def steps_of(trace):
    return [
        (run.agent, step.tool, step.arguments, step.result)
        for run in read_trace(trace)
        for step in run.steps
    ]


def test_the_older_chat_api_has_one_call_a_message_and_no_id():
    messages = [
        {"role": "assistant", "function_call": {"name": "find", "arguments": '{"q": 1}'}},
        {"role": "function", "name": "find", "content": "one"},
    ]
    assert steps_of(messages) == [(None, "find", {"q": 1}, "one")]


def test_a_spoken_simulation_has_ticks_in_place_of_messages():
    def tick(side, name, requestor):
        call = {"id": name, "name": name, "arguments": {}}
        result = {"id": name, "role": "tool", "content": "ok", "requestor": requestor}
        return {f"{side}_tool_calls": [call], f"{side}_tool_results": [result]}

    ticks = [{"user_transcript": "hi"}, tick("agent", "a", "assistant"), tick("user", "u", "user")]
    simulation = {"task_id": "1", "termination_reason": "user_stop", "ticks": ticks}
    assert steps_of(simulation) == [(None, "a", {}, "ok"), ("user", "u", {}, "ok")]


def test_spans_go_by_their_times_in_any_zone_and_a_summary_of_them_is_no_step():
    def span(tool, start):
        attributes = {"input.value": "in", "output.value": "out"}
        return {"name": f"execute_tool {tool}", "start_time": start, "attributes": attributes}

    spans = [
        span("late", "2025-01-01T10:00:00"),
        span("early", "2025-01-01T11:00:00+02:00"),
        span("(merged tools)", "2025-01-01T10:00:01Z"),
    ]
    assert [tool for _, tool, _, _ in steps_of(spans)] == ["early", "late"]


def test_a_gemini_session_can_be_rewound():
    def call(name):
        return {"id": name, "type": "gemini", "toolCalls": [{"name": name, "result": "ok"}]}

    header = {"sessionId": "s", "projectHash": "p"}
    records = [header, call("a"), call("b"), call("c"), {"$rewindTo": "b"}, call("d")]
    assert [tool for _, tool, _, _ in steps_of(records)] == ["a", "d"]


@pytest.mark.parametrize(("tool", "passed"), [("fetch", True), ("edit", False)])
def test_a_failure_that_ends_by_itself_was_a_wait_unless_it_is_of_an_edit(tool, passed):
    results = ["Error: connection refused"] * 4 + ["hello"]
    steps = [{"tool": tool, "arguments": {"url": "a"}, "result": result} for result in results]
    assert check_trace(steps).passed is passed


def test_a_monitor_finds_the_calls_in_the_parts_of_a_message():
    monitor = StagnationMonitor()
    for name in "abc":
        call = {"type": "tool_use", "id": name, "name": "test", "input": {}}
        result = {"type": "tool_result", "tool_use_id": name, "content": "1 failed"}
        monitor.record({"role": "assistant", "content": [call]})
        monitor.record({"role": "user", "content": [result]})

    with pytest.raises(AssertionError, match="stuck at step 3: spinning"):
        monitor.assert_progressing()
