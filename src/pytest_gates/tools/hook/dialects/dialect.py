"""How an agent words its hooks. The defaults are Claude Code's, which the others vary."""

from collections.abc import Mapping
from pathlib import Path

from pytest_gates.core.errors import GatesError
from pytest_gates.core.words import quoted
from pytest_gates.tools.hook.events import Call, Event, Json, Kind, Reply, decoded

# Enough for a first scan or a review of a large project.
TIMEOUT_SECONDS = 120


class Dialect:
    """`start`, `after_tool` and `stop` are the agent's names for the events that we hook."""

    name: str
    settings_file: str
    edit_tools: tuple[str, ...]
    start = "UserPromptSubmit"
    after_tool = "PostToolUse"
    # Where failed calls have an event of their own, whose reply reaches the agent.
    after_failure = ""
    stop = "Stop"
    # What the settings file needs beside its hooks.
    header: Mapping[str, object] = {}
    # What the user still has to do after installing.
    next_step = ""
    # Whether a reply can hold a message for the user.
    shows_notices = True

    def is_sender_of(self, payload: Json) -> bool:
        return payload.get("hook_event_name") in self.kinds

    @property
    def kinds(self) -> dict[str, Kind]:
        failure: dict[str, Kind] = {self.after_failure: "tool"} if self.after_failure else {}
        return {self.start: "start", self.after_tool: "tool", self.stop: "stop", **failure}

    def read(self, payload: Json) -> Event:
        name = payload.get("hook_event_name", "")
        if name not in self.kinds:
            raise GatesError(f"the event {quoted(name)} is not one that it handles")
        kind = self.kinds[name]
        return Event(
            kind,
            name,
            session=str(payload.get("session_id", "")),
            folder=_folder_in(payload),
            prompt=str(payload.get("prompt") or ""),
            call=_call_in(payload) if kind == "tool" else None,
            is_retry=bool(payload.get("stop_hook_active")),
            transcript=str(payload.get("transcript_path") or ""),
        )

    def write(self, event: Event, reply: Reply) -> Json:
        """The reply as JSON. Codex refuses keys that it does not know, so there are no spares."""
        notice = {"systemMessage": reply.notice} if reply.notice and self.shows_notices else {}
        if not reply.feedback:
            return notice
        if event.kind == "stop":
            return notice | self.sending_back(reply.feedback)
        return notice | self.telling(event, reply.feedback)

    def sending_back(self, feedback: str) -> Json:
        return {"decision": "block", "reason": feedback}

    def telling(self, event: Event, feedback: str) -> Json:
        return {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": feedback}}

    def entry(self, command: str) -> Json:
        """One item of an event's list in the settings file."""
        return {"hooks": [{"type": "command", "command": command, "timeout": TIMEOUT_SECONDS}]}


def _folder_in(payload: Json) -> Path:
    folder = payload.get("cwd") or "."
    try:
        return Path(folder).resolve()
    except (TypeError, ValueError):
        raise GatesError(f"the event's folder, {quoted(folder)}, is no path") from None


def _call_in(payload: Json) -> Call:
    if not isinstance(payload.get("tool_name"), str):
        raise GatesError("the event names no tool")
    has_failed = "error" in payload
    result = payload["error"] if has_failed else payload.get("tool_response")
    return Call(payload["tool_name"], decoded(payload.get("tool_input")), result, has_failed)
