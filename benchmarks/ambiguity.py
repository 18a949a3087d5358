"""How well does a model's ambiguity score pick out the issues that people found under-specified?

    python benchmarks/ambiguity.py LABELS.csv TEXTS.csv --model PROVIDER:NAME [--api-base URL]

LABELS is `ensembled_annotations_public.csv`, labelled by people for SWE-bench Verified. TEXTS is
any CSV file with `instance_id` and `problem_statement`. Needs the `llm` and `analysis` extras.
"""

import argparse
import csv
import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import quantiles

from sklearn.metrics import roc_auc_score

from pytest_gates.core.config.tables import AmbiguityOptions
from pytest_gates.core.errors import GatesError
from pytest_gates.loop.ambiguity import assess_scores
from pytest_gates.spec.scoring import ask, model_scorer, request_spec

# The labels run from 0 to 3. SWE-bench Verified left out the issues at 2 and 3.
UNDER_SPECIFIED = 2
RESAMPLES = 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("labels", type=Path)
    parser.add_argument("texts", type=Path)
    parser.add_argument("--model", required=True, help="as in [tool.gates.ambiguity]")
    parser.add_argument("--api-base")
    parser.add_argument("--sample", type=int, help="issues of each class (default: all)")
    parser.add_argument("--seconds", type=float, default=float("inf"), help="start none after this")
    parser.add_argument("--longest", type=int, default=sys.maxsize, help="in characters")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()

    texts = column(arguments.texts, "problem_statement")
    labels = column(arguments.labels, "underspecified")
    unclear = {name: float(labels[name]) >= UNDER_SPECIFIED for name in labels if name in texts}
    shortness = {name: -len(texts[name]) for name in unclear}
    report("shorter text, all issues", unclear, shortness)

    eligible = {name: unclear[name] for name in unclear if len(texts[name]) <= arguments.longest}
    results = score_all(draw(eligible, arguments.sample, arguments.seed), texts, arguments)
    report("shorter text, scored issues", unclear, {name: shortness[name] for name in results})
    report(arguments.model, unclear, {name: result.score for name, result in results.items()})
    for label, kind in ((True, "under-specified"), (False, "well-specified")):
        blocked = [not results[name].ready for name in results if unclear[name] == label]
        print(f"blocked {sum(blocked)} of {len(blocked)} {kind} issues")


def column(path: Path, name: str) -> dict[str, str]:
    # A row may hold a whole patch.
    csv.field_size_limit(2**30)
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["instance_id"]: row[name] for row in csv.DictReader(file)}


def draw(unclear: dict[str, bool], sample: int | None, seed: int) -> list[str]:
    """Issues of the two classes in turn, so that a run which stops early is still balanced."""
    names = sorted(unclear)
    random.Random(seed).shuffle(names)
    turns = {}
    for label in (True, False):
        of_class = [name for name in names if unclear[name] == label]
        turns.update({name: turn for turn, name in enumerate(of_class[:sample])})
    return sorted(turns, key=turns.get)


def score_all(names, texts, arguments):
    """The gate's result for each issue, through its own prompt and reader. Nothing is pinned."""
    scorer = model_scorer(arguments.model, arguments.api_base, brownfield=False)
    deadline = time.monotonic() + arguments.seconds
    results, failed = {}, []

    def score(name):
        if time.monotonic() > deadline:
            return
        try:
            scores = ask(request_spec(texts[name], Path(), name, brownfield=False), scorer, 1)
        except GatesError as error:
            failed.append(name)
            print(error, file=sys.stderr)
        else:
            results[name] = assess_scores(scores, False, AmbiguityOptions())

    with ThreadPoolExecutor(arguments.jobs) as pool:
        list(pool.map(score, names))
    print(f"scored {len(results)} issues; {len(failed)} more got no usable reply")
    return results


def report(title: str, unclear: dict[str, bool], scores: dict[str, float]) -> None:
    """Print the AUC, with a 95% interval from resampling each class."""
    positive = sorted(scores[name] for name in scores if unclear[name])
    negative = sorted(scores[name] for name in scores if not unclear[name])
    if not (positive and negative):
        sys.exit(f"{title}: an AUC needs issues of both classes")
    truth = [True] * len(positive) + [False] * len(negative)
    choose = random.Random(0).choices
    resampled = [
        roc_auc_score(truth, choose(positive, k=len(positive)) + choose(negative, k=len(negative)))
        for _ in range(RESAMPLES)
    ]
    low, *_, high = quantiles(resampled, n=40)
    auc = roc_auc_score(truth, positive + negative)
    print(
        f"{title}: AUC {auc:.2f} ({low:.2f} to {high:.2f}), n = {len(positive)} + {len(negative)}"
    )


if __name__ == "__main__":
    main()
