"""pydantic-ai: requests and responses, each a list of parts."""

from pytest_gates.core.errors import GatesError
from pytest_gates.loop.traces.items import Item, add_call, result_of
from pytest_gates.loop.traces.nested import items_at, word_at
from pytest_gates.loop.traces.trace import TraceFormat


class PydanticAi(TraceFormat):
    name = "pydantic-ai"

    def recognises(self, item: Item) -> bool:
        is_message = "parts" in item and item.get("kind") in ("request", "response")
        return is_message or "part_kind" in item

    def read(self, item: Item) -> None:
        batch = object()
        for part in items_at(item, "parts") if "parts" in item else [item]:
            self._read_part(part, batch)

    def _read_part(self, part: Item, batch: object) -> None:
        run, kind = self.trace.run, word_at(part, "part_kind")
        call_id = part.get("tool_call_id") or part.get("tool_name")
        if kind.endswith("tool-call"):
            add_call({**part, "name": part.get("tool_name")}, call_id, run, self.trace.line)
            run.steps[-1].batch = batch
        elif kind.endswith("tool-return"):
            outcome = part.get("outcome")
            failed = True if outcome == "failed" else None
            result = result_of(part.get("content"))
            run.answer(call_id, result, failed=failed, was_refused=outcome == "denied")
        elif kind == "retry-prompt":
            # Without a tool's name, it is the model's text that was turned down.
            if part.get("tool_name"):
                run.answer(call_id, result_of(part.get("content")), failed=True)
        elif kind == "user-prompt":
            run.user_spoke()
        elif "tool_name" in part:
            raise GatesError(f"holds a call in a pydantic-ai part of the unknown kind {kind!r}")
