"""The one way to load a YAML or JSON file."""

import re
from pathlib import Path

from pytest_gates.core.documents.json_reader import json_tree, parse_json
from pytest_gates.core.documents.nodes import Node
from pytest_gates.core.documents.yaml_reader import parse_yaml
from pytest_gates.core.errors import GatesError
from pytest_gates.core.files.reading import read_text
from pytest_gates.core.gc_pause import without_collection

_JSON_START = re.compile(r'\s*+(```[\w-]*+\s*+)?(\{\s*["}]|\[\s*[\[{"\]])')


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
        parse_json(text, "")
    except GatesError:
        return False
    return True
