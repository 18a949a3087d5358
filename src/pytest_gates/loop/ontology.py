"""Schemas in whatever form users have them, as lists of fields."""

import dataclasses
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, get_args, get_origin

from pytest_gates.base.errors import GatesError
from pytest_gates.base.json_reader import canonical
from pytest_gates.base.words import shorten

_ANNOTATIONS = frozenset({"description", "title", "default", "examples", "$comment"})
_SCHEMA_KEYS = _ANNOTATIONS | {"type", "required", "additionalProperties", "$schema", "$id"}


@dataclass(frozen=True)
class OntologyField:
    name: str
    field_type: str
    description: str = ""


def fields_by_name(schema: Any) -> dict[str, OntologyField]:
    found: dict[str, OntologyField] = {}
    for field in _fields(schema):
        if field.name in found:
            raise GatesError(f"the field name '{field.name}' is repeated")
        found[field.name] = field
    return found


def _fields(schema: Any) -> Iterable[OntologyField]:
    listed = schema.get("fields") if isinstance(schema, Mapping) else getattr(schema, "fields", None)
    if isinstance(listed, list | tuple) and all(map(_describes_a_field, listed)):
        return map(_field, listed)
    if isinstance(schema, Mapping):
        return _json_schema_fields(schema) if _is_json_schema(schema) else map(_mapped_field, schema.items())
    return _declared_fields(schema if isinstance(schema, type) else type(schema)) or _listed_fields(schema)


def _listed_fields(schema: Any) -> Iterable[OntologyField]:
    if isinstance(schema, str | bytes) or not isinstance(schema, Iterable):
        if dataclasses.is_dataclass(schema) or hasattr(schema, "__pydantic_complete__"):
            return ()
        forms = "a list of fields, a dict, a dataclass, a pydantic model or a JSON Schema"
        raise GatesError(f"a schema is {forms}, not {shorten(repr(schema))}")
    return map(_field, schema)


def _declared_fields(model: Any) -> list[OntologyField]:
    if dataclasses.is_dataclass(model):
        return [_make(each.name, each.type, each.metadata.get("description")) for each in dataclasses.fields(model)]
    if isinstance(getattr(model, "model_fields", None), dict):
        return [_make(name, each.annotation, each.description) for name, each in model.model_fields.items()]
    first_pydantic = getattr(model, "__fields__", {})
    return [_make(name, each.outer_type_, each.field_info.description) for name, each in first_pydantic.items()]


def _describes_a_field(item: Any) -> bool:
    return "name" in item if isinstance(item, Mapping) else hasattr(item, "name")


def _field(item: Any) -> OntologyField:
    if isinstance(item, tuple) and len(item) in (2, 3) and not hasattr(item, "name"):
        return _make(item[0], item[1], item[2] if item[2:] else "")
    name, field_type, kind, description = (
        item.get(key) if isinstance(item, Mapping) else getattr(item, key, None)
        for key in ("name", "field_type", "type", "description")
    )
    kind = kind if field_type is None else field_type
    if not isinstance(name, str) or kind is None:
        raise GatesError(f"a field needs a name, and a type or field_type: {shorten(repr(item))}")
    return _make(name, kind, description)


def _mapped_field(item: tuple[Any, Any]) -> OntologyField:
    name, value = item
    if isinstance(value, Mapping) and ("type" in value or "field_type" in value):
        return _field({**value, "name": str(name)})
    if isinstance(value, OntologyField):
        return value
    names_a_type = isinstance(value, str | type) or get_origin(value)
    return _make(str(name), value if names_a_type else type(value), "")


def _make(name: str, kind: Any, description: object) -> OntologyField:
    return OntologyField(name, _type_name(kind), str(description or ""))


def _type_name(kind: Any) -> str:
    """The same for an annotation and for its text, as `from __future__ import annotations` leaves it."""
    if isinstance(kind, str):
        return kind
    if isinstance(kind, type) and not get_args(kind):
        return kind.__name__
    return (
        canonical(kind)
        if isinstance(kind, Mapping | list)
        else re.sub(r"\b(?:[A-Za-z_]\w*\.|<locals>\.)+(?![\w.]*')", "", str(kind))
    )


def _is_json_schema(schema: Mapping[Any, Any]) -> bool:
    properties = schema.get("properties")
    if isinstance(properties, Mapping):
        return all(isinstance(each, Mapping | bool) for each in properties.values())
    return (
        "$ref" in schema or "$schema" in schema or (schema.get("type") == "object" and _SCHEMA_KEYS.issuperset(schema))
    )


def _json_schema_fields(root: Mapping[str, Any]) -> Iterator[OntologyField]:
    parts = [root, *root.get("allOf", ())]
    parts += [_resolve(root, part["$ref"]) for part in parts if "$ref" in part]
    for name, declared in {key: value for part in parts for key, value in part.get("properties", {}).items()}.items():
        yield _json_schema_field(root, name, declared if isinstance(declared, Mapping) else {"type": "any"})


def _json_schema_field(root: Mapping[str, Any], name: str, declared: Mapping[str, Any]) -> OntologyField:
    shape = {key: value for key, value in declared.items() if key not in _ANNOTATIONS}
    # What a reference points to is part of the type, so that a change inside it is seen.
    texts = {"": canonical(shape)}
    pending = [texts[""]]
    while pending:
        for reference in set(re.findall(r'"\$ref":"([^"]*)"', pending.pop())) - texts.keys():
            texts[reference] = canonical(_resolve(root, reference))
            pending.append(texts[reference])
    kind = shape["type"] if list(shape) == ["type"] else " ".join(texts[key] for key in sorted(texts))
    return _make(name, kind, declared.get("description"))


def _resolve(root: Mapping[str, Any], reference: str) -> Mapping[str, Any]:
    target: Any = root if reference.startswith("#") else {}
    for key in reference.split("/")[1:]:
        target = target.get(key, {}) if isinstance(target, Mapping) else {}
    return target if isinstance(target, Mapping) else {}
