"""One pattern in gitignore syntax, which matches a file or folder as git would.

git judges each level of a path by itself, while a pattern of pathspec also matches all that lies
below a matching folder. So each pattern and each path gets a last part that no file can have, and
a match has to reach it.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

_END = "/\0"
_TRAILING_SPACES = re.compile(r"(\\.)| +$")
_ANY_FOLDERS = re.compile(r"\*{2,}")
# pathspec does not know the named classes, such as `[[:digit:]]`.
_NAMED_CLASS = re.compile(r"\[:(\w+):\](?=.*\])")
_CLASSES = {
    "alnum": "a-zA-Z0-9",
    "alpha": "a-zA-Z",
    "blank": " \t",
    "digit": "0-9",
    "lower": "a-z",
    "space": " \t\r\n",
    "upper": "A-Z",
    "xdigit": "0-9a-fA-F",
}


class Rule(NamedTuple):
    """One pattern. `base` is its folder, absolute and with a closing slash; "" is any folder."""

    base: str
    regex: re.Pattern[str]
    ignores: bool
    is_for_folders: bool
    # With no slash in it, it goes by the name alone, at any depth.
    is_for_names: bool
    # It ends in `/**`.
    is_for_contents: bool

    def matches(self, path: str) -> bool:
        """Whether it matches `path` itself. A folder's path ends in a slash."""
        return last_match(path, (self,)) is not None


def last_match(path: str, rules: tuple[Rule, ...]) -> Rule | None:
    """The last rule that matches `path` itself. A folder's path ends in a slash."""
    is_folder = path.endswith("/")
    bare = path.removesuffix("/")
    name = bare.rpartition("/")[2] + _END
    for rule in reversed(rules):
        if rule.is_for_folders and not is_folder:
            continue
        subject = name if rule.is_for_names else bare[len(rule.base) :] + _END
        if rule.regex.match(subject) and bare.startswith(rule.base):
            return rule
    return None


def rules_of(line: str, base: str) -> Iterator[Rule]:
    """The rule on a line, if it has one. Raises ValueError or re.error for a bad pattern."""
    pattern = _TRAILING_SPACES.sub(r"\1", line).removeprefix("!")
    body = pattern.removesuffix("/")
    if not body.strip("/") or line.startswith("#"):
        return
    from pathspec import GitIgnoreSpec  # A project with no patterns need not wait for it.

    is_for_names = "/" not in body
    parts = [_for_pathspec(part) for part in body.removeprefix("/").split("/")]
    is_for_contents = parts[-1] == "**" and not is_for_names
    if parts[-1] == "**":
        parts.append("*")
    for compiled in GitIgnoreSpec.from_lines(["/" + "/".join(parts) + _END]).patterns:
        if compiled.regex is not None:
            ignores = not line.startswith("!")
            yield Rule(
                base, compiled.regex, ignores, body != pattern, is_for_names, is_for_contents
            )


def _for_pathspec(part: str) -> str:
    if _ANY_FOLDERS.fullmatch(part):
        return "**"
    return _NAMED_CLASS.sub(lambda found: _CLASSES.get(found[1], found[0]), part)
