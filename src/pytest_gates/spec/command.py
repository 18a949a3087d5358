"""`gates spec`, `gates spec score` and `gates spec lineage`."""

import argparse
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pytest_gates.core import console
from pytest_gates.core.checks import guarded
from pytest_gates.core.config.loading import Config, load_config, relative
from pytest_gates.core.errors import GatesError
from pytest_gates.core.files.reading import read_text
from pytest_gates.core.importing import Importer
from pytest_gates.core.verdict import Verdict, combine, unchecked
from pytest_gates.report import json_report, terminal
from pytest_gates.spec.checks import check_file, spec_files, with_markdown_notice
from pytest_gates.spec.gate import spec_unless_ledger
from pytest_gates.spec.history.events import is_database, read_lineages
from pytest_gates.spec.history.gate import check_recorded_lineage
from pytest_gates.spec.lineage import check_lineage
from pytest_gates.spec.scoring.asking import Scorer, score_and_pin
from pytest_gates.spec.scoring.pins import SUFFIX, read_pin
from pytest_gates.spec.spec_file import load_spec


@dataclass(frozen=True)
class _Outcome:
    """A verdict for each file, or else for each lineage, with the tables of their generations."""

    verdicts: list[Verdict]
    lineage_table: str = ""
    from_database: bool = False


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [score | lineage] [FILE ...] [--format {text,json}] [--output FILE]"
    parser.epilog = (
        "`score` pins the configured scorer's scores; "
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
    try:
        outcome = _carry_out(arguments.files, load_config(Path.cwd()))
    except GatesError as error:
        outcome = _Outcome([unchecked("spec", error.problems)])
    if arguments.format == "json":
        report = _json_report(outcome)
    else:
        report = _text_report(outcome, colour=console.wants_colour(arguments.output))
    console.emit(report, arguments.output)
    return console.exit_code(outcome.verdicts)


def _carry_out(words: list[str], config: Config) -> _Outcome:
    match words:
        case ["lineage", *files]:
            return _follow_lineage(files, config)
        case ["score", *files]:
            return _score(files, config)
        case _:
            files = words or _configured_files(config)
            verdicts = [check_file(Path(file), file, config) for file in files]
            if not words:
                verdicts[0] = with_markdown_notice(verdicts[0], config)
            return _Outcome(verdicts)


def _follow_lineage(files: list[str], config: Config) -> _Outcome:
    if not files:
        raise GatesError("name the spec's generations, oldest first, or an Ouroboros database")
    if any(map(is_database, files)):
        return _follow_database(files, config)
    generations = [load_spec(file) for file in files]
    verdict, table = check_lineage(generations, config.convergence)
    return _Outcome([verdict], table)


def _follow_database(files: list[str], config: Config) -> _Outcome:
    if len(files) > 1:
        raise GatesError("a database holds whole lineages, so name it alone")
    results = [
        check_recorded_lineage(lineage, files[0], config.convergence)
        for lineage in read_lineages(files[0])
    ]
    tables = "\n\n".join(table for _, table in results)
    return _Outcome([verdict for verdict, _ in results], tables, from_database=True)


def _score(named_files: list[str], config: Config) -> _Outcome:
    """Score the named files afresh, or else each configured file that has no current pin."""
    if not config.spec.scorer:
        raise GatesError(
            'no scorer is configured; add scorer = "module:function" to [tool.gates.spec]'
        )
    verdicts = []
    with console.prints_to_stderr():
        scorer = Importer(config.root).load(config.spec.scorer)
        for file in named_files or _configured_files(config):
            score = partial(_score_file, file, scorer, config, afresh=bool(named_files))
            verdicts.append(guarded(file, score))
    return _Outcome(verdicts)


def _score_file(file: str, scorer: Scorer, config: Config, *, afresh: bool) -> Verdict:
    """Pin one file's scores. That succeeds whatever they are: the gate says whether they pass."""
    path = Path(file)
    spec = spec_unless_ledger(read_text(path, file).text, path, file)
    if spec is None:
        return Verdict(file, "a ledger is not scored", skipped=True)
    if not afresh:
        pin = read_pin(spec)
        if pin and not pin.stale:
            return Verdict(file, "its pinned scores are current", skipped=True)

    scores = score_and_pin(spec, scorer, config.spec.attempts)
    listed = ", ".join(f"{name} {float(score.clarity):g}" for name, score in scores.items())
    summary = f"pinned {listed} in {file}{SUFFIX}"
    gate_verdict = check_file(path, file, config)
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


def _json_report(outcome: _Outcome) -> str:
    if outcome.from_database:
        return json_report.single_report(combine("lineage", outcome.verdicts, "lineages"))
    if outcome.lineage_table:
        return json_report.single_report(outcome.verdicts[0])
    return json_report.single_report(combine("spec", outcome.verdicts, "specs"))


def _text_report(outcome: _Outcome, *, colour: bool) -> str:
    report = terminal.gate_report(outcome.verdicts, colour=colour, every_warning=True)
    if outcome.lineage_table:
        return f"{outcome.lineage_table}\n\n{report}"
    return report
