"""The agents that we can hook."""

from pytest_gates.core.errors import GatesError
from pytest_gates.tools.hook.dialects.claude import Claude
from pytest_gates.tools.hook.dialects.codex import Codex
from pytest_gates.tools.hook.dialects.copilot import Copilot
from pytest_gates.tools.hook.dialects.cursor import Cursor
from pytest_gates.tools.hook.dialects.dialect import Dialect
from pytest_gates.tools.hook.dialects.gemini import Gemini
from pytest_gates.tools.hook.events import Json

_ALL: tuple[Dialect, ...] = Claude(), Codex(), Cursor(), Gemini(), Copilot()
DIALECTS = {dialect.name: dialect for dialect in _ALL}
# An agent that runs another's settings may use the other's names for its tools.
EDIT_TOOLS = frozenset(tool for dialect in DIALECTS.values() for tool in dialect.edit_tools)


def sender_of(payload: Json) -> Dialect:
    """Told by the payload, since one agent may run the hooks of another."""
    # Claude Code is asked last, as the others borrow its names.
    for dialect in reversed(DIALECTS.values()):
        if dialect.is_sender_of(payload):
            return dialect
    raise GatesError("the event is not one that it handles")
