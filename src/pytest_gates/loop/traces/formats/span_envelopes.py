"""Spans in one shape, whether OTLP, Tempo, Jaeger, Zipkin, Phoenix or an SDK wrote them."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from fractions import Fraction
from typing import Any

from pytest_gates.core.errors import GatesError
from pytest_gates.loop.traces.items import Item, as_item
from pytest_gates.loop.traces.nested import first_of, item_at, items_at

_OUTER_LISTS = ("resourcespans", "resource_spans", "batches", "spans")
_INNER_LISTS = (
    "scopespans",
    "scope_spans",
    "instrumentationlibraryspans",
    "instrumentation_library_spans",
    "data",
)
_SPAN_IDS = ("spanid", "span_id", "context.span_id")
_TRACE_IDS = ("traceid", "trace_id", "context.trace_id")
_PARENT_IDS = ("parentspanid", "parent_span_id", "parent_id", "parentid")
_STARTS = ("starttimeunixnano", "start_time_unix_nano", "starttime", "start_time", "timestamp")
_ERROR_CODES = ("2", "error", "status_code_error", "statuscode.error")


@dataclass(frozen=True, slots=True)
class Span:
    """`error` is None unless the span failed. The names of its attributes are dotted."""

    trace_id: str
    span_id: str
    parent_id: str
    name: str
    start: Fraction
    attributes: Item
    error: str | None


def holds_spans(item: Item) -> bool:
    if _is_span(item) or any(isinstance(item.get(key), list) for key in _OUTER_LISTS):
        return True
    # Jaeger, Phoenix and Tempo answer a query with one of these keys, which others use too.
    data = item.get("data")
    inner = as_item(data[0] if isinstance(data, list) and data else item.get("trace"))
    return inner is not None and holds_spans(inner)


def spans_in(item: Item) -> Iterator[Span]:
    if _is_span(item):
        yield _span(item)
        return
    lists = [items_at(item, key) for key in _OUTER_LISTS + _INNER_LISTS if key in item]
    if "trace" in item:
        lists.append([item_at(item, "trace")])
    if not lists and ("attributes" in item or "tags" in item):
        yield _span(item)
    for children in lists:
        for child in children:
            yield from spans_in(child)


def _is_span(item: Item) -> bool:
    if "attributes" in item:
        return "name" in item and "type" not in item
    if "tags" in item:
        return "traceid" in item
    return "context.span_id" in item or ("spanid" in item and "traceid" in item)


def _span(item: Item) -> Span:
    fields = {**item, **item_at(item, "context")}
    attributes = _attributes(first_of(item, "attributes", "tags"))
    # A table from Phoenix has a column for each attribute.
    columns = [key for key in item if key.startswith("attributes.")]
    attributes |= {key.removeprefix("attributes."): item[key] for key in columns}
    if item.get("span_kind"):
        attributes.setdefault("openinference.span.kind", item["span_kind"])
    parents = [item_at(item, "parent"), *items_at(item, "references")]
    parent_ids = [first_of(item, *_PARENT_IDS), *(first_of(link, *_SPAN_IDS) for link in parents)]
    return Span(
        trace_id=str(first_of(fields, *_TRACE_IDS) or ""),
        span_id=str(first_of(fields, *_SPAN_IDS, "id") or ""),
        parent_id=str(next(filter(None, parent_ids), "")),
        name=str(first_of(item, "name", "operationname")),
        start=_time(first_of(item, *_STARTS)),
        attributes=attributes,
        error=_error(item, attributes),
    )


def _attributes(written: Any) -> Item:
    if isinstance(written, list):
        return {str(key).lower(): value for key, value in _pairs({"values": written}).items()}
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
    [(kind, inner)] = value.items()
    if kind.startswith("array"):
        return list(map(_untyped, items_at(as_item(inner) or {}, "values")))
    return _pairs(as_item(inner) or {}) if kind.startswith("kvlist") else inner


def _time(written: Any) -> Fraction:
    """A number that orders the spans of one file. A float would lose the nanoseconds."""
    text = str(written or 0)
    try:
        if text.isdecimal():
            return Fraction(int(text))
        if isinstance(written, float):
            return Fraction(written)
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
