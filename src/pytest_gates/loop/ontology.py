"""The field of a schema, which is what two generations are compared by."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, get_args

from pytest_gates.core.documents.json_reader import canonical
from pytest_gates.loop.type_text import normal_spelling

# A quoted text, which is kept; the `typing.` of `typing.List`; or an object's address.
_NOISE = re.compile(r"""('[^']*'|"[^"]*")|\b(?:[A-Za-z_]\w*\.|<locals>\.)+| at 0x[0-9a-fA-F]+""")


@dataclass(frozen=True)
class OntologyField:
    name: str
    field_type: str
    description: str = ""


def make_field(name: str, kind: Any, description: object = "") -> OntologyField:
    return OntologyField(name, type_name(kind), str(description or ""))


def type_name(kind: Any) -> str:
    """A type as text, the same with and without `from __future__ import annotations`."""
    if isinstance(kind, str):
        return normal_spelling(kind)
    if isinstance(kind, type) and not get_args(kind):
        return kind.__name__
    if isinstance(kind, Mapping | list):
        return canonical(kind)
    return normal_spelling(_NOISE.sub(r"\1", str(kind)))
