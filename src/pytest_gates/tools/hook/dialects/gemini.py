"""Gemini CLI."""

from pytest_gates.tools.hook.dialects.dialect import TIMEOUT_SECONDS, Dialect
from pytest_gates.tools.hook.events import Event, Json


class Gemini(Dialect):
    name = "gemini"
    settings_file = ".gemini/settings.json"
    edit_tools = ("write_file", "replace")
    start = "BeforeAgent"
    after_tool = "AfterTool"
    stop = "AfterAgent"

    def read(self, payload: Json) -> Event:
        response = payload.get("tool_response")
        if isinstance(response, dict) and response.get("error"):
            payload = payload | {"error": response["error"]}
        elif isinstance(response, dict):
            payload = payload | {"tool_response": response.get("llmContent")}
        return super().read(payload)

    def entry(self, command: str) -> Json:
        handler = {"name": "gates", "type": "command", "command": command}
        return {"hooks": [handler | {"timeout": TIMEOUT_SECONDS * 1000}]}
