"""How often the two questions are asked when they should be, and how often on ordinary commits."""

import json
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from harness import argument_parser, print_header, print_row

from pytest_gates.code.allowlist.base import Base
from pytest_gates.code.questions.asking import MISSED_FIX, REWRITTEN, Question, questions_about
from pytest_gates.code.rules import Rules
from pytest_gates.code.run import check
from pytest_gates.code.scan.cache import MemoryCache
from pytest_gates.code.scan.commits import Commits, tree_at
from pytest_gates.code.scan.index import Scan
from pytest_gates.code.scan.scanner import Scanner
from pytest_gates.code.scan.tree import Tree
from pytest_gates.core.config.loading import Config
from pytest_gates.core.git.log import last_commits
from pytest_gates.core.git.objects import GitObjects
from pytest_gates.tools.history.replay import _scans

HERE = Path(__file__).parent
SCANNER = Scanner(1, MemoryCache(), takes_nothing=True)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("clones", type=Path, help="a folder with a clone of each repository")
    parser.add_argument("--rates", nargs="*", metavar="NAME", help="only count, on these clones")
    parser.add_argument("--commits", type=int, default=500, help="how many, of each")
    parser.add_argument("--sheet", type=Path, help="write the code of each question here, to label")
    arguments = parser.parse_args()
    clones = arguments.clones.resolve()
    if arguments.rates:
        print_header(
            "Project", "Commits", "Touch code", "Ask of a fix", "New functions", "Asked of"
        )
        for name in arguments.rates:
            print_row(name, *rates(clones / name, arguments.commits, arguments.sheet))
        return
    caught = [is_caught(clones, row) for row in rows("late-fixes.jsonl")]
    print(f"Late fixes caught: {sum(caught)} of {len(caught)}")
    for (half, answer), number in sorted(Counter(helper_answers(clones)).items()):
        print(f"Rewritten helpers, {half}: {answer} {number}")


def rows(name: str) -> list[dict]:
    return [json.loads(line) for line in (HERE / name).read_text("utf-8").splitlines()]


def config_of(clone: Path) -> Config:
    return Config(clone, exclude=("_vendor",))


def clone_of(clones: Path, row: dict) -> Path:
    return clones / row["repo"].partition("/")[2]


def asked(scan: Scan, earlier: Scan) -> list[Question]:
    return questions_about(scan, Base.of(scan, earlier, ()))


def is_caught(clones: Path, row: dict) -> bool:
    clone = clone_of(clones, row)
    with tree_at(row["parent"], clone) as before, tree_at(row["commit"], clone) as after:
        earlier, scan = (
            check(one, Rules(config_of(clone)), SCANNER).scan for one in (before, after)
        )
        twins = {question.other.unit.id for question in asked(scan, earlier)}
    return "{path}::{name}".format(**row["twin"]) in twins


def helper_answers(clones: Path) -> Iterator[tuple[str, str]]:
    """Each helper is added by itself, in a new file, to the project whose helper it repeats."""
    for row in rows("rewritten-helpers.jsonl"):
        clone = clone_of(clones, row)
        with tree_at(row["commit"], clone) as tree:
            earlier = check(tree, Rules(config_of(clone)), SCANNER).scan
            grown = Tree(clone, {"fresh.py": row["source"].encode()}, disk=tree.disk)
            scan = SCANNER.scan(earlier.config, earlier.selection, grown, earlier.files)
            named = {question.other.unit.id for question in asked(scan, earlier)}
        if "{path}::{name}".format(**row) in named:
            yield row["half"], "named its original"
        else:
            yield row["half"], "named another" if named else "not asked"


def rates(clone: Path, number: int, sheet: Path | None) -> tuple[int, ...]:
    commits = last_commits(clone, number)
    touching = with_a_fix = added = rewritten = 0
    with GitObjects(clone) as objects:
        scans = _scans(config_of(clone), Commits(objects, clone), commits, 1, None)
        for (_, _, earlier), (_, commit, scan) in pairwise(scans):
            base = Base.of(scan, earlier, ())
            questions = questions_about(scan, base)
            kinds = Counter(question.kind for question in questions)
            touching += 1
            with_a_fix += bool(kinds[MISSED_FIX])
            added += len(base.added())
            rewritten += kinds[REWRITTEN]
            if sheet:
                with sheet.open("a", encoding="utf-8") as file:
                    for question in questions:
                        print(json.dumps(for_labelling(question, scan, commit.subject)), file=file)
    return len(commits) - 1, touching, with_a_fix, added, rewritten


def for_labelling(question: Question, scan: Scan, subject: str) -> dict:
    """The question and both functions, with no score."""
    units = question.changed.unit, question.other.unit
    code = [scan.tree.lines(unit.path)[unit.line - 1 : unit.end_line] for unit in units]
    text = [question.message, *question.detail]
    return {"kind": question.kind, "commit": subject, "question": text, "code": code}


if __name__ == "__main__":
    main()
