"""Where a plan's changes go in the text of the allowlist. Comments and layout are kept."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from operator import attrgetter

from pytest_gates.code.allowlist.entries import INHERITED, NO_DIGEST, Allowlist, Entry, Section
from pytest_gates.code.allowlist.entry_text import entry_flow, entry_lines, shape_text
from pytest_gates.code.allowlist.file import VERSION
from pytest_gates.code.allowlist.plan import Plan
from pytest_gates.code.ids import parse_id, path_of
from pytest_gates.core.documents.fields import fold_key
from pytest_gates.core.documents.nodes import Node
from pytest_gates.core.documents.yaml_edit import YamlEditor, scalar

_HEADER = (
    "# Accepted findings, each with a date and a reason. "
    "`gates allow` adds one; `gates tidy` tightens.",
    "# A `# from PATH` line keeps the additions of two branches apart, so that they merge.",
)
# git merges two additions only if an old line stands between them. Entries are sorted, so once a
# section has some, they are those lines. Until then these comments are.
_DIVIDER = re.compile(r"^ *# from (\S+)\r?\n", re.MULTILINE)
_FEWEST_DIVIDERS, _MOST_DIVIDERS = 3, 12
_ENTRIES_TO_A_DIVIDER = 20

_decision = attrgetter("date", "reason")


def edited_text(allowlist: Allowlist, plan: Plan) -> str:
    edit = _Edit(allowlist)
    additions = list(plan.additions)
    for entry, revised in plan.revisions:
        if revised and not edit.belongs_in_a_batch(entry):
            edit.revise(entry, revised)
            continue
        edit.remove(entry)
        if revised:
            additions.append(revised)
    edit.add(sorted(additions, key=_sort_key), plan.sections)
    return edit.result()


class _Edit:
    """One pass over the file."""

    def __init__(self, allowlist: Allowlist) -> None:
        self._allowlist = allowlist
        self._root = allowlist.root
        self._editor = YamlEditor(allowlist.file.text, allowlist.file.newline, self._root)
        self._keys = _children(self._root)
        self._going: dict[Node, list[Node]] = {}
        self._growing: set[Node] = set()
        self._new_keys: list[tuple[list[str], str]] = []
        if "version" in self._keys:
            self._editor.replace(self._keys["version"], VERSION)
        elif self._root.is_null:
            header = () if allowlist.file.text.strip() else _HEADER
            self._editor.add_key(self._root, [*header, f"version: {VERSION}"], "")

    def result(self) -> str:
        self._drop_emptied_batches()
        for siblings, nodes in self._going.items():
            self._editor.remove(siblings, nodes)
        # Last, or they would come between the file's last list and what was added to it.
        for lines, flow in self._new_keys:
            self._editor.add_key(self._root, lines, flow)
        return self._editor.result()

    def belongs_in_a_batch(self, entry: Entry) -> bool:
        """Version 1 has inherited entries among the others. One with a comment stays with it."""
        assert entry.node
        assert entry.siblings
        if not entry.inherited or INHERITED not in _children(entry.node):
            return False
        in_brackets = self._editor.is_in_brackets(entry.siblings)
        return not in_brackets and not self._editor.has_comment(entry.node)

    def remove(self, entry: Entry) -> None:
        assert entry.node
        assert entry.siblings
        self._going.setdefault(entry.siblings, []).append(entry.node)

    def revise(self, entry: Entry, revised: Entry) -> None:
        assert entry.node
        fields = _children(entry.node)
        if revised.reason != entry.reason:
            self._editor.replace_prose(fields["reason"], revised.reason)
        if revised.limit and revised.limit != entry.limit:
            self._editor.replace(fields["limit"], revised.limit)
        names = self._rename(fields.get("functions") or fields["function"], revised.functions)
        shape = shape_text(replace(revised, functions=names))
        if "shape" in fields:
            self._editor.replace(fields["shape"], shape or NO_DIGEST)
        elif shape:
            self._editor.add_key(entry.node, [f"shape: {shape}"], f"shape: {shape}")

    def add(self, entries: list[Entry], wanted: Sequence[Section]) -> None:
        """A new file gets empty sections too, so that two branches do not both add one."""
        for section in self._allowlist.sections:
            own = [entry for entry in entries if entry.section == section]
            is_wanted = section in wanted if section.is_optional else self._root.is_null
            if own or is_wanted:
                self._add_to_section(section, own)
        inherited = sorted((entry for entry in entries if entry.inherited), key=_decision)
        batches = [list(batch) for _, batch in groupby(inherited, _decision)]
        self._add_batches([batch for batch in batches if not self._join_batch(batch)])

    def _drop_emptied_batches(self) -> None:
        """A date and a reason go with the last line that they stood for."""
        batches = self._keys.get(INHERITED)
        if batches is None:
            return
        for batch in batches.value or ():
            lists = [node for node in batch.value.values() if isinstance(node.value, list)]
            if any(map(self._keeps_a_line, lists)):
                continue
            for lines in lists:
                self._going.pop(lines, None)
            self._going.setdefault(batches, []).append(batch)

    def _keeps_a_line(self, lines: Node) -> bool:
        return lines in self._growing or len(lines.value) > len(self._going.get(lines, ()))

    def _rename(self, names: Node, wanted: Sequence[str]) -> tuple[str, ...]:
        """A new name takes the place of one that goes. Returns the names in their new order."""
        members = names.value if isinstance(names.value, list) else [names]
        present = [parse_id(member.value) for member in members]
        arriving = [name for name in wanted if name not in present]
        order: list[str] = []
        for member, name in zip(members, present, strict=True):
            if name in wanted and name not in order:
                order.append(name)
            elif arriving:
                order.append(arriving.pop(0))
                self._editor.replace(member, order[-1])
            else:
                self._going.setdefault(names, []).append(member)
        for name in arriving:
            self._editor.insert(names, len(members), [f"- {scalar(name)}"], scalar(name, quote='"'))
        return (*order, *arriving)

    def _add_to_section(self, section: Section, entries: list[Entry]) -> None:
        reviewed = [entry for entry in entries if not entry.inherited]
        dividers = _dividers([entry for entry in entries if entry.inherited])
        node = self._keys.get(section.name)
        if node is None:
            lines = [line for entry in reviewed for line in entry_lines(entry)]
            lines += [f"# from {path}" for path in dividers]
            flow = f"{section.name}: [{', '.join(map(entry_flow, reviewed))}]"
            self._new_keys.append(([f"{section.name}:", *_indented(lines)], flow))
            return

        if not self._dividers_in(node) and not self._editor.is_in_brackets(node):
            for path in dividers:
                self._editor.insert(node, self._place(node, [path]), [f"# from {path}"], "")
        for entry in reviewed:
            self._insert(node, entry)

    def _insert(self, section: Node, entry: Entry) -> None:
        """In its sorted place among the entries and the dividers."""
        key = _sort_key(entry)
        index = self._place(section, key)
        later = (section.value or [])[index:]
        below = 0
        for path, end in self._dividers_in(section):
            if path <= key[0] and not (later and later[0].start < end):
                below = end
        self._editor.insert(section, index, entry_lines(entry), entry_flow(entry), below)

    def _dividers_in(self, section: Node) -> list[tuple[str, int]]:
        """The path that each names, and where its line ends."""
        assert section.key
        text, start = self._allowlist.file.text, section.key.end
        later = [node.key.start for node in self._keys.values() if node.key]
        end = min((position for position in later if position > start), default=len(text))
        return [(found[1], found.end()) for found in _DIVIDER.finditer(text, start, end)]

    def _place(self, siblings: Node, key: list[str]) -> int:
        """A sorted place, and not the end, so that two branches seldom change the same lines."""
        entries = [entry for entry in self._allowlist.entries if entry.siblings is siblings]
        later = (index for index, entry in enumerate(entries) if _sort_key(entry) > key)
        return next(later, len(entries))

    def _join_batch(self, entries: list[Entry]) -> bool:
        """Put them beside the lines of the same date and reason, if each gate has such lines."""
        lines = {
            old.section: old.siblings
            for old in self._allowlist.entries
            if old.node and old.siblings and "date" not in _children(old.node)
            if _decision(old) == _decision(entries[0])
        }
        if not all(entry.section in lines for entry in entries):
            return False
        for entry in entries:
            siblings, line = lines[entry.section], entry_flow(entry, in_batch=True)
            self._growing.add(siblings)
            self._editor.insert(
                siblings, self._place(siblings, _sort_key(entry)), [f"- {line}"], line
            )
        return True

    def _add_batches(self, batches: list[list[Entry]]) -> None:
        texts = [_batch_text(batch, self._allowlist.sections) for batch in batches]
        node = self._keys.get(INHERITED)
        if node:
            for lines, flow in texts:
                self._editor.insert(node, len(node.value or ()), lines, flow)
        elif texts:
            lines = [f"{INHERITED}:", *_indented([line for lines, _ in texts for line in lines])]
            flow = f"{INHERITED}: [{', '.join(flow for _, flow in texts)}]"
            self._new_keys.append((lines, flow))


def _batch_text(entries: list[Entry], sections: Sequence[Section]) -> tuple[list[str], str]:
    """A batch as the lines of a list item, and in braces."""
    date, reason = _decision(entries[0])
    lines = [f"- date: {date}", f"  reason: {scalar(reason)}"]
    fields = [f"date: {date}", "reason: " + scalar(reason, quote='"')]
    for section in sections:
        own = [entry_flow(entry, in_batch=True) for entry in entries if entry.section == section]
        if own:
            lines += [f"  {section.name}:", *(f"    - {line}" for line in own)]
            fields.append(f"{section.name}: [{', '.join(own)}]")
    return lines, "{" + ", ".join(fields) + "}"


def _dividers(inherited: list[Entry]) -> list[str]:
    """Paths that cut the inherited entries into even parts: new debt comes where old debt is."""
    paths = [path_of(min(entry.functions)) for entry in inherited]
    number = min(_FEWEST_DIVIDERS + len(paths) // _ENTRIES_TO_A_DIVIDER, _MOST_DIVIDERS)
    if not paths:
        return []
    chosen = {paths[len(paths) * cut // (number + 1)] for cut in range(1, number + 1)}
    return sorted(path for path in chosen if path.isprintable() and path.split() == [path])


def _indented(lines: list[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def _sort_key(entry: Entry) -> list[str]:
    return sorted(entry.functions)


def _children(node: Node) -> dict[str, Node]:
    if node.is_null:
        return {}
    return {fold_key(key): child for key, child in node.value.items()}
