"""One check for each recorded run that the config names."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from pytest_gates.core.checks import Check, broken, guarded
from pytest_gates.core.config.loading import Config
from pytest_gates.core.errors import Problem
from pytest_gates.core.files.listing import listed_files
from pytest_gates.core.verdict import Verdict
from pytest_gates.loop.traces.formats.table import project_formats
from pytest_gates.loop.traces.gate import trace_verdict

SUFFIXES = (".json", ".jsonl", ".ndjson", ".traj", ".eval")
# What Claude Code, Gemini CLI and inspect_ai keep beside their traces.
_SIDE_FILES = ("sessions-index.json", "logs.json", "listing.json", "eval-set.json")


def trace_checks(config: Config, loaded: Sequence[object]) -> list[Check]:
    paths, problems = trace_files(config)
    checks = [
        Check("traces", path, ("traces",), partial(_check_file, path, config, loaded))
        for path in paths
    ]
    if problems:
        checks.append(broken("traces", config.file or config.root, problems))
    return checks


def trace_files(config: Config) -> tuple[list[Path], tuple[Problem, ...]]:
    no_match = f"the traces pattern '{{}}' matches no file ending in {', '.join(SUFFIXES)}"
    return listed_files(config, config.traces.files, is_trace_file, no_match)


def is_trace_file(path: Path) -> bool:
    name = path.name.lower().removesuffix(".gz")
    return name.endswith(SUFFIXES) and not name.endswith(".meta.json") and name not in _SIDE_FILES


def _check_file(path: Path, config: Config, loaded: Sequence[object]) -> Verdict:
    label, formats = config.label(path), project_formats(config.root, loaded)
    return guarded(label, partial(trace_verdict, path, config.stagnation, formats, label))
