"""Reading `allowlist.yaml`: the pinned state and the dated log of justifications."""

import datetime
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import astuple, replace

from pytest_gates.code.allowlist.entries import (
    BATCH_KEYS,
    INHERITED,
    NO_DIGEST,
    Allowlist,
    Entry,
    Section,
)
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
    if disk.is_absent(path):
        file, root = TextFile(), Node(None)
    elif cache and cache.is_on_disk:
        file, root = _through_cache(disk.read(path, label), label, cache)
    else:
        file, root = _parse(decode(disk.read(path, label), label), label)
    return _Reader(label, sections, datetime.date.today()).allowlist(file, root)


def parse_allowlist(
    file: TextFile,
    label: str,
    sections: Sequence[Section],
    today: datetime.date,
    *,
    takes_placeholders: bool = False,
) -> Allowlist:
    reader = _Reader(label, sections, today)
    if takes_placeholders:
        reader.parse_reason = _any_reason
    return reader.allowlist(*_parse(file, label))


def parse_reason(value: object) -> str:
    reason = _any_reason(value)
    if is_placeholder(reason):
        raise ValueError(f"that is a placeholder; {_GOOD_REASON}")
    return reason


def _parse(file: TextFile, label: str) -> tuple[TextFile, Node]:
    # A cached run does not load YAML.
    from pytest_gates.core.documents.yaml_reader import indented_with_spaces, parse_yaml

    marker = _CONFLICT_MARKER.search(file.text)
    if marker:
        raise GatesError(Problem(_IN_CONFLICT, label, file.text.count("\n", 0, marker.start()) + 1))
    file = replace(file, text=indented_with_spaces(file.text))
    return file, parse_yaml(file.text, label)


def _through_cache(data: bytes, label: str, cache: Cache) -> tuple[TextFile, Node]:
    """Only the YAML is cached. The entries are read in every run, as the date bears on them."""
    key = content_key(data)
    stored = cache.load("allowlist", label)
    if key in stored:
        fields, rows = stored[key]
        return TextFile(*fields), from_rows(rows)
    file, root = _parse(decode(data, label), label)
    cache.save({key: (astuple(file), as_rows(root))}, "allowlist", label)
    return file, root


class _Reader(Fields):
    def __init__(self, label: str, sections: Sequence[Section], today: datetime.date) -> None:
        super().__init__(label)
        self.label: str = label
        self.sections = tuple(sections)
        self.today = today
        self.parse_reason = parse_reason

    def allowlist(self, file: TextFile, root: Node) -> Allowlist:
        self.version(root, VERSION)
        names = [section.name for section in self.sections]
        found = self.mapping(root, "the allowlist", ["version", *names, INHERITED])
        entries = list(self._entries(found, None))
        for batch in self.items(found.get(INHERITED), INHERITED):
            what = "this batch of inherited entries"
            fields = self.mapping(batch, what, ["date", "reason", *names], required=["date"])
            entries += self._entries(fields, self._decision(batch, fields))
        self.finish()
        return Allowlist(self.label, file, root, self.sections, tuple(entries), self.today)

    def _entries(self, lists: dict[str, Node], of_batch: _Decision | None) -> Iterator[Entry]:
        """Those in each section's list. In a batch, they have its date and reason."""
        for section in self.sections:
            keys = [key for key in section.keys if not (of_batch and key in BATCH_KEYS)]
            required = [key for key in keys if key in _REQUIRED_KEYS]
            for node in self.items(lists.get(section.name), section.name):
                fields = self.mapping(node, f"this {section.name} entry", keys, required=required)
                date, reason = of_batch or self._decision(node, fields)
                inherited = self.get(fields, INHERITED, values.flag, bool(of_batch))
                names = self._names(section, fields, inherited=inherited)
                yield Entry(
                    section,
                    names,
                    date,
                    reason,
                    score=self.get(fields, "score", values.ratio, None),
                    limit=self.get(fields, "limit", _parse_limit, None),
                    expires=self.get(fields, "expires", parse_date, None),
                    inherited=inherited,
                    digests=_digests(names, self.get(fields, "shape", values.text, "").split()),
                    node=node,
                    siblings=lists[section.name],
                )

    def _names(
        self, section: Section, fields: dict[str, Node], *, inherited: bool
    ) -> tuple[str, ...]:
        if not section.holds_groups:
            return (self.get(fields, "function", parse_id, ""),)
        # `gates init` also pins a function that is a copy of itself.
        fewest = 1 if inherited else 2
        return self.get(fields, "functions", lambda value: _parse_group(value, fewest), ())

    def _decision(self, node: Node, fields: dict[str, Node]) -> _Decision:
        date = self.get(fields, "date", parse_date, self.today)
        # One day is allowed for, since the writer may be in a time zone ahead of this one.
        if (date - self.today).days > 1:
            message = f"date is {date}: that is in the future (today is {self.today})"
            self.complain(fields["date"].line, message)

        if "reason" in fields:
            return date, self.parse(fields["reason"].as_prose, "reason", self.parse_reason, "")
        if isinstance(node.value, dict):
            self.complain(node.line, "this entry needs 'reason': say why it is acceptable")
        return date, ""


def _any_reason(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError("expected text; put it in quotes")
    return value


def _parse_group(value: object, fewest: int) -> tuple[str, ...]:
    names = tuple(map(parse_id, values.texts(value)))
    if len(set(names)) < fewest and "*" not in "".join(names):
        raise ValueError("expected a list of two or more different functions, or a pattern")
    return names


def _digests(names: Sequence[str], digests: list[str]) -> frozenset[tuple[str, str]]:
    # After a name was added or removed by hand, nobody can say which digest is whose.
    named = zip(names, digests, strict=True) if len(digests) == len(names) else ()
    return frozenset((name, digest) for name, digest in named if digest != NO_DIGEST)


_parse_limit = values.whole(1)
