"""`gates consistency`: judge the replays in a log."""

import argparse
from dataclasses import replace

from pytest_gates.core import console
from pytest_gates.core.errors import GatesError
from pytest_gates.core.verdict import Verdict, unchecked
from pytest_gates.replay.baseline import Baseline
from pytest_gates.replay.command_parts import (
    REPLAY_FORMATS,
    add_limit_flags,
    conclude,
    replay_settings,
)
from pytest_gates.replay.log.reader import MAX_LISTED_EPISODES, read_log
from pytest_gates.replay.metrics.limits import judge_limits
from pytest_gates.replay.metrics.summary import ReplayReport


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
    add_limit_flags(parser)
    parser.add_argument(
        "--baseline", metavar="FILE", help="fail an episode that is worse than this file records"
    )
    parser.add_argument(
        "--update-baseline", action="store_true", help="record the run in the file of --baseline"
    )
    console.add_output_flags(parser, REPLAY_FORMATS)


def run(arguments: argparse.Namespace) -> int:
    try:
        settings = replay_settings(arguments)
        if arguments.update_baseline and arguments.baseline is None:
            raise GatesError("--update-baseline needs --baseline FILE")
        report = read_log(
            arguments.file,
            run_id=arguments.run_id,
            agent_type=arguments.agent_type,
            max_episodes=MAX_LISTED_EPISODES if arguments.baseline is None else None,
            **settings,
        )
        verdict = _verdict(report, arguments)
    except GatesError as error:
        return conclude(arguments, unchecked(arguments.file, error.problems))
    return conclude(arguments, verdict, report)


def _verdict(report: ReplayReport, arguments: argparse.Namespace) -> Verdict:
    if arguments.baseline is None:
        return judge_limits(report, report._options)
    written: list[str] = []
    baseline = Baseline(
        command="--update-baseline", on_write=written.append if arguments.update_baseline else None
    )
    verdict = replace(report, _baseline=baseline).check(baseline=arguments.baseline)
    return replace(verdict, summary="; ".join([verdict.summary, *written]))
