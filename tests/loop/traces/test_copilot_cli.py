"""Copilot CLI's log of events."""

import pytest

from pytest_gates.loop import GatesError
from pytest_gates.loop.traces.reading import read_trace

HOOKED = 'said\n\nTool "bash" succeeded. Additional guidance from postToolUse hooks:\nStop that.'


def event(kind, agent=None, **data):
    return {"type": kind, "data": data, "id": "e", "parentId": None, "agentId": agent}


def step(key, agent=None, **outcome):
    request = {"toolCallId": key, "name": "bash", "arguments": {"command": key}}
    return [
        event("assistant.message", agent, content="", toolRequests=[request]),
        event("tool.execution_start", agent, toolCallId=key, toolName="bash", arguments={}),
        event("tool.execution_complete", agent, toolCallId=key, **outcome),
    ]


def test_each_session_and_subagent_is_a_run():
    start = event("session.start")
    runs = read_trace([start, *step("a"), *step("b", "helper"), *step("c"), start, *step("d")])
    commands = [(run.agent, [each.arguments["command"] for each in run.steps]) for run in runs]
    assert commands == [(None, ["a", "c"]), ("helper", ["b"]), (None, ["d"])]


@pytest.mark.parametrize(
    ("outcome", "failed", "was_refused"),
    [
        ({"success": True, "result": {"content": "said"}}, False, False),
        ({"success": True, "result": {"content": HOOKED}}, False, False),
        ({"result": {"content": "said"}, "shellExecution": {"exitCode": 2}}, True, False),
        ({"success": False, "error": {"message": "said", "code": "failure"}}, True, False),
        ({"success": False, "error": {"message": "said", "code": "denied"}}, True, True),
    ],
)
def test_how_a_call_went(outcome, failed, was_refused):
    (run,) = read_trace(step("a", **outcome))
    (only,) = run.steps
    assert (only.result, only.failed, only.was_refused) == ("said", failed, was_refused)


def test_only_a_person_starts_a_turn():
    notice, prompt = event("user.message", source="system"), event("user.message")
    (run,) = read_trace([*step("a"), notice, *step("b"), prompt, *step("c")])
    assert [each.turn for each in run.steps] == [0, 0, 1]


def test_a_call_that_no_message_asked_for_is_a_step():
    (run,) = read_trace(step("a")[1:])
    assert [each.tool for each in run.steps] == ["bash"]


def test_a_call_in_an_unknown_event_is_an_error():
    unknown = event("future.message", toolRequests=[{"toolCallId": "z", "name": "bash"}])
    with pytest.raises(GatesError, match="looks like a tool call"):
        read_trace([*step("a"), unknown])
