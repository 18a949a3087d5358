"""OpenTelemetry GenAI and OpenInference spans: the span of a tool is a whole step."""

import re
from datetime import UTC, datetime
from fractions import Fraction
from operator import attrgetter
from typing import Any

from pytest_gates.core.errors import GatesError
from pytest_gates.loop.traces.formats.langchain import content_of
from pytest_gates.loop.traces.items import (
    Item,
    as_item,
    decoded,
    first_of,
    item_at,
    items_at,
    result_of,
)
from pytest_gates.loop.traces.trace import TraceFormat, TraceStep

_OUTER_LISTS = ("resourcespans", "resource_spans", "batches", "spans")
_HOLDERS = (
    *_OUTER_LISTS,
    "scopespans",
    "scope_spans",
    "instrumentationlibraryspans",
    "instrumentation_library_spans",
    "data",
    "trace",
)
_SPAN_IDS = ("spanid", "span_id", "context.span_id")
_TRACE_IDS = ("traceid", "trace_id", "context.trace_id")
_PARENT_IDS = ("parentspanid", "parent_span_id", "parent_id", "parentid")
_STARTS = ("starttimeunixnano", "start_time_unix_nano", "starttime", "start_time", "timestamp")
_ERROR_CODES = ("2", "error", "status_code_error", "statuscode.error")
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

    def start(self) -> None:
        self._spans: dict[tuple[str, object], Span] = {}

    def recognises(self, item: Item) -> bool:
        if _is_span(item) or any(isinstance(item.get(key), list) for key in _OUTER_LISTS):
            return True

        # Jaeger, Phoenix and Tempo answer a query with one of these keys, which others use too.
        data = item.get("data")
        inner = as_item(data[0] if isinstance(data, list) and data else item.get("trace"))
        return inner is not None and self.recognises(inner)

    def read(self, item: Item) -> None:
        keys = [key for key in _HOLDERS if key in item]
        if _is_span(item) or (not keys and item.keys() & {"attributes", "tags"}):
            span = Span(item, self.trace.line)
            # An exporter that retries sends a span twice.
            self._spans.setdefault((span.trace_id, span.span_id or span), span)
            return

        for key in keys:
            for child in [item_at(item, key)] if key == "trace" else items_at(item, key):
                self.read(child)

    def finish(self) -> None:
        spans = self._spans.values()
        tools = list(filter(Span.is_tool, spans))
        if not tools and any(_ASKS_FOR_A_TOOL.search(str(span.attributes)) for span in spans):
            raise GatesError(
                "the model's spans hold tool calls, but no tool has a span of its own; "
                "instrument the agent's framework as well as the model's client"
            )
        if tools and not any(span.error or span.result is not None for span in tools):
            raise self._missing("result", tools[0])

        for span in sorted(tools, key=attrgetter("start")):
            arguments = first_of(span.attributes, *_CONTENT)
            if arguments is None:
                raise self._missing("arguments", span)
            name = first_of(span.attributes, *_NAMES) or span.name.removeprefix("execute_tool ")
            result = result_of(span.error if span.result is None else content_of(span.result))
            step = TraceStep(str(name), decoded(arguments), result, span.line, bool(span.error))
            self.trace.run_of(span.trace_id or None, agent=self._subagent_of(span)).add(step)

    def _subagent_of(self, span: "Span") -> str | None:
        """The nearest agent around a span, if that is inside another."""
        agents = []
        seen = set()
        while (parent := self._spans.get((span.trace_id, span.parent_id))) and parent not in seen:
            seen.add(parent)
            if parent.kinds & {"invoke_agent", "agent"}:
                name = parent.attributes.get("gen_ai.agent.name") or parent.name
                agents.append(f"{name} {parent.span_id}")
            span = parent
        return agents[0] if agents[1:] else None

    def _missing(self, what: str, span: "Span") -> GatesError:
        """Without its content every call of a tool would look alike."""
        self.trace.line = span.line
        return GatesError(
            f"the tool span {span.name!r} has no {what} under a known attribute; turn on the "
            f"recording of content. It has: {', '.join(sorted(span.attributes))}"
        )


