"""The field of a schema, and one spelling for its type: `Optional[int]` is `int | None`."""

import ast
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, get_args

from pytest_gates.core.documents.json_reader import canonical

# A quoted text, which is kept; the `typing.` of `typing.List`; or an object's address.
_NOISE = re.compile(r"""('[^']*'|"[^"]*")|\b(?:[A-Za-z_]\w*\.|<locals>\.)+| at 0x[0-9a-fA-F]+""")
# What may be a generic type or a union. Longer text, or text with an escape, stays as it is.
_COMPOUND = re.compile(r"(?=.*[\[|])[A-Za-z_][^\\]{0,2000}")
_BUILT_IN = ("List", "Dict", "Set", "FrozenSet", "Tuple", "Type")


@dataclass(frozen=True)
class OntologyField:
    name: str
    field_type: str
    description: str = ""


def make_field(name: str, kind: Any, description: object = "") -> OntologyField:
    return OntologyField(name, type_name(kind), str(description or ""))


def type_name(kind: Any) -> str:
    """A type as text, the same with and without `from __future__ import annotations`."""
    if isinstance(kind, type) and not get_args(kind):
        return kind.__name__
    if isinstance(kind, Mapping | list):
        return canonical(kind)
    text = kind if isinstance(kind, str) else _NOISE.sub(r"\1", str(kind))
    if _COMPOUND.fullmatch(text):
        # Text that is no Python stays as it is.
        with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
            return _spelling(ast.parse(text, mode="eval").body)
    return text


def _spelling(node: ast.expr) -> str:
    return _in_order(_union_members(node), " | ")


def _union_members(node: ast.expr) -> list[str]:
    """The spelling of each member of a union. Any other type is a union of one."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
        return _union_members(node.left) + _union_members(node.right)
    if not isinstance(node, ast.Subscript):
        text = ast.unparse(node)
        return ["None" if text == "NoneType" else text]
    name = ast.unparse(node.value).removeprefix("typing.")
    arguments = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
    if name not in ("Union", "Optional"):
        spelt = list(map(_spelling, arguments))
        inside = _in_order(spelt, ", ") if name == "Literal" else ", ".join(spelt)
        return [f"{name.lower() if name in _BUILT_IN else name}[{inside or '()'}]"]
    members = ["None"] if name == "Optional" else []
    for argument in arguments:
        members += _union_members(argument)
    return members


def _in_order(texts: list[str], separator: str) -> str:
    return separator.join(sorted(set(texts), key=lambda text: (text == "None", text)))
