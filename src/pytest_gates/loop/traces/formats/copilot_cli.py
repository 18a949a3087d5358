"""Copilot CLI's log of a session's events."""

import re

from pytest_gates.loop.traces.items import (
    Item,
    first_of,
    item_at,
    items_at,
    type_of,
)
from pytest_gates.loop.traces.trace import TraceFormat

# The error codes of a call that the user or a rule did not let run.
_REFUSALS = ("rejected", "denied")
# What a hook adds to a result is no news from the tool, and may be our own warning of a loop.
_FROM_HOOKS = re.compile(r'\n\nTool "[^"]*" \w+\. Additional guidance from .*', re.DOTALL)


class CopilotCli(TraceFormat):
    name = "Copilot CLI"

    def recognises(self, item: Item) -> bool:
        return "." in type_of(item) and "data" in item and "parentid" in item

    def read(self, item: Item) -> None:
        trace, kind, data = self.trace, type_of(item), item_at(item, "data")
        trace.enter_agent(item.get("agentid") or data.get("parenttoolcallid"))
        if kind == "session.start":
            trace.start_session()
        elif kind == "user.message":
            # One with another source comes from the program or another agent.
            if data.get("source") in (None, "user"):
                trace.add_talk("user")
        elif kind == "assistant.message":
            calls = items_at(data, "toolrequests")
            for call in calls:
                trace.add_call({"arguments": None, **call})
            if not calls:
                trace.add_talk("assistant", data.get("content"))
        elif kind == "tool.execution_start":
            # It repeats a call of the message before it, unless the user ran the tool.
            if not trace.run.has_call(data.get("toolcallid")):
                trace.add_call({"arguments": None, **data})
        elif kind == "tool.execution_complete":
            self._read_result(data)
        else:
            trace.pass_over(item)

    def _read_result(self, data: Item) -> None:
        error = item_at(data, "error")
        result = first_of(item_at(data, "result") | error, "message", "content") or ""
        # A command that ran is a success, whatever it exited with.
        exit_code = item_at(data, "shellexecution").get("exitcode")
        self.trace.run.answer(
            data.get("toolcallid"),
            _FROM_HOOKS.sub("", str(result)),
            failed=data.get("success") is False or bool(exit_code),
            was_refused=error.get("code") in _REFUSALS,
        )
