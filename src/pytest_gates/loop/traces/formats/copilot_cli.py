"""Copilot CLI's log of a session's events."""

import re

from pytest_gates.loop.traces.items import (
    Item,
    decoded,
    first_of,
    item_at,
    items_at,
    tool_of,
    type_of,
)
from pytest_gates.loop.traces.trace import Run, Trace, TraceFormat, TraceStep

# The error codes of a call that the user or a rule did not let run.
_REFUSALS = ("rejected", "denied")
# What a hook adds to a result is no news from the tool, and may be our own warning of a loop.
_FROM_HOOKS = re.compile(r'\n\nTool "[^"]*" \w+\. Additional guidance from .*', re.DOTALL)


class CopilotCli(TraceFormat):
    name = "Copilot CLI"

    def __init__(self, trace: Trace) -> None:
        super().__init__(trace)
        # The runs of the session that is being read, by subagent. None is the main agent.
        self._runs: dict[str | None, Run] = {}

    def recognises(self, item: Item) -> bool:
        return "." in type_of(item) and "data" in item and "parentid" in item

    def read(self, item: Item) -> None:
        kind, data = type_of(item), item_at(item, "data")
        if kind == "session.start":
            self._runs.clear()
        elif kind == "user.message":
            # One with a source comes from the program or another agent.
            if data.get("source") in (None, "user"):
                self._run_of(item).user_spoke()
        elif kind == "assistant.message":
            self._read_message(self._run_of(item), data)
        elif kind == "tool.execution_complete":
            self._read_result(self._run_of(item), data)
        elif kind == "tool.execution_start":
            # It repeats a call of the message before it, unless the user ran the tool.
            run = self._run_of(item)
            if not run.has_call(data.get("toolcallid")):
                self._read_call(run, data | {"name": data.get("toolname")})
        else:
            self.trace.pass_over(item)

    def _run_of(self, item: Item) -> Run:
        agent = item.get("agentid") or item_at(item, "data").get("parenttoolcallid")
        name = str(agent) if agent else None
        if name not in self._runs:
            self._runs[name] = self.trace.start_run(agent=name)
        return self._runs[name]

    def _read_message(self, run: Run, message: Item) -> None:
        calls = items_at(message, "toolrequests")
        for call in calls:
            self._read_call(run, call)
        if not calls:
            run.agent_spoke(str(message.get("content") or ""), self.trace.line)

    def _read_call(self, run: Run, call: Item) -> None:
        step = TraceStep(tool_of(call), decoded(call.get("arguments")), None, self.trace.line)
        run.call(call.get("toolcallid"), step)

    def _read_result(self, run: Run, data: Item) -> None:
        error = item_at(data, "error")
        result = first_of(item_at(data, "result") | error, "message", "content") or ""
        # A command that ran is a success, whatever it exited with.
        exit_code = item_at(data, "shellexecution").get("exitcode")
        run.answer(
            data.get("toolcallid"),
            _FROM_HOOKS.sub("", str(result)),
            failed=data.get("success") is False or bool(exit_code),
            was_refused=error.get("code") in _REFUSALS,
        )
