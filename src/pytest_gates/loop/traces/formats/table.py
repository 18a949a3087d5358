"""The trace formats: the built-in ones, and those that `pytest_gates_trace_formats` offers."""

import inspect
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from pytest_gates.core.errors import GatesError
from pytest_gates.core.hooks import call_hook, conftests_with, plugin_name
from pytest_gates.loop.traces.formats.atif import Atif
from pytest_gates.loop.traces.formats.chat import AnthropicBlocks, Chat, WholeRuns
from pytest_gates.loop.traces.formats.claude_code import ClaudeCode
from pytest_gates.loop.traces.formats.codex import CodexExec, CodexRollout
from pytest_gates.loop.traces.formats.copilot_cli import CopilotCli
from pytest_gates.loop.traces.formats.gemini_cli import GeminiCli
from pytest_gates.loop.traces.formats.inspect_ai import InspectAi
from pytest_gates.loop.traces.formats.langchain import LangChain
from pytest_gates.loop.traces.formats.langgraph import LangGraph
from pytest_gates.loop.traces.formats.native import Native
from pytest_gates.loop.traces.formats.openai_responses import OpenAiAgents, ResponseItems
from pytest_gates.loop.traces.formats.openhands import OpenHands, OpenHandsSdk
from pytest_gates.loop.traces.formats.pydantic_ai import PydanticAi
from pytest_gates.loop.traces.formats.spans import Spans
from pytest_gates.loop.traces.formats.swe_agent import MiniSweAgent, SweAgent
from pytest_gates.loop.traces.formats.tau2 import Tau2
from pytest_gates.loop.traces.trace import Formats, TraceFormat

HOOK = "pytest_gates_trace_formats"

# The narrow ones come first, as the first format to recognise an item reads it.
BUILT_IN: Formats = (
    Native,
    # Coding agents
    ClaudeCode,
    CodexRollout,
    CodexExec,
    CopilotCli,
    GeminiCli,
    # Evaluation tools
    OpenHandsSdk,
    SweAgent,
    OpenHands,
    MiniSweAgent,
    Atif,
    InspectAi,
    Tau2,
    # Frameworks and spans
    PydanticAi,
    LangChain,
    LangGraph,
    OpenAiAgents,
    Spans,
    # What many of those are made of
    WholeRuns,
    Chat,
    AnthropicBlocks,
    ResponseItems,
)


def project_formats(root: Path, loaded: Sequence[object] = ()) -> Formats:
    """Those of a project's conftest.py files, and then the installed ones."""
    return *_offered(conftests_with(HOOK, root, loaded), installed=False), *installed_formats()


@cache
def installed_formats() -> Formats:
    """The built-in formats come last, so that a package's own can take an item from them."""
    return *_offered([], installed=True), *BUILT_IN


def _offered(plugins: Sequence[object], *, installed: bool) -> Formats:
    formats = []
    for plugin, offered in call_hook(HOOK, plugins, installed=installed):
        for kind in offered:
            is_format = isinstance(kind, type) and issubclass(kind, TraceFormat)
            if not is_format or inspect.isabstract(kind):
                raise GatesError(
                    f"{HOOK} of {plugin_name(plugin)} returned {kind!r}; "
                    "expected a subclass of TraceFormat with `recognises` and `read`"
                )
            formats.append(kind)
    return formats
