"""What one edit added."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from pytest_gates.core.config.finding import find_config
from pytest_gates.core.config.loading import Config, read_config
from pytest_gates.tools.hook.beginning import debt_of
from pytest_gates.tools.hook.debt import Addition, Survey
from pytest_gates.tools.hook.marks import Mark, is_among
from pytest_gates.tools.hook.store import Store, Turn


def added_by_edit(turn: Turn, store: Store, files: Sequence[Path]) -> list[Addition]:
    """The turn's findings in these files that the agent has not heard of. Adds them to `told`."""
    projects: dict[Path | None, list[Path]] = {}
    for file in files:
        projects.setdefault(find_config(file.parent), []).append(file)
    return [
        addition
        for config_file, own_files in projects.items()
        if config_file
        for addition in _in_project(turn, store, read_config(config_file), own_files)
    ]


def _in_project(turn: Turn, store: Store, config: Config, files: list[Path]) -> list[Addition]:
    paths = set(map(config.label, files))
    debt = debt_of(turn, store, config)
    survey = Survey(config, paths=paths)
    additions = [found for found in survey.additions(debt) if _is_news(found, paths, survey)]
    told = turn.told.get(str(config.root), [])
    turn.told[str(config.root)] = _now_told(told, additions, paths)
    return [found for found in additions if not is_among(found.mark, told, survey.scan)]


def _now_told(told: list[Mark], additions: list[Addition], paths: set[str]) -> list[Mark]:
    """A failure that was mended is forgotten, so that it is told again if it comes back."""
    kept = [mark for mark in told if not mark.fails or paths.isdisjoint(_paths(mark))]
    marks = [found.mark for found in additions if not found.is_unchecked]
    return kept + [mark for mark in marks if mark not in kept]


def _is_news(addition: Addition, paths: set[str], survey: Survey) -> bool:
    """The upkeep of the allowlist waits for the end of the turn, as a move takes two edits."""
    remark = addition.remark
    if remark.level == "error" and not survey.scan:
        return True
    return remark.rule != "loose-pin" and any(place.path in paths for place in remark.places)


def _paths(mark: Mark) -> Iterator[str]:
    return (name.rpartition("::")[0] for name in mark.members)
