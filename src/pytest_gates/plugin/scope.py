"""What a pytest run asks for: which projects, and whether all of their tests.

Every pytest run loads this module, so it imports next to nothing.
"""

import fnmatch
import os
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

import pytest

from pytest_gates.core.config.finding import CONFIG_NAMES, config_in, find_config

_TEST_FOLDERS = frozenset({"test", "tests"})


def typed_options(config: pytest.Config) -> Namespace:
    """The options of the command line alone, to which neither addopts nor a conftest can add."""
    # No hook gives the parser with the config to a plugin that a conftest loads.
    return config._parser.parse_known_args(config.invocation_params.args)


def named_configs(config: pytest.Config) -> list[Path]:
    """The config of the project that pytest was started in, then of those it was told to run."""
    here = config.invocation_params.dir
    # `pytest other/project` is a run of that project, wherever it was typed.
    is_elsewhere = config.inipath and not here.is_relative_to(config.rootpath)
    own = None
    if not is_elsewhere or not typed_options(config).file_or_dir:
        own = find_config(here)
    folders = dict.fromkeys(path if os.path.isdir(path) else path.parent for path in _paths(config))
    found = [own or find_config(config.rootpath), *map(find_config, folders)]
    return [file for file in dict.fromkeys(found) if file]


def configs_below(config: pytest.Config) -> list[Path]:
    """The configs of a monorepo's projects, below the folders that the run was given."""
    # A run that insists on gates searches as `gates check` does, whatever the ini file says.
    insists = config.getoption("gates_required") or config.getoption("gates_enabled")
    tops = _paths(config)
    if insists and not typed_options(config).file_or_dir:
        tops = [config.invocation_params.dir]

    found = []
    for top in filter(os.path.isdir, tops):
        # A config among the tests is a fixture, which may be meant to fail.
        if _TEST_FOLDERS.intersection(Path(os.path.relpath(top, config.rootpath)).parts):
            continue
        if not find_config(top) and (insists or _has_config_below(config, top)):
            from pytest_gates.code.scan.monorepo import projects_below
            from pytest_gates.core.errors import GatesError

            try:
                found += projects_below(top)
            except GatesError as error:
                raise pytest.UsageError(str(error)) from error
    return found


def is_whole_run(config: pytest.Config, root: Path) -> bool:
    """Whether the command line asks for all the tests of the project at `root`."""
    if not typed_options(config).file_or_dir:
        return True
    root = root.resolve()
    named = [_locate(config, argument) for argument in config.args if "::" not in argument]
    if _is_covered(root, named):
        return True
    folders = list(filter(os.path.isdir, named))
    # One file is a quick run, even while the project has no other.
    if not folders and len(named) < 2:
        return False
    testpaths = [path for path in _testpaths(config) if path.is_relative_to(root)]
    # With no testpaths to go by, a run of nothing but folders counts as whole.
    if not testpaths and len(folders) == len(config.args):
        return True
    files = (file for place in testpaths or [root] for file in _test_files(config, place))
    return all(_is_covered(file, named) for file in files)


def _paths(config: pytest.Config) -> list[Path]:
    """The files and folders that pytest is to collect from."""
    here = config.invocation_params.dir
    return [Path(os.path.abspath(here / each.partition("::")[0])) for each in config.args]


def _has_config_below(config: pytest.Config, top: Path) -> bool:
    """A quick look, which spares a project without gates the imports of the real search."""
    for folder, subfolders, files in _walk(config, top):
        if set(files).intersection(CONFIG_NAMES) and config_in(Path(folder)):
            return True
        # No project lies deep inside a package, and most folders do.
        if "__init__.py" in files and os.path.exists(f"{folder}/../__init__.py"):
            subfolders.clear()
        subfolders[:] = set(subfolders) - _TEST_FOLDERS
    return False


def _test_files(config: pytest.Config, place: Path) -> Iterator[Path]:
    if os.path.isfile(place):
        yield place
    for folder, _, files in _walk(config, place):
        for name in _matching(folder, files, config.getini("python_files")):
            yield Path(folder, name)


def _walk(config: pytest.Config, top: Path) -> Iterator[tuple[str, list[str], list[str]]]:
    """As `os.walk`, through the folders that pytest would enter. A `Path` for each is slow."""
    skipped = ["__pycache__", *config.getini("norecursedirs")]
    for folder, subfolders, files in os.walk(top):
        if "pyvenv.cfg" in files:
            subfolders.clear()
            continue
        yield folder, subfolders, files
        # Only now, as the caller may have left none to look at.
        if subfolders:
            subfolders[:] = set(subfolders).difference(_matching(folder, subfolders, skipped))


def _matching(folder: str, names: list[str], patterns: list[str]) -> Iterator[str]:
    """As in pytest's ini keys, a pattern with a slash is for the end of the path."""
    for pattern in patterns:
        if "/" in pattern:
            yield from (
                name for name in names if fnmatch.fnmatch(f"{folder}/{name}", f"*/{pattern}")
            )
        else:
            yield from fnmatch.filter(names, pattern)


def _is_covered(path: Path, named: list[Path]) -> bool:
    return any(map(path.is_relative_to, named))


def _locate(config: pytest.Config, argument: str) -> Path:
    path = config.invocation_params.dir / argument
    if config.getoption("pyargs") and not os.path.exists(path):
        # A package of this project counts as its folder.
        for base in (config.rootpath, config.rootpath / "src"):
            folder = base / argument.replace(".", "/")
            if os.path.isdir(folder):
                return folder.resolve()
    return path.resolve()


def _testpaths(config: pytest.Config) -> list[Path]:
    from glob import glob

    root = config.rootpath
    return [
        (root / match).resolve()
        for pattern in config.getini("testpaths")
        for match in glob(pattern, root_dir=root, recursive=True)
    ]
