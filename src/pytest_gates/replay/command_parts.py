"""What `gates consistency` and `gates sweep` share: the flags for limits, and the ending."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pytest_gates.core import console
from pytest_gates.core.config.declaring import parsers
from pytest_gates.core.config.loading import load_config
from pytest_gates.core.config.tables import ReplayOptions
from pytest_gates.core.verdict import Verdict
from pytest_gates.replay.metrics.summary import ReplayReport
from pytest_gates.replay.report.formats import replay_json, replay_text

if TYPE_CHECKING:
    from pytest_gates.replay.sweep.tiers import Sweep

REPLAY_FORMATS = ("text", "json", "html")

# The metavar and the help of each flag, which is named after its key in the config.
_LIMITS = {
    "max-error": ("SHARE", "fail above this error rate"),
    "max-episode-error": ("SHARE", "fail if any one episode is above this error rate"),
    "max-disagreement": ("SHARE", "fail above this disagreement"),
    "max-incoherence": ("SHARE", "fail above this incoherence"),
    "max-abstention": ("SHARE", "fail above this rate of abstentions (default with any limit: 0)"),
    "confidence": ("LEVEL", "hold the upper bound of the error's interval against --max-error"),
    "benchmark": (
        "{expected,majority}",
        "majority judges replays that have no benchmark by the others",
    ),
    "max-steps": ("N", "fail if the trace of any replay has more tool calls"),
    "max-stuck": ("SHARE", "fail above this share of replays whose trace is stuck"),
}


def add_limit_flags(parser: argparse.ArgumentParser) -> None:
    """Add a flag for each limit, checked as its key in the config is."""
    value_parsers = parsers(ReplayOptions)
    for name, (metavar, meaning) in _LIMITS.items():
        convert = console.typed(value_parsers[name])
        parser.add_argument(f"--{name}", type=convert, metavar=metavar, help=meaning)


def replay_settings(arguments: argparse.Namespace, **of_scenario: Any) -> dict[str, Any]:
    """The keys of `[tool.gates.replay]`. A flag wins over a scenario, and that over the config."""
    settings = vars(load_config(Path.cwd()).replay) | of_scenario
    for name, value in vars(arguments).items():
        if name in settings and value is not None:
            settings[name] = value
    return settings


def conclude(
    arguments: argparse.Namespace,
    verdict: Verdict,
    report: ReplayReport | None = None,
    sweep: "Sweep | None" = None,
) -> int:
    """Print the results, and give the exit code. Input that could not be read has no report."""
    if arguments.format == "html":
        from pytest_gates.replay.report.dashboard import dashboard

        text = dashboard(verdict, report, sweep)
    elif arguments.format == "json":
        text = replay_json(verdict, report, sweep)
    else:
        text = replay_text(verdict, report, sweep, console.wants_colour(arguments.output))
    console.emit(text, arguments.output)
    return console.exit_code([verdict])
