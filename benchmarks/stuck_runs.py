"""Which runs `gates trace` calls stuck, among those whose repetition people labelled.

The labels are those of Bouzenia and Pradel, in sola-st/llm-agents-study (MIT).
"""

import argparse
import ast
import json
import re
from collections.abc import Iterator
from pathlib import Path

from harness import print_header, print_row

from pytest_gates.loop import check_trace

AGENTS = ("repairagent", "openhands")
# A run with so many pairs of actions labelled as repetition is stuck. One with none is a control.
STUCK_FROM = 3
NEXT_ACTION = re.compile(r"; (?:Next action|Action at iteration ?\d+ ?):")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", type=Path, help="a clone of sola-st/llm-agents-study")
    parser.add_argument("--list", action="store_true", help="name each run that we get wrong")
    arguments = parser.parse_args()
    runs = list(labelled_runs(arguments.study))
    stuck = sum(is_stuck for _, is_stuck, _ in runs)
    print_header("Tool", f"Stuck runs flagged ({stuck})", f"Controls flagged ({len(runs) - stuck})")
    flagged = [run for run in runs if not check_trace(run[2])]
    found = sum(is_stuck for _, is_stuck, _ in flagged)
    print_row("pytest-gates", found, len(flagged) - found)
    for run in runs if arguments.list else ():
        if run[1] != (run in flagged):
            print("missed" if run[1] else "false alarm", run[0])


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
