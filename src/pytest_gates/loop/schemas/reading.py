"""Reading a schema, in whatever form a user has it, into fields."""

from collections.abc import Iterable, Mapping
from typing import Any

from pytest_gates.core.errors import GatesError
from pytest_gates.core.words import shorten
from pytest_gates.loop.ontology import OntologyField
from pytest_gates.loop.schemas.json_schema import is_json_schema, json_schema_fields
from pytest_gates.loop.schemas.models import is_model, model_fields
from pytest_gates.loop.schemas.plain import listed_field, mapped_field, member

_FORMS = "a list of fields, a dict, a dataclass, a TypedDict, a pydantic model or a JSON Schema"
_WRAPPER_KEYS = frozenset({"fields", "name", "description"})


def fields_by_name(schema: Any) -> dict[str, OntologyField]:
    found: dict[str, OntologyField] = {}
    try:
        fields = list(_fields(schema))
    except RecursionError:
        raise GatesError("the schema is nested too deeply, or holds itself") from None
    for field in fields:
        if field.name in found:
            raise GatesError(f"the field name '{field.name}' is repeated")
        found[field.name] = field
    return found


def is_instance(schema: Any) -> bool:
    """Whether this is a filled-in model, which has content that its fields do not show."""
    if isinstance(schema, type | Mapping | list | tuple) or _wraps_a_field_list(schema):
        return False
    return bool(model_fields(type(schema)))


def _fields(schema: Any) -> Iterable[OntologyField]:
    if _wraps_a_field_list(schema):
        return map(listed_field, member(schema, "fields"))
    if not isinstance(schema, Mapping):
        return _object_fields(schema)
    if is_json_schema(schema):
        return json_schema_fields(schema)
    return (mapped_field(str(name), value) for name, value in schema.items())


def _object_fields(schema: Any) -> Iterable[OntologyField]:
    declared = model_fields(schema if isinstance(schema, type) else type(schema))
    if declared:
        return declared
    if isinstance(schema, Iterable) and not isinstance(schema, str | bytes):
        return map(listed_field, schema)
    if is_model(schema):
        return ()
    raise GatesError(f"a schema is {_FORMS}, not {shorten(repr(schema))}")


def _wraps_a_field_list(schema: Any) -> bool:
    """Whether `fields` lists the schema's fields, and is not just a field of that name."""
    listed = member(schema, "fields")
    if not isinstance(listed, list | tuple):
        return False
    if listed:
        return all(map(_has_a_name, listed))
    return not isinstance(schema, Mapping) or _WRAPPER_KEYS.issuperset(schema)


def _has_a_name(item: Any) -> bool:
    return "name" in item if isinstance(item, Mapping) else hasattr(item, "name")
