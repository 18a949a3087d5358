"""A project with the gates on, and an agent at work in it."""

import io
import json
import sys

import pytest

from helpers import BOTH_GATES, copy


@pytest.fixture
def project(tree):
    return tree.write({"pyproject.toml": BOTH_GATES, "src/orders.py": copy()}).commit()


@pytest.fixture
def send(tree, monkeypatch):
    """Gives the reply to a payload, which is empty if nothing was printed."""

    def sent(payload, *flags):
        data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        outcome = tree.gates("hook", *flags)
        assert outcome.code == 0, outcome.text
        assert outcome.out or not outcome.err or "conversation_id" in payload
        return outcome.json if outcome.out else {}

    return sent


class Agent:
    """Speaks as Claude Code does."""

    def __init__(self, tree, send):
        self.tree, self.send = tree, send
        self.flags = ()

    def event(self, name, **fields):
        common = {"session_id": "abc123", "cwd": str(self.tree.root), "hook_event_name": name}
        return self.send(common | fields, *self.flags)

    def start(self, prompt="Add invoices."):
        assert self.event("UserPromptSubmit", prompt=prompt) == {}

    def tool(self, name, arguments, result=None):
        return self.event("PostToolUse", tool_name=name, tool_input=arguments, tool_response=result)

    def write(self, path, text):
        """Gives what the agent or the user is told."""
        self.tree.write({path: text})
        reply = self.tool("Write", {"file_path": str(self.tree.root / path), "content": text})
        return reply.get("hookSpecificOutput", {}).get("additionalContext", reply)

    def stop(self, *, again=False):
        return self.event("Stop", stop_hook_active=again)


@pytest.fixture
def agent(tree, send):
    return Agent(tree, send)
