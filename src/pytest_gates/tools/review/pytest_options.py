"""The options in pytest's config files that can keep gates from running."""

import configparser
import posixpath
import re
import shlex
from collections.abc import Callable, Iterator, Mapping

from pytest_gates.core.documents.toml_reader import parse_toml
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.files.reading import decode
from pytest_gates.core.verdict import Place
from pytest_gates.tools.review.change import Change
from pytest_gates.tools.review.results import Loosening

# In pytest's order of precedence, each with the sections that may hold its options.
_FILES = {
    "pytest.toml": ("pytest",),
    ".pytest.toml": ("pytest",),
    "pytest.ini": ("pytest",),
    ".pytest.ini": ("pytest",),
    "pyproject.toml": ("tool.pytest.ini_options", "tool.pytest"),
    "tox.ini": ("pytest",),
    "setup.cfg": ("tool:pytest",),
}
_NARROWING_WITH_VALUE = (
    *("-k", "-m", "-p", "-c", "-o", "--deselect", "--ignore", "--ignore-glob", "--rootdir"),
    *("--config-file", "--override-ini", "--gates-changed-since"),
)
_NARROWING = (
    *("--no-gates", "--disable-plugin-autoload", "--co", "--collect-only", "--collectonly"),
    *("--setup-only", "--setup-plan", "--lf", "--last-failed", "--fixtures", "--funcargs"),
    *("--fixtures-per-test", "--markers", "--cache-show", "--help", "-h", "--version", "-V"),
)
_ENFORCING = ("--gates", "--gates-required")
# A short option may follow switches and touch its value, as in `-qkfoo`.
_SHORT_OPTION = re.compile(r"-[qvxsl]*([kmpcohV])=?(.*)", re.DOTALL)


def pytest_loosenings(change: Change) -> Iterator[Loosening]:
    paths = [path for path in change.paths if posixpath.basename(path) in _FILES]
    for folder in sorted(set(map(posixpath.dirname, paths))):
        is_above = set(folder.split("/")) == {".."}
        if is_above or not folder.startswith("../"):
            yield from _in_folder(folder, change)


def _in_folder(folder: str, change: Change) -> Iterator[Loosening]:
    """An option that moved to another file is not new, unless it only now takes effect."""
    old = _options_in(folder, change.before)
    new = _options_in(folder, change.after)

    # pytest reads only the first file that has a section for it.
    old_first = next(iter(old), "")
    new_first = next(iter(new), "")
    in_effect = old.get(old_first, set())
    for path, options in new.items():
        known = in_effect if path == new_first else in_effect | old.get(path, set())
        lines = enumerate((change.after(path) or b"").splitlines(), 1)
        place = Place(path, next((number for number, line in lines if b"addopts" in line), None))
        for option in sorted(options - known - set(_ENFORCING)):
            yield Loosening("pytest", f"addopts gained {option}, which can skip gates", place)

    for option in sorted(in_effect.intersection(_ENFORCING) - new.get(new_first, set())):
        yield Loosening("pytest", f"addopts lost {option}", Place(new_first or old_first))


def _options_in(folder: str, read: Callable[[str], bytes | None]) -> dict[str, set[str]]:
    """The options of each file that has a pytest section, in order of precedence."""
    found = {}
    for name, sections in _FILES.items():
        path = posixpath.join(folder, name)
        data = read(path)
        if data is None:
            continue
        try:
            words = _addopts(decode(data, path).text, path, sections)
        except GatesError:
            raise
        except (configparser.Error, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise GatesError(Problem(f"its pytest options cannot be read: {cause}", path)) from None
        # pytest's own files count even when they are empty, and so hide the later ones.
        if words is not None or name.lstrip(".").startswith("pytest."):
            found[path] = set(_bearing_on_gates(words or []))
    return found


def _addopts(text: str, path: str, sections: tuple[str, ...]) -> list[str] | None:
    """None if the file has no section for pytest."""
    # TOML can spell a key with escapes.
    if "pytest" not in text and "\\" not in text:
        return None
    if path.endswith(".toml"):
        document: object = parse_toml(text, path)
    else:
        parser = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
        parser.read_string(text, path)
        document = dict(parser)

    for section in sections:
        table = document
        for key in section.split("."):
            table = table.get(key) if isinstance(table, Mapping) else None
        if isinstance(table, Mapping):
            value = table.get("addopts") or ""
            return list(map(str, value)) if isinstance(value, list) else shlex.split(str(value))
    return None


def _bearing_on_gates(words: list[str]) -> Iterator[str]:
    """Each such option in one spelling, with its value."""
    remaining = iter(words)
    for word in remaining:
        flag, _, value = word.partition("=")
        if short := _SHORT_OPTION.fullmatch(word):
            flag, value = f"-{short[1]}", short[2]
        names_a_file = word.partition("::")[0].endswith(".py")

        if flag in _NARROWING_WITH_VALUE:
            value = (value or next(remaining, "")).strip()
            if _narrows(flag, value):
                yield f"{flag} {shlex.quote(value)}"
        elif flag in _NARROWING + _ENFORCING:
            yield flag
        # A run of named tests holds no gates, and `@file` may hold any option.
        elif word.startswith("@") or (names_a_file and not word.startswith("-")):
            yield word


def _narrows(flag: str, value: str) -> bool:
    if flag == "-p":
        return value.startswith("no:") and "gates" in value
    if flag in ("-o", "--override-ini"):
        return value.startswith(("addopts", "testpaths"))
    return bool(value)
