"""Where a plan's changes go in the text of the allowlist. Comments and layout are kept."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from operator import attrgetter

from pytest_gates.code.allowlist.entries import INHERITED, NO_DIGEST, Allowlist, Entry, Section
from pytest_gates.code.allowlist.entry_text import entry_flow, entry_lines, shape_text
from pytest_gates.code.allowlist.file import VERSION, parse_allowlist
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
_DIVIDER = re.compile(r"^ *# from (?P<path>\S+)\r?\n", re.MULTILINE)
_FEWEST_DIVIDERS, _MOST_DIVIDERS = 3, 12
_ENTRIES_TO_A_DIVIDER = 20

_decision = attrgetter("date", "reason")


def edited(allowlist: Allowlist, plan: Plan) -> Allowlist:
    """The new text, as it reads back.

    A first pass revises, removes, and adds the keys that are missing. So the second finds a list
    for each addition, and sees which batches have no line left.
    """
    revising = _Revising(allowlist)
    additions = list(plan.additions)
    for entry, revised in plan.revisions:
        if revised and not revising.belongs_in_a_batch(entry):
            revising.revise(entry, revised)
            continue
        revising.remove(entry.siblings, entry.node)
        if revised:
            additions.append(revised)
    revising.add_missing_keys(additions, plan.sections)

    adding = _Adding(revising.result())
    adding.drop_empty_batches()
    additions.sort(key=_sort_key)
    for section in allowlist.sections:
        if own := [entry for entry in additions if entry.section == section]:
            adding.add_to_section(section, own)
    inherited = sorted((entry for entry in additions if entry.inherited), key=_decision)
    for _, batch in groupby(inherited, _decision):
        adding.add_to_batch(list(batch))
    return adding.result()


class _Pass:
    """One pass of edits over the file."""

    def __init__(self, allowlist: Allowlist) -> None:
        self.allowlist = allowlist
        self.editor = YamlEditor(allowlist.file.text, allowlist.file.newline, allowlist.root)
        self.keys = _children(allowlist.root)
        self._going: dict[Node, list[Node]] = {}

    def remove(self, parent: Node, item: Node) -> None:
        self._going.setdefault(parent, []).append(item)

    def result(self) -> Allowlist:
        for parent, items in self._going.items():
            self.editor.remove(parent, items)
        old = self.allowlist
        file = replace(old.file, text=self.editor.result())
        return (
            old if file == old.file else parse_allowlist(file, old.label, old.sections, old.today)
        )


class _Revising(_Pass):
    def belongs_in_a_batch(self, entry: Entry) -> bool:
        """Version 1 has inherited entries among the others. One with a comment stays with it."""
        if not entry.inherited or INHERITED not in _children(entry.node):
            return False
        in_brackets = self.editor.is_in_brackets(entry.siblings)
        return not in_brackets and not self.editor.has_comment(entry.node)

    def revise(self, entry: Entry, revised: Entry) -> None:
        fields = _children(entry.node)
        if revised.reason != entry.reason:
            self.editor.replace_prose(fields["reason"], revised.reason)
        if revised.limit and revised.limit != entry.limit:
            self.editor.replace(fields["limit"], revised.limit)

        names = self._rename(fields.get("functions") or fields["function"], revised.functions)
        shape = shape_text(replace(revised, functions=names))
        if "shape" in fields:
            self.editor.replace(fields["shape"], shape or NO_DIGEST)
        elif shape:
            self.editor.add_key(entry.node, [f"shape: {shape}"], f"shape: {shape}")

    def add_missing_keys(self, additions: list[Entry], wanted: Sequence[Section]) -> None:
        """A new file gets empty sections too, so that two branches do not both add one."""
        root = self.allowlist.root
        if "version" in self.keys:
            self.editor.replace(self.keys["version"], VERSION)
        elif root.is_null:
            header = () if self.editor.text.strip() else _HEADER
            self.editor.add_key(root, [*header, f"version: {VERSION}"], "")

        names = []
        used = {entry.section for entry in additions}
        for section in self.allowlist.sections:
            if section in used or (section in wanted if section.is_optional else root.is_null):
                names.append(section.name)
        if any(entry.inherited for entry in additions):
            names.append(INHERITED)
        for name in names:
            if name not in self.keys:
                self.editor.add_key(root, [f"{name}:"], f"{name}: []")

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
                self.editor.replace(member, order[-1])
            else:
                self.remove(names, member)

        for name in arriving:
            self.editor.insert(names, len(members), [f"- {scalar(name)}"], scalar(name, quote='"'))
        return (*order, *arriving)


class _Adding(_Pass):
    def drop_empty_batches(self) -> None:
        """A date and a reason go with the last line that they stood for."""
        in_use = {entry.siblings for entry in self.allowlist.entries}
        batches = self.keys.get(INHERITED)
        if batches and not batches.is_null:
            for batch in batches.value:
                if in_use.isdisjoint(batch.value.values()):
                    self.remove(batches, batch)

    def add_to_section(self, section: Section, entries: list[Entry]) -> None:
        """The reviewed ones go in, each in its sorted place among the entries and the dividers."""
        node = self.keys[section.name]
        dividers = self._dividers_in(node)
        if not dividers and not self.editor.is_in_brackets(node):
            for path in _dividers([entry for entry in entries if entry.inherited]):
                self.editor.insert(node, self._place(node, [path]), [f"# from {path}"], "")

        for entry in entries:
            if entry.inherited:
                continue
            key = _sort_key(entry)
            index = self._place(node, key)
            later = (node.value or [])[index:]
            below = 0
            for divider in dividers:
                if divider["path"] <= key[0] and not (later and later[0].start < divider.end()):
                    below = divider.end()
            self.editor.insert(node, index, entry_lines(entry), entry_flow(entry), below)

    def add_to_batch(self, entries: list[Entry]) -> None:
        """They join the lines of the same date and reason, if each gate has such lines."""
        lists = {}
        for old in self.allowlist.entries:
            if _decision(old) == _decision(entries[0]) and "date" not in _children(old.node):
                lists[old.section] = old.siblings
        if not all(entry.section in lists for entry in entries):
            batches = self.keys[INHERITED]
            lines, flow = _batch_text(entries, self.allowlist.sections)
            self.editor.insert(batches, len(batches.value or ()), lines, flow)
            return

        for entry in entries:
            node, line = lists[entry.section], entry_flow(entry, in_batch=True)
            self.editor.insert(node, self._place(node, _sort_key(entry)), [f"- {line}"], line)

    def _dividers_in(self, section: Node) -> list[re.Match[str]]:
        assert section.key
        text, start = self.editor.text, section.key.end
        later = (
            node.key.start for node in self.keys.values() if node.key and node.key.start > start
        )
        return list(_DIVIDER.finditer(text, start, min(later, default=len(text))))

    def _place(self, siblings: Node, key: list[str]) -> int:
        """A sorted place, and not the end, so that two branches seldom change the same lines."""
        entries = [entry for entry in self.allowlist.entries if entry.siblings is siblings]
        later = (index for index, entry in enumerate(entries) if _sort_key(entry) > key)
        return next(later, len(entries))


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
    if not paths:
        return []
    number = min(_FEWEST_DIVIDERS + len(paths) // _ENTRIES_TO_A_DIVIDER, _MOST_DIVIDERS)
    chosen = {paths[len(paths) * cut // (number + 1)] for cut in range(1, number + 1)}
    return sorted(path for path in chosen if path.isprintable() and path.split() == [path])


def _sort_key(entry: Entry) -> list[str]:
    return sorted(entry.functions)


def _children(node: Node) -> dict[str, Node]:
    if node.is_null:
        return {}
    return {fold_key(key): child for key, child in node.value.items()}
