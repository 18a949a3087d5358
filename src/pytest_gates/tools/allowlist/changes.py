"""What changed in the allowlist and the config since a commit."""

import datetime
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from pytest_gates.code.allowlist.entries import Allowlist, Entry
from pytest_gates.code.allowlist.file import parse_allowlist
from pytest_gates.code.allowlist.reasons import holds_reason
from pytest_gates.code.gates import Gates, sections_of
from pytest_gates.code.log import LogLine
from pytest_gates.code.ratchet.metric import pin_section
from pytest_gates.code.scan.index import Scan
from pytest_gates.core.config.directions import LooserSetting, looser_settings
from pytest_gates.core.config.finding import CONFIG_NAMES
from pytest_gates.core.config.loading import Config, parse_config
from pytest_gates.core.config.tables import TABLES
from pytest_gates.core.files.reading import decode
from pytest_gates.core.git.queries import file_at, is_at


def entries_at(old: Config, gates: Gates, ref: str) -> Sequence[Entry]:
    """The entries at a commit, whose config was `old`."""
    label = f"{ref}:{old.label(old.allowlist)}"
    return past_allowlist(file_at(old.root / old.allowlist, ref), label, old, gates).entries


def past_allowlist(data: bytes, label: str, old: Config, gates: Gates) -> Allowlist:
    """An earlier allowlist as of today, with the entries of the gates that are still known."""
    # Of a gate that is gone we say that its table was removed, and leave out its entries.
    gone = sorted(old.tables - {*gates, *TABLES})
    sections = [*sections_of(gates), *map(pin_section, gone)]
    file = decode(data, label)
    past = parse_allowlist(file, label, sections, datetime.date.max, takes_placeholders=True)
    entries = tuple(entry for entry in past.entries if entry.section.name in gates)
    return past._replace(entries=entries, today=datetime.date.today())


def changed_entries(
    gates: Gates, scan: Scan, before: Sequence[Entry], log: Sequence[LogLine]
) -> list[LogLine]:
    """The lines of `log` that accept more than `before` did, and the entries that were removed.

    Entries that were only tightened, or followed a move, are left out.
    """
    today = {line.entry for line in log}
    unmatched = [entry for entry in before if entry not in today]
    known = set(before)
    changes = []
    for line in log:
        if line.entry not in known:
            changes += _change(scan, line, unmatched, before)
    for entry in unmatched:
        scores = gates[entry.section.name].score_then(entry)
        changes.append(LogLine(entry, scores, change="removed"))
    return changes


def loosened_settings(old: Config, new: Config) -> list[LooserSetting]:
    """The easiest way to loosen a gate is its config. Both have been through `with_paths`."""
    # A path that was deleted or renamed takes no code out of the scan.
    remaining = tuple(path for path in old.paths if (new.root / path).exists())
    return list(looser_settings(replace(old, paths=remaining), new))


def loosened_since(old: Config, new: Config, ref: str) -> list[str]:
    """The same in words, for the config that `config_at` gave."""
    sides = (
        with_paths(old, is_at(old.root / "src", ref)),
        with_paths(new, (new.root / "src").is_dir()),
    )
    return [setting.message for setting in loosened_settings(*sides)]


def with_paths(config: Config, has_src: bool) -> Config:
    """The config with its tree spelt out, since the default goes by which folders there are."""
    default = "src" if has_src else "."
    return replace(config, paths=tuple(map(config.label, config.paths or [default])))


def config_at(config: Config, ref: str) -> Config:
    """The config of the same folder at a commit, in whichever file it was."""
    old = config_in(config.root, partial(file_at, ref=ref), config.root)
    return old or Config(config.root)


def config_in(folder: Path, read: Callable[[Path], bytes | None], hooks: Path) -> Config | None:
    """A past config, if `read` has one in `folder`. Its metrics are those of `hooks`."""
    for name in CONFIG_NAMES:
        data = read(folder / name)
        text = decode(data, name).text if data else ""
        if text and (name == "gates.toml" or "gates" in text.lower()):
            config = parse_config(text, hooks / name, is_past=True)
            if config != Config(hooks, hooks / name):
                return replace(config, root=folder, file=folder / name)
    return None


