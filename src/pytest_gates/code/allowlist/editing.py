"""Changing the allowlist in place, with its comments and layout kept."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from pytest_gates.code.allowlist.entries import Allowlist, Entry, Section
from pytest_gates.code.allowlist.entry_text import entry_flow, entry_lines
from pytest_gates.code.allowlist.file import VERSION, load_allowlist, parse_allowlist
from pytest_gates.code.allowlist.ids import parse_id
from pytest_gates.code.allowlist.plan import Plan, Revision
from pytest_gates.core.config.loading import Config
from pytest_gates.core.documents.fields import fold_key
from pytest_gates.core.documents.nodes import Node
from pytest_gates.core.documents.yaml_edit import YamlEditor
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.files.writing import locked, write_file

Planner = Callable[[Allowlist], Plan]

_HEADER = (
    "# Accepted findings, each with a date and a reason. "
    "`gates allow` adds one; `gates tidy` tightens."
)
_UNEDITABLE = (
    "is laid out in a way that cannot be edited safely, and is unchanged; "
    "make these changes by hand:"
)
_MAX_LINES_SHOWN = 40


def edit_allowlist(config: Config, sections: Sequence[Section], planner: Planner) -> Plan:
    """Read, plan and write under a lock, so that no other writer's change is lost."""
    path = config.root / config.allowlist
    with locked(path, config.label(path)):
        allowlist = load_allowlist(config, sections)
        plan = planner(allowlist)
        if plan.additions or plan.revisions or plan.create:
            text = edited_text(allowlist, plan)
            _verify(allowlist, plan, text)
            write_file(path, allowlist.file.encode(text), allowlist.label)
    return plan


def edited_text(allowlist: Allowlist, plan: Plan) -> str:
    editor = YamlEditor(allowlist.file.text, allowlist.file.newline, allowlist.root)
    nodes = _children(allowlist.root)
    is_new_file = allowlist.root.is_null
    for revision in plan.revisions:
        if not revision.drop:
            _revise(editor, revision)
    if is_new_file:
        header = [] if allowlist.file.text.strip() else [_HEADER]
        editor.append_to_root([*header, f"version: {VERSION}"], "")
    present = [section for section in allowlist.sections if section.name in nodes]
    for section in present:
        _change_section(editor, allowlist, plan, section, nodes[section.name])
    _add_sections(editor, allowlist, plan, present)
    return editor.result()


def _change_section(
    editor: YamlEditor, allowlist: Allowlist, plan: Plan, section: Section, node: Node
) -> None:
    dropped = [revision.entry for revision in plan.revisions if revision.drop]
    dropped_nodes = [entry.node for entry in dropped if entry.node and entry.section == section]
    if dropped_nodes:
        editor.remove(node, dropped_nodes)
    keys = [_sort_key(entry) for entry in allowlist.entries_in(section)]
    for entry in _additions(plan, section):
        editor.insert(node, _sorted_place(entry, keys), entry_lines(entry), entry_flow(entry))


def _sorted_place(entry: Entry, keys: list[list[str]]) -> int:
    """A sorted place, and not the end, so that two branches seldom change the same lines."""
    own_key = _sort_key(entry)
    return next((index for index, key in enumerate(keys) if key > own_key), len(keys))


def _add_sections(
    editor: YamlEditor, allowlist: Allowlist, plan: Plan, present: list[Section]
) -> None:
    """A new file gets empty sections too, so that two branches do not both add one."""
    for section in allowlist.sections:
        entries = _additions(plan, section)
        is_wanted = section in plan.sections if section.is_optional else allowlist.root.is_null
        if section not in present and (entries or is_wanted):
            lines = [f"  {line}" for entry in entries for line in entry_lines(entry)]
            flow = ", ".join(map(entry_flow, entries))
            editor.append_to_root([f"{section.name}:", *lines], f"{section.name}: [{flow}]")


def _revise(editor: YamlEditor, revision: Revision) -> None:
    assert revision.entry.node
    fields = _children(revision.entry.node)
    if revision.reason:
        editor.replace_prose(fields["reason"], revision.reason)
    for key, value in (("limit", revision.limit), ("shape", revision.shape)):
        if value and key in fields:
            editor.replace(fields[key], value)
    _rename(editor, revision, fields.get("functions") or fields["function"])


def _rename(editor: YamlEditor, revision: Revision, names: Node) -> None:
    members = names.value if isinstance(names.value, list) else [names]
    removed = []
    for member in members:
        old_name = parse_id(member.value)
        new_name = revision.names.get(old_name, old_name)
        if new_name is None:
            removed.append(member)
        elif old_name in revision.names:
            editor.replace(member, new_name)
    if removed:
        editor.remove(names, removed)


def _verify(allowlist: Allowlist, plan: Plan, text: str) -> None:
    """Read the new text back, and refuse unless it holds just what was planned."""
    file = replace(allowlist.file, text=text)
    try:
        written = parse_allowlist(file, allowlist.label, allowlist.sections, allowlist.today)
        if _tally(written.entries) == _tally(_planned_entries(allowlist, plan)):
            return
    except GatesError:
        pass
    pasted = [line for entry in plan.additions for line in entry_lines(entry)]
    by_hand = pasted or plan.messages
    raise GatesError(Problem(_UNEDITABLE, allowlist.label), *by_hand[:_MAX_LINES_SHOWN])


def _planned_entries(allowlist: Allowlist, plan: Plan) -> list[Entry]:
    revisions = {revision.entry.node: revision for revision in plan.revisions}
    entries = list(plan.additions)
    for entry in allowlist.entries:
        revision = revisions.get(entry.node, Revision(entry))
        if not revision.drop:
            entries.append(revision.revised)
    return entries


def _tally(entries: Sequence[Entry]) -> Counter[Entry]:
    return Counter(replace(entry, reason=entry.reason.rstrip()) for entry in entries)


def _additions(plan: Plan, section: Section) -> list[Entry]:
    return sorted((entry for entry in plan.additions if entry.section == section), key=_sort_key)


def _sort_key(entry: Entry) -> list[str]:
    return sorted(entry.functions)


def _children(node: Node) -> dict[str, Node]:
    if node.is_null:
        return {}
    return {fold_key(key): child for key, child in node.value.items()}
