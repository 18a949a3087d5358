"""The one way to load a YAML or JSON file."""

import re
from pathlib import Path

from pytest_gates.core.documents.json_reader import parse_json
from pytest_gates.core.documents.nodes import MAX_DEPTH, Node
from pytest_gates.core.documents.repairs import FENCE
from pytest_gates.core.documents.yaml_reader import parse_yaml
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.files.reading import read_text
from pytest_gates.core.gc_pause import without_collection

_JSON_START = re.compile(r'\s*+(```[\w-]*+\s*+)?(\{\s*["}]|\[\s*[\[{"\]])')
# The start of each key and value, and the comments and fences between them.
_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|//[^\n]*+|```[\w-]*+|[\[{]|[^\s\]}:,"]++')
_TOO_DEEP = f"is nested more than {MAX_DEPTH} levels deep"


def load_document(path: Path, label: str) -> Node:
    return parse_document(read_text(path, label).text, label)


@without_collection()
def parse_document(text: str, label: str) -> Node:
    """Parse YAML or JSON, which is not quite YAML: it allows tabs, surrogate pairs, long keys."""
    named_json = label.lower().endswith(".json") and bool(text.strip())
    starts_like_json = bool(_JSON_START.match(text))
    if named_json or starts_like_json:
        try:
            return json_tree(re.sub(r"\r\n?", "\n", text), label)
        except GatesError:
            if named_json and starts_like_json:
                raise
    return parse_yaml(text, label)


def is_json(text: str) -> bool:
    """Whether it starts like JSON, and is valid as such."""
    if not _JSON_START.match(text):
        return False
    try:
        parse_json(text, "", unique_keys=False)
    except GatesError:
        return False
    return True


def json_tree(text: str, label: str, line: int = 1) -> Node:
    """Parsed JSON with lines. `text` starts on `line` of its file."""
    data = parse_json(text, label, line)
    try:
        root = _wrapped(data)
    except RecursionError:
        raise GatesError(Problem(_TOO_DEEP, label, line)) from None
    # A depth-first walk meets keys and values in the order of their tokens.
    starts = (
        token.start() for token in _TOKEN.finditer(text) if not token[0].startswith(("//", FENCE))
    )
    pending = [(root, 0)]
    position = 0
    while pending:
        node, depth = pending.pop()
        start = next(starts, position)
        line += text.count("\n", position, start)
        node.line = line
        position = start
        if depth > MAX_DEPTH:
            raise GatesError(Problem(_TOO_DEEP, label, line))
        if type(node.value) in (dict, list):
            pending += [(child, depth + 1) for child in reversed(_keys_and_values(node))]
    return root


def _wrapped(value: object) -> Node:
    if type(value) is dict:
        return Node({key: _wrapped(child) for key, child in value.items()})
    if type(value) is list:
        return Node(list(map(_wrapped, value)))
    return Node(value)


def _keys_and_values(node: Node) -> list[Node]:
    if isinstance(node.value, list):
        return node.value
    found: list[Node] = []
    for key, child in node.value.items():
        child.key = Node(key)
        found += (child.key, child)
    return found