class Span:
    """A span of OTLP, Tempo, Jaeger, Zipkin, Phoenix or an SDK.

    `error` is None unless the span failed. The names of its attributes are dotted.
    """

    def __init__(self, item: Item, line: int | None) -> None:
        attributes = _attributes(first_of(item, "attributes", "tags"))
        # A table from Phoenix has a column for each attribute.
        for key in item:
            if key.startswith("attributes."):
                attributes[key.removeprefix("attributes.")] = item[key]
        kinds = [item.get("span_kind"), *map(attributes.get, _KINDS)]

        fields = {**item, **item_at(item, "context")}
        links = [item_at(item, "parent"), *items_at(item, "references")]
        parents = [first_of(item, *_PARENT_IDS), *(first_of(link, *_SPAN_IDS) for link in links)]

        self.trace_id = str(first_of(fields, *_TRACE_IDS) or "")
        self.span_id = str(first_of(fields, *_SPAN_IDS, "id") or "")
        self.parent_id = str(next(filter(None, parents), ""))
        self.name = str(first_of(item, "name", "operationname"))
        self.kinds = {str(kind).lower() for kind in kinds if kind}
        self.start = _time(first_of(item, *_STARTS))
        self.attributes = attributes
        self.result = first_of(attributes, *_CONTENT.values())
        self.error = _error(item, attributes)
        self.line = line

    def is_tool(self) -> bool:
        if _SUMMARY in self.name:
            return False
        if self.kinds:
            return bool(self.kinds & {"execute_tool", "tool"})
        return self.name.startswith("execute_tool") or bool(first_of(self.attributes, *_NAMES[:-1]))


def _is_span(item: Item) -> bool:
    if "attributes" in item:
        return "name" in item and "type" not in item
    if "tags" in item:
        return "traceid" in item
    return "context.span_id" in item or ("spanid" in item and "traceid" in item)


def _attributes(written: Any) -> Item:
    if isinstance(written, list):
        return {key.lower(): value for key, value in _pairs({"values": written}).items()}
    flat: Item = {}
    for key, value in (as_item(written) or {}).items():
        flat[key] = value
        if isinstance(value, dict):  # Phoenix nests the parts of a dotted name.
            flat |= {f"{key}.{name}": child for name, child in _attributes(value).items()}
    return flat


def _pairs(holder: Item) -> Item:
    return {
        str(pair.get("key")): _untyped(pair.get("value")) for pair in items_at(holder, "values")
    }


def _untyped(value: Any) -> Any:
    """OTLP wraps a value in its type, as in `{"stringValue": "x"}`."""
    if not isinstance(value, dict) or len(value) != 1:
        return value
    [kind] = value
    if kind.startswith("array"):
        return list(map(_untyped, items_at(item_at(value, kind), "values")))
    return _pairs(item_at(value, kind)) if kind.startswith("kvlist") else value[kind]


def _time(written: Any) -> Fraction:
    """A number that orders the spans of one file. A float would lose the nanoseconds."""
    text = str(written or 0)
    try:
        if text.isdecimal() or isinstance(written, float):
            return Fraction(text)
        moment = datetime.fromisoformat(text)
        return Fraction(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
    except (ValueError, OverflowError):
        raise GatesError(f"a span starts at {text[:40]!r}, which is no time") from None


def _error(item: Item, attributes: Item) -> str | None:
    status = {**item, **item_at(item, "status")}
    code = first_of(status, "code", "status_code") or attributes.get("otel.status_code")
    flagged = first_of(attributes, "error.type", "error")
    if str(code).lower() not in _ERROR_CODES and flagged in (None, False, "false"):
        return None
    message = first_of(status, "message", "description", "status_message")
    return str(message or attributes.get("otel.status_description") or flagged or "error")
