"""The limits that `gates consistency` and `gates sweep` both take."""

import argparse
from typing import Any

from pytest_gates.core.config.declaring import parsers
from pytest_gates.core.config.tables import ReplayOptions
from pytest_gates.core.console import typed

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
}
_TRACE_LIMITS = {
    "max-steps": ("N", "fail if the trace of any replay has more tool calls"),
    "max-stuck": ("SHARE", "fail above this share of replays whose trace is stuck"),
}


def add_limit_flags(parser: argparse.ArgumentParser, *, on_traces: bool = False) -> None:
    """Add a flag for each limit, checked as its key in the config is."""
    value_parsers = parsers(ReplayOptions)
    limits = _LIMITS | _TRACE_LIMITS if on_traces else _LIMITS
    for name, (metavar, meaning) in limits.items():
        convert = typed(value_parsers[name])
        parser.add_argument(f"--{name}", type=convert, metavar=metavar, help=meaning)


def given_limits(arguments: argparse.Namespace) -> dict[str, Any]:
    """The limits that the command line sets, by their names in `ReplayOptions`."""
    return {
        name: value
        for name, value in vars(arguments).items()
        if name.replace("_", "-") in _LIMITS | _TRACE_LIMITS and value is not None
    }
