"""The time of each call of `gates hook`, and of a review, on Django and beside jscpd."""

import json
import subprocess
import time
from collections.abc import Callable
from compileall import compile_dir
from itertools import count
from pathlib import Path
from statistics import median

from harness import (
    argument_parser,
    children_cpu_seconds,
    corpus,
    jscpd,
    print_header,
    print_row,
    script,
    seconds,
)

import pytest_gates

EDITED = "django/utils/text.py"
GIT = ["git", "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com"]
Times = tuple[float, float]


class Session:
    """An agent at work in a project that has adopted the gates."""

    def __init__(self, project: Path) -> None:
        self._project = project
        self._numbers = count()

    def check(self) -> Times:
        self._edit(EDITED)
        return self._timed(["check"], "")

    def review(self) -> Times:
        """Of a change to one file."""
        for words in ("add --all", "commit --quiet --message step"):
            subprocess.run([*GIT, *words.split()], cwd=self._project, check=True)
        self._edit(EDITED)
        return self._timed(["review", "--since", "HEAD"], "")

    def start(self) -> Times:
        return self._hook("UserPromptSubmit", prompt="Go on.")

    def after_edit(self, path: str, *flags: str) -> Times:
        arguments = {"file_path": path, "new_string": self._edit(path)}
        return self._hook("PostToolUse", *flags, tool_name="Edit", tool_input=arguments)

    def stop(self, path: str) -> Times:
        self._hook("Stop")  # Or the edits of the open turn would be part of this one.
        self.start()
        self._edit(path)
        return self._hook("Stop")

    def _edit(self, path: str) -> str:
        number = next(self._numbers)
        text = f"\n\ndef added_{number}(value):\n    return value + {number}\n"
        with (self._project / path).open("a", encoding="utf-8") as file:
            file.write(text)
        return text

    def _hook(self, event: str, *flags: str, **fields: object) -> Times:
        payload = {"session_id": "one", "cwd": str(self._project), "hook_event_name": event}
        return self._timed(["hook", "--agent", "claude", *flags], json.dumps(payload | fields))

    def _timed(self, arguments: list[str], feed: str) -> Times:
        """Elapsed and CPU seconds."""
        start, cpu = time.perf_counter(), children_cpu_seconds()
        command = [script("gates"), *arguments]
        done = subprocess.run(
            command, cwd=self._project, input=feed, capture_output=True, text=True, check=True
        )
        # The edits are clean, so a hook that says anything has not done what is to be timed.
        if feed and done.stdout:
            raise SystemExit(done.stdout)
        return time.perf_counter() - start, children_cpu_seconds() - cpu


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--runs", type=int, default=15)
    arguments = parser.parse_args()
    project = corpus(arguments.work, "django")
    subprocess.run([script("gates"), "init"], cwd=project, check=True, capture_output=True)
    for words in ("init", "add --all", "commit --message start"):
        subprocess.run([*GIT, *words.split()], cwd=project, check=True, capture_output=True)
    compile_dir(Path(pytest_gates.__file__).parent, quiet=1)
    session = Session(project)
    measures: dict[str, Callable[[], Times]] = {
        "`gates check` after one edit": session.check,
        "Start of a turn": session.start,
        "After an edit": lambda: session.after_edit(EDITED),
        "After an edit of another kind of file": lambda: session.after_edit("notes.txt"),
        "The same, with `--loops`": lambda: session.after_edit("notes.txt", "--loops"),
        "End of a turn that edited scanned code": lambda: session.stop(EDITED),
        "End of a turn that needs a review": lambda: session.stop("test_added.py"),
        "`gates review` of a change to one file": session.review,
    }
    rounds, peer = [], []
    for _ in range(arguments.runs):
        rounds.append([measure() for measure in measures.values()])
        peer.append(seconds([*jscpd(arguments.work), "django"], project))
    print(f"jscpd takes {median(peer):.2f} s.")
    print_header("Call", "Elapsed", "CPU", "To jscpd")
    for name, times in zip(measures, zip(*rounds, strict=True), strict=True):
        elapsed, cpu = map(median, zip(*times, strict=True))
        ratio = elapsed / median(peer)
        print_row(name, f"{elapsed * 1000:,.0f} ms", f"{cpu * 1000:,.0f} ms", f"{ratio:.2f}")


if __name__ == "__main__":
    main()
