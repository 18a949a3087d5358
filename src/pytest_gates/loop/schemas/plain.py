"""The fields of a schema that is plain data: a list of fields, or a dict from name to type."""

import dataclasses
from collections.abc import Mapping
from typing import Any, get_origin

from pytest_gates.core.documents.json_reader import canonical
from pytest_gates.core.errors import GatesError
from pytest_gates.core.words import shorten
from pytest_gates.loop.ontology import OntologyField, make_field, type_name
from pytest_gates.loop.schemas.json_schema import ALTERNATIVES
from pytest_gates.loop.schemas.models import alias_target, full_type_name


def listed_field(item: Any) -> OntologyField:
    """Read one item of a list of fields: a tuple, a dict or an object."""
    if isinstance(item, tuple) and len(item) in (2, 3) and not hasattr(item, "name"):
        return make_field(item[0], full_type_name(item[1]), *item[2:])
    name = member(item, "name")
    kind = member(item, "field_type")
    if kind is None:
        kind = member(item, "type")
    if not isinstance(name, str) or kind is None:
        raise GatesError(f"a field needs a name, and a type or field_type: {shorten(repr(item))}")
    return make_field(name, full_type_name(kind), member(item, "description"))


def mapped_field(name: str, value: Any) -> OntologyField:
    """Read one entry of a dict, whose value declares a type or is an example of one."""
    if isinstance(value, Mapping) and ("type" in value or "field_type" in value):
        return _declared_field(name, value)
    if isinstance(value, tuple) and len(value) == 2 and isinstance(value[1], str):
        kind, description = value
        return make_field(name, full_type_name(kind), description)
    if isinstance(value, OntologyField):
        return value
    return make_field(name, _shape(value))


def member(holder: Any, name: str) -> Any:
    """A mapping's value or an object's attribute, or None."""
    if isinstance(holder, Mapping):
        return holder.get(name)
    return getattr(holder, name, None)


def _declared_field(name: str, declared: Mapping[str, Any]) -> OntologyField:
    field = listed_field({**declared, "name": name})
    inner = {
        key: declared[key]
        for key in ("properties", "enum", "allOf", *ALTERNATIVES)
        if key in declared
    }
    if not inner:
        return field
    return dataclasses.replace(field, field_type=f"{field.field_type} {canonical(inner)}")


def _shape(value: Any) -> Any:
    """The type that a value names or has, with what is nested, so that a change inside is seen."""
    if isinstance(value, Mapping):
        return {str(key): type_name(_shape(child)) for key, child in value.items()}
    if isinstance(value, list | tuple):
        return sorted({type_name(_shape(child)) for child in value})
    names_a_type = isinstance(value, str | type) or get_origin(value) or alias_target(value)
    return full_type_name(value if names_a_type else type(value))
