"""Gemini CLI's sessions: one document, or a log of changes to the list of messages."""

import re
from typing import Any

from pytest_gates.core.errors import GatesError
from pytest_gates.loop.traces.items import (
    Item,
    item_at,
    items_at,
    items_in,
    require_item,
    type_of,
)
from pytest_gates.loop.traces.trace import TraceFormat

_MESSAGE_TYPES = ("user", "gemini", "info", "warning", "error")
_EXIT_CODE = re.compile(r"^Exit Code: -?[1-9]", re.MULTILINE)
# What a hook adds to a result is no news from the tool, and may be our own warning of a loop.
_FROM_HOOKS = "\n\n<hook_context>"


class GeminiCli(TraceFormat):
    """A later line may rewrite or take back a message, so the steps wait for the session's end."""

    name = "Gemini CLI"

    def start(self) -> None:
        self._header: Item | None = None
        # The last form of each message, and its line.
        self._messages: dict[object, tuple[Item, int | None]] = {}

    def recognises(self, item: Item) -> bool:
        if _is_header(item) or type_of(item) == "gemini":
            return True
        if self._header is None or "role" in item or "message" in item:
            return False
        return type_of(item) in _MESSAGE_TYPES or any(key.startswith("$") for key in item)

    def read(self, item: Item) -> None:
        if _is_header(item):
            if self._header and self._header["sessionid"] != item["sessionid"]:
                self.finish()
            self._header = item
            self._replace_messages(item)
        elif "$set" in item:
            self._replace_messages(require_item(item["$set"]))
        elif "$rewindto" in item:
            while str(item["$rewindto"]) in self._messages:
                self._messages.popitem()
        elif "type" in item:
            self._header = self._header or {}
            self._keep(item)
        else:
            self.trace.pass_over(item)

    def finish(self) -> None:
        if self._header is None:
            return
        is_subagent = self._header.get("kind") == "subagent"
        self.trace.start_run(agent=self._header.get("sessionid") if is_subagent else None)
        current_line = self.trace.line
        for message, line in self._messages.values():
            self.trace.line = line
            self._read_message(message)
        self._header, self._messages, self.trace.line = None, {}, current_line

    def _replace_messages(self, changes: Item) -> None:
        if isinstance(changes.get("messages"), list):
            self._messages = {}
            for message in items_at(changes, "messages"):
                self._keep(message)

    def _keep(self, message: Item) -> None:
        key = str(message["id"]) if "id" in message else object()
        self._messages[key] = message, self.trace.line

    def _read_message(self, message: Item) -> None:
        calls, content = message.get("toolcalls") or [], message.get("content")
        if not isinstance(calls, list):
            raise GatesError("`toolCalls` is not a list")
        if not calls:
            self.trace.pass_over(message)
            if not _responses(content):
                self.trace.add_talk(type_of(message), content)

        batch = object()
        for written in calls:
            call = require_item(written)
            step = self.trace.add_call(call, batch)
            step.line, step.result = self.trace.line_of(written), _result_of(call)
            # A command that ran is a success, whatever it exited with.
            step.failed = call.get("status") == "error" or bool(_EXIT_CODE.search(str(step.result)))
            step.was_refused = call.get("status") == "cancelled"


def _is_header(item: Item) -> bool:
    if "sessionid" not in item or "type" in item:
        return False
    messages = items_in(item.get("messages"))
    return "projecthash" in item or any(type_of(message) == "gemini" for message in messages)


def _responses(parts: Any) -> list[Any]:
    wrapped = [item_at(part, "functionresponse") for part in items_in(parts)]
    return [response.get("response") for response in wrapped if response]


def _result_of(call: Item) -> Any:
    """What the model was told, without the id of the call."""
    responses = _responses(call.get("result"))
    if not responses:
        return call.get("result") or call.get("resultdisplay")
    response = responses[0]
    if isinstance(response, dict) and response.keys() in ({"output"}, {"error"}):
        (response,) = response.values()
    if isinstance(response, str):
        response = response.partition(_FROM_HOOKS)[0]
    # Images and the text of several files come as further parts.
    others = [part for part in items_in(call["result"]) if "functionresponse" not in part]
    return [response, *others] if others else response
