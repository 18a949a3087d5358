"""The code gates as plain functions."""

import os
from dataclasses import replace
from pathlib import Path

from pytest_gates.code.matching.jaccard import jaccard
from pytest_gates.code.parse.unit import functions_in
from pytest_gates.code.rules import Rules
from pytest_gates.code.run import Run, check
from pytest_gates.code.scan.tree import Tree
from pytest_gates.core.config.declaring import override
from pytest_gates.core.config.loading import Config, load_config
from pytest_gates.core.documents import values
from pytest_gates.core.verdict import Verdict

PathLike = str | os.PathLike[str]


def similarity(one: str, other: str) -> float:
    """The score, from 0 to 1, of the first function in each of two pieces of source."""
    return float(jaccard(functions_in(one)[0], functions_in(other)[0]))


def check_originality(
    *paths: PathLike,
    root: PathLike | None = None,
    fail: float | None = None,
    warn: float | None = None,
    min_nodes: int | None = None,
) -> Verdict:
    """Run the originality gate on the project that holds `root` (default: the current folder).

    `paths` are relative to the project root. Raises GatesError where nothing can be checked.
    """
    return originality_of(_config(root), paths, fail=fail, warn=warn, min_nodes=min_nodes)


def check_complexity(
    *paths: PathLike, root: PathLike | None = None, max: int | None = None
) -> Verdict:
    """Run the complexity gate. The arguments work as in `check_originality`."""
    config = _config(root)
    config = replace(config, complexity=override(config.complexity, max=max))
    return _check(config, paths).verdict("complexity")


def originality_of(config: Config, paths: tuple[PathLike, ...], **settings: object) -> Verdict:
    config = replace(config, originality=override(config.originality, **settings))
    return _check(config, paths).verdict("originality")


def _config(root: PathLike | None) -> Config:
    return load_config(Path(os.path.abspath(root or ".")))


def _check(config: Config, paths: tuple[PathLike, ...]) -> Run:
    named = [values.path(os.fspath(path) or ".") for path in paths]
    return check(Tree(config.root), Rules(config), paths=named)
