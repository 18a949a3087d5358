"""Our own JSON Lines: one step a line, with `tool` and `result`."""

from pytest_gates.core.errors import GatesError
from pytest_gates.core.words import composed
from pytest_gates.loop.traces.items import Item, arguments_of
from pytest_gates.loop.traces.trace import TraceFormat, TraceStep

VERSION = 1


class Native(TraceFormat):
    name = "JSON Lines with `tool`"

    def recognises(self, item: Item) -> bool:
        # A chat message may name a tool too.
        return "tool" in item and ("role" not in item or "result" in item)

    def read(self, item: Item) -> None:
        version = item.get("version", VERSION)
        if version not in (VERSION, str(VERSION)):
            raise GatesError(
                f"is version {version}, and this pytest-gates reads {VERSION}; upgrade pytest-gates"
            )
        # Without results every call of a tool would look alike, and polling would be a loop.
        if not isinstance(item["tool"], str) or "result" not in item:
            raise GatesError("a step needs `tool` as text, and `result`")
        tool = composed(item["tool"]).strip()
        self.trace.run.add(TraceStep(tool, arguments_of(item), item["result"], self.trace.line))
