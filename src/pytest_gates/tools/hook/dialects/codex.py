"""Codex CLI. An edit is a patch, which names its files in its headers."""

from pytest_gates.tools.hook.dialects.dialect import Dialect
from pytest_gates.tools.hook.events import Json


class Codex(Dialect):
    name = "codex"
    settings_file = ".codex/hooks.json"
    edit_tools = ("apply_patch", "Edit", "Write")
    next_step = "Codex runs these hooks once you have approved them in /hooks."

    def is_sender_of(self, payload: Json) -> bool:
        return "turn_id" in payload or payload.get("tool_name") == "apply_patch"
