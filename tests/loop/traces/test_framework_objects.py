"""What the frameworks return and save, on stand-ins of the same shape."""

import json
from dataclasses import dataclass
from types import SimpleNamespace

import pytest

from pytest_gates.core.errors import GatesError
from pytest_gates.loop import check_trace
from pytest_gates.loop.traces.reading import read_trace


@dataclass
class Message:
    kind: str
    parts: list


@dataclass
class RunItem:
    raw_item: dict


CALL = {"part_kind": "tool-call", "tool_name": "read", "args": '{"n": 1}', "tool_call_id": "1"}
RETRY = {"part_kind": "retry-prompt", "tool_name": "read", "content": "no", "tool_call_id": "1"}
PYDANTIC = [Message("response", [CALL]), Message("request", [RETRY])] * 3
SAVED = json.dumps(list(map(vars, PYDANTIC)), indent=1)
LANGCHAIN = [
    {
        "type": "ai",
        "content": [{"type": "tool_use", "id": "1", "name": "read", "input": {"n": 1}}],
        "tool_calls": [{"name": "read", "args": {"n": 1}, "id": "1"}],
    },
    {"type": "tool", "content": "no", "tool_call_id": "1", "status": "error"},
] * 3
CLASSES = {"ai": "AIMessageChunk", "tool": "ToolMessage"}
ITEMS = [
    {"type": "function_call", "name": "read", "arguments": '{"n": 1}', "call_id": "1"},
    {"type": "function_call_output", "output": "no", "call_id": "1"},
] * 3
TRACES = {
    "pydantic-ai messages": PYDANTIC,
    "pydantic-ai result": SimpleNamespace(all_messages=lambda: PYDANTIC),
    "text": SAVED,
    "bytes": SAVED.encode(),
    "langchain messages": LANGCHAIN,
    "messages_to_dict": [{"type": message["type"], "data": message} for message in LANGCHAIN],
    "dumps": [
        {"lc": 1, "type": "constructor", "id": [CLASSES[message["type"]]], "kwargs": message}
        for message in LANGCHAIN
    ],
    "graph state": {"messages": LANGCHAIN},
    "checkpoint": SimpleNamespace(values={"messages": LANGCHAIN}),
    "updates": [{"node": {"messages": [message]}} for message in LANGCHAIN],
    "openai-agents result": SimpleNamespace(to_input_list=lambda: ITEMS),
    "new_items": list(map(RunItem, ITEMS)),
    "cap": SimpleNamespace(run_data=SimpleNamespace(new_items=list(map(RunItem, ITEMS)))),
}


@pytest.mark.parametrize("name", TRACES)
def test_each_call_is_read_once_and_the_loop_is_found(name):
    [run] = read_trace(TRACES[name])
    steps = [(step.tool, step.arguments, step.result) for step in run.steps]
    assert steps == [("read", {"n": 1}, "no")] * 3
    assert not check_trace(TRACES[name]).passed


def test_each_result_in_a_list_is_a_run():
    assert len(read_trace([TRACES["pydantic-ai result"], TRACES["openai-agents result"]])) == 2


def test_an_unknown_part_with_a_tool_is_an_error():
    with pytest.raises(GatesError, match="unknown kind 'tool-wish'"):
        read_trace([Message("response", [{**CALL, "part_kind": "tool-wish"}])])


def test_a_call_that_langchain_could_not_parse_is_a_step():
    invalid = [{"name": "read", "args": "{oops", "id": "1"}]
    [run] = read_trace([{"type": "ai", "content": "", "invalid_tool_calls": invalid}])
    assert [step.arguments for step in run.steps] == ["{oops"]
