"""Reading a schema, in whatever form a user has it, and how much it changed."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, get_origin

from pytest_gates.core.documents.json_reader import canonical
from pytest_gates.core.errors import GatesError
from pytest_gates.core.words import shorten
from pytest_gates.loop.schemas.fields import OntologyField, make_field, type_name
from pytest_gates.loop.schemas.json_schema import ALTERNATIVES, is_json_schema, json_schema_fields
from pytest_gates.loop.schemas.models import alias_target, full_type_name, is_model, model_fields

_FORMS = "a list of fields, a dict, a dataclass, a TypedDict, a pydantic model or a JSON Schema"
_NESTING_KEYS = ("properties", "enum", "allOf", *ALTERNATIVES)
_WRAPPER_KEYS = {"fields", "name", "description"}


@dataclass(frozen=True)
class OntologyDelta:
    """The names of the fields that differ between two schemas, and their similarity in 0..1."""

    added: tuple[str, ...]
    removed: tuple[str, ...]
    modified: tuple[str, ...]
    similarity: float


def compute_delta(old: Any, new: Any) -> OntologyDelta:
    """Compare two schemas: lists of fields, dicts, dataclasses, pydantic models or JSON Schemas."""
    before, after = fields_by_name(old), fields_by_name(new)
    shared = before.keys() & after.keys()
    same_type = sum(before[name].field_type == after[name].field_type for name in shared)
    modified = sorted(name for name in shared if before[name] != after[name])
    unchanged = len(shared) - len(modified)

    # Name, type and full equality weigh 0.5, 0.3 and 0.2. Whole tenths keep the sum exact.
    tenths = 5 * len(shared) + 3 * same_type + 2 * unchanged
    union = len(before.keys() | after.keys())
    similarity = tenths / (10 * union) if union else 1.0
    return OntologyDelta(
        added=tuple(sorted(after.keys() - shared)),
        removed=tuple(sorted(before.keys() - shared)),
        modified=tuple(modified),
        similarity=similarity,
    )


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
        return map(_listed_field, _member(schema, "fields"))
    if isinstance(schema, Mapping):
        if is_json_schema(schema):
            return json_schema_fields(schema)
        return map(_mapped_field, map(str, schema), schema.values())
    if declared := model_fields(schema if isinstance(schema, type) else type(schema)):
        return declared
    if isinstance(schema, Iterable) and not isinstance(schema, str | bytes):
        return map(_listed_field, schema)
    if is_model(schema):
        return ()
    raise GatesError(f"a schema is {_FORMS}, not {shorten(repr(schema))}")


def _wraps_a_field_list(schema: Any) -> bool:
    """Whether `fields` lists the schema's fields, and is not just a field of that name."""
    listed = _member(schema, "fields")
    if not isinstance(listed, list | tuple):
        return False
    if listed:
        return all(map(_has_a_name, listed))
    return not isinstance(schema, Mapping) or _WRAPPER_KEYS.issuperset(schema)


def _has_a_name(item: Any) -> bool:
    return "name" in item if isinstance(item, Mapping) else hasattr(item, "name")


def _listed_field(item: Any) -> OntologyField:
    """Read one item of a list of fields: a tuple, a dict or an object."""
    if isinstance(item, tuple) and len(item) in (2, 3) and not hasattr(item, "name"):
        return make_field(item[0], full_type_name(item[1]), *item[2:])

    name = _member(item, "name")
    kind = _member(item, "field_type")
    if kind is None:
        kind = _member(item, "type")
    if not isinstance(name, str) or kind is None:
        raise GatesError(f"a field needs a name, and a type or field_type: {shorten(repr(item))}")
    return make_field(name, full_type_name(kind), _member(item, "description"))


def _mapped_field(name: str, value: Any) -> OntologyField:
    """Read one entry of a dict, whose value declares a type or is an example of one."""
    if isinstance(value, Mapping) and ("type" in value or "field_type" in value):
        field = _listed_field({**value, "name": name})
        if inner := {key: value[key] for key in _NESTING_KEYS if key in value}:
            return replace(field, field_type=f"{field.field_type} {canonical(inner)}")
        return field
    if isinstance(value, tuple) and len(value) == 2 and isinstance(value[1], str):
        return _listed_field((name, *value))
    if isinstance(value, OntologyField):
        return value
    return make_field(name, _shape(value))


def _member(holder: Any, name: str) -> Any:
    """A mapping's value or an object's attribute, or None."""
    if isinstance(holder, Mapping):
        return holder.get(name)
    return getattr(holder, name, None)


def _shape(value: Any) -> Any:
    """The type that a value names or has, with what is nested, so that a change inside is seen."""
    if isinstance(value, Mapping):
        return {str(key): type_name(_shape(child)) for key, child in value.items()}
    if isinstance(value, list | tuple):
        return sorted({type_name(_shape(child)) for child in value})
    names_a_type = isinstance(value, str | type) or get_origin(value) or alias_target(value)
    return full_type_name(value if names_a_type else type(value))
