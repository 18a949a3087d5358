"""For `--changed-since`: the files that a change of the rules, and not of the code, made fail."""

from collections.abc import Iterator
from dataclasses import replace

from pytest_gates.code.allowlist.entries import Allowlist
from pytest_gates.code.gates import code_gates
from pytest_gates.code.scan.index import Scan
from pytest_gates.code.scan.scanner import Scanner
from pytest_gates.code.scan.selection import select
from pytest_gates.code.scan.unignored import unignored_files
from pytest_gates.core.config.finding import CONFIG_NAMES
from pytest_gates.core.config.loading import Config, read_config
from pytest_gates.core.errors import GatesError
from pytest_gates.core.git.changes import ChangedFiles
from pytest_gates.core.git.queries import file_at
from pytest_gates.tools.allowlist.changes import config_at, past_allowlist

# A gate, and the path and name of each function in one of its failing findings.
_Failure = tuple[str, frozenset[tuple[str, str]]]


def with_newly_failing(scan: Scan, allowlist: Allowlist, scanner: Scanner) -> Scan:
    """The scan, reporting also on files with a failure that the base's rules let pass."""
    changed = scan.selection.changed
    assert isinstance(changed, ChangedFiles)
    paths = unignored_files(scan, changed)
    if not any(name in changed for name in (*CONFIG_NAMES, allowlist.label)):
        return _also_reporting(scan, paths)
    try:
        old = _config_before(scan.config, changed)
        known = _failures_by(old, scan, changed.base, scanner)
    except GatesError:
        # Rules that cannot be applied excuse nothing.
        return replace(scan, selection=scan.selection._replace(changed=None))
    new = set(_failures(scan, allowlist)) - known
    paths |= {path for _, functions in new for path, _ in functions}
    if old.stale != scan.config.stale:
        paths.add(allowlist.label)
    return _also_reporting(scan, paths)


def _also_reporting(scan: Scan, paths: set[str]) -> Scan:
    return replace(scan, selection=scan.selection._replace(newly_failing=frozenset(paths)))


def _config_before(config: Config, changed: ChangedFiles) -> Config:
    """Today's config has the command line's settings too, so it stands in while it is the same."""
    if config.file is None or not any(name in changed for name in CONFIG_NAMES):
        return config
    old = config_at(config, changed.base)
    return config if old == read_config(config.file) else old


def _failures_by(old: Config, scan: Scan, base: str, scanner: Scanner) -> set[_Failure]:
    """What fails in today's code under the config and the allowlist of the base."""
    turned_on = scan.config.tables - old.tables
    stored = file_at(old.root / old.allowlist, base)
    allowlist = past_allowlist(stored, old.label(old.allowlist), old, code_gates(old))
    if old is not scan.config:
        scan = scanner.scan(old, select(old), scan.tree, scan.cache)
    return {failure for failure in _failures(scan, allowlist) if failure[0] not in turned_on}


def _failures(scan: Scan, allowlist: Allowlist) -> Iterator[_Failure]:
    config = scan.config
    for name, gate in code_gates(config).items():
        # Only originality runs without a table.
        if (name == "originality" or name in config.tables) and gate.options.level == "fail":
            for functions in gate.failures(gate.find(scan, allowlist)):
                yield name, frozenset((unit.path, unit.name) for unit in functions)
