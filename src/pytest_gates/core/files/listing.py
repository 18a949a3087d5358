"""The files that a table's `files` names, by path, folder or glob pattern."""

import os
from collections.abc import Callable, Sequence
from glob import glob
from pathlib import Path

from pytest_gates.core.config.loading import Config
from pytest_gates.core.errors import Problem

IsWanted = Callable[[Path], bool]


def listed_files(
    config: Config, patterns: Sequence[str], is_wanted: IsWanted, no_match: str
) -> tuple[list[Path], tuple[Problem, ...]]:
    """The matching files, and a problem for each pattern that has none, in the words `no_match`."""
    config_name = config.file.name if config.file else None
    paths: set[Path] = set()
    problems = []
    for pattern in dict.fromkeys(patterns):
        matches = matching_files(config.root, pattern, is_wanted)
        paths.update(matches)
        if not matches:
            problems.append(Problem(no_match.format(pattern), config_name))
    return sorted(paths), tuple(problems)


def matching_files(root: Path, pattern: str, is_wanted: IsWanted) -> list[Path]:
    named = root / pattern
    # A file is taken by its very name, also one with brackets in it.
    if os.path.isfile(named):
        return [Path(os.path.normpath(named))]
    folder, pattern = (named, "**/*") if os.path.isdir(named) else (root, pattern)
    names = glob(pattern, root_dir=folder, recursive=True)
    paths = [Path(os.path.normpath(folder / name)) for name in names]
    return sorted(path for path in paths if is_wanted(path) and not path.is_dir())
