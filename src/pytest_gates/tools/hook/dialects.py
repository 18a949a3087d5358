"""The agents that we can hook, and how each words its events, replies and settings."""

import json
from contextlib import suppress
from pathlib import Path

from pytest_gates.core.errors import GatesError
from pytest_gates.core.words import quoted
from pytest_gates.tools.hook.events import Call, Event, Json, Kind, Reply, native

# Enough for a first scan or a review of a large project.
_TIMEOUT_SECONDS = 120


# A missing `gates` exits 127, and a launcher that fails may exit 2. Agents may take either for an
# order to block, whereas 1 is a warning to all of them. Windows PowerShell has no `||`, so this is
# `|| exit 1` for it and for sh alike: in sh `$true` is empty, and in PowerShell `$?` is a boolean.
GUARD = "; exit $((!!($true-$?)))"
SH_GUARD = " || exit 1"

# Copilot CLI sends camelCase for its own file's hooks. For those of Claude Code, and in VS Code,
# it uses Claude Code's names.
_CAMEL_CASE = {
    "sessionId": "session_id",
    "toolName": "tool_name",
    "toolArgs": "tool_input",
    "toolResult": "tool_response",
    "tool_result": "tool_response",
}


class Dialect:
    """The defaults are Claude Code's, which the others vary.

    `start`, `after_tool` and `stop` are the agent's names for the events that we hook.
    """

    name: str
    settings_file: str
    edit_tools: tuple[str, ...]
    start = "UserPromptSubmit"
    after_tool = "PostToolUse"
    # Where failed calls have an event of their own, whose reply reaches the agent.
    after_failure = ""
    stop = "Stop"
    # That of the settings file's format, if it has to state one.
    version = 0
    # What the user still has to do after installing.
    next_step = ""
    # Whether a reply can hold a message for the user.
    shows_notices = True

    def is_sender_of(self, payload: Json) -> bool:
        return payload.get("hook_event_name") in self.kinds

    @property
    def kinds(self) -> dict[str, Kind]:
        kinds: dict[str, Kind] = {self.start: "start", self.after_tool: "tool", self.stop: "stop"}
        if self.after_failure:
            kinds[self.after_failure] = "tool"
        return kinds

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
            call=_call_in(payload) if kind == "tool" else None,
            is_retry=bool(payload.get("stop_hook_active")),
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
        handler = {"type": "command", "command": command + GUARD, "timeout": _TIMEOUT_SECONDS}
        return {"hooks": [handler]}


class Claude(Dialect):
    name = "claude"
    settings_file = ".claude/settings.json"
    edit_tools = ("Edit", "MultiEdit", "Write", "NotebookEdit")
    after_failure = "PostToolUseFailure"


_CLAUDE_KINDS = Claude().kinds


class Codex(Dialect):
    """Its events and replies are Claude Code's, so the two need not be told apart."""

    name = "codex"
    settings_file = ".codex/hooks.json"
    edit_tools = ("apply_patch", "Edit", "Write")
    next_step = "Codex runs these hooks once you have approved them in /hooks."

    def entry(self, command: str) -> Json:
        """Codex has a key for Windows, where the shell may also be `cmd`."""
        entry = super().entry(command)
        entry["hooks"][0].update(command=command + SH_GUARD, commandWindows=command)
        return entry


class Cursor(Dialect):
    """It also runs the hooks in Claude Code's settings."""

    name = "cursor"
    settings_file = ".cursor/hooks.json"
    edit_tools = ("Write",)
    start = "beforeSubmitPrompt"
    after_tool = "postToolUse"
    stop = "stop"
    version = 1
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
        return {"command": command + GUARD, "timeout": _TIMEOUT_SECONDS}


