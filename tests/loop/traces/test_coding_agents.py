"""Claude Code, Codex, Gemini CLI and response items, and that no call is dropped in silence."""

import json

import pytest

from pytest_gates.loop import GatesError, check_trace
from pytest_gates.loop.traces.reading import read_trace


def tools(records):
    return {run.agent: "".join(step.tool for step in run.steps) for run in read_trace(records)}


def said(role, content, **keys):
    return {"type": role, "message": {"role": role, "content": content}, **keys}


def uses(name, **keys):
    return said("assistant", [{"type": "tool_use", "id": name, "name": name, "input": {}}], **keys)


def gets(name, text, **keys):
    block = {"type": "tool_result", "tool_use_id": name, "content": text, **keys}
    return said("user", [block])


def progress(agent, record):
    data = {"type": "agent_progress", "agentId": agent, "message": record}
    return {"type": "progress", "data": data}


def test_inline_subagents_are_told_apart_by_their_links():
    def link(uuid, parent):
        return {"isSidechain": True, "uuid": uuid, "parentUuid": parent}

    records = [
        uses("t"),
        said("user", "one", **link("1", None)),
        said("user", "two", **link("2", None)),
        {"type": "system", **link("3", "1")},
        uses("b", **link("4", "2")),
        uses("a", **link("5", "3")),
    ]
    assert tools(records) == {None: "t", "1": "a", "2": "b"}


@pytest.mark.parametrize(
    "by",
    [
        lambda agent, name: progress(agent, uses(name)),
        lambda agent, name: uses(name, isSidechain=True, agentId=agent),
        lambda agent, name: uses(name, parent_tool_use_id=agent),
    ],
)
def test_a_named_subagent_is_a_run(by):
    records = [uses("t"), by("x", "a"), by("y", "b"), by("x", "c")]
    assert tools(records) == {None: "t", "x": "ac", "y": "b"}


def test_only_a_person_starts_a_turn():
    records = [
        said("user", "go"),
        uses("a"),
        gets("a", "ok"),
        said("user", "skill text", isMeta=True),
        said("user", "so far", isCompactSummary=True),
        said("user", [{"type": "text", "text": "<system-reminder>x</system-reminder>"}]),
        uses("b"),
        said("user", "again"),
        uses("c"),
    ]
    assert [step.turn for step in read_trace(records)[0].steps] == [1, 1, 2]


@pytest.mark.parametrize(
    ("text", "was_refused"),
    [
        ("<tool_use_error>Sibling tool call errored</tool_use_error>", True),
        ("The user doesn't want to proceed with this tool use.", True),
        ("Exit code 1", False),
    ],
)
def test_a_call_that_never_ran_is_marked(text, was_refused):
    (step,) = read_trace([uses("a"), gets("a", text, is_error=True)])[0].steps
    assert (step.failed, step.was_refused) == (True, was_refused)


def test_a_record_that_is_written_again_counts_once_and_answers_no_other_call():
    first = [uses("a", uuid="1"), gets("a", "old")]
    steps = read_trace([*first, uses("b", uuid="2"), *first])[0].steps
    assert [(step.tool, step.result) for step in steps] == [("a", "old"), ("b", None)]


def test_sessions_that_follow_each_other_are_runs_and_may_end_at_a_cap():
    cap = {"type": "result", "subtype": "error_max_turns", "num_turns": 1}
    found = read_trace([uses("a", sessionId="1"), uses("b", sessionId="2"), cap])
    assert [run.ended_at_cap for run in found] == [False, True]


def test_codex_steps_come_from_response_items_alone():
    def user(text):
        return {
            "type": "message",
            "role": "user",
            "content": [{"type": "input_text", "text": text}],
        }

    call = {"type": "custom_tool_call", "name": "exec", "input": "make", "call_id": "1"}
    output = [{"type": "input_text", "text": "Exit code: 2\nno rule"}]
    advice = user("```bash\nls\n```") | {"role": "assistant"}
    items = [user("<environment_context>"), advice, user("go"), call]
    items.append({"type": "custom_tool_call_output", "call_id": "1", "output": output})
    records = [{"type": "response_item", "payload": item} for item in items]
    records.append({"type": "event_msg", "payload": {"type": "view_image_tool_call"}})
    (step,) = read_trace([{"type": "session_meta", "payload": {}}, *records])[0].steps
    assert (step.arguments, step.result) == ("make", "Exit code: 2\nno rule")
    assert (step.failed, step.turn) == (True, 1)


