"""The fields of a JSON Schema."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import unquote

from pytest_gates.core.documents.json_reader import canonical
from pytest_gates.core.errors import GatesError
from pytest_gates.core.words import quoted
from pytest_gates.loop.schemas.fields import OntologyField, make_field, type_name

_Schema = Mapping[str, Any]

# The keys that give a shape to what has no properties: an array, or one of several shapes.
ALTERNATIVES = ("items", "oneOf", "anyOf")

_ANNOTATIONS = {"description", "title", "default", "examples", "$comment"}
_SCHEMA_KEYS = _ANNOTATIONS | {
    "type",
    "required",
    "additionalProperties",
    "$schema",
    "$id",
    "properties",
    "patternProperties",
    "definitions",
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
_UNORDERED = {"type", "enum", "required", *_COMBINERS}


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
    return is_object and not schema.keys() - _SCHEMA_KEYS


def json_schema_fields(root: _Schema) -> Iterator[OntologyField]:
    """A field for each property. Its type takes in the targets of references in the document."""
    named = _named_parts(root)
    declarations = defaultdict(list)
    for part in _parts(root, named):
        for name, declared in (_keyword(part, "properties", Mapping, "a mapping") or {}).items():
            declarations[name].append(declared)
        for key in _SHAPING_KEYS:
            # A bare `additionalProperties: false` declares no field.
            if isinstance(part.get(key), Mapping | list | tuple):
                declarations[key].append({key: part[key]})
    # A property has to meet every declaration of it, so all of them make its type.
    for name, declared in declarations.items():
        kinds = {_kind(one, named) for one in declared} - {"any"}
        texts = {str(one.get("description") or "") for one in declared if isinstance(one, Mapping)}
        yield make_field(name, " & ".join(sorted(kinds)) or "any", " ".join(sorted(texts - {""})))


def _are_schemas(items: Any) -> bool:
    if not isinstance(items, list) or not items:
        return False
    return all(isinstance(item, Mapping | bool) for item in items)


def _parts(root: _Schema, named: _Schema) -> Iterator[_Schema]:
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
            target = _resolve(reference, named)
            pending.append({"properties": {reference: True}} if target == {} else target)


def _keyword(part: _Schema, key: str, kind: Any, expected: str) -> Any:
    value = part.get(key)
    if value is not None and not isinstance(value, kind):
        raise GatesError(f"the schema's {key} is {quoted(value)}: expected {expected}")
    return value


def _kind(declared: Any, named: _Schema) -> str:
    """A declaration as text, followed by all that it refers to, so that a change there is seen."""
    if not isinstance(declared, Mapping):
        return "never" if declared is False else "any"
    shape = {key: value for key, value in declared.items() if key not in _ANNOTATIONS}
    if not shape:
        return "any"
    if list(shape) == ["type"]:
        return type_name(_ordered(shape)["type"])

    # The target of every reference in the shape, and of those in the targets.
    targets = {}
    pending = [shape]
    while pending:
        for mapping in _mappings(pending.pop()):
            reference = mapping.get("$ref", mapping.get("$dynamicRef"))
            if isinstance(reference, str) and reference not in targets:
                targets[reference] = _resolve(reference, named)
                pending.append(targets[reference])

    shapes = [shape, *map(targets.get, sorted(targets))]
    return " ".join(canonical(_ordered(part)) for part in shapes)


def _ordered(value: Any, key: str = "") -> Any:
    """The same schema, with each list whose order means nothing sorted."""
    if isinstance(value, Mapping):
        return {name: _ordered(child, name) for name, child in value.items()}
    if not isinstance(value, list | tuple):
        return value
    items = [_ordered(item) for item in value]
    return sorted(items, key=canonical) if key in _UNORDERED else items


def _named_parts(root: _Schema) -> _Schema:
    """The root, and the subschemas with an `$id` or an anchor, by the reference to each."""
    named = {}
    for mapping in _mappings(root):
        for key, prefix in (("$id", ""), ("$anchor", "#"), ("$dynamicAnchor", "#")):
            if isinstance(mapping.get(key), str):
                named[prefix + mapping[key].removesuffix("#")] = mapping
    return {**named, "": root}


def _resolve(reference: str, named: _Schema) -> Any:
    """What a reference points to. It is empty if that is missing, or in another file."""
    address, _, fragment = reference.partition("#")
    anchor, *steps = unquote(fragment).split("/")
    target = named.get(f"#{anchor}" if anchor else address, {})
    for step in steps:
        if isinstance(target, list):
            target = {str(position): item for position, item in enumerate(target)}
        key = step.replace("~1", "/").replace("~0", "~")
        target = target.get(key, {}) if isinstance(target, Mapping) else {}
    return target


def _mappings(value: Any) -> Iterator[_Schema]:
    if isinstance(value, Mapping):
        yield value
        value = list(value.values())
    if isinstance(value, list | tuple):
        for child in value:
            yield from _mappings(child)
