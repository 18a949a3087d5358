"""Cursor, which also runs the hooks in Claude Code's settings."""

from pytest_gates.tools.hook.dialects.dialect import TIMEOUT_SECONDS, Dialect
from pytest_gates.tools.hook.events import Event, Json


class Cursor(Dialect):
    name = "cursor"
    settings_file = ".cursor/hooks.json"
    edit_tools = ("Write",)
    start = "beforeSubmitPrompt"
    after_tool = "postToolUse"
    stop = "stop"
    header = {"version": 1}  # noqa: RUF012 - a Mapping is never changed.
    shows_notices = False

    def is_sender_of(self, payload: Json) -> bool:
        return "cursor_version" in payload or "conversation_id" in payload

    def read(self, payload: Json) -> Event:
        roots = payload.get("workspace_roots") or [None]
        first_root = roots[0] if isinstance(roots, list) else roots
        renamed = {
            "session_id": payload.get("conversation_id", ""),
            # Only tool events have `cwd`.
            "cwd": payload.get("cwd") or first_root,
            "tool_response": payload.get("tool_output"),
            "stop_hook_active": payload.get("loop_count"),
        }
        event = super().read(payload | renamed)
        was_cut_short = event.kind == "stop" and payload.get("status") in ("aborted", "error")
        return event._replace(kind="abort") if was_cut_short else event

    def sending_back(self, feedback: str) -> Json:
        return {"followup_message": feedback}

    def telling(self, event: Event, feedback: str) -> Json:
        return {"additional_context": feedback}

    def entry(self, command: str) -> Json:
        return {"command": command, "timeout": TIMEOUT_SECONDS}
