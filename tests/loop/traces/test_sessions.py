"""Each session of a coding agent is a run of its own, wherever in a trace it stands."""

from itertools import permutations

import pytest

from pytest_gates.loop import check_trace

FAILURE = "Error: no rule to make target"


def claude_code(name):
    call = {"type": "tool_use", "id": name, "name": "Bash", "input": {"command": "make"}}
    result = {"type": "tool_result", "tool_use_id": name, "content": FAILURE}
    return [
        {"type": role, "sessionId": name, "message": {"role": role, "content": [block]}}
        for role, block in (("assistant", call), ("user", result))
    ]


def codex_rollout(name):
    call = {"type": "function_call", "name": "shell", "arguments": "make", "call_id": name}
    result = {"type": "function_call_output", "output": FAILURE, "call_id": name}
    return [
        {"type": "session_meta", "payload": {"id": name}},
        {"type": "response_item", "payload": call},
        {"type": "response_item", "payload": result},
    ]


def codex_exec(name):
    item = {"type": "command_execution", "command": "make", "aggregated_output": FAILURE}
    return [{"type": "thread.started", "thread_id": name}, {"type": "item.completed", "item": item}]


def copilot_cli(name):
    events = {
        "session.start": {"sessionId": name},
        "tool.execution_start": {"toolCallId": name, "toolName": "bash", "arguments": "make"},
        "tool.execution_complete": {"toolCallId": name, "result": {"content": FAILURE}},
    }
    return [{"type": kind, "data": data, "parentId": None} for kind, data in events.items()]


def gemini_cli(name):
    call = {"id": name, "name": "run_shell_command", "args": "make", "result": FAILURE}
    return [{"sessionId": name, "projectHash": "p"}, {"type": "gemini", "toolCalls": [call]}]


def joined(sessions):
    return [record for session in sessions for record in session]


AGENTS = [claude_code, codex_rollout, codex_exec, copilot_cli, gemini_cli]
LAYOUTS = {
    "in a row": joined,
    "a list each": list,
    "one inner list": lambda sessions: [joined(sessions)],
    "one wrapper": lambda sessions: {"trajectory": joined(sessions)},
    "a wrapper each": lambda sessions: [{"trajectory": session} for session in sessions],
    "two wrappers deep": lambda sessions: [[{"messages": joined(sessions)}]],
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("agent", AGENTS)
def test_the_steps_of_separate_sessions_add_up_to_no_loop(agent, layout):
    verdict = check_trace(LAYOUTS[layout](list(map(agent, "abc"))))
    assert verdict.passed
    assert [run["steps"] for run in verdict.data["runs"] if run["steps"]] == [1, 1, 1]


def test_a_session_in_a_wrapper_has_its_task_and_can_still_be_stuck():
    start, step = codex_exec("b")
    verdict = check_trace({"task": "t", "traj": [*codex_exec("a"), start, step, step, step]})
    found = [(run["task"], len(run["findings"])) for run in verdict.data["runs"]]
    assert found == [("t", 0), ("t", 1)]


def test_the_words_of_separate_sessions_add_up_to_no_loop():
    start, step = codex_exec("a")
    done = {"type": "item.completed", "item": {"type": "agent_message", "text": "Done."}}
    assert check_trace([[start, done, start, done, start, done, step]]).passed


@pytest.mark.parametrize(("first", "second"), list(permutations(AGENTS, 2)))
def test_the_logs_of_two_agents_in_one_file_are_two_runs(first, second):
    runs = check_trace(first("a") + second("b")).data["runs"]
    assert [run["steps"] for run in runs] == [1, 1]