class Gemini(Dialect):
    name = "gemini"
    settings_file = ".gemini/settings.json"
    edit_tools = ("write_file", "replace")
    start = "BeforeAgent"
    after_tool = "AfterTool"
    stop = "AfterAgent"

    def read(self, payload: Json) -> Event:
        response = payload.get("tool_response")
        if isinstance(response, dict) and response.get("error"):
            payload = payload | {"error": response["error"]}
        elif isinstance(response, dict):
            payload = payload | {"tool_response": response.get("llmContent")}
        return super().read(payload)

    def entry(self, command: str) -> Json:
        entry = super().entry(command)
        entry["hooks"][0].update(name="gates", timeout=_TIMEOUT_SECONDS * 1000)
        return entry


class Copilot(Dialect):
    name = "copilot"
    settings_file = ".github/hooks/gates.json"
    edit_tools = (
        *("edit", "create", "apply_patch", "str_replace_editor"),
        # In VS Code.
        *("create_file", "replace_string_in_file", "multi_replace_string_in_file"),
        *("insert_edit_into_file", "edit_notebook_file"),
    )
    start = "userPromptSubmitted"
    after_tool = "postToolUse"
    stop = "agentStop"
    version = 1
    shows_notices = False

    def is_sender_of(self, payload: Json) -> bool:
        if "hook_event_name" not in payload:
            return "sessionId" in payload or "toolName" in payload
        return "timestamp" in payload and payload["hook_event_name"] in _CLAUDE_KINDS

    @property
    def kinds(self) -> dict[str, Kind]:
        return super().kinds | _CLAUDE_KINDS

    def read(self, payload: Json) -> Event:
        # A camelCase payload does not name its event, so its fields have to tell.
        signs = {"toolResult": self.after_tool, "stopReason": self.stop, "prompt": self.start}
        name = next((name for key, name in signs.items() if key in payload), "")
        renamed = {_CAMEL_CASE.get(key, key): value for key, value in payload.items()}
        return super().read({"hook_event_name": name} | renamed)

    def write(self, event: Event, reply: Reply) -> Json:
        output = super().write(event, reply)
        if reply.notice and not reply.feedback:
            return {"type": "progress", "message": reply.notice, "systemMessage": reply.notice}
        # The CLI reads the top level and VS Code the inner one, and their payloads look alike.
        if output and event.name in _CLAUDE_KINDS:
            return output | {"hookSpecificOutput": {"hookEventName": event.name, **output}}
        return output

    def telling(self, event: Event, feedback: str) -> Json:
        return {"additionalContext": feedback}

    def entry(self, command: str) -> Json:
        return {"type": "command", "command": command + GUARD, "timeoutSec": _TIMEOUT_SECONDS}


_ALL: tuple[Dialect, ...] = Claude(), Codex(), Cursor(), Gemini(), Copilot()
DIALECTS = {dialect.name: dialect for dialect in _ALL}
# An agent that runs another's settings may use the other's names for its tools.
EDIT_TOOLS = frozenset(tool for dialect in DIALECTS.values() for tool in dialect.edit_tools)


def sender_of(payload: Json) -> Dialect:
    """Told by the payload, since one agent may run the hooks of another."""
    # Claude Code is asked last, as the others borrow its names.
    for dialect in reversed(DIALECTS.values()):
        if dialect.is_sender_of(payload):
            return dialect
    raise GatesError("the event is not one that it handles")


def _folder_in(payload: Json) -> Path:
    folder = payload.get("cwd") or "."
    try:
        return Path(native(folder)).resolve()
    except (TypeError, ValueError):
        raise GatesError(f"the event's folder, {quoted(folder)}, is no path") from None


def _call_in(payload: Json) -> Call:
    if not isinstance(payload.get("tool_name"), str):
        raise GatesError("the event names no tool")
    has_failed = "error" in payload
    result = payload["error"] if has_failed else payload.get("tool_response")
    arguments = payload.get("tool_input")
    # Some agents send them as JSON in a string.
    if isinstance(arguments, str) and arguments.startswith("{"):
        with suppress(ValueError, RecursionError):
            arguments = json.loads(arguments)
    return Call(payload["tool_name"], arguments, result, has_failed)
