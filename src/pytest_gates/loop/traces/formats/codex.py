"""Codex CLI's rollout files, and the events that `codex exec --json` prints."""

import re

from pytest_gates.loop.traces.items import (
    Item,
    is_injected,
    item_at,
    type_of,
)
from pytest_gates.loop.traces.trace import TraceFormat, TraceStep

# These say again what the response items say.
_REPEATS = ("event_msg", "compacted", "turn_context")
# What the program writes in the user's name.
_INJECTED = re.compile(
    r"\s*(<(environment_context|user_instructions|turn_aborted|subagent_notification|skill"
    r"|hook_prompt|\w+_context)\b|# AGENTS\.md instructions|Warning: )"
)
# For each item of `codex exec` that is a step, the keys of its arguments and of its result.
_EXEC_STEPS = {
    "command_execution": (("command",), "aggregated_output"),
    "mcp_tool_call": (("server", "arguments"), "result"),
    "collab_tool_call": (("receiver_thread_ids", "prompt"), "agents_states"),
    "web_search": (("query", "action"), "results"),
    # It names the files and leaves out the patch, so only its id tells two edits apart.
    "file_change": (("changes", "id"), "status"),
}


class CodexRollout(TraceFormat):
    name = "Codex"

    def recognises(self, item: Item) -> bool:
        if "payload" in item:
            return type_of(item) in ("response_item", "session_meta", *_REPEATS)
        # The first versions wrote bare response items, with these lines among them.
        return "record_type" in item or item.keys() >= {"id", "timestamp", "instructions"}

    def read(self, item: Item) -> None:
        kind, payload = type_of(item), item_at(item, "payload")
        if kind == "session_meta":
            # A fork's own header is followed by that of its parent.
            run = self.trace.start_session() if self.trace.run.steps else self.trace.run
            if "subagent" in item_at(payload, "source"):
                run.agent = run.agent or payload.get("agent_nickname") or payload.get("id")
        elif "record_type" in item:
            self.trace.pass_over(item)
        elif kind != "response_item":
            return
        elif type_of(payload) != "message":
            self.trace.read([item["payload"]])
        else:
            # A command in its text is only talk, whatever other formats make of one.
            self.trace.pass_over(payload)
            role, content = payload.get("role"), payload.get("content")
            if role != "user" or not is_injected(content, _INJECTED):
                self.trace.add_talk(role, content)


class CodexExec(TraceFormat):
    name = "`codex exec --json`"

    def start(self) -> None:
        self._unfinished: dict[str, TraceStep] = {}

    def recognises(self, item: Item) -> bool:
        kind = type_of(item)
        return kind == "thread.started" or (kind.startswith("item.") and "item" in item)

    def read(self, item: Item) -> None:
        inner = item_at(item, "item")
        if type_of(item) == "thread.started":
            self.trace.start_session()
            self._unfinished.clear()
        elif type_of(inner) in _EXEC_STEPS:
            self._read_step(inner, has_ended=type_of(item) == "item.completed")
        elif (type_of(item), type_of(inner)) == ("item.completed", "agent_message"):
            self.trace.add_talk("agent", inner.get("text"))
        else:
            self.trace.pass_over(inner)

    def _read_step(self, item: Item, *, has_ended: bool) -> None:
        """An item is printed when it starts, and again when it ends."""
        argument_keys, result_key = _EXEC_STEPS[type_of(item)]
        item_id = str(item.get("id"))
        step = self._unfinished.pop(item_id, None)
        if step is None:
            step = TraceStep(str(item.get("tool") or type_of(item)), None, None, self.trace.line)
            self.trace.run.add(step)
        step.arguments = {key: item.get(key) for key in argument_keys}
        if has_ended:
            step.result = item.get("error") or item.get(result_key) or ""
            step.failed = item.get("status") == "failed" or bool(item.get("exit_code"))
            step.was_refused = item.get("status") == "declined"
        else:
            self._unfinished[item_id] = step
