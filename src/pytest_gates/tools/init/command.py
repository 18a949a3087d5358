"""`gates init`: turn the code gates on, and pin what they find today."""

import argparse
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from pytest_gates.code.allowlist.editing import edit_allowlist
from pytest_gates.code.allowlist.file import load_allowlist
from pytest_gates.code.common_remarks import skipped_summary
from pytest_gates.code.flags import absolute, add_scan_flags, scanner_from
from pytest_gates.code.gates import code_gates, sections_of
from pytest_gates.code.rules import Rules
from pytest_gates.code.run import Run, check
from pytest_gates.code.scan.scanner import Scanner
from pytest_gates.code.scan.tree import Tree
from pytest_gates.core import console
from pytest_gates.core.config.editing import ConfigFile, Settings
from pytest_gates.core.config.finding import has_gates_table, repository_top
from pytest_gates.core.config.loading import Config, load_config, relative, with_offered_metrics
from pytest_gates.core.documents import values
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.words import count
from pytest_gates.tools.allowlist.allow import plan_adoption

_ALREADY_ADOPTED = (
    "The gates are already set up, so nothing was pinned: "
    "pinning again would accept new findings unseen.",
    "Use `gates check` to see them, `gates allow` to justify one, and `gates tidy` to tighten.",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", metavar="PATH", help="what to scan (default: the whole project)"
    )
    parser.add_argument(
        "--exclude",
        action="append",
        default=[],
        type=console.typed(values.text),
        metavar="PATTERN",
        help="skip (gitignore syntax)",
    )
    add_scan_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    """Nothing is written unless the whole tree can be checked."""
    config = _starting_config(Path.cwd())
    gates = list(code_gates(with_offered_metrics(config)))
    missing = [name for name in gates if name not in config.tables]
    is_adopted = missing != gates and (config.root / config.allowlist).exists()
    if is_adopted and not missing:
        console.say(*_ALREADY_ADOPTED)
        return console.PASSED

    file = ConfigFile(config)
    scope = _scope(config, arguments)
    if scope:
        file.start_with(scope)
    for name in missing:
        file.turn_on(name)
    messages = _pin(file.config(), missing if is_adopted else gates, scanner_from(arguments))
    # The allowlist went first: after a kill between the two writes, running again finishes the job.
    file.save()
    files = f"{file.path.name} and {config.label(config.allowlist)}"
    console.say(*messages, f"Commit {files}. `pytest` now runs the gates.")
    return console.PASSED


def _starting_config(here: Path) -> Config:
    config = load_config(here)
    own = here / "pyproject.toml"
    if own.exists() and config.root != here and not has_gates_table(own):
        return Config(here)  # A project inside another one gets its own config.
    if config.file or own.exists():
        return config
    top = repository_top(here, here)
    for folder in here.parents:
        if folder.is_relative_to(top) and (folder / "pyproject.toml").exists():
            return Config(folder)
    return config


def _scope(config: Config, arguments: argparse.Namespace) -> Settings:
    """The settings that say what to scan, where the command line asks for other ones."""
    paths = [relative(absolute(path), config.root) for path in arguments.paths]
    scope = {}
    for key, wanted in (("paths", paths), ("exclude", arguments.exclude)):
        if not wanted or tuple(wanted) == getattr(config, key):
            continue
        if config.file:
            advice = f"set `{key}` there, and run `gates init` without it"
            raise GatesError(Problem(f"already has gates config; {advice}", config.file.name))
        scope[key] = wanted
    return scope


def _pin(config: Config, names: Sequence[str], scanner: Scanner) -> list[str]:
    code = check(Tree(config.root), Rules(config), scanner)
    scan = code.scan
    if scan.problems:
        advice = "nothing was written; fix these, or skip them with --exclude PATTERN"
        raise GatesError(*scan.problems, advice)
    sections = sections_of(code.gates)
    edit_allowlist(config, sections, lambda read: plan_adoption(code.with_allowlist(read), names))

    # By top folder, so that one that should not be there stands out.
    folders = Counter(path.partition("/")[0] + "/" if "/" in path else "./" for path in scan.files)
    listed = ", ".join(f"{folder} ({number:,})" for folder, number in sorted(folders.items()))
    messages = [f"Scanned {count(len(scan.files), 'file')} in {listed}{skipped_summary(scan)}"]

    # Counted as `gates check` will: entries and findings do not go one to one.
    pinned = Run.of(scan, load_allowlist(config, sections))
    for name in names:
        allowed = sum(remark.level == "allowed" for remark in pinned.verdict(name).remarks)
        messages.append(f"{name}: pinned {code.gates[name].describe_pins(allowed)}")
    return messages
