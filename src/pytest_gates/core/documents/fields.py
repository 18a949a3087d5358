"""Reading typed fields out of a document, with every problem reported together."""

from collections.abc import Callable, Collection, Iterable
from typing import TypeVar

from pytest_gates.core.documents import values
from pytest_gates.core.documents.nodes import Node, repeated
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.words import quoted, suggest

T = TypeVar("T")

MAX_PROBLEMS = 50

_JOINERS = str.maketrans("", "", "-_\ufeff\u200b")


def fold_key(key: str) -> str:
    """One spelling for a key: `Min Nodes`, `min_nodes`, `minNodes` and `min-nodes` are equal."""
    return "".join(key.translate(_JOINERS).split()).lower()


def proper_name(key: str, known: Iterable[str]) -> str:
    """The known name that `key` is a spelling of, or "" if there is none."""
    folded = fold_key(key)
    return next((name for name in known if fold_key(name) == folded), "")


def newer_version(version: int, newest: int) -> str:
    return f"is version {version}, and this pytest-gates reads up to {newest}; upgrade pytest-gates"


class Fields:
    """Collects the problems of one file. Call `finish` before trusting what was read."""

    def __init__(self, label: str | None) -> None:
        self.label = label
        self.problems: list[Problem] = []

    def complain(self, line: int | None, message: str) -> None:
        """Note a problem, and give up on a file that has too many."""
        if len(self.problems) >= MAX_PROBLEMS:
            raise GatesError(
                *self.problems, Problem("has more problems; fix these first", self.label)
            )
        self.problems.append(Problem(message, self.label, line))

    def finish(self) -> None:
        """Raise all the problems that were noted, in the order of their lines."""
        if self.problems:
            raise GatesError(*sorted(self.problems, key=lambda problem: problem.line or 0))

    def mapping(
        self,
        node: Node,
        what: str,
        known: Collection[str],
        *,
        required: Collection[str] = (),
        ignore_others: bool = False,
    ) -> dict[str, Node]:
        """The children under their proper names. A null node is an empty mapping."""
        if not (isinstance(node.value, dict) or node.is_null):
            self.complain(node.line, f"{what} must be a mapping with the keys {', '.join(known)}")
            return {}

        found: dict[str, Node] = {}
        for key, child in () if node.is_null else node.value.items():
            name = key if key in known else proper_name(key, known)
            if name in found:
                self.complain(child.key_line, repeated(key, found[name]))
            elif name:
                found[name] = child
            elif not ignore_others:
                message = f"unknown key {quoted(key)} in {what}; {suggest(key, known)}"
                self.complain(child.key_line, message)

        for name in required:
            if name not in found or found[name].is_null:
                self.complain(found.get(name, node).key_line, f"{what} needs '{name}'")
        return found

    def items(self, node: Node | None, what: str) -> list[Node]:
        """The members of a list. A null node is an empty list."""
        if node is None or node.is_null:
            return []
        if not isinstance(node.value, list):
            self.complain(node.key_line, f"{what} must be a list; start each item with '- '")
            return []
        return node.value

    def get(self, found: dict[str, Node], name: str, parse: Callable[[object], T], default: T) -> T:
        """One field's value, or the default if it is absent, null or wrong."""
        node = found.get(name)
        if node is None or node.is_null:
            return default
        return self.parse(node, name, parse, default)

    def parse(self, node: Node, name: str, parse: Callable[[object], T], default: T) -> T:
        """A node's value, or the default after a complaint that calls it `name`."""
        raw = [item.value for item in node.value] if isinstance(node.value, list) else node.value
        try:
            return parse(raw)
        except ValueError as error:
            shown = node.to_python() if isinstance(node.value, list | dict) else raw
            self.complain(node.line, f"{name} is {quoted(shown)}: {error}")
            return default

    def version(self, root: Node, newest: int) -> None:
        """Refuse a newer format before its unknown keys are complained about."""
        if not isinstance(root.value, dict):
            return
        found = self.mapping(root, "the file", ["version"], ignore_others=True)
        version = self.get(found, "version", values.whole(1), newest)
        if version > newest:
            raise GatesError(
                Problem(newer_version(version, newest), self.label, found["version"].line)
            )
