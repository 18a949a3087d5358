"""Reading `allowlist.yaml`: the pinned state and the dated log of justifications."""

import datetime
import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple, replace

from pytest_gates.code.allowlist.entries import INHERITED, NO_DIGEST, Allowlist, Entry, Section
from pytest_gates.code.allowlist.reasons import is_placeholder
from pytest_gates.code.ids import parse_id
from pytest_gates.code.parse.unit import content_key
from pytest_gates.code.scan.cache import Cache
from pytest_gates.code.scan.disk import DISK, Disk
from pytest_gates.core.config.loading import Config
from pytest_gates.core.documents import values
from pytest_gates.core.documents.dates import parse_date
from pytest_gates.core.documents.fields import Fields
from pytest_gates.core.documents.nodes import Node, as_rows, from_rows
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.files.reading import TextFile, decode

VERSION = 2
_Decision = tuple[datetime.date, str]
# A missing reason has a message of its own.
_REQUIRED_KEYS = frozenset({"functions", "function", "limit", "date"})
_CONFLICT_MARKER = re.compile(r"^[<|=>]{7}(?!\S)", re.MULTILINE)
_IN_CONFLICT = (
    "unresolved merge conflict marker; "
    "keep each side's entries whole, delete the markers, and run `gates tidy`"
)
_GOOD_REASON = (
    "a good reason says what would go wrong if the code were shared or split, "
    "or when that will be done"
)


def load_allowlist(
    config: Config, sections: Sequence[Section], cache: Cache | None = None, disk: Disk = DISK
) -> Allowlist:
    """A project's allowlist as of today. A missing or empty file has no entries."""
    path = os.path.normpath(config.root / config.allowlist)
    label = config.label(path)
    today = datetime.date.today()
    if disk.is_absent(path):
        return Allowlist(label, TextFile(), Node(None), tuple(sections), (), today)
    data = disk.read(path, label)
    if cache and cache.is_on_disk:
        return _through_cache(data, label, sections, today, cache)
    return parse_allowlist(decode(data, label), label, sections, today)


def parse_allowlist(
    file: TextFile,
    label: str,
    sections: Sequence[Section],
    today: datetime.date,
    *,
    takes_placeholders: bool = False,
) -> Allowlist:
    # A cached run does not load YAML.
    from pytest_gates.core.documents.yaml_reader import indented_with_spaces, parse_yaml

    marker = _CONFLICT_MARKER.search(file.text)
    if marker:
        raise GatesError(Problem(_IN_CONFLICT, label, file.text.count("\n", 0, marker.start()) + 1))
    file = replace(file, text=indented_with_spaces(file.text))
    root = parse_yaml(file.text, label)
    reason_parser = _any_reason if takes_placeholders else parse_reason
    return _read_allowlist(file, root, label, sections, today, reason_parser)


def parse_reason(value: object) -> str:
    reason = _any_reason(value)
    if is_placeholder(reason):
        raise ValueError(f"that is a placeholder; {_GOOD_REASON}")
    return reason


def _through_cache(
    data: bytes, label: str, sections: Sequence[Section], today: datetime.date, cache: Cache
) -> Allowlist:
    """Only the YAML is cached. The entries are read in every run, as the date bears on them."""
    key = content_key(data)
    stored = cache.load("allowlist", label)
    if key in stored:
        fields, rows = stored[key]
        file, root = TextFile(*fields), from_rows(rows)
        return _read_allowlist(file, root, label, sections, today, parse_reason)
    allowlist = parse_allowlist(decode(data, label), label, sections, today)
    cache.save({key: (astuple(allowlist.file), as_rows(allowlist.root))}, "allowlist", label)
    return allowlist


