"""Each agent's payloads, with the fields that its docs give, and the replies that it expects."""

import json

import pytest

from helpers import copy

PATCH = "*** Begin Patch\n*** Add File: src/billing.py\n+def f(): ...\n*** End Patch"


def payloads(agent, root):
    """The start of a turn, an edit of src/billing.py, and the end."""
    path = str(root / "src/billing.py")
    snake = {"session_id": "abc123", "transcript_path": None, "cwd": str(root)}
    edit = {"tool_name": "Write", "tool_input": {"file_path": path, "content": "..."}}
    events = [{"prompt": "Go."}, edit, {"stop_hook_active": False}]
    names = ["UserPromptSubmit", "PostToolUse", "Stop"]
    if agent == "claude":
        common = snake | {"permission_mode": "default"}
        edit["tool_response"] = {"filePath": path, "success": True}
    elif agent == "codex":
        common = snake | {"turn_id": "t1", "model": "gpt-5"}
        edit |= {"tool_name": "apply_patch", "tool_input": {"command": PATCH}}
    elif agent == "gemini":
        common = snake | {"timestamp": "2026-01-05T10:00:00Z"}
        names = ["BeforeAgent", "AfterTool", "AfterAgent"]
        edit |= {"tool_name": "write_file", "tool_response": {"llmContent": "Wrote it."}}
    elif agent == "cursor":
        common = {"conversation_id": "c1", "cursor_version": "2.4", "workspace_roots": [str(root)]}
        names = ["beforeSubmitPrompt", "postToolUse", "stop"]
        edit |= {"tool_output": "{}", "cwd": str(root)}
        events[2] = {"status": "completed", "loop_count": 0}
    elif agent == "copilot in claude's file":
        common = snake | {"timestamp": "2026-01-05T10:00:00Z"}
        edit |= {"tool_input": {"path": path}, "tool_result": {"result_type": "success"}}
    else:
        common = {"sessionId": "s1", "timestamp": 1704614400000, "cwd": str(root)}
        result = {"resultType": "success", "textResultForLlm": "Created."}
        edit = {"toolName": "create", "toolArgs": json.dumps({"path": path}), "toolResult": result}
        return [common | event for event in (events[0], edit, {"stopReason": "end_turn"})]
    return [
        common | event | {"hook_event_name": name}
        for name, event in zip(names, events, strict=True)
    ]


class Feedback:
    def __eq__(self, text):
        return "from orders import total" in text


def nested(event):
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": Feedback()}}


BLOCK = {"decision": "block", "reason": Feedback()}
REPLIES = {
    "claude": (nested("PostToolUse"), BLOCK),
    "codex": (nested("PostToolUse"), BLOCK),
    "gemini": (nested("AfterTool"), BLOCK),
    "cursor": ({"additional_context": Feedback()}, {"followup_message": Feedback()}),
    "copilot": ({"additionalContext": Feedback()}, BLOCK),
    "copilot in claude's file": (
        {"additionalContext": Feedback()} | nested("PostToolUse"),
        BLOCK | {"hookSpecificOutput": {"hookEventName": "Stop", **BLOCK}},
    ),
}


@pytest.mark.parametrize("name", REPLIES)
def test_each_is_answered_in_its_own_dialect(project, send, name):
    start, edit, stop = payloads(name, project.root)
    assert send(start, "--agent", "claude") == {}
    project.write({"src/billing.py": copy("invoice_total")})
    assert (send(edit, "--agent", "claude"), send(stop, "--agent", "claude")) == REPLIES[name]


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("create_file", {"filePath": "src/billing.py"}),
        ("replace_string_in_file", {"filePath": "src/billing.py"}),
        ("multi_replace_string_in_file", {"replacements": [{"filePath": "src/billing.py"}]}),
    ],
)
def test_copilot_in_vs_code_hears_of_its_edits(project, send, tool, arguments):
    start, edit, _ = payloads("copilot in claude's file", project.root)
    send(start)
    project.write({"src/billing.py": copy("invoice_total")})
    reply = send(edit | {"tool_name": tool, "tool_input": arguments}, "--agent", "copilot")
    assert reply["hookSpecificOutput"]["additionalContext"] == Feedback()


def test_cursors_windows_paths_are_read(tree, send):
    # Elsewhere than on Windows, a drive is a folder like any other.
    folder = "shop" if tree.root.drive else "c:/shop"
    root = "/" + ((tree.root / folder).as_posix() if tree.root.drive else folder)
    start, _, stop = payloads("cursor", tree.root)
    tree.write({f"{folder}/gates.toml": "[originality]", f"{folder}/src/orders.py": copy()})
    send(start | {"workspace_roots": [root]})
    tree.write({f"{folder}/src/billing.py": copy("invoice_total")})
    assert send(stop | {"workspace_roots": [root]}) == {"followup_message": Feedback()}


def test_an_agent_that_runs_two_files_is_answered_once(project, send):
    *_, stop = payloads("cursor", project.root)
    project.write({"src/billing.py": copy("invoice_total")})
    project.gates("hook", "install", "--agent", "cursor")
    assert send(stop, "--agent", "claude") == {}
    assert send(stop | {"status": "aborted"}, "--agent", "cursor") == {}
    assert "try 1 of 3" in send(stop, "--agent", "cursor")["followup_message"]


@pytest.mark.parametrize(
    "payload",
    [b"", b"\xff{", b"[]", {}, {"hook_event_name": "PreToolUse"}, {"hook_event_name": ["Stop"]}],
)
def test_an_unknown_payload_only_tells_the_user(tree, send, payload):
    assert list(send(payload)) == ["systemMessage"]
