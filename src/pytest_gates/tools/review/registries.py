"""What a registry and its lock promised at the base, and promise no longer."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from pytest_gates.core.errors import GatesError
from pytest_gates.core.exact import limit_figure
from pytest_gates.core.verdict import Place
from pytest_gates.core.words import count, excerpt, some
from pytest_gates.registry.case_files import SIDES, Case
from pytest_gates.registry.checks import conftest_plugins, project_registry, registry_file
from pytest_gates.registry.entry import GateEntry
from pytest_gates.registry.loading import read_registry
from pytest_gates.registry.lock import Lock
from pytest_gates.tools.review.change import Change
from pytest_gates.tools.review.results import Loosening

# Copies a file of the base to a folder, if the base has it, and gives its path there.
_Copy = Callable[[str], Path]


def registry_loosenings(change: Change) -> Iterator[Loosening]:
    # A registry is read from a real folder.
    with TemporaryDirectory() as folder:
        root = folder / change.old.root.relative_to(change.top)

        def copy(path: str) -> Path:
            file = Path(os.path.normpath(root / path))
            content = change.before(path)
            if content is not None and file.is_relative_to(folder):
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content)
            return file

        _, label = registry_file(change.old)
        yield from _entries(change, label, copy)

        before, now = Lock(copy(label), label), Lock(*registry_file(change.new))
        if copy(before.label).exists():
            for phrase in now.weakened_since(before) if now.path.exists() else ["it was deleted"]:
                yield Loosening("pinned", f"the lock was rewritten: {phrase}", Place(now.label))


def _entries(change: Change, label: str, copy: _Copy) -> Iterator[Loosening]:
    registry = project_registry(change.new)
    whole_file = Place(registry_file(change.new)[1])
    try:
        before = read_registry(copy(label), label, conftest_plugins(change.new.root))
    except GatesError as error:
        # As when it took an entry from a hook that this change removes.
        message = f"the base's registry no longer loads, so compare by eye: {error.problems[0]}"
        yield Loosening("registry", message, whole_file)
        return

    for gate_id, entry in before.items():
        now = registry.get(gate_id)
        place = now._place if now else whole_file
        for phrase in _lowered(entry, now, copy) if entry.enabled else ():
            yield Loosening("registry", f"{gate_id} {phrase}", place, gate_id)


def _lowered(before: GateEntry, now: GateEntry | None, copy: _Copy) -> Iterator[str]:
    """Each way in which an entry asks for less, as the words after its id."""
    if not (now and now.enabled):
        yield "was disabled" if now else "was removed"
        return
    if now.slow and not before.slow:
        yield 'is slow now, so -m "not slow" leaves it out'
    for key in ("recall_threshold", "specificity_threshold"):
        was, threshold = getattr(before, key), getattr(now, key)
        if threshold < was:
            yield f"{key} went from {limit_figure(was)} to {limit_figure(threshold)}"

    cases = now._cases()
    try:
        yield from _lost_cases(_old_cases(before, copy), cases)
    except GatesError as error:
        yield f"has cases at the base that do not load, so compare by eye: {error.problems[0]}"


def _old_cases(entry: GateEntry, copy: _Copy) -> list[Case]:
    try:
        return entry._cases()
    except GatesError as error:
        # Only the entry knows where its cases are, and it names the file that it misses.
        copy(error.problems[0].path or entry._place.path)
        return entry._cases()


def _lost_cases(before: list[Case], now: list[Case]) -> Iterator[str]:
    """A case that now stands on the opposite side is flipped, and not merely lost."""
    remaining = {case.spelling for case in now}
    for side in SIDES:
        lost = {case.spelling for case in before if case.side == side}
        lost -= {case.spelling for case in now if case.side == side}
        for verb, cases in (("flipped", lost & remaining), ("lost", lost - remaining)):
            if cases:
                samples = some([repr(excerpt(case, 60)) for case in sorted(cases)], 3)
                yield f"{verb} {count(len(cases), f'{side} case')}: {samples}"
