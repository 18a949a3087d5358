"""Whole-process time and memory of the code gates, as ratios to their peers in the same run."""

from itertools import count
from pathlib import Path

from harness import (
    Command,
    argument_parser,
    corpus,
    jscpd,
    medians,
    peak_megabytes,
    print_header,
    print_row,
    script,
    seconds,
)

EDITED = {"django": "django/db/models/query.py", "sympy": "sympy/core/expr.py"}
_edits = count()


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    print_header("Corpus", "Measure", "Ours", "Peer", "Ratio", "Target")
    # jscpd reads sympy's tests and we skip them, so the last line gives both the same files.
    for name, flags in (("django", []), ("sympy", []), ("sympy", ["--include-tests"])):
        against_jscpd(arguments.work, name, flags, arguments.runs)


def against_jscpd(work: Path, name: str, flags: list[str], runs: int) -> None:
    project = corpus(work, name)
    ours, peer = [script("check-originality"), name, *flags], [*jscpd(work), name]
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
    label = " ".join([name, *flags])
    for measure, target in (("no cache", 0.7), ("nothing changed", 0.12), ("one file edited", 0.15)):
        compare(label, measure, times[measure], times["peer"], "s", "jscpd", target)
    memory = peak_megabytes([*ours, "--no-cache"], project), peak_megabytes(peer, project)
    compare(label, "peak memory", *memory, "MB", "jscpd", 1)


def after_an_edit(command: Command, project: Path, path: str) -> float:
    """Each edit adds a function of a new shape to one of the package's largest files."""
    number = next(_edits)
    with (project / path).open("a") as file:
        file.write(f"\n\ndef added_{number}(rows):\n    kept = [row.f{number} for row in rows if row.ok]\n")
        file.write("    return sorted(kept, key=len)[:10], sum(map(len, kept)) / max(len(kept), 1)\n")
    return seconds(command, project)


def compare(label: str, measure: str, ours: float, theirs: float, unit: str, peer: str, target: float) -> None:
    digits, ratio = 2 * (unit == "s"), ours / theirs
    figures = f"{ours:.{digits}f} {unit}", f"{peer} {theirs:.{digits}f} {unit}"
    print_row(label, measure, *figures, f"{ratio:.3f}", f"{target}" + " (missed)" * (ratio > target))


if __name__ == "__main__":
    main()
