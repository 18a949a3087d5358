"""Patterns in gitignore syntax: `exclude`, and `.gitignore` files where git cannot be asked."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

from pytest_gates.code.scan.disk import Disk
from pytest_gates.code.scan.patterns import Rule, last_match, rules_of
from pytest_gates.core.errors import GatesError
from pytest_gates.core.files.reading import decode

# In a path typed on Windows, a backslash is a separator and not an escape.
_WINDOWS_SEPARATOR = re.compile(r"\\(?=[\w.]|$)|(?<=\w)\\(?=\*)")
_LEADING_DOT_SLASH = re.compile(r"^(!?)\./")


class PathPatterns:
    """Patterns from config. Ask with `in` whether they match a path from the root."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._rules = exclude_rules(patterns, "")

    def __contains__(self, path: str) -> bool:
        parts = path.split("/")
        folders = ["/".join(parts[:length]) + "/" for length in range(1, len(parts))]
        return any(is_ignored(level, self._rules) for level in [*folders, path])


def is_ignored(path: str, rules: tuple[Rule, ...]) -> bool:
    """The last rule that matches decides. The folders above `path` are not looked at."""
    rule = last_match(path, rules)
    return rule is not None and rule.ignores


def inside_named(folder: str, rules: tuple[Rule, ...]) -> tuple[Rule, ...]:
    """A named folder is always entered, so the rules that would skip it do not apply below it."""
    levels = [folder, *map(as_base, Path(folder).parents)]
    if any(is_ignored(level, rules) for level in levels):
        rules = tuple(rule for rule in rules if not (rule.ignores and rule.matches(folder)))
    return _not_emptying(folder, rules)


def exclude_rules(patterns: Iterable[str], base: str) -> tuple[Rule, ...]:
    """The rules of the `exclude` setting, whose patterns may be typed as paths."""
    rules: list[Rule] = []
    for pattern in patterns:
        portable = _WINDOWS_SEPARATOR.sub("/", pattern)
        anchored = _LEADING_DOT_SLASH.sub(r"\1/", portable)
        try:
            rules += rules_of(anchored, base)
        except (ValueError, re.error) as error:
            cause = f"exclude has {pattern!r}, which is not a gitignore pattern"
            raise GatesError(cause) from error
    return tuple(rules)


def ignored_in(folder: str, disk: Disk) -> tuple[Rule, ...]:
    """The rules of a folder's `.gitignore`. Like git, pass over one that cannot be read."""
    file = f"{folder}.gitignore"
    try:
        lines = decode(disk.read(file, file), file).text.splitlines()
    except GatesError:
        return ()
    return line_rules(lines, folder)


def line_rules(lines: Iterable[str], base: str) -> tuple[Rule, ...]:
    """The rules of those lines that are valid patterns."""
    rules: list[Rule] = []
    for line in lines:
        try:
            rules += rules_of(line, base)
        except (ValueError, re.error):
            continue
    return tuple(rules)


def rules_above(
    folder: Path, root: Path, disk: Disk, rules_in: Callable[[str, Disk], tuple[Rule, ...]]
) -> tuple[Rule, ...]:
    """The rules that bear on `folder` from outside it, up to the repository or project root."""
    top = disk.repository_top(folder, root)
    rules: tuple[Rule, ...] = ()
    for parent in reversed(folder.parents):
        if parent.is_relative_to(top):
            rules += rules_in(as_base(parent), disk)
    return rules


def as_base(folder: Path) -> str:
    """A folder's path as a rule's `base` has it."""
    return folder.as_posix().rstrip("/") + "/"


def _not_emptying(folder: str, rules: tuple[Rule, ...]) -> tuple[Rule, ...]:
    """`folder/**` skips a folder in all but name, unless a later rule takes something back."""
    kept: list[Rule] = []
    may_be_taken_back = False
    for rule in reversed(rules):
        may_be_taken_back |= not rule.ignores
        empties_folder = rule.is_for_contents and rule.base != folder and rule.matches(folder + "*")
        if may_be_taken_back or not empties_folder:
            kept.append(rule)
    return tuple(reversed(kept))
