"""The items of OpenAI's Responses API: every kind of call, and its output."""

import re
from typing import Any

from pytest_gates.loop.traces.items import (
    Item,
    arguments_of,
    first_of,
    item_at,
    items_in,
    result_of,
    type_of,
    without,
)
from pytest_gates.loop.traces.trace import TraceFormat

_NAMED_CALLS = ("function_call", "custom_tool_call", "mcp_call")
# The server runs these, and the item holds the result.
_HOSTED_CALLS = (
    "code_interpreter_call",
    "file_search_call",
    "image_generation_call",
    "mcp_call",
    "web_search_call",
)
_LOCAL_CALLS = (
    "apply_patch_call",
    "clock_call",
    "computer_call",
    "local_shell_call",
    "program",
    "shell_call",
    "tool_search_call",
    "video_metadata_call",
    "video_read_call",
)
# Each built-in tool keeps its arguments and its result under one of these.
_ARGUMENTS = ("action", "actions", "code", "operation", "queries", "revised_prompt")
_RESULTS = ("output", "outputs", "tools", "result", "results")
_CALLS = {*_NAMED_CALLS, *_HOSTED_CALLS, *_LOCAL_CALLS}
_OUTPUTS = {"tool_search_output", *(f"{kind}_output" for kind in _CALLS)}
# An approved call comes again as an `mcp_call`.
_NO_STEPS = {"mcp_approval_request", "mcp_approval_response", "mcp_list_tools", "reasoning"}
_TYPES = _CALLS | _OUTPUTS | _NO_STEPS

# The ways in which Codex words a command's end, and a call that the user stopped.
_EXIT_CODE = re.compile(
    r"\A(?:Exit code: |(?:.*\n){0,3}Process exited with code )(-?\d+)"
    r'|"metadata": ?\{"exit_code": ?(-?\d+)'
)
_NEVER_RAN = re.compile(r"(Wall time.*\n)?([\w ]{0,30}rejected by user|aborted( by user|$))")


class ResponseItems(TraceFormat):
    name = "OpenAI response items"

    def recognises(self, item: Item) -> bool:
        return type_of(item) in _TYPES

    def read(self, item: Item) -> None:
        kind = type_of(item)
        if kind in _NAMED_CALLS:
            self.trace.add_call(item)
        elif kind in _CALLS:
            arguments = first_of(item, *_ARGUMENTS) or arguments_of(item)
            if kind in _HOSTED_CALLS and not without(arguments, "type"):
                # The server may not say what was asked, and such calls must not look alike.
                arguments = {"not recorded": len(self.trace.run.steps) + 1, "action": arguments}
            name = kind.removesuffix("_call")
            self.trace.add_call({**item, "name": name, "arguments": arguments})

        if kind in _HOSTED_CALLS:
            self._answer(item, item.get("error") or first_of(item, *_RESULTS))
        elif kind in _OUTPUTS:
            given = [item[key] for key in _RESULTS if key in item]
            self._answer(item, given[0] if given else arguments_of(item))

    def _answer(self, item: Item, content: Any) -> None:
        call_id, result = item.get("call_id") or item.get("id"), result_of(content)
        # `completed` says only that the call ended, so it is no sign of success.
        failed = item.get("error") or item.get("status") == "failed" or _exited_badly(result)
        refused = isinstance(result, str) and bool(_NEVER_RAN.match(result))
        self.trace.run.answer(call_id, result, failed=bool(failed), was_refused=refused)


class OpenAiAgents(TraceFormat):
    """The run items of openai-agents, each of which wraps a response item."""

    name = "openai-agents"

    def recognises(self, item: Item) -> bool:
        return "raw_item" in item or ("generated_items" in item and "original_input" in item)

    def read(self, item: Item) -> None:
        if "raw_item" not in item:  # A saved RunState.
            self.trace.read(item.get("session_items") or item["generated_items"])
        # A call that waits for approval has an item of its own already.
        elif item.get("type") != "tool_approval_item":
            self.trace.read([item["raw_item"]])


def _exited_badly(result: Any) -> bool:
    if isinstance(result, str):
        exit_code = _EXIT_CODE.search(result)
        return exit_code is not None and (exit_code[1] or exit_code[2]) != "0"
    outcomes = [item_at(part, "outcome") for part in items_in(result) if "outcome" in part]
    return any(outcome.get("exit_code") != 0 for outcome in outcomes)
