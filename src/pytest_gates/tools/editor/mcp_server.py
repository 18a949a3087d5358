"""The tools of `gates mcp`. Their docstrings are what an agent reads of them."""

from collections.abc import Iterator
from contextlib import contextmanager
from inspect import getdoc
from pathlib import Path
from threading import Lock
from typing import Annotated

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from pytest_gates import __version__
from pytest_gates.core.errors import GatesError
from pytest_gates.tools.editor.questions import Questions, quoted_as_data

_INSTRUCTIONS = (
    "Before you write a Python function, call `find` to see whether the project has one already. "
    "Before you finish, call `check_changes`, and mend what fails."
)
_READ_ONLY = ToolAnnotations(read_only_hint=True, idempotent_hint=True, open_world_hint=False)
_MAX_PROBLEMS = 10


def build_server(start: Path) -> MCPServer:
    server = MCPServer(
        "pytest-gates", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING"
    )
    tools = _Tools(Questions(start))
    for tool in (tools.find, tools.check_draft, tools.check_changes, tools.explain):
        server.add_tool(
            tool, description=getdoc(tool), annotations=_READ_ONLY, structured_output=False
        )
    return server


class _Tools:
    def __init__(self, questions: Questions) -> None:
        self._questions = questions
        self._lock = Lock()

    def find(self, text: str, limit: Annotated[int, Field(ge=1, le=50)] = 5) -> str:
        """List the project's Python functions that are most like `text`, each with its import.

        `text` is a few words on what the function does, or a draft of it.
        """
        with self._turn():
            return self._questions.find(text, limit)

    def check_draft(self, code: str, path: str | None = None) -> str:
        """Check Python that is not saved yet, for copies of the project's code and for complexity.

        `code` is one or more new functions. To check a change to a file, give the file's `path`
        from the project's root, and its whole new content as `code`.
        """
        with self._turn():
            return self._questions.check_draft(code, path)

    def check_changes(self, since: str = "HEAD") -> str:
        """Check the saved files that have changed since a git ref, for copies and complexity.

        It also asks whether a fix belongs in a twin of the edited function too, and whether a new
        helper exists already. A question fails nothing.
        """
        with self._turn():
            return self._questions.check_changes(since)

    def explain(self, first: str, second: str) -> str:
        """Say how two functions differ, and how they could share their code.

        Name each as `path::name`, as `path:line`, or by a name that only it has.
        """
        with self._turn():
            return self._questions.explain(first, second)

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """The SDK runs each call in a thread, and a workspace is for one at a time."""
        with self._lock:
            try:
                yield
            except GatesError as error:
                problems = map(str, error.problems[:_MAX_PROBLEMS])
                raise ToolError(f"Could not check.\n{quoted_as_data(problems)}") from None
