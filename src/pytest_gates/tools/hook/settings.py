"""Adding our hooks to an agent's settings file, and taking them out."""

import json
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

from pytest_gates.core.errors import GatesError
from pytest_gates.tools.hook.dialects import GUARD, SH_GUARD, Dialect, settings_entry
from pytest_gates.tools.hook.settings_file import SettingsFile, Value, value_in

# What comes before is the user's way to reach the program, such as `uv run ` or `.venv/bin/`.
_OUR_COMMAND = re.compile(
    r"(?P<launcher>|[^;&|]*[\s/\\])gates hook(?: --agent \w+| --loops)*"
    rf"({re.escape(GUARD)}|{re.escape(SH_GUARD)})?"
)


def install(folder: Path, dialect: Dialect, *, watches_loops: bool) -> list[str]:
    """Add the hooks, or bring them up to date. Gives the lines to tell the user."""
    file = SettingsFile(folder, dialect.settings_file)
    if dialect.version and not file.top.get("version"):
        file.add(file.top, "version", dialect.version)
    hooks = file.member(file.top, "hooks", {})
    launcher = next(_launchers(file), "")

    command = f"{launcher}gates hook --agent {dialect.name}"
    entry = settings_entry(dialect, f"{command} --loops" if watches_loops else command)
    wanted = dict.fromkeys((dialect.start, dialect.after_tool, dialect.stop), entry)
    if not watches_loops:
        wanted[dialect.after_tool] = {"matcher": "|".join(dialect.edit_tools), **entry}
    elif dialect.after_failure:
        wanted[dialect.after_failure] = entry

    kept = []
    for event, entry in wanted.items():
        entries = file.member(hooks, event, [])
        effect = _effect(value_in(json.dumps(entry)))
        present = [one for one in entries.members if _effect(one) == effect]
        kept += present or [file.add(entries, "", entry)]
    _remove_ours(hooks, kept)

    lines = [f"{file.label}: {'added the hooks' if file.save() else 'has the hooks already'}"]
    if not launcher and not shutil.which("gates"):
        lines.append("`gates` is not on PATH here, and the agent will look for it there.")
    return [*lines, dialect.next_step] if dialect.next_step else lines


def uninstall(folder: Path, dialect: Dialect) -> str:
    file = SettingsFile(folder, dialect.settings_file)
    if not list(_launchers(file)):
        return f"{file.label}: has none of our hooks"
    hooks = file.member(file.top, "hooks", {})
    _remove_ours(hooks, [])
    if not hooks.members:
        file.top.remove(hooks)

    # A file that held only our hooks goes, and so does its folder if that is then empty.
    empty = f'{{"version":{dialect.version}}}' if dialect.version else "{}"
    if "".join(file.text.split()) == empty and not file.path.is_symlink():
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
            if list(_launchers(SettingsFile(above, dialect.settings_file))):
                return True
    return False


def _remove_ours(hooks: Value, kept: list[Value]) -> None:
    """Take out our handlers, and with them each entry and event that has no others."""
    for event in hooks.members:
        entries = event.members
        for entry in entries:
            if entry not in kept:
                _remove_from(event, entry)
        if entries and not event.members:
            hooks.remove(event)


def _remove_from(event: Value, entry: Value) -> None:
    ours = list(filter(_as_ours, _handlers(entry)))
    if ours and ours == _handlers(entry):
        event.remove(entry)
    elif group := entry.get("hooks"):
        for handler in ours:
            group.remove(handler)


def _effect(entry: Value) -> object:
    """When an entry runs what of ours. A time limit and added keys are the user's to keep.

    Either guard will do, as a change makes agents ask for trust.
    """
    calls = [ours and ours[0].replace(SH_GUARD, GUARD) for ours in map(_as_ours, _handlers(entry))]
    return entry.text_of("matcher"), bool(entry.get("hooks")), calls


def _launchers(file: SettingsFile) -> Iterator[str]:
    """What stands before `gates` in each of our commands."""
    hooks = file.top.get("hooks")
    for event in hooks.members if hooks else ():
        for handler in chain(*map(_handlers, event.members)):
            if command := _as_ours(handler):
                yield command["launcher"]


def _handlers(entry: Value) -> list[Value]:
    """An entry is a group of handlers, or is one itself."""
    group = entry.get("hooks")
    return group.members if group else [entry]


def _as_ours(handler: Value) -> re.Match[str] | None:
    return _OUR_COMMAND.fullmatch(handler.text_of("command"))