def test_an_item_of_codex_exec_is_one_step_from_start_to_end():
    item = {"id": "1", "type": "command_execution", "command": "make"}
    ended = item | {"aggregated_output": "no", "exit_code": 2}
    events = [{"type": "item.started", "item": item}, {"type": "item.completed", "item": ended}]
    (step,) = read_trace([{"type": "thread.started"}, *events])[0].steps
    assert (step.arguments, step.result, step.failed) == ({"command": "make"}, "no", True)


@pytest.mark.parametrize(
    ("kind", "key"),
    [
        ("shell_call", "action"),
        ("local_shell_call", "action"),
        ("apply_patch_call", "operation"),
        ("computer_call", "action"),
        ("mcp_call", "arguments"),
        ("web_search_call", "action"),
        ("file_search_call", "queries"),
        ("code_interpreter_call", "code"),
        ("image_generation_call", "revised_prompt"),
        ("tool_search_call", "arguments"),
        ("video_read_call", "file_id"),
        ("function_call", "unheard_of"),
    ],
)
def test_response_items_of_every_kind_differ_by_their_arguments(kind, key):
    def items(values):
        for number, value in enumerate(values):
            yield {"type": kind, "name": "t", "call_id": f"c{number}", key: value}
            yield {"type": f"{kind}_output", "call_id": f"c{number}", "output": "same"}

    assert not check_trace(items("aaa"))
    assert check_trace(items("abc")).summary == "0 of 1 run stuck; 3 steps"


def test_searches_that_were_not_recorded_do_not_look_alike():
    assert check_trace([{"type": "web_search_call", "action": {"type": "open_page"}}] * 4)


def gemini(message_id, name, **keys):
    call = {"name": name, "args": {}, **keys}
    return {"id": message_id, "type": "gemini", "toolCalls": [call]}


HEADER = {"sessionId": "s", "projectHash": "p"}


def test_a_gemini_log_is_read_as_the_cli_would_resume_it():
    log = [HEADER, gemini("1", "a"), gemini("2", "b"), gemini("1", "c"), {"$set": {"x": 1}}]
    assert tools(log) == {None: "cb"}
    assert tools([*log, {"$rewindTo": "2"}, gemini("3", "d")]) == {None: "cd"}
    assert tools([*log, {"$set": {"messages": [gemini("4", "e")]}}]) == {None: "e"}


def test_a_step_of_a_document_has_its_own_line(tree):
    result = [{"functionResponse": {"id": "x", "response": {"output": "{\nExit Code: 1"}}}]
    messages = [gemini(key, "a", status="success", result=result) for key in "12"]
    text = ",\n".join(map(json.dumps, messages))
    tree.write(
        {
            "gemini.json": '{"sessionId": "s",\n"messages": [\n' + text + "]}",
            "claude.json": f"[\n{json.dumps(uses('a'))},\n\n{json.dumps(uses('b'))}]",
        }
    )
    steps = read_trace("gemini.json")[0].steps
    assert [(step.line, step.failed) for step in steps] == [(3, True), (4, True)]
    assert steps[0].result == "{\nExit Code: 1"
    assert [step.line for step in read_trace("claude.json")[0].steps] == [2, 4]


@pytest.mark.parametrize(
    ("record", "kind"),
    [
        ({"type": "teleport_call", "call_id": "9"}, "teleport_call"),
        ({"type": "response_item", "payload": {"type": "new_call", "x": 1}}, "new_call"),
        ({"type": "act", "name": "x", "input": {}}, "act"),
        ({"type": "new", "parentUuid": "1", "body": uses("z")}, "tool_use"),
        ({"role": "assistant", "content": [{"toolUse": {"name": "x"}}]}, "tooluse"),
    ],
)
def test_a_call_that_is_not_understood_is_an_error(tree, record, kind):
    tree.write({"run.jsonl": "\n".join(map(json.dumps, [uses("a"), record, uses("b")]))})
    with pytest.raises(GatesError, match=f"run.jsonl:2: .* tool call, of the type '{kind}'"):
        check_trace("run.jsonl")


def test_records_without_a_new_call_are_passed_over():
    harmless = [
        {"type": "brand-new", "stats": {"tool_calls": 3}},
        {"type": "tool_use_summary", "summary": "read"},
        {"type": "stream_event", "event": {"content_block": uses("a")["message"]["content"][0]}},
    ]
    assert tools([*harmless, uses("a")]) == {None: "a"}


