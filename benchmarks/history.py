"""How often the default settings would have stopped four real projects.

Give it clones of encode/httpx, browser-use/browser-use, pypa/pip and UKGovernmentBEIS/inspect_ai,
in folders of those names. They need no checkout, and are only read.
"""

import gc
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import median
from typing import NamedTuple

from harness import argument_parser, print_header, print_row, script, seconds

from pytest_gates.core.git.log import commits_since, last_commits
from pytest_gates.tools.history.replay import replay_history
from pytest_gates.tools.history.report import history_json, percent

COMMITS = 150


class Project(NamedTuple):
    """With no `start`, the last commits are replayed."""

    start: str | None = None
    exclude: tuple[str, ...] = ()


PROJECTS = {
    "httpx": Project(start="280a89a4"),
    "browser-use": Project(start="895a0543c"),
    "pip": Project(exclude=("_vendor",)),
    # Scripts for a container image, which its own type check leaves out.
    "inspect_ai": Project(exclude=("_resources",)),
}


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("clones", nargs="+", type=Path, metavar="CLONE")
    parser.add_argument("--commits", type=int, default=COMMITS, help="how many, of each")
    parser.add_argument("--set", action="append", default=[], help="as for `gates history`")
    parser.add_argument("--speed", action="store_true", help="time a cached `gates check` too")
    arguments = parser.parse_args()
    gc.set_threshold(200_000)  # As the command does.
    reports = arguments.work / "history"
    reports.mkdir(parents=True, exist_ok=True)

    print_header("Project", "Commits", "Touched code", "Red", "Share", "Most commands", "Causes")
    histories, timings = [], []
    for clone in map(Path.resolve, arguments.clones):
        project = PROJECTS.get(clone.name, Project())
        history, pace = replay(clone, project, arguments.commits, arguments.set)
        (reports / f"{clone.name}.json").write_text(history_json(history), "utf-8")
        span = f"{history.adopted_at.short_id}..{history.commits[-1].short_id}"
        print_totals(clone.name, span, [history])
        histories.append(history)
        timings.append((clone, project, history.commits[-1].id, pace))
    print_totals("All", sum(history.replayed for history in histories), histories)
    if arguments.speed:
        print_header("Project", "Each commit that touched code", "Cached `gates check`", "Ratio")
        for clone, project, commit, pace in timings:
            check = cached_check_seconds(clone, project, commit)
            print_row(clone.name, f"{pace:.2f} s", f"{check:.2f} s", f"{pace / check:.2f}")
    print(f"\nThe findings are in {reports}")


def replay(clone: Path, project: Project, number: int, overrides: list[str]):
    """The history, and the seconds after the adoption for each commit that touched code."""
    if project.start:
        commits = commits_since(clone, project.start)[: number + 1]
    else:
        commits = last_commits(clone, number)
    excludes = [f"exclude={list(project.exclude)}"] if project.exclude else []
    times = []
    history = replay_history(
        clone,
        commits,
        overrides=excludes + overrides,
        progress=lambda *_: times.append(time.perf_counter()),
    )
    return history, (times[-1] - times[1]) / max(len(history.outcomes), 1)


def print_totals(name: str, span: object, histories: list) -> None:
    judged = sum(len(history.judged) for history in histories)
    reds = [red for history in histories for red in history.reds]
    commands = max(history.most_commands for history in histories)
    if not all(red.is_cleared for red in reds):
        commands = "not cleared"
    print_row(name, span, judged, len(reds), percent(len(reds), judged), commands, notes(histories))


def notes(histories: list) -> str:
    """How many commits each cause made red, and how many were passed over."""
    counts = Counter()
    for history in histories:
        for total in history.cause_totals:
            counts[f"{total.gate} {total.rule}"] += total.commits
        counts["passed over"] += len(history.passed_over)
    return ", ".join(f"{name} {number}" for name, number in counts.most_common() if number)


def cached_check_seconds(clone: Path, project: Project, commit: str) -> float:
    """In a checkout of its own, adopted at the commit, with nothing changed since the last run."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        excludes = [f"--exclude={pattern}" for pattern in project.exclude]
        for command in (
            ["git", "clone", "--quiet", "--shared", "--no-checkout", clone, "."],
            ["git", "checkout", "--quiet", commit],
            [script("gates"), "init", *excludes],
            [script("gates"), "check"],
        ):
            subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        return median(seconds([script("gates"), "check"], folder) for _ in range(5))


if __name__ == "__main__":
    main()
