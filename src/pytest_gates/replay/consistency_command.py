"""`gates consistency`: judge the replays in a log."""

import argparse
from dataclasses import replace
from pathlib import Path

from pytest_gates.core import console
from pytest_gates.core.config.declaring import override
from pytest_gates.core.config.loading import load_config
from pytest_gates.core.config.tables import ReplayOptions
from pytest_gates.core.errors import GatesError
from pytest_gates.core.verdict import Verdict, unchecked
from pytest_gates.replay.baseline.gate import Baseline
from pytest_gates.replay.flags import add_limit_flags, given_limits
from pytest_gates.replay.log.reader import MAX_LISTED_EPISODES, report_on_log
from pytest_gates.replay.metrics.summary import ReplayReport
from pytest_gates.replay.report.formats import REPLAY_FORMATS, render_replay


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        metavar="FILE",
        help="a replay log, or the results of inspect_ai, tau-bench or tau2-bench",
    )
    parser.add_argument(
        "--run-id", metavar="ID", help="the run to judge (default: each agent type's last)"
    )
    parser.add_argument(
        "--agent-type", metavar="NAME", help="judge only this type, such as `none` in a sweep's log"
    )
    add_limit_flags(parser, on_traces=True)
    parser.add_argument(
        "--baseline", metavar="FILE", help="fail an episode that is worse than this file records"
    )
    parser.add_argument(
        "--update-baseline", action="store_true", help="record the run in the file of --baseline"
    )
    console.add_output_flags(parser, REPLAY_FORMATS)


def run(arguments: argparse.Namespace) -> int:
    try:
        options = override(load_config(Path.cwd()).replay, **given_limits(arguments))
        if arguments.update_baseline and arguments.baseline is None:
            raise GatesError("--update-baseline needs --baseline FILE")
        keep = MAX_LISTED_EPISODES if arguments.baseline is None else None
        report = report_on_log(
            arguments.file, options, keep, arguments.run_id, arguments.agent_type
        )
        verdict = _verdict(report, options, arguments)
    except GatesError as error:
        report = None
        verdict = unchecked(arguments.file, error.problems)
    colour = console.wants_colour(arguments.output)
    text = render_replay(arguments.format, verdict, report, colour=colour)
    console.emit(text, arguments.output)
    return console.exit_code([verdict])


def _verdict(
    report: ReplayReport, options: ReplayOptions, arguments: argparse.Namespace
) -> Verdict:
    if arguments.baseline is None:
        return report._verdict(options)
    written: list[str] = []
    baseline = Baseline(
        arguments.baseline,
        command="--update-baseline",
        on_write=written.append if arguments.update_baseline else None,
    )
    verdict = report._verdict_with(baseline, options)
    return replace(verdict, summary="; ".join([verdict.summary, *written]))