def test_a_new_record_of_a_session_is_not_taken_for_another_format():
    new = {"type": "note", "sessionId": "s", "messages": ["hello"]}
    assert tools([uses("a", sessionId="s"), new]) == {None: "a"}


def test_an_unknown_format_is_not_said_to_hold_no_call():
    with pytest.raises(GatesError, match=r"no known trace format.*Claude Code, Codex"):
        check_trace([{"type": "did", "what": "ls"}])


def test_times_and_ids_are_not_taken_for_arguments():
    steps = [{"tool": "a", "result": "", "timestamp": n, "call_id": n} for n in range(3)]
    assert not check_trace(steps)


def test_objects_that_share_a_line_are_all_read(tree):
    a, b, c = (json.dumps(uses(name)) for name in "abc")
    tree.write({"run.jsonl": f"{a}{b}\n{c}\n", "cut.jsonl": f"{a}\n{b}{c[:-5]}\n"})
    assert [step.line for step in read_trace("run.jsonl")[0].steps] == [1, 1, 2]
    with pytest.raises(GatesError, match=r"cut\.jsonl:2: is not valid JSON"):
        check_trace("cut.jsonl")


def test_records_of_unknown_type_are_counted_where_all_calls_pair_up():
    new = [
        {"type": "call-started", "toolUseId": "a", "toolName": "a", "input": {}},
        {"type": "hook-ran", "name": "lint", "input": {}},
        {"type": "note", "metadata": {"provenance": {"type": "tool", "name": "a"}}},
    ]
    verdict = check_trace([uses("a"), *new, {"type": "summary"}, gets("a", "ok")])
    assert verdict.summary == "0 of 1 run stuck; 1 step; 3 records of unknown type"


def test_a_new_kind_of_call_is_an_error_though_the_others_pair_up():
    with pytest.raises(GatesError, match="of the type 'teleport_call'"):
        check_trace([uses("a"), gets("a", "ok"), {"type": "teleport_call", "call_id": "9"}])


TALK = "I will look into it now."
BLOCKS = [{"type": "text", "text": TALK}]


@pytest.mark.parametrize(
    "message",
    [
        {"type": "ai", "content": BLOCKS},
        {"kind": "response", "parts": [{"part_kind": "text", "content": TALK}]},
        {"action": "message", "source": "agent", "args": {"content": TALK}},
        {"kind": "MessageEvent", "source": "agent", "llm_message": {"content": BLOCKS}},
        {
            "type": "response_item",
            "payload": {"type": "message", "role": "assistant", "content": BLOCKS},
        },
        {"type": "item.completed", "item": {"type": "agent_message", "text": TALK}},
        {"type": "gemini", "content": TALK},
    ],
)
def test_an_agent_that_only_repeats_its_message_is_stuck(message):
    [remark] = check_trace([message] * 3).remarks
    assert "said the same 3 times" in remark.message


def test_what_a_hook_adds_to_a_result_of_gemini_cli_is_left_out():
    response = {"response": {"output": "said\n\n<hook_context>Stop that.</hook_context>"}}
    call = {"name": "ls", "args": {}, "result": [{"functionResponse": response}]}
    (run,) = read_trace([{"type": "gemini", "toolCalls": [call]}])
    assert [step.result for step in run.steps] == ["said"]


def test_claude_codes_copy_of_a_request_is_no_prompt_and_no_run():
    blob = said("user", "Go on.", agentId="x") | {"type": "api-request-blob"}
    inside = {"isSidechain": True, "agentId": "x"}
    (run,) = read_trace([uses("a", **inside), blob, uses("b", **inside)])
    assert [step.turn for step in run.steps] == [0, 0]


def test_the_namespace_that_a_codex_message_came_from_is_no_call():
    metadata = [{"provenance": {"type": "tool", "namespace": "tool_search"}}]
    message = {"type": "message", "role": "developer", "content_item_metadata": metadata}
    call = {"type": "function_call", "name": "a", "arguments": "{}", "call_id": "1"}
    records = [{"type": "response_item", "payload": payload} for payload in (message, call)]
    assert tools(records) == {None: "a"}


def test_an_announced_call_does_not_hide_a_later_one_that_is_unread():
    announced = {"type": "call-started", "toolUseId": "a", "toolName": "a", "input": {}}
    unread = {"type": "act", "id": "z", "name": "x", "input": {}}
    with pytest.raises(GatesError, match="of the type 'act'"):
        check_trace([uses("a"), announced, gets("a", "ok"), unread, gets("z", "ok")])
