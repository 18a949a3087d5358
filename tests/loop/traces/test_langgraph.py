"""LangGraph's stream, on stand-ins. test_real_frameworks.py runs the real one in every mode."""

import json

import pytest

from pytest_gates.loop.traces.reading import read_trace

METADATA = {"langgraph_node": "model"}
MESSAGES = [{"type": "human", "content": "go", "id": "h"}]
for n in "12":
    MESSAGES += [
        {"type": "ai", "id": f"a{n}", "tool_calls": [{"name": "ls", "args": {"n": n}, "id": n}]},
        {"type": "tool", "id": f"t{n}", "content": n, "tool_call_id": n},
    ]
STATES = [{"messages": MESSAGES[: end + 1]} for end in range(len(MESSAGES))]
MODES = {
    "values": STATES,
    "updates": [{"guard": None}, *({"node": {"messages": [one]}} for one in MESSAGES)],
    "messages": [(one, METADATA) for one in MESSAGES],
    "checkpoints": [{"values": state, "next": []} for state in STATES],
    "tasks": [{"id": "t", "result": {"messages": [one]}, "interrupts": []} for one in MESSAGES],
}
STEPS = [({"n": "1"}, "1"), ({"n": "2"}, "2")]


def steps_in(stream):
    return [(step.arguments, step.result) for run in read_trace(stream) for step in run.steps]


@pytest.mark.parametrize("mode", MODES)
def test_each_step_is_read_once_however_the_chunks_are_wrapped(mode, tmp_path):
    chunks = MODES[mode]
    for stream in (
        chunks,
        [(mode, chunk) for chunk in chunks] + [("values", STATES[-1])],
        [(("inner:1",), chunk) for chunk in chunks] + [((), STATES[-1])],
        [{"type": mode, "ns": (), "data": chunk} for chunk in chunks],
    ):
        saved = tmp_path / "stream.jsonl"
        saved.write_text("\n".join(map(json.dumps, stream)))
        assert steps_in(stream) == steps_in(saved) == steps_in(json.dumps(stream)) == STEPS


def test_a_call_that_comes_token_by_token_is_joined():
    pieces = [{"name": "ls", "id": "1", "args": '{"n"'}, {"args": ': "1"}'}]
    tokens = [
        {"type": "AIMessageChunk", "id": "other", "tool_call_chunks": [{**piece, "index": 0}]}
        for piece in pieces
    ]
    stream = [("messages", (token, METADATA)) for token in tokens]
    assert steps_in([*stream, ("values", STATES[-1])]) == STEPS


def test_two_results_from_the_same_prompt_are_two_runs():
    other = [MESSAGES[0], *({**one, "id": f"{one['id']}b"} for one in MESSAGES[1:])]
    assert [len(run.steps) for run in read_trace([STATES[-1], {"messages": other}])] == [2, 2]


def test_states_of_plain_role_dicts_are_one_run():
    messages = [{"role": "user", "content": "go"}]
    for n in "12":
        call = {"id": n, "function": {"name": "ls", "arguments": {"n": n}}}
        messages.append({"role": "assistant", "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": n, "content": n})
    states = [{"messages": messages[:end]} for end in (1, 2, 3, 3, 4, 5)]

    assert len(read_trace(states)) == 1
    assert steps_in(states) == STEPS
    trials = [{"messages": messages, "trial": trial} for trial in (0, 1)]
    assert steps_in(trials) == STEPS * 2
