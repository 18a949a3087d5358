"""The fields of a JSON Schema."""

from collections.abc import Iterator, Mapping
from typing import Any

from pytest_gates.core.documents.json_reader import canonical
from pytest_gates.core.errors import GatesError
from pytest_gates.core.words import quoted
from pytest_gates.loop.ontology import OntologyField, make_field, type_name
from pytest_gates.loop.schemas.references import References

# The keys that give a shape to what has no properties: an array, or one of several shapes.
ALTERNATIVES = ("items", "oneOf", "anyOf")

_ANNOTATIONS = frozenset({"description", "title", "default", "examples", "$comment"})
_SCHEMA_KEYS = _ANNOTATIONS | {
    "type",
    "required",
    "additionalProperties",
    "$schema",
    "$id",
    "properties",
    "allOf",
}
_COMBINERS = ("allOf", "anyOf", "oneOf")
# At the top of a schema, each of these counts as a field of that name.
_SHAPING_KEYS = (
    *ALTERNATIVES,
    "prefixItems",
    "additionalProperties",
    "patternProperties",
    "dependentSchemas",
    "enum",
    "not",
    "if",
    "then",
    "else",
)
_UNORDERED = frozenset({"type", "enum", "required", *_COMBINERS})


def is_json_schema(schema: Mapping[Any, Any]) -> bool:
    """Tell a JSON Schema from a dict that has a field called `type` or `properties`."""
    properties = schema.get("properties")
    if isinstance(properties, Mapping) and properties:
        return _are_schemas(list(properties.values()))
    if schema.keys() & {"$ref", "$schema", "$defs"}:
        return True
    if any(_are_schemas(schema.get(key)) for key in _COMBINERS):
        return True
    is_object = schema.get("type") == "object" or "properties" in schema or "allOf" in schema
    return is_object and not schema.keys() - _SCHEMA_KEYS - {"patternProperties", "definitions"}


def json_schema_fields(root: Mapping[str, Any]) -> Iterator[OntologyField]:
    references = References(root)
    declarations: dict[str, list[Any]] = {}
    for part in _parts(root, references):
        for name, declared in _declared_in(part):
            declarations.setdefault(name, []).append(declared)
    for name, declared in declarations.items():
        yield _field(references, name, declared)


def _are_schemas(items: Any) -> bool:
    if not isinstance(items, list) or not items:
        return False
    return all(isinstance(item, Mapping | bool) for item in items)


def _parts(root: Mapping[str, Any], references: References) -> Iterator[Mapping[str, Any]]:
    """The schema, and all that it takes in with `allOf` and `$ref`, at any depth."""
    seen = {}
    pending: list[Any] = [root]
    while pending:
        part = pending.pop(0)
        if part is False:
            yield {"not": {}}  # The long way to say that nothing is valid.
        if not isinstance(part, Mapping) or id(part) in seen:
            continue
        seen[id(part)] = part
        yield part
        pending += _keyword(part, "allOf", list | tuple, "a list") or ()
        reference = _keyword(part, "$ref", str, "text")
        if reference:
            # A target that is not in this document can only be compared by its address.
            target = references.resolve(reference)
            pending.append({"properties": {reference: True}} if target == {} else target)


def _declared_in(part: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    yield from (_keyword(part, "properties", Mapping, "a mapping") or {}).items()
    for key in _SHAPING_KEYS:
        # A bare `additionalProperties: false` declares no field.
        if isinstance(part.get(key), Mapping | list | tuple):
            yield key, {key: part[key]}


def _keyword(part: Mapping[str, Any], key: str, kind: Any, expected: str) -> Any:
    value = part.get(key)
    if value is not None and not isinstance(value, kind):
        raise GatesError(f"the schema's {key} is {quoted(value)}: expected {expected}")
    return value


def _field(references: References, name: str, declarations: list[Any]) -> OntologyField:
    """A property has to meet every declaration of it, so all of them make its type."""
    kinds = {_kind(references, declared) for declared in declarations}
    descriptions = {
        str(declared["description"])
        for declared in declarations
        if isinstance(declared, Mapping) and declared.get("description")
    }
    kind = " & ".join(sorted(kinds - {"any"})) or "any"
    return make_field(name, kind, " ".join(sorted(descriptions)))


def _kind(references: References, declared: Any) -> str:
    """A declaration as text, followed by all that it refers to, so that a change there is seen."""
    if not isinstance(declared, Mapping):
        return "never" if declared is False else "any"
    shape = {key: value for key, value in declared.items() if key not in _ANNOTATIONS}
    if not shape:
        return "any"
    if list(shape) == ["type"]:
        return type_name(_ordered(shape)["type"])
    targets = references.reached_from(shape)
    shapes = [shape, *(targets[reference] for reference in sorted(targets))]
    return " ".join(canonical(_ordered(part)) for part in shapes)


def _ordered(value: Any, key: str = "") -> Any:
    """The same schema, with each list whose order means nothing sorted."""
    if isinstance(value, Mapping):
        return {name: _ordered(child, name) for name, child in value.items()}
    if not isinstance(value, list | tuple):
        return value
    items = [_ordered(item) for item in value]
    return sorted(items, key=canonical) if key in _UNORDERED else items
