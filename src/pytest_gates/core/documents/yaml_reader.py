"""The one YAML reader: pasted text repaired, positions kept, size and depth bounded."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, NoReturn

import yaml

from pytest_gates.core.documents.nodes import MAX_DEPTH, Node, paired
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.files.reading import MAX_FILE_BYTES, MEGABYTE, without_fence

LOADER: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)

_CONFLICT = re.compile(r"^(<{7}|={7}|>{7}|\|{7})(?=\s|$)", re.MULTILINE)
_ILLEGAL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")
# YAML reads `room #12` as `room`. A comment that is meant as one has a space after its #.
_CUT_OFF = re.compile(r"[ \t]*+#(?:[^\s#]| ?\d)(?:(?![ \t]# \D)[^\r\n])*+")
_LEADING_TABS = re.compile(r"(?<![^\r\n])\t+")
# A no-break space where YAML needs a real one: in indentation, and after a dash or a colon.
_ODD_SPACE = re.compile(r"[\u00a0\u2007\u202f](?<![^\s-].)|(?<=:)[\u00a0\u2007\u202f]")
_HINTS = {
    "mapping values are not allowed": (
        "put text that holds ': ' in quotes, and check the indentation"
    ),
    "cannot start any token": (
        "indent with spaces, not tabs, and quote text that starts with @, % or `"
    ),
    "tab character": "indent with spaces, not tabs",
    "unknown escape": "use single quotes around text that holds a backslash",
}


def parse_yaml(text: str, label: str) -> Node:
    """Parse one document. An empty file gives a null node.

    Positions are offsets into `indented_with_spaces(text)`.
    """
    _refuse(_CONFLICT, text, label, "unresolved merge conflict marker")
    _refuse(_ILLEGAL, text, label, "holds a control character, which YAML does not allow")
    text = indented_with_spaces(without_fence(text))
    events = yaml.parse(text if text.isascii() else _ODD_SPACE.sub(" ", text), LOADER)
    try:
        return _Composer(events, text, label).document()
    except yaml.MarkedYAMLError as error:
        cause = str(error.problem)
        hint = next((f"; {advice}" for sign, advice in _HINTS.items() if sign in cause), "")
        if error.context and error.context_mark:
            cause += f" ({error.context} from line {error.context_mark.line + 1})"
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise GatesError(Problem(f"is not valid YAML: {cause}{hint}", label, line)) from error
    except GatesError:
        raise
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        raise GatesError(Problem(f"is not valid YAML: {error}", label)) from error


def indented_with_spaces(text: str) -> str:
    """The text that positions refer to, and so the one to edit.

    YAML forbids a leading tab, so one can only be meant as indentation. Among lines that are
    indented with spaces, it is as wide as it takes to line up with them.
    """
    if "\t" not in text or not _LEADING_TABS.search(text):
        return text
    if re.search(r"[\r\n] ", text):
        for width in (2, 4, 8):
            spaced = _with_tab_width(text, width)
            with suppress(GatesError):
                parse_yaml(spaced, "")
                return spaced
    return _with_tab_width(text, 2)


def _with_tab_width(text: str, width: int) -> str:
    return _LEADING_TABS.sub(lambda tabs: tabs[0].expandtabs(width), text)


def _refuse(pattern: re.Pattern[str], text: str, label: str, message: str) -> None:
    found = pattern.search(text)
    if found:
        raise GatesError(Problem(message, label, text.count("\n", 0, found.start()) + 1))


class _Composer:
    """Builds nodes from the event stream, where depth can be checked before it does harm."""

    def __init__(self, events: Iterator[Any], text: str, label: str) -> None:
        self.events = events
        self.text = text
        self.label = label
        # Each node that aliases can name, with the size and the depth that one of them adds.
        self.anchors: dict[str, tuple[Node, int, int]] = {}
        self.weight = 0  # About the size of the text so far, with its aliases written out.
        self.deepest = 0
        self.repeats: list[Problem] = []

    def document(self) -> Node:
        roots = [self.node(event, 0) for event in self.events if isinstance(event, yaml.NodeEvent)]
        roots = [root for root in roots if not root.is_null]
        if len(roots) > 1:
            self.stop("holds a second YAML document; remove the '---' above it", roots[1])
        if self.repeats:
            raise GatesError(*self.repeats)
        return roots[0] if roots else Node(None, 1)

    def node(self, event: Any, depth: int) -> Node:
        node = Node(None, event.start_mark.line + 1, event.start_mark.index, event.end_mark.index)
        if isinstance(event, yaml.AliasEvent):
            return self.alias(str(event.anchor), node, depth)

        weight_before = self.weight
        self.weight += 1
        if isinstance(event, yaml.ScalarEvent):
            node.value = event.value
            node.plain = not event.style and event.tag != "tag:yaml.org,2002:str"
            if node.plain and (tail := _CUT_OFF.match(self.text, node.end)):
                node.tail = tail[0]
            self.weight += len(event.value)
        else:
            self.collection(event, node, depth + 1)

        if event.anchor:
            self.anchors[event.anchor] = (node, self.weight - weight_before, self.deepest - depth)
        return node

    def collection(self, start: Any, node: Node, depth: int) -> None:
        self.descend(depth, node)
        children = []
        while isinstance(event := next(self.events), yaml.NodeEvent):
            children.append(self.node(event, depth))

        node.flow = bool(start.flow_style)
        # A block's end event stands at the next token, past comments that are not its own.
        node.end = event.end_mark.index if node.flow else children[-1].end
        node.value = self.mapping(children) if isinstance(event, yaml.MappingEndEvent) else children

    def descend(self, depth: int, node: Node) -> None:
        if depth > MAX_DEPTH:
            self.stop(f"is nested more than {MAX_DEPTH} levels deep", node)
        self.deepest = max(self.deepest, depth)

    def mapping(self, children: list[Node]) -> dict[str, Node]:
        pairs = paired(children, self.label, self.repeats)
        # A mapping's own keys win over those that it inherits.
        if inherited := pairs.pop("<<", None):
            for source in inherited.value if isinstance(inherited.value, list) else [inherited]:
                if not isinstance(source.value, dict):
                    self.stop("'<<' must merge a mapping", source)
                pairs = source.value | pairs
        return pairs

    def alias(self, name: str, node: Node, depth: int) -> Node:
        if name not in self.anchors:
            self.stop(f"*{name} names no anchor; put text that starts with * in quotes", node)
        target, weight, height = self.anchors[name]
        self.descend(depth + height, node)
        self.weight += weight
        if self.weight > MAX_FILE_BYTES:
            self.stop(f"its aliases expand past the limit of {MAX_FILE_BYTES // MEGABYTE} MB", node)
        return replace(node, value=target.value, plain=target.plain, flow=True)

    def stop(self, message: str, node: Node) -> NoReturn:
        raise GatesError(Problem(message, self.label, node.line))
