"""Whole-process time and memory of the code gates, as ratios to their peers in the same run."""

from compileall import compile_dir
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

from harness import (
    Command,
    argument_parser,
    corpus,
    jscpd,
    medians,
    peak_megabytes,
    print_header,
    print_row,
    python_peer,
    script,
    seconds,
)

import pytest_gates

EDITED = {"django": "django/db/models/query.py", "sympy": "sympy/core/expr.py"}
_edits = count()


class Case(NamedTuple):
    """A command on a corpus, and the most that it should take of jscpd's time with no cache."""

    label: str
    corpus: str
    command: Command
    cold_target: float = 0.85
    peer_flags: tuple[str, ...] = ("--similarity=0.9",)
    is_adopted: bool = False


# Those with which jscpd finds the most of the merged pairs.
BEST_FLAGS = ("--mode=weak", "--min-tokens=35", "--min-lines=1")
REPORT = script("check-originality")
CASES = (
    Case("django", "django", [REPORT, "django"]),
    Case("django, jscpd's best flags", "django", [REPORT, "django"], 1, BEST_FLAGS),
    Case("django, `gates check`", "django", [script("gates"), "check"], is_adopted=True),
    Case("sympy", "sympy", [REPORT, "sympy"]),
    # jscpd reads sympy's tests and we skip them, so this gives both the same files.
    Case("sympy with tests", "sympy", [REPORT, "sympy", "--include-tests"], 1),
)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    # pip compiles what it installs, but not an editable checkout.
    compile_dir(Path(pytest_gates.__file__).parent, quiet=1)
    print_header("Corpus", "Measure", "Ours", "Peer", "Ratio", "Target")
    for case in CASES:
        against_jscpd(arguments.work, case, arguments.runs)
    against_radon(arguments.work, arguments.runs)
    against_arid(arguments.work, arguments.runs)
    start_up(arguments.work, arguments.runs)


def against_jscpd(work: Path, case: Case, runs: int) -> None:
    label, name, ours = case.label, case.corpus, case.command
    project = corpus(work, name)
    if case.is_adopted:
        seconds([script("gates"), "init", name], project)
    peer = [*jscpd(work, case.peer_flags), name]
    seconds(ours, project)
    times = medians(
        runs,
        {
            "peer": lambda: seconds(peer, project),
            "no cache": lambda: seconds([*ours, "--no-cache"], project),
            "nothing changed": lambda: seconds(ours, project),
            "one file edited": lambda: after_an_edit(ours, project, EDITED[name]),
        },
    )
    for measure, target in (
        ("no cache", case.cold_target),
        ("nothing changed", 0.12),
        ("one file edited", 0.15),
    ):
        compare(label, measure, times[measure], times["peer"], "s", "jscpd", target)
    memory = peak_megabytes([*ours, "--no-cache"], project), peak_megabytes(peer, project)
    compare(label, "peak memory", *memory, "MB", "jscpd", 1)


def against_radon(work: Path, runs: int) -> None:
    """Time the code gates on Django, as `gates init` leaves it."""
    project = corpus(work, "django")
    seconds([script("gates"), "init", "django"], project)
    ours = [script("gates"), "check"]
    times = medians(
        runs,
        {
            "peer": lambda: seconds([script("radon"), "cc", "django"], project),
            "no cache": lambda: seconds([*ours, "--no-cache"], project),
            "nothing changed": lambda: seconds(ours, project),
        },
    )
    for measure, target in (("no cache", 0.6), ("nothing changed", 0.1)):
        compare(
            "django, `gates check`", measure, times[measure], times["peer"], "s", "radon cc", target
        )


def against_arid(work: Path, runs: int) -> None:
    project = corpus(work, "django")
    ours = [script("check-originality"), "django"]
    seconds(ours, project)
    times = in_turn(runs, project, ours=ours, peer=[python_peer(work, "arid"), "django"])
    compare("django", "nothing changed", times["ours"], times["peer"], "s", "arid", 1)


def start_up(work: Path, runs: int) -> None:
    """What the plugin adds to a pytest run in a project that has no gates."""
    project = work / "projects/empty"
    project.mkdir(exist_ok=True)
    (project / "test_nothing.py").write_text("def test_nothing(): pass\n")
    times = in_turn(
        runs * 8, project, ours=[script("pytest")], peer=[script("pytest"), "-p", "no:gates"]
    )
    added = times["ours"] - times["peer"]
    print(f"\nThe plugin adds {added * 1000:.0f} ms to {times['peer'] * 1000:.0f} ms.")


def in_turn(runs: int, project: Path, **commands: Command) -> dict[str, float]:
    return medians(
        runs, {name: partial(seconds, command, project) for name, command in commands.items()}
    )


def after_an_edit(command: Command, project: Path, path: str) -> float:
    """Time a run after adding a function of a new shape to one of the largest files."""
    number = next(_edits)
    with (project / path).open("a") as file:
        file.write(
            f"\n\ndef added_{number}(rows):\n    kept = [row.f{number} for row in rows if row.ok]\n"
            "    return sorted(kept, key=len)[:10], sum(map(len, kept)) / max(len(kept), 1)\n"
        )
    return seconds(command, project)


def compare(
    label: str, measure: str, ours: float, theirs: float, unit: str, peer: str, target: float
) -> None:
    digits = 2 if unit == "s" else 0
    ratio = ours / theirs
    goal = f"{target} (missed)" if ratio > target else str(target)
    our_figure = f"{ours:.{digits}f} {unit}"
    their_figure = f"{peer} {theirs:.{digits}f} {unit}"
    print_row(label, measure, our_figure, their_figure, f"{ratio:.3f}", goal)


if __name__ == "__main__":
    main()
