"""SWE-agent and mini-swe-agent, whose models write commands as text."""

import re

from pytest_gates.loop.traces.items import (
    Item,
    first_of,
    item_at,
    items_at,
    result_of,
    word_at,
)
from pytest_gates.loop.traces.trace import Run, TraceFormat, TraceStep

_TOOL = "bash"
_OWN_FENCE = "mswea_bash_command"
_OPENING = re.compile(rf"```(?:{_OWN_FENCE}|bash)[ \t\r]*\n|<{_OWN_FENCE}>")
_CLOSING = re.compile(rf"\n```|</{_OWN_FENCE}>")
_RETURN_CODE = re.compile(r"\s*<returncode>(-?\d+)</returncode>")


class SweAgent(TraceFormat):
    """A step of a .traj file: a command line, and what it printed."""

    name = "SWE-agent"

    def recognises(self, item: Item) -> bool:
        return "action" in item and "observation" in item

    def read(self, item: Item) -> None:
        tool, *rest = str(item["action"]).split(maxsplit=1) or [""]
        step = TraceStep(tool, "".join(rest).strip(), item["observation"], self.trace.line)
        self.trace.run.add(step)


class MiniSweAgent(TraceFormat):
    """A command in the assistant's text, and its output in the next user message.

    Any chat may show a `bash` block. It is a call once the run proves to be this agent's.
    """

    name = "mini-swe-agent"
    _own_run: Run | None = None
    _shown: tuple[Run, TraceStep] | None = None

    def recognises(self, item: Item) -> bool:
        if "trajectory_format" in item:
            return str(item["trajectory_format"]).startswith("mini-swe-agent")
        if {"actions", "returncode"} & item_at(item, "extra").keys():
            return True
        if word_at(item, "role") == "assistant":
            return bool(_OPENING.search(_text_of(item)))
        return word_at(item, "role") == "user" and self._is_output(item)

    def read(self, item: Item) -> None:
        extra = item_at(item, "extra")
        if "trajectory_format" in item:
            run = self._own_run = self.trace.start_run(item.get("instance_id"))
            run.ended_at_cap = item_at(item, "info").get("exit_status") == "LimitsExceeded"
            self.trace.read(items_at(item, "messages"))
        elif "actions" in extra:
            self._own_run = self.trace.run
            for action in items_at(extra, "actions"):
                self.trace.add_step(
                    action.get("tool_call_id") or _TOOL, _TOOL, action.get("command", action)
                )
        elif word_at(item, "role") == "assistant":
            self._read_command(_text_of(item))
        else:
            self._read_output(item)

    def _is_output(self, message: Item) -> bool:
        if self._own_run is None and self._shown is None:
            return False
        run = self.trace.run
        if self._shown and self._shown[0] is run:
            return bool(_RETURN_CODE.match(_text_of(message)))
        # Its complaint about a badly formed answer is no word from a person either.
        interrupt = item_at(message, "extra").get("interrupt_type")
        return run is self._own_run and bool(run.steps) and interrupt in (None, "FormatError")

    def _read_command(self, text: str) -> None:
        run = self.trace.run
        commands = [_CLOSING.split(rest, 1)[0].strip() for rest in _OPENING.split(text)[1:]]
        step = TraceStep(_TOOL, "\n".join(commands), None, self.trace.line)
        if run is self._own_run or _OWN_FENCE in text:
            self._own_run, self._shown = run, None
            run.call(_TOOL, step)
        else:
            self._shown = run, step

    def _read_output(self, message: Item) -> None:
        run = self._own_run = self.trace.run
        if self._shown and self._shown[0] is run:
            run.call(_TOOL, self._shown[1])
        self._shown = None

        output = result_of(first_of(message, "content", "output"))
        printed = _RETURN_CODE.match(str(output))
        code = printed[1] if printed else item_at(message, "extra").get("returncode")
        call_id = first_of(message, "tool_call_id", "call_id") or _TOOL
        run.answer(call_id, output, failed=code not in (None, 0, "0"))


def _text_of(message: Item) -> str:
    """All of a message that is only text. One with tool calls is left to the other formats."""
    if message.get("tool_calls") or message.get("function_call"):
        return ""
    text = result_of(message.get("content"))
    return text if isinstance(text, str) else ""
