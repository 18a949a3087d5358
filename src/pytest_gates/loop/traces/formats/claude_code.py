"""Claude Code's session files, and what it prints with `--output-format stream-json`."""

import re
from typing import Any

from pytest_gates.loop.traces.items import (
    Item,
    is_injected,
    item_at,
    items_in,
    result_of,
    type_of,
)
from pytest_gates.loop.traces.trace import Run, TraceFormat

_OWN_KEYS = ("parentuuid", "issidechain", "parent_tool_use_id", "leafuuid")
_MESSAGE_TYPES = ("user", "assistant")
_OWN_TYPES = ("progress", "file-history-snapshot", "queue-operation", "api-request-blob")
_META_FLAGS = ("ismeta", "iscompactsummary", "isvisibleintranscriptonly", "issynthetic")
# What the program writes in the user's name.
_INJECTED = re.compile(
    r"\s*(<(system-reminder|local-command-\w+|task-notification|bash-(stdout|stderr|notification)"
    r"|ide_\w+|[\w-]+-hook)>|\[Request interrupted|Stop hook feedback|Caveat: The messages below)"
)
_NEVER_RAN = re.compile(
    r"(<tool_use_error>|Error: )?(Sibling tool call errored|Cancelled: parallel tool call"
    r"|The user doesn't want to|User rejected|\[Request interrupted by user|Interrupted by user)"
)


class ClaudeCode(TraceFormat):
    name = "Claude Code"

    def start(self) -> None:
        self._session: object = None
        self._agent_of_record: dict[str, str] = {}
        self._latest_agent = "unnamed"
        self._calls: set[str] = set()

    def recognises(self, item: Item) -> bool:
        kind = type_of(item)
        if kind in _MESSAGE_TYPES:
            return _holds_message(item)
        if kind == "result":
            return "num_turns" in item
        if self._session is not None and item.get("sessionid") == self._session:
            # Whatever keys a new type of record has, it is no other format's.
            return not kind.startswith("tool_")
        is_own = kind in _OWN_TYPES or item.keys() & _OWN_KEYS
        return bool(is_own) and "type" in item and "role" not in item

    def read(self, item: Item) -> None:
        # A copy of a message as it was sent, which is no new prompt and names no sidechain.
        if type_of(item) == "api-request-blob":
            return
        agent, attachment = self._agent_of(item), item_at(item, "attachment")
        data = item_at(item, "data")
        if _holds_message(item_at(data, "message")):
            self.trace.enter_agent(data.get("agentid") or item.get("parenttooluseid") or "unnamed")
            self._read_message(item_at(data, "message"))
        elif _holds_message(item):
            self._enter(agent, item)
            self._read_message(item)
        elif item.get("subtype") == "error_max_turns" or type_of(attachment) == "max_turns_reached":
            self._enter(agent, item).ended_at_cap = True
        elif not attachment:
            self.trace.pass_over_unknown(item)
        elif type_of(attachment) == "queued_command" and _is_from_person(
            attachment, attachment.get("prompt")
        ):
            self._enter(agent, item).user_spoke()

    def _agent_of(self, record: Item) -> Any:
        """The subagent that wrote a record. Older versions name none, and only link the records."""
        if not record.get("issidechain"):
            return record.get("parent_tool_use_id")
        if record.get("agentid"):
            return record["agentid"]
        uuid = str(record.get("uuid"))
        if "parentuuid" in record:
            parent = record["parentuuid"] or record.get("logicalparentuuid") or ""
            self._latest_agent = self._agent_of_record.get(str(parent), uuid)
        self._agent_of_record[uuid] = self._latest_agent
        return self._latest_agent

    def _enter(self, agent: Any, record: Item) -> Run:
        self.trace.enter_agent(agent)
        session = record.get("sessionid") or record.get("session_id")
        if session and not agent:
            # A resumed session changes its id too, but goes on from an earlier record.
            is_next = self._session not in (None, session) and not record.get("parentuuid")
            follows_another_program = self._session is None and self.trace.run.steps
            if is_next or follows_another_program:
                self.trace.start_session()
            self._session = session
        return self.trace.run

    def _read_message(self, record: Item) -> None:
        message = record["message"]
        role, content = message.get("role", type_of(record)), message["content"]
        if role != "user" or _is_from_person(record, content):
            self.trace.add_talk(role, content)
        for block in items_in(content):
            if type_of(block) == "tool_use":
                self._read_call(block, message.get("id") or record.get("uuid"))
            elif type_of(block) == "tool_result":
                text = result_of(block.get("content"))
                refused = isinstance(text, str) and bool(_NEVER_RAN.match(text))
                self.trace.add_result(block, failed=block.get("is_error"), was_refused=refused)
            else:
                self.trace.read_block(block)

    def _read_call(self, block: Item, message_id: object) -> None:
        # Resuming and compacting write earlier records again.
        key = f"{message_id} {block.get('id')}"
        if key not in self._calls:
            # The calls of one message are written one at a time, each with its result.
            self.trace.add_call(block, batch=message_id)
        if message_id and block.get("id"):
            self._calls.add(key)


def _holds_message(record: Item) -> bool:
    message = record.get("message")
    if not isinstance(message, dict) or not isinstance(message.get("content"), str | list):
        return False
    # These make it a chat message of OpenAI's, in some other program's transcript.
    return not (message.get("tool_calls") or message.get("function_call"))


def _is_from_person(record: Item, content: Any) -> bool:
    if any(map(record.get, _META_FLAGS)) or is_injected(content, _INJECTED):
        return False
    return "tool_result" not in map(type_of, items_in(content))
