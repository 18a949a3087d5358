"""Adding entries to a ledger's file, in the form that the file has.

Entries are only ever appended, so comments stay and merges are easy.
"""

import json
import re
from collections.abc import Sequence
from typing import Any

from pytest_gates.core.documents.fields import Fields
from pytest_gates.core.documents.loading import parse_document
from pytest_gates.core.documents.nodes import Node, from_python
from pytest_gates.core.documents.yaml_edit import YamlEditor
from pytest_gates.core.documents.yaml_reader import indented_with_spaces
from pytest_gates.core.documents.yaml_text import scalar
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.files.reading import MEGABYTE
from pytest_gates.core.files.writing import write_file
from pytest_gates.spec.ledger.entry import FIRST_STATUS, Entry
from pytest_gates.spec.ledger.file import (
    LEDGER_VERSION,
    MAX_JSON_BYTES,
    MAX_YAML_BYTES,
    LedgerFile,
)
from pytest_gates.spec.ledger.ouroboros import SETTLED_EVIDENCE, write_standings

_YAML_HEADER = f"""\
# Decisions, oldest first. `gates ledger show` gives those in force.
version: {LEDGER_VERSION}
entries:
"""
# What YAML forbids or takes for a line end, though JSON allows it.
_UNSAFE_IN_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


def append_entries(file: LedgerFile, entries: Sequence[Entry]) -> None:
    """Write a file with `entries` added, and with any credential that was typed into it masked."""
    if file.is_ouroboros:
        text = _as_ouroboros(file, entries)
    elif file.is_json:
        text = _as_json(file, entries)
    elif file.is_blank:
        text = _as_new_yaml(file, entries)
    else:
        text = _as_edited_yaml(file, entries)
        _check_edit(file, text, len(file.entries) + len(entries))
    data = file.content.encode(text)
    if len(data) > MAX_JSON_BYTES:
        message = f"would pass the limit of {MAX_JSON_BYTES // MEGABYTE} MB, and is unchanged"
        raise GatesError(Problem(message, file.label))
    write_file(file.path, data, file.label)


def _as_ouroboros(file: LedgerFile, entries: Sequence[Entry]) -> str:
    """The file in Ouroboros's own form, with all that we do not read left in."""
    if not file.is_json:
        message = "is an Ouroboros ledger in YAML, which we only read; save under another name"
        raise GatesError(Problem(message, file.label))
    for node, masked_text in file.to_mask:
        node.value = masked_text
    sections = file.top["sections"].value
    added = [from_python(_ouroboros_fields(entry)) for entry in entries]
    for entry, node in zip(entries, added, strict=True):
        section = sections.setdefault(entry.section, Node({}))
        # A section, or its list of entries, may be null.
        section.value = section.value or {}
        section.value.setdefault("name", Node(entry.section))
        listed = section.value.setdefault("entries", Node([]))
        listed.value = listed.value or []
        listed.value.append(node)
    write_standings([*file.entries, *entries], [*file.entry_nodes, *added])
    holder = file.root.value.get("ledger", file.root)
    holder.value.setdefault("question_history", Node([]))
    text = json.dumps(file.root.to_python(), indent=2, ensure_ascii=False) + "\n"
    return text.replace("\n", file.content.newline)


def _as_json(file: LedgerFile, entries: Sequence[Entry]) -> str:
    lines = ",\n".join(f"  {_json(_fields(entry))}" for entry in (*file.entries, *entries))
    text = f'{{"version": {LEDGER_VERSION}, "entries": [\n{lines}\n]}}\n'
    return text.replace("\n", file.content.newline)


def _as_new_yaml(file: LedgerFile, entries: Sequence[Entry]) -> str:
    text = _YAML_HEADER + "".join(f"  {line}\n" for line in _yaml_lines(entries))
    if len(text.encode()) > MAX_YAML_BYTES:
        # JSON may be longer, and a new file has no comment to lose.
        return _as_json(file, entries)
    return text


def _as_edited_yaml(file: LedgerFile, entries: Sequence[Entry]) -> str:
    editor = YamlEditor(indented_with_spaces(file.text), file.content.newline, file.root)
    for node, masked_text in file.to_mask:
        editor.replace_prose(node, masked_text)
    if not entries:
        return editor.result()

    # The editor takes the block form or the flow form, whichever the file is written in.
    block = _yaml_lines(entries)
    flow = ", ".join(_json(_fields(entry)) for entry in entries)
    if "entries" in file.top:
        editor.insert(file.top["entries"], len(file.entries), block, flow)
    else:
        lines = ["entries:", *(f"  {line}" for line in block)]
        if "version" not in file.top:
            lines.insert(0, f"version: {LEDGER_VERSION}")
        editor.append_to_root(lines, f"entries: [{flow}]")
    return editor.result()


def _check_edit(file: LedgerFile, text: str, expected_entries: int) -> None:
    """Refuse edited YAML that would not read back whole."""
    if len(file.content.encode(text)) > MAX_YAML_BYTES:
        limit = f"{MAX_YAML_BYTES // MEGABYTE} MB for YAML"
        message = f"would pass the limit of {limit}; save the ledger as a .json file"
        raise GatesError(Problem(message, file.label))
    read_back = _count_entries(parse_document(text, file.label))
    if read_back != expected_entries:
        cause = f"is laid out so that entries cannot be added ({read_back} read back)"
        raise GatesError(Problem(f"{cause}, and is unchanged", file.label))


def _count_entries(root: Node) -> int:
    reader = Fields(None)
    top = reader.mapping(root, "a ledger", ("entries",), ignore_others=True)
    return len(reader.items(top.get("entries"), "entries"))


def _fields(entry: Entry) -> dict[str, Any]:
    """What is saved of an entry. The last three fields are left out where they say nothing."""
    fields: dict[str, Any] = {
        "section": entry.section,
        "key": entry.key,
        "value": entry.value,
        "source": entry.source,
        "provenance": entry.provenance,
        "confidence": entry.confidence,
    }
    if entry.rationale:
        fields["rationale"] = entry.rationale
    if entry.status is not FIRST_STATUS[entry.source]:
        fields["status"] = entry.status
    if entry.settled:
        fields["settled"] = True
    return fields


def _ouroboros_fields(entry: Entry) -> dict[str, Any]:
    fields = _fields(entry)
    del fields["section"]
    fields["status"] = entry.status
    if entry.settled:
        del fields["settled"]
        fields["evidence"] = [SETTLED_EVIDENCE]
    return fields


def _yaml_lines(entries: Sequence[Entry]) -> list[str]:
    """Entries as the items of a block list, not yet indented."""
    lines = []
    for entry in entries:
        margin = "- "
        for name, value in _fields(entry).items():
            text = scalar(value) if isinstance(value, str) else _json(value)
            lines.append(f"{margin}{name}: {text}")
            margin = "  "
    return lines


def _json(value: object) -> str:
    """JSON that can also stand in a YAML flow list."""
    text = json.dumps(value, ensure_ascii=False)
    return _UNSAFE_IN_YAML.sub(lambda character: f"\\u{ord(character[0]):04x}", text)
