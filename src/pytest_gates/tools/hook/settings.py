"""Adding our hooks to an agent's settings file, and taking them out."""

import re
import shutil
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

from pytest_gates.core.errors import GatesError
from pytest_gates.tools.hook.dialects import GUARD, SH_GUARD, Dialect
from pytest_gates.tools.hook.events import Json
from pytest_gates.tools.hook.settings_file import SettingsFile

# What comes before is the user's way to reach the program, such as `uv run ` or `.venv/bin/`.
_OUR_COMMAND = re.compile(
    r"(?P<launcher>|[^;&|]*[\s/\\])gates hook(?: --agent \w+| --loops)*"
    rf"({re.escape(GUARD)}|{re.escape(SH_GUARD)})?"
)


def install(folder: Path, dialect: Dialect, *, watches_loops: bool) -> list[str]:
    """Add the hooks, or bring them up to date. Gives the lines to tell the user."""
    file = SettingsFile(folder, dialect.settings_file)
    launcher = _launcher(file) or ""
    wanted = _entries(dialect, launcher, watches_loops=watches_loops)

    for key, value in dialect.header.items():
        if key not in file.data:
            file.add([], key, value)
    _remove_ours(file, keeping=wanted)
    for event, entry in wanted.items():
        if not any(_does_the_same(entry, present) for present in file.hooks.get(event, [])):
            file.add_hook(event, entry)

    lines = [f"{file.label}: {'added the hooks' if file.save() else 'has the hooks already'}"]
    if not launcher and not shutil.which("gates"):
        lines.append("`gates` is not on PATH here, and the agent will look for it there.")
    return [*lines, dialect.next_step] if dialect.next_step else lines


def uninstall(folder: Path, dialect: Dialect) -> str:
    file = SettingsFile(folder, dialect.settings_file)
    if _launcher(file) is None:
        return f"{file.label}: has none of our hooks"
    _remove_ours(file, keeping={})
    if not file.data["hooks"]:
        file.remove(["hooks"])

    # A file that held only our hooks goes, and so does its folder if that is then empty.
    if file.data == dialect.header and not file.has_comments and not file.path.is_symlink():
        file.path.unlink()
        with suppress(OSError):
            file.path.parent.rmdir()
    else:
        file.save()
    return f"{file.label}: removed the hooks"


def is_installed(folder: Path, dialect: Dialect) -> bool:
    """Whether the agent's own settings call us, in this folder or in one above it."""
    for above in (folder, *folder.parents):
        with suppress(GatesError):
            if _launcher(SettingsFile(above, dialect.settings_file)) is not None:
                return True
    return False


def _entries(dialect: Dialect, launcher: str, *, watches_loops: bool) -> dict[str, Json]:
    flags = f"--agent {dialect.name} --loops" if watches_loops else f"--agent {dialect.name}"
    entry = dialect.entry(f"{launcher}gates hook {flags}")
    entries = dict.fromkeys((dialect.start, dialect.after_tool, dialect.stop), entry)
    if not watches_loops:
        entries[dialect.after_tool] = {"matcher": "|".join(dialect.edit_tools), **entry}
    elif dialect.after_failure:
        entries[dialect.after_failure] = entry
    return entries


def _remove_ours(file: SettingsFile, keeping: dict[str, Json]) -> None:
    """From the end of each list, so that the positions before stay true."""
    for event, entries in file.hooks.items():
        for position, entry in reversed(list(enumerate(entries))):
            if not (event in keeping and _does_the_same(keeping[event], entry)):
                _remove_from_entry(file, ["hooks", event, position], entry)
        if entries and not file.hooks[event] and event not in keeping:
            file.remove(["hooks", event])


def _does_the_same(wanted: Json, present: Any) -> bool:
    """A time limit that the user changed, and keys that they added, are theirs to keep."""
    if not isinstance(present, dict) or present.get("matcher") != wanted.get("matcher"):
        return False
    return ("hooks" in present) == ("hooks" in wanted) and _calls(present) == _calls(wanted)


def _calls(entry: Json) -> list[object]:
    """What an entry runs of ours. Either guard will do, as a change makes agents ask for trust."""
    return [ours and ours[0].replace(SH_GUARD, GUARD) for ours in map(_as_ours, _handlers(entry))]


def _remove_from_entry(file: SettingsFile, path: list[str | int], entry: Any) -> None:
    """Take out our handlers, and the whole entry if it has no others."""
    handlers = _handlers(entry)
    ours = [position for position, handler in enumerate(handlers) if _as_ours(handler)]
    if ours and len(ours) == len(handlers):
        file.remove(path)
        return
    for position in reversed(ours):
        file.remove([*path, "hooks", position])


def _launcher(file: SettingsFile) -> str | None:
    """What stands before `gates` in our first command, or None if the file has none."""
    for entry in chain(*file.hooks.values()):
        for handler in _handlers(entry):
            if command := _as_ours(handler):
                return command["launcher"]
    return None


def _handlers(entry: Any) -> list[Any]:
    """An entry is a group of handlers, or is one itself."""
    is_group = isinstance(entry, dict) and isinstance(entry.get("hooks"), list)
    return list(entry["hooks"]) if is_group else [entry]


def _as_ours(handler: Any) -> re.Match[str] | None:
    command = handler.get("command") if isinstance(handler, dict) else None
    return _OUR_COMMAND.fullmatch(command) if isinstance(command, str) else None
