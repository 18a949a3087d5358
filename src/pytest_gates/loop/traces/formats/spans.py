"""OpenTelemetry GenAI and OpenInference spans: the span of a tool is a whole step."""

import re

from pytest_gates.core.errors import GatesError
from pytest_gates.loop.traces.formats.langchain import content_of
from pytest_gates.loop.traces.formats.span_envelopes import Span, holds_spans, spans_in
from pytest_gates.loop.traces.items import Item, result_of, step_of
from pytest_gates.loop.traces.nested import first_of
from pytest_gates.loop.traces.steps import Run, TraceStep
from pytest_gates.loop.traces.trace import Trace, TraceFormat

_KINDS = ("gen_ai.operation.name", "openinference.span.kind", "traceloop.span.kind")
_NAMES = ("gen_ai.tool.name", "tool.name", "ai.toolcall.name", "traceloop.entity.name")
# Each vendor has its own pair of attributes for a call's arguments and its result.
_CONTENT = {
    "gen_ai.tool.call.arguments": "gen_ai.tool.call.result",
    "gcp.vertex.agent.tool_call_args": "gcp.vertex.agent.tool_response",
    "gen_ai.tool.args": "gen_ai.output",
    "gen_ai.tool.input": "gen_ai.tool.output",
    "tool_arguments": "tool_response",
    "ai.toolcall.args": "ai.toolcall.result",
    "traceloop.entity.input": "traceloop.entity.output",
    "input.value": "output.value",
}
# Google's ADK sums up parallel calls in one more span.
_SUMMARY = "(merged tools)"
_ASKS_FOR_A_TOOL = re.compile(r"""tool_calls?\b|function_call\\?["']: ?\{|tool_use\b""")


class Spans(TraceFormat):
    """Spans are written as they end, so their order and parents are known only at the last."""

    name = "OpenTelemetry and OpenInference spans"

    def __init__(self, trace: Trace) -> None:
        super().__init__(trace)
        self._tools: list[tuple[Span, int | None]] = []
        self._parents: dict[tuple[str, str], str] = {}
        self._agents: dict[tuple[str, str], str] = {}
        self._model_called_tools = False

    def recognises(self, item: Item) -> bool:
        return holds_spans(item)

    def read(self, item: Item) -> None:
        for span in spans_in(item):
            key = span.trace_id, span.span_id
            if span.span_id and key in self._parents:
                continue  # An exporter that retries sends a span twice.
            self._parents[key] = span.parent_id
            if _is_tool(span):
                self._tools.append((span, self.trace.line))
            elif _kinds_of(span) & {"invoke_agent", "agent"}:
                self._agents[key] = str(span.attributes.get("gen_ai.agent.name") or span.name)
            elif not (self._tools or self._model_called_tools):
                self._model_called_tools = bool(_ASKS_FOR_A_TOOL.search(str(span.attributes)))

    def finish(self) -> None:
        if self._model_called_tools and not self._tools:
            raise GatesError(
                "the model's spans hold tool calls, but no tool has a span of its own; "
                "instrument the agent's framework as well as the model's client"
            )
        if self._tools and not any(_has_result(span) for span, _ in self._tools):
            raise self._missing("result", *self._tools[0])
        for span, line in sorted(self._tools, key=lambda tool: tool[0].start):
            self._run_of(span).add(self._step(span, line))

    def _step(self, span: Span, line: int | None) -> TraceStep:
        arguments = first_of(span.attributes, *_CONTENT)
        if arguments is None:
            raise self._missing("arguments", span, line)
        name = first_of(span.attributes, *_NAMES) or span.name.removeprefix("execute_tool ")
        step = step_of({"name": name, "arguments": arguments}, line)
        result = first_of(span.attributes, *_CONTENT.values())
        step.result = result_of(span.error if result is None else content_of(result))
        step.failed = True if span.error else None
        return step

    def _run_of(self, span: Span) -> Run:
        """The run of the span's trace, or of a subagent: an agent that is inside another."""
        agents = []
        seen = set()
        key = span.trace_id, span.parent_id
        while key in self._parents and key not in seen:
            seen.add(key)
            if key in self._agents:
                agents.append(f"{self._agents[key]} {key[1]}")
            key = span.trace_id, self._parents[key]
        return self.trace.run_of(span.trace_id or None, agent=agents[0] if agents[1:] else None)

    def _missing(self, what: str, span: Span, line: int | None) -> GatesError:
        """Without its content every call of a tool would look alike."""
        self.trace.line = line
        return GatesError(
            f"the tool span {span.name!r} has no {what} under a known attribute; turn on the "
            f"recording of content. It has: {', '.join(sorted(span.attributes))}"
        )


def _kinds_of(span: Span) -> set[str]:
    return {str(span.attributes[key]).lower() for key in _KINDS if span.attributes.get(key)}


def _is_tool(span: Span) -> bool:
    if _SUMMARY in span.name:
        return False
    if kinds := _kinds_of(span):
        return bool(kinds & {"execute_tool", "tool"})
    return span.name.startswith("execute_tool") or bool(first_of(span.attributes, *_NAMES[:-1]))


def _has_result(span: Span) -> bool:
    return span.error is not None or first_of(span.attributes, *_CONTENT.values()) is not None
