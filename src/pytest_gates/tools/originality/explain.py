"""`check-originality --explain A B`."""

import argparse
import shutil
from pathlib import Path

from pytest_gates.code.explain.excerpts import Excerpt
from pytest_gates.code.explain.explanation import explain
from pytest_gates.code.flags import paths_to_find, run_from
from pytest_gates.code.matching.jaccard import jaccard
from pytest_gates.code.matching.pairs import pair_of
from pytest_gates.core import console
from pytest_gates.core.config.loading import Config
from pytest_gates.core.errors import GatesError
from pytest_gates.tools.allowlist.lookup import find_function
from pytest_gates.tools.originality.explanation import Scores, explanation_json, explanation_text


def explain_two(config: Config, arguments: argparse.Namespace) -> int:
    if arguments.format not in ("text", "json"):
        raise GatesError("--explain has the formats text and json")
    paths = arguments.paths or paths_to_find(config, arguments.explain)
    scan = run_from(config, arguments, paths).scan
    try:
        one, other = (find_function(scan, name, Path.cwd()) for name in arguments.explain)
    except GatesError as error:
        # The function may be in a file that did not parse.
        raise GatesError(*scan.problems, *error.problems) from None
    explanation = explain(Excerpt(scan.tree, one), Excerpt(scan.tree, other))
    scores = Scores(jaccard(one, other), pair_of(one, other).likeness.shared)
    if arguments.format == "json":
        text = explanation_json(explanation, scores)
    else:
        width = shutil.get_terminal_size((120, 24)).columns
        colour = console.wants_colour(arguments.output)
        text = explanation_text(explanation, scores, config.originality, width=width, colour=colour)
    console.emit(text, arguments.output)
    return console.PASSED