def _read_allowlist(
    file: TextFile,
    root: Node,
    label: str,
    sections: Sequence[Section],
    today: datetime.date,
    reason_parser: Callable[[object], str],
) -> Allowlist:
    reader = Fields(label)
    reader.version(root, VERSION)
    names = [section.name for section in sections]
    found = reader.mapping(root, "the allowlist", ["version", *names, INHERITED])
    entries = []
    for section in sections:
        for node in reader.items(found.get(section.name), section.name):
            what = f"this {section.name} entry"
            fields = reader.mapping(node, what, section.keys, required=_required(section.keys))
            decision = _read_decision(node, fields, reader, today, reason_parser)
            entry = _read_entry(section, fields, reader, decision)
            entries.append(replace(entry, node=node, siblings=found[section.name]))
    for batch in reader.items(found.get(INHERITED), INHERITED):
        keys = ["date", "reason", *names]
        fields = reader.mapping(batch, "this batch of inherited entries", keys, required=["date"])
        decision = _read_decision(batch, fields, reader, today, reason_parser)
        for section in sections:
            entries += _read_lines(section, fields.get(section.name), reader, decision)
    reader.finish()
    return Allowlist(label, file, root, tuple(sections), tuple(entries), today)


def _any_reason(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError("expected text; put it in quotes")
    return value


def _required(keys: Sequence[str]) -> list[str]:
    return [key for key in keys if key in _REQUIRED_KEYS]


def _read_lines(
    section: Section, lines: Node | None, reader: Fields, decision: _Decision
) -> Iterator[Entry]:
    """The entries of one gate in a batch."""
    keys = [key for key in section.keys if key not in ("date", "reason", INHERITED)]
    for node in reader.items(lines, section.name):
        fields = reader.mapping(node, f"this {section.name} entry", keys, required=_required(keys))
        entry = _read_entry(section, fields, reader, decision, is_in_batch=True)
        yield replace(entry, node=node, siblings=lines)


def _read_entry(
    section: Section,
    fields: dict[str, Node],
    reader: Fields,
    decision: _Decision,
    *,
    is_in_batch: bool = False,
) -> Entry:
    inherited = is_in_batch or reader.get(fields, INHERITED, values.flag, False)
    # `gates init` also pins a function that is a copy of itself.
    fewest = 1 if inherited else 2
    functions: tuple[str, ...]
    if section.holds_groups:
        functions = reader.get(fields, "functions", lambda value: _parse_group(value, fewest), ())
    else:
        functions = (reader.get(fields, "function", parse_id, ""),)
    digests = reader.get(fields, "shape", values.text, "").split()
    # After a name was added or removed by hand, nobody can say which digest is whose.
    named = zip(functions, digests, strict=True) if len(digests) == len(functions) else ()
    return Entry(
        section,
        functions,
        *decision,
        score=reader.get(fields, "score", values.ratio, None),
        limit=reader.get(fields, "limit", _parse_limit, None),
        expires=reader.get(fields, "expires", parse_date, None),
        inherited=inherited,
        digests=frozenset((name, digest) for name, digest in named if digest != NO_DIGEST),
    )


def _read_decision(
    node: Node,
    fields: dict[str, Node],
    reader: Fields,
    today: datetime.date,
    reason_parser: Callable[[object], str],
) -> _Decision:
    date = reader.get(fields, "date", parse_date, today)
    # One day is allowed for, since the writer may be in a time zone ahead of this one.
    if (date - today).days > 1:
        message = f"date is {date}: that is in the future (today is {today})"
        reader.complain(fields["date"].line, message)
    if "reason" in fields:
        return date, reader.parse(fields["reason"].as_prose, "reason", reason_parser, "")
    if isinstance(node.value, dict):
        reader.complain(node.line, "this entry needs 'reason': say why it is acceptable")
    return date, ""


def _parse_group(value: object, fewest: int) -> tuple[str, ...]:
    names = tuple(map(parse_id, values.texts(value)))
    if len(set(names)) < fewest and not any("*" in name for name in names):
        raise ValueError("expected a list of two or more different functions, or a pattern")
    return names


_parse_limit = values.whole(1)
