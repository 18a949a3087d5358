"""GitHub Copilot. For its own file's hooks it sends camelCase, and for Claude Code's snake_case."""

from pytest_gates.tools.hook.dialects.dialect import TIMEOUT_SECONDS, Dialect
from pytest_gates.tools.hook.events import Event, Json, Reply

_FROM_CLAUDE = {
    "UserPromptSubmit": "userPromptSubmitted",
    "PostToolUse": "postToolUse",
    "PostToolUseFailure": "postToolUse",
    "Stop": "agentStop",
}
_CAMEL_CASE = {
    "sessionId": "session_id",
    "toolName": "tool_name",
    "toolArgs": "tool_input",
    "toolResult": "tool_response",
    "tool_result": "tool_response",
}


class Copilot(Dialect):
    name = "copilot"
    settings_file = ".github/hooks/gates.json"
    edit_tools = ("edit", "create", "apply_patch", "str_replace_editor")
    start = "userPromptSubmitted"
    after_tool = "postToolUse"
    stop = "agentStop"
    header = {"version": 1}  # noqa: RUF012 - a Mapping is never changed.
    shows_notices = False

    def is_sender_of(self, payload: Json) -> bool:
        if "hook_event_name" not in payload:
            return "sessionId" in payload or "toolName" in payload
        return "timestamp" in payload and payload["hook_event_name"] in _FROM_CLAUDE

    def read(self, payload: Json) -> Event:
        renamed = {_CAMEL_CASE.get(key, key): value for key, value in payload.items()}
        return super().read(renamed | {"hook_event_name": self._event_name(payload)})

    def write(self, event: Event, reply: Reply) -> Json:
        if reply.notice and not reply.feedback:
            return {"type": "progress", "message": reply.notice}
        return super().write(event, reply)

    def telling(self, event: Event, feedback: str) -> Json:
        return {"additionalContext": feedback}

    def entry(self, command: str) -> Json:
        return {"type": "command", "command": command, "timeoutSec": TIMEOUT_SECONDS}

    def _event_name(self, payload: Json) -> str:
        """A camelCase payload does not name its event, so its fields have to tell."""
        if "hook_event_name" in payload:
            return _FROM_CLAUDE[payload["hook_event_name"]]
        signs = {"toolResult": self.after_tool, "stopReason": self.stop, "prompt": self.start}
        return next((name for key, name in signs.items() if key in payload), "")
