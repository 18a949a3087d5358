"""The fields of dataclasses, pydantic models and TypedDicts, and what their types hold."""

import dataclasses
import sys
from enum import Enum
from types import SimpleNamespace
from typing import Any, ForwardRef, NamedTuple, get_args, get_origin, get_type_hints

from pytest_gates.core.documents.json_reader import canonical
from pytest_gates.loop.schemas.fields import OntologyField, make_field, type_name

# `typing.is_typeddict` does not know those of typing_extensions, which pydantic asks for.
_TYPED_DICT_MARK = "__required_keys__"


class _Declaration(NamedTuple):
    name: str
    kind: Any
    description: object = ""
    constraints: tuple[Any, ...] = ()

    @property
    def type_text(self) -> str:
        return " ".join([type_name(self.kind), *sorted(map(type_name, self.constraints))])


def is_model(schema: Any) -> bool:
    is_marked = hasattr(schema, "__pydantic_complete__") or hasattr(schema, _TYPED_DICT_MARK)
    return is_marked or dataclasses.is_dataclass(schema)


def model_fields(model: Any) -> list[OntologyField]:
    """The fields that a class declares. What is nested in a field is part of its type."""
    fields = []
    for declared in _declarations(model):
        kind = " ".join([declared.type_text, *_nested_shapes(declared.kind, model)])
        fields.append(make_field(declared.name, kind, declared.description))
    return fields


def full_type_name(kind: Any) -> str:
    """A type as text, followed by the content of every class that it leads to."""
    return " ".join([type_name(kind), *_nested_shapes(kind, None)])


def alias_target(kind: Any) -> Any:
    """What a `type` statement or a NewType stands for, or None for anything else."""
    return getattr(kind, "__value__", None) or getattr(kind, "__supertype__", None)


def _declarations(model: Any) -> list[_Declaration]:
    pydantic_2 = getattr(model, "model_fields", getattr(model, "__pydantic_fields__", None))
    if isinstance(pydantic_2, dict):
        return [
            _Declaration(name, field.annotation, field.description, tuple(field.metadata))
            for name, field in pydantic_2.items()
        ]
    if dataclasses.is_dataclass(model):
        return [
            _Declaration(
                field.name,
                _resolved(model, field.name, field.type),
                field.metadata.get("description"),
            )
            for field in dataclasses.fields(model)
        ]
    if hasattr(model, _TYPED_DICT_MARK) or hasattr(model, "_field_defaults"):
        annotations = getattr(model, "__annotations__", {})
        return [
            _Declaration(name, _resolved(model, name, annotations[name])) for name in annotations
        ]
    pydantic_1 = getattr(model, "__fields__", {})
    return [
        _Declaration(name, field.outer_type_, field.field_info.description)
        for name, field in pydantic_1.items()
    ]


def _resolved(model: Any, name: str, annotation: Any) -> Any:
    """The type that an annotation names. Each is resolved alone, so one failure spoils no other."""
    owners = (base for base in model.__mro__ if name in getattr(base, "__annotations__", {}))
    module = sys.modules.get(next(owners, model).__module__)
    holder = SimpleNamespace(__annotations__={name: annotation})
    try:
        # With a local namespace, Python does not reuse what an equal annotation once meant.
        hints = get_type_hints(
            holder, getattr(module, "__dict__", {}), {model.__name__: model}, include_extras=True
        )
    except Exception:  # A name that is local to a function, or text that is no type.
        return annotation.__forward_arg__ if isinstance(annotation, ForwardRef) else annotation
    return hints[name]


def _nested_shapes(kind: Any, root: Any) -> list[str]:
    """Spell out each class that a type leads to, once, however deep or recursive it is."""
    shapes = []
    # By identity, as the metadata of `Annotated` need not be hashable. The values keep ids taken.
    seen = {id(root): root}
    pending = [kind]
    while pending:
        current = pending.pop()
        if id(current) not in seen:
            seen[id(current)] = current
            parts, inner_types = _contents(current)
            pending += inner_types
            if parts:
                shapes.append("{" + ", ".join(parts) + "}")
    return shapes


def _contents(kind: Any) -> tuple[list[str], list[Any]]:
    """What a type's name does not show, as text, and the types that it mentions."""
    if get_origin(kind):
        return [], [get_origin(kind), *sorted(get_args(kind), key=type_name)]
    if not isinstance(kind, type):
        target = alias_target(kind)
        return ([type_name(target)], [target]) if target else ([], [])
    if issubclass(kind, Enum):
        members = kind.__members__.items()
        return sorted(f"{name} = {canonical(member.value)}" for name, member in members), []
    declarations = sorted(_declarations(kind), key=lambda declared: declared.name)
    parts = [f"{declared.name}: {declared.type_text}" for declared in declarations]
    return parts, [declared.kind for declared in declarations]
