"""The agents that we can hook, and how each words its events, replies and settings."""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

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

# Claude Code's name for each field that Copilot or Cursor names otherwise.
_FIELDS = {
    "sessionId": "session_id",
    "conversation_id": "session_id",
    "toolName": "tool_name",
    "toolArgs": "tool_input",
    "toolResult": "tool_response",
    "tool_result": "tool_response",
    "tool_output": "tool_response",
    "loop_count": "stop_hook_active",
}
# Copilot CLI does not name the event to its own file's hooks, so the fields have to tell.
_SIGNS = {"toolResult": "postToolUse", "stopReason": "agentStop", "prompt": "userPromptSubmitted"}


class Dialect(NamedTuple):
    """`start`, `after_tool` and `stop` are the agent's names for the events that we hook."""

    name: str
    settings_file: str
    edit_tools: tuple[str, ...]
    start: str = "UserPromptSubmit"
    after_tool: str = "PostToolUse"
    stop: str = "Stop"
    # Where failed calls have an event of their own, whose reply reaches the agent.
    after_failure: str | None = None
    # That of the settings file's format, if it has to state one.
    version: int = 0
    # What the user still has to do after installing.
    next_step: str = ""

    def kind_of(self, event: str) -> Kind | None:
        if event in (self.after_tool, self.after_failure):
            return "tool"
        if event == self.start:
            return "start"
        return "stop" if event == self.stop else None


CLAUDE = Dialect(
    "claude",
    ".claude/settings.json",
    ("Edit", "MultiEdit", "Write", "NotebookEdit"),
    after_failure="PostToolUseFailure",
)
CODEX = Dialect(
    "codex",
    ".codex/hooks.json",
    ("apply_patch", "Edit", "Write"),
    next_step="Codex runs these hooks once you have approved them in /hooks.",
)
CURSOR = Dialect(
    "cursor",
    ".cursor/hooks.json",
    ("Write",),
    start="beforeSubmitPrompt",
    after_tool="postToolUse",
    stop="stop",
    version=1,
)
GEMINI = Dialect(
    "gemini",
    ".gemini/settings.json",
    ("write_file", "replace"),
    start="BeforeAgent",
    after_tool="AfterTool",
    stop="AfterAgent",
)
COPILOT = Dialect(
    "copilot",
    ".github/hooks/gates.json",
    (
        *("edit", "create", "apply_patch", "str_replace_editor"),
        # In VS Code.
        *("create_file", "replace_string_in_file", "multi_replace_string_in_file"),
        *("insert_edit_into_file", "edit_notebook_file"),
    ),
    start="userPromptSubmitted",
    after_tool="postToolUse",
    stop="agentStop",
    version=1,
)
DIALECTS = {dialect.name: dialect for dialect in (CLAUDE, CODEX, CURSOR, GEMINI, COPILOT)}
# An agent that runs another's settings may use the other's names for its tools.
EDIT_TOOLS = frozenset(tool for dialect in DIALECTS.values() for tool in dialect.edit_tools)


def sender_of(payload: Json) -> Dialect:
    """Told by the payload, since Cursor and Copilot also run the hooks of Claude Code.

    Codex's events and replies are Claude Code's, so those two need not be told apart.
    """
    name = payload.get("hook_event_name", "")
    if "cursor_version" in payload or "conversation_id" in payload:
        return CURSOR
    if not name and ("sessionId" in payload or "toolName" in payload):
        return COPILOT
    if GEMINI.kind_of(name):
        return GEMINI
    return COPILOT if "timestamp" in payload and CLAUDE.kind_of(name) else CLAUDE


def read_event(sender: Dialect, payload: Json) -> Event:
    name = payload.get("hook_event_name", "")
    if sender is COPILOT and not name:
        name = next((_SIGNS[key] for key in _SIGNS if key in payload), "")
    kind = sender.kind_of(name) or CLAUDE.kind_of(name)
    if not kind:
        raise GatesError(f"the event {quoted(name)} is not one that it handles")
    if sender is CURSOR and kind == "stop" and payload.get("status") in ("aborted", "error"):
        kind = "abort"

    fields = payload | {_FIELDS[key]: payload[key] for key in _FIELDS if key in payload}
    return Event(
        kind,
        name,
        session=str(fields.get("session_id", "")),
        folder=_folder_in(fields),
        call=_call_in(sender, fields) if kind == "tool" else None,
        is_retry=bool(fields.get("stop_hook_active")),
    )


def write_reply(sender: Dialect, event: Event, reply: Reply) -> Json:
    """Codex refuses keys that it does not know, so there are no spares."""
    feedback, notice = reply
    shown: Json = {"systemMessage": notice} if notice and sender is not CURSOR else {}
    if not feedback:
        is_progress = notice and sender is COPILOT
        return {"type": "progress", "message": notice, **shown} if is_progress else shown

    is_stop = event.kind == "stop"
    if sender is CURSOR:
        return {"followup_message" if is_stop else "additional_context": feedback}
    told: Json = (
        {"decision": "block", "reason": feedback} if is_stop else {"additionalContext": feedback}
    )
    inner = {"hookSpecificOutput": {"hookEventName": event.name, **told}}
    if sender is COPILOT:
        # The CLI reads the top level and VS Code the inner one, and their payloads look alike.
        return told | inner if CLAUDE.kind_of(event.name) else told
    return shown | (told if is_stop else inner)


def settings_entry(dialect: Dialect, command: str) -> Json:
    """One item of an event's list in the settings file."""
    guarded = command + GUARD
    if dialect is CURSOR:
        return {"command": guarded, "timeout": _TIMEOUT_SECONDS}
    if dialect is COPILOT:
        return {"type": "command", "command": guarded, "timeoutSec": _TIMEOUT_SECONDS}

    handler = {"type": "command", "command": guarded, "timeout": _TIMEOUT_SECONDS}
    if dialect is GEMINI:
        handler.update(name="gates", timeout=_TIMEOUT_SECONDS * 1000)
    elif dialect is CODEX:  # It has a key for Windows, where the shell may also be `cmd`.
        handler.update(command=command + SH_GUARD, commandWindows=command)
    return {"hooks": [handler]}


def _folder_in(payload: Json) -> Path:
    # Cursor gives `cwd` only with tool events.
    roots = payload.get("workspace_roots") or [None]
    folder = payload.get("cwd") or (roots[0] if isinstance(roots, list) else roots) or "."
    try:
        return Path(native(folder)).resolve()
    except (TypeError, ValueError):
        raise GatesError(f"the event's folder, {quoted(folder)}, is no path") from None


def _call_in(sender: Dialect, payload: Json) -> Call:
    if not isinstance(payload.get("tool_name"), str):
        raise GatesError("the event names no tool")
    has_failed = "error" in payload
    result = payload["error"] if has_failed else payload.get("tool_response")
    if sender is GEMINI and isinstance(result, dict) and not has_failed:
        has_failed = bool(result.get("error"))
        result = result.get("error" if has_failed else "llmContent")

    arguments = payload.get("tool_input")
    # Some agents send them as JSON in a string.
    if isinstance(arguments, str) and arguments.startswith("{"):
        with suppress(ValueError, RecursionError):
            arguments = json.loads(arguments)
    return Call(payload["tool_name"], arguments, result, has_failed)
