"""Which runs `gates trace` calls stuck, among those whose repetition people labelled.

The labels are those of Bouzenia and Pradel, in sola-st/llm-agents-study (MIT).
"""

import argparse
import ast
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from harness import print_header, print_row
from stuck_peers import PEERS

from pytest_gates.core.config.tables import StagnationOptions
from pytest_gates.loop import GatesError
from pytest_gates.loop.traces.checks import is_trace_file
from pytest_gates.loop.traces.judging.search import repeated_messages, search
from pytest_gates.loop.traces.reading import read_trace
from pytest_gates.loop.traces.trace import Run

AGENTS = ("repairagent", "openhands")
# A run with so many pairs of actions labelled as repetition is stuck. One with none is a control.
STUCK_FROM = 3
NEXT_ACTION = re.compile(r"; (?:Next action|Action at iteration ?\d+ ?):")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", type=Path, help="a clone of sola-st/llm-agents-study")
    parser.add_argument("--list", action="store_true", help="name each run that we get wrong")
    parser.add_argument(
        "--healthy",
        type=Path,
        action="append",
        default=[],
        help="a trace, or a folder of them, whose runs mostly went well; each is a column",
    )
    parser.add_argument("--peer", choices=PEERS, help="also run this tool, which must be installed")
    arguments = parser.parse_args()

    labelled = [
        (name, is_stuck, read_trace(steps)[0])
        for name, is_stuck, steps in labelled_runs(arguments.study)
    ]
    columns = {
        "Stuck runs": [run for _, is_stuck, run in labelled if is_stuck],
        "Controls": [run for _, is_stuck, run in labelled if not is_stuck],
    }
    for path in arguments.healthy:
        columns[path.name] = list(runs_in(path))

    print_header("Tool", *(f"{name} flagged ({len(runs)})" for name, runs in columns.items()))
    peer_rows = PEERS[arguments.peer]() if arguments.peer else ()
    for tool, flags in [("pytest-gates", we_flag), *peer_rows]:
        print_row(tool, *(sum(map(flags, runs)) for runs in columns.values()))
    for name, is_stuck, run in labelled if arguments.list else ():
        if is_stuck != we_flag(run):
            print("missed" if is_stuck else "false alarm", name)


def we_flag(run: Run) -> bool:
    """The two searches of `gates trace`, at its defaults."""
    options = StagnationOptions()
    return bool(search(run.steps, options) or repeated_messages(run.messages, options.repeats))


def runs_in(path: Path) -> Iterator[Run]:
    """The runs that call a tool. A file that cannot be read is named, and left out."""
    for file in sorted(filter(is_trace_file, path.rglob("*"))) if path.is_dir() else [path]:
        try:
            yield from (run for run in read_trace(file) if run.steps)
        except GatesError as error:
            print(f"left out: {error}", file=sys.stderr)


def labelled_runs(study: Path) -> Iterator[tuple[str, bool, list[dict]]]:
    for agent in AGENTS:
        parsed = study / "trajectories" / agent / "parsed"
        for labels in sorted((study / f"{agent}_csv/action_action").glob("*.csv")):
            repetitions = labels.read_text("utf-8").count("Repetition")
            if 0 < repetitions < STUCK_FROM:
                continue
            actions = entries(parsed / "actions_actions", labels.stem, "Action")
            results = entries(parsed / "results_actions", labels.stem, "Result")
            steps = [step(action, results.get(number)) for number, action in actions.items()]
            yield labels.stem, repetitions > 0, steps


def entries(folder: Path, run: str, word: str) -> dict[str, str]:
    file = min(path for path in folder.iterdir() if f"_{path.stem}".endswith(f"_{run}"))
    _, *parts = re.split(rf"(?m)^{word} at iteration (\d+): ", file.read_text("utf-8"))
    return dict(zip(parts[::2], parts[1::2], strict=True))


def step(action: str, result: str | None) -> dict:
    try:
        call = ast.literal_eval(action.strip())
        arguments = call["args"] if "args" in call else json.loads(call["arguments"])
        tool = call["name"] or "unknown"
    except (SyntaxError, ValueError, KeyError, TypeError):
        tool, arguments = "unknown", action.strip()
    # Each result ends with the next action, which is no part of it.
    said = result and NEXT_ACTION.split(result)[0].strip()
    return {"tool": tool, "arguments": arguments, "result": said}


if __name__ == "__main__":
    main()
