"""Claude Code."""

from pytest_gates.tools.hook.dialects.dialect import Dialect


class Claude(Dialect):
    name = "claude"
    settings_file = ".claude/settings.json"
    edit_tools = ("Edit", "MultiEdit", "Write", "NotebookEdit")
    after_failure = "PostToolUseFailure"
