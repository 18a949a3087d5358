"""pydantic-ai: requests and responses, each a list of parts."""

from pytest_gates.core.errors import GatesError
from pytest_gates.loop.traces.items import Item, items_at, word_at
from pytest_gates.loop.traces.trace import TraceFormat


class PydanticAi(TraceFormat):
    name = "pydantic-ai"

    def recognises(self, item: Item) -> bool:
        is_message = "parts" in item and item.get("kind") in ("request", "response")
        return is_message or "part_kind" in item

    def read(self, item: Item) -> None:
        if "parts" in item:
            parts = items_at(item, "parts")
            for part in parts:
                self.read(part)
            if not any("tool_name" in part for part in parts):
                said = [part.get("content") for part in parts if part.get("part_kind") == "text"]
                self.trace.add_talk("agent", said)
            return
        kind, outcome = word_at(item, "part_kind"), item.get("outcome")
        if kind.endswith("tool-call"):
            self.trace.add_call(item)
        elif kind.endswith("tool-return"):
            self.trace.add_result(item, failed=outcome == "failed", was_refused=outcome == "denied")
        elif kind == "retry-prompt":
            # Without a tool's name, it is the model's text that was turned down.
            if item.get("tool_name"):
                self.trace.add_result(item, failed=True)
        elif kind == "user-prompt":
            self.trace.add_talk("user")
        elif "tool_name" in item:
            raise GatesError(f"holds a call in a pydantic-ai part of the unknown kind {kind!r}")
