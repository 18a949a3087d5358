"""`gates spec`, `gates spec score` and `gates spec lineage`."""

import argparse
from functools import partial
from pathlib import Path

from pytest_gates.core import console
from pytest_gates.core.checks import guarded
from pytest_gates.core.config.loading import Config, load_config, relative
from pytest_gates.core.errors import GatesError
from pytest_gates.core.verdict import Verdict, combine, unchecked
from pytest_gates.report import json_report, terminal
from pytest_gates.spec.checks import check_file, spec_files
from pytest_gates.spec.lineage import check_lineages
from pytest_gates.spec.scoring import PIN_SUFFIX, read_pin, score_and_pin
from pytest_gates.spec.spec_file import is_ledger, load_spec


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [score | lineage] [FILE ...] [--format {text,json}] [--output FILE]"
    parser.epilog = (
        "`score` pins the scores of the configured model or scorer; "
        "without a file, for each spec that needs them. "
        "`lineage` takes a spec's generations in order, or an Ouroboros database, "
        "and says whether they have converged."
    )
    parser.add_argument(
        "files",
        nargs="*",
        metavar="FILE",
        help=(
            "spec files, after `score` or `lineage` if given (default: those of [tool.gates.spec])"
        ),
    )
    console.add_output_flags(parser, ("text", "json"))


def run(arguments: argparse.Namespace) -> int:
    table = ""
    try:
        config = load_config(Path.cwd())
        match arguments.files:
            case ["lineage", *files]:
                verdicts, table = check_lineages(files, config.convergence)
            case ["score", *files]:
                # Named files are scored afresh, and the others only if they have no current pin.
                verdicts = [
                    guarded(file, partial(_score, file, config, afresh=bool(files)))
                    for file in files or _configured_files(config)
                ]
            case files:
                verdicts = _gate(files, config)
    except GatesError as error:
        verdicts = [unchecked("spec", error.problems)]

    if arguments.format == "text":
        colour = console.wants_colour(arguments.output)
        report = table + terminal.gate_report(verdicts, colour=colour)
    elif "lineages" in verdicts[0].data:
        report = json_report.single_report(combine("lineage", verdicts, "lineages"))
    else:
        whole = verdicts[0] if table else combine("spec", verdicts, "specs")
        report = json_report.single_report(whole)
    console.emit(report, arguments.output)
    return console.exit_code(verdicts)


def _gate(named_files: list[str], config: Config) -> list[Verdict]:
    """Gate each file. If config names a model, a file with no current pin is scored first."""
    verdicts: list[Verdict] = []
    for file in named_files or _configured_files(config):
        if config.ambiguity.model:
            scoring = guarded(file, partial(_score, file, config, afresh=False))
            if scoring.status == "error":
                verdicts.append(scoring)
                continue
        is_first = not (named_files or verdicts)
        verdicts.append(check_file(Path(file), file, config, is_first=is_first))
    return verdicts


def _score(file: str, config: Config, *, afresh: bool) -> Verdict:
    """Pin one file's scores. That succeeds whatever they are: the gate says whether they pass."""
    spec = load_spec(file)
    if is_ledger(spec):
        return Verdict(file, "a ledger is not scored", skipped=True)
    if not afresh and not isinstance(read_pin(spec, config.ambiguity.model), str):
        return Verdict(file, "its pinned scores are current", skipped=True)

    with console.prints_to_stderr():
        scores = score_and_pin(spec, config)
    listed = ", ".join(f"{name} {answer.score:g}" for name, answer in scores.items())
    summary = f"pinned {listed} in {file}{PIN_SUFFIX}"
    gate_verdict = check_file(Path(file), file, config)
    if not gate_verdict.passed:
        summary += "; next, `gates spec` says what its gate still wants"
    return Verdict(file, summary, data=gate_verdict.data)


def _configured_files(config: Config) -> list[str]:
    if "spec" not in config.tables:
        raise GatesError("name a spec file, or list them as `files` in [tool.gates.spec]")
    paths, problems = spec_files(config)
    if problems:
        raise GatesError(*problems)
    return [relative(path, Path.cwd()) for path in paths]
