"""The server of `gates mcp`."""

from collections.abc import Callable
from functools import wraps
from inspect import getdoc
from pathlib import Path
from threading import Lock

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from pytest_gates import __version__
from pytest_gates.core.errors import GatesError
from pytest_gates.tools.editor.questions import Questions, quoted_as_data

_INSTRUCTIONS = (
    "Before you write a Python function, call `find` to see whether the project has one already. "
    "Before you finish, call `check_changes`, and mend what fails."
)
_READ_ONLY = ToolAnnotations(read_only_hint=True, idempotent_hint=True, open_world_hint=False)
_MAX_PROBLEMS = 10
# The SDK runs each call in a thread, and a workspace is for one at a time.
_TURN = Lock()


def build_server(start: Path) -> MCPServer:
    server = MCPServer(
        "pytest-gates", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING"
    )
    asked = Questions(start)
    for question in (asked.find, asked.check_draft, asked.check_changes, asked.explain):
        server.add_tool(
            _as_tool(question),
            description=getdoc(question),
            annotations=_READ_ONLY,
            structured_output=False,
        )
    return server


def _as_tool(question: Callable[..., str]) -> Callable[..., str]:
    @wraps(question)
    def tool(**arguments: object) -> str:
        try:
            with _TURN:
                return question(**arguments)
        except GatesError as error:
            problems = map(str, error.problems[:_MAX_PROBLEMS])
            raise ToolError(f"Could not check.\n{quoted_as_data(problems)}") from None

    return tool
