"""Finding credentials in a spec's file: under any key, and in comments too."""

from collections.abc import Iterable, Iterator

from pytest_gates.core.documents.nodes import Node
from pytest_gates.core.masking import find_credentials, is_secret_field
from pytest_gates.core.verdict import Place, Remark


def credential_lines(text: str, root: Node) -> list[tuple[int, str]]:
    """The line and kind of each credential in a document, given its text and its parsed form."""
    kind_by_line: dict[int, str] = {}
    seen_in_text: set[str] = set()
    for line, kind, secret in _in_text(text):
        kind_by_line.setdefault(line, kind)
        seen_in_text.add(_identity(secret))
    # An escape can hide a credential in the text, so the parsed values are searched as well.
    for line, kind, secret in _in_values(root, "", set()):
        if _identity(secret) not in seen_in_text:
            kind_by_line.setdefault(line, kind)
    return sorted(kind_by_line.items())


def credential_remarks(label: str, lines: Iterable[tuple[int, str]]) -> Iterator[Remark]:
    """A failure for each line and kind of credential in the file named `label`."""
    for line, kind in lines:
        message = f"holds what looks like {kind}; remove it, and revoke it"
        yield Remark("fail", "credential", message, (Place(label, line),), key=f"{label} {kind}")


def _in_text(text: str) -> Iterator[tuple[int, str, str]]:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    line = 1
    counted_to = 0
    for kind, start, end in find_credentials(text):
        line += text.count("\n", counted_to, start)
        counted_to = start
        yield line, kind, text[start:end]


def _in_values(node: Node, key: str, visited: set[int]) -> Iterator[tuple[int, str, str]]:
    if not isinstance(node.value, dict | list):
        yield from _in_scalar(node, key)
        return
    # YAML aliases share one collection, which needs searching only once.
    if id(node.value) in visited:
        return
    visited.add(id(node.value))
    if isinstance(node.value, dict):
        for name, child in node.value.items():
            yield from _in_values(child, name, visited)
    else:
        for child in node.value:
            yield from _in_values(child, "", visited)


def _in_scalar(node: Node, key: str) -> Iterator[tuple[int, str, str]]:
    value = node.to_python()
    if not isinstance(value, str):
        return
    line = node.line or 1
    for kind, start, end in find_credentials(value):
        yield line, kind, value[start:end]
    if is_secret_field(key, value):
        yield line, "a password", value


def _identity(secret: str) -> str:
    """Enough of a secret to know it again, with or without its quotes."""
    return "".join(filter(str.isalnum, secret))[:8]
