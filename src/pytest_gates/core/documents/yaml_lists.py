"""Adding items to the list under a top-level key of a YAML file, in the file's own style."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from pytest_gates.core.documents.fields import fold_key
from pytest_gates.core.documents.nodes import Node
from pytest_gates.core.documents.yaml_edit import YamlEditor, scalar

# What YAML forbids or takes for a line end, though JSON allows it.
_UNSAFE_IN_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


def append_items(
    editor: YamlEditor, key: str, items: Sequence[Mapping[str, Any]], version: int
) -> None:
    """Add `items` under `key`. A file that lacks the key gets it, and its `version` too."""
    block = []
    for item in items:
        first, *rest = _block_lines(item)
        block += [f"- {first}", *_indented(rest)]
    flow = ", ".join(map(flow_text, items))

    listed = top_node(editor.root, key)
    if listed:
        editor.insert(listed, 0 if listed.is_null else len(listed.value), block, flow)
        return
    lines = [f"{key}:", *_indented(block)]
    if not top_node(editor.root, "version"):
        lines.insert(0, f"version: {version}")
    editor.add_key(editor.root, lines, f'"{key}": [{flow}]')


def top_node(root: Node, key: str) -> Node | None:
    """What stands under a top-level key, however that is spelt."""
    children = {} if root.is_null else root.value
    return next((node for name, node in children.items() if fold_key(name) == key), None)


def flow_text(value: object) -> str:
    """JSON that can also stand in a YAML flow list."""
    text = json.dumps(value, ensure_ascii=False)
    return _UNSAFE_IN_YAML.sub(lambda character: f"\\u{ord(character[0]):04x}", text)


def _block_lines(mapping: Mapping[str, Any]) -> list[str]:
    lines = []
    for name, value in mapping.items():
        if isinstance(value, dict):
            lines += [f"{name}:", *_indented(_block_lines(value))]
        else:
            text = scalar(value) if isinstance(value, str) else flow_text(value)
            lines.append(f"{name}: {text}")
    return lines


def _indented(lines: list[str]) -> list[str]:
    return [f"  {line}" for line in lines]