def _change(
    scan: Scan, line: LogLine, unmatched: list[Entry], before: Sequence[Entry]
) -> list[LogLine]:
    """The line marked as added or loosened, or nothing. Its forerunner leaves `unmatched`."""
    new = line.entry
    folded = [entry for entry in unmatched if _is_folded_into(entry, new)]
    if len(folded) > 1:
        unmatched[:] = [entry for entry in unmatched if entry not in folded]
        unmatched.append(_as_one(scan, folded, new))
    old = max(unmatched, key=lambda entry: _kinship(scan, entry, new), default=None)
    if old is None or not _kinship(scan, old, new):
        return [_addition(line, before)]
    unmatched.remove(old)
    loosenings = tuple(_loosenings(scan, old, new))
    if not loosenings:
        return []
    return [line._replace(change="loosened", notes=loosenings + line.notes)]


def _is_folded_into(old: Entry, new: Entry) -> bool:
    is_within = old.section == new.section and set(old.functions) <= set(new.functions)
    return is_within and (old.inherited or holds_reason(new.reason, old.reason))


def _as_one(scan: Scan, folded: list[Entry], new: Entry) -> Entry:
    """The entry that `new` is to be held against: the one that it goes least beyond."""
    candidates = sorted(
        folded, key=lambda entry: (entry.limit or 0, len(entry.functions)), reverse=True
    )
    names = [set(entry.functions) for entry in folded]
    if new.section.holds_groups and set.intersection(*names):
        first_to_end = min(folded, key=lambda entry: entry.last_day)
        candidates.insert(0, replace(first_to_end, functions=tuple(set.union(*names))))
    return min(candidates, key=lambda entry: len(list(_loosenings(scan, entry, new))))


def _addition(line: LogLine, before: Sequence[Entry]) -> LogLine:
    new = line.entry
    # `gates allow` raises a limit with an entry beside the earlier one.
    limits = [
        old.limit
        for old in before
        if old.limit and (old.section, old.functions) == (new.section, new.functions)
    ]
    if limits and new.limit and new.limit > max(limits):
        return line._replace(change="loosened", notes=(f"limit was {max(limits)}", *line.notes))
    return line._replace(change="added")


def _kinship(scan: Scan, old: Entry, new: Entry) -> int:
    """How surely `new` is `old` after an edit. 0 is not at all."""
    if old.section != new.section:
        return 0
    is_same_decision = (old.date, old.reason) == (new.date, new.reason)
    shared = len(set(old.functions) & set(new.functions))
    if shared:
        # Another member under another reason is a new acceptance, and no move.
        is_swap = shared < min(len(old.functions), len(new.functions))
        return 0 if is_swap and not is_same_decision else 2 + shared
    if not is_same_decision or any(map(scan.find, old.functions)):
        return 0
    if _own_names(old) & _own_names(new):
        return 2
    return 1 if (old.limit, old.score) == (new.limit, new.score) else 0


def _own_names(entry: Entry) -> set[str]:
    return {name.rpartition("::")[2] for name in entry.functions}


def _loosenings(scan: Scan, old: Entry, new: Entry) -> Iterator[str]:
    if (new.limit or 0) > (old.limit or 0):
        yield f"limit was {old.limit}"
    if (new.expires or datetime.date.max) > (old.expires or datetime.date.max):
        yield f"was to expire on {old.expires}"
    yield from _gains(scan, old, new)


def _gains(scan: Scan, old: Entry, new: Entry) -> Iterator[str]:
    # A name that took the place of one that no longer exists is a move.
    replaced = sum(not scan.find(name) for name in set(old.functions) - set(new.functions))
    added = set(new.functions) - set(old.functions)
    patterns = sorted(name for name in added if "*" in name and not scan.find(name))
    if patterns:
        yield f"has the new pattern {', '.join(patterns)}"
    gained = len(added) - len(patterns) - replaced
    if gained > 0:
        yield f"covers {gained} more"
