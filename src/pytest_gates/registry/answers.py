"""Asking a gate about one case, so that no fault of the gate can stop the run."""

import re
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass

from pytest_gates.core.errors import GatesError
from pytest_gates.core.importing import describe
from pytest_gates.core.words import excerpt
from pytest_gates.registry.case_files import Case
from pytest_gates.registry.entry import GateEntry
from pytest_gates.registry.gates import Registry
from pytest_gates.registry.result import GateResult

SECONDS_PER_INPUT = 20


@dataclass(frozen=True)
class Answer:
    """What a gate said about a case: a result, or the `fault` that it had in place of one.

    A fault is worded to stand before the case, as in "took over 20 s on". `snapshot` is the result
    as text, taken at once, since the gate may go on changing a list that it returned.
    """

    case: Case
    result: GateResult | None
    fault: str = ""
    snapshot: str = ""

    def says(self, fired: bool) -> bool:
        return self.result is not None and self.result.fired == fired


def ask(registry: Registry, entry: GateEntry, case: Case) -> Answer:
    """Run the gate on a copy of the case. Only a slow gate may take as long as it likes."""
    seconds = None if entry.slow else SECONDS_PER_INPUT
    try:
        with _deadline(seconds):
            result = registry.run(entry.gate_id, deepcopy(case.input))
            return Answer(case, result, snapshot=_snapshot(result))
    except KeyboardInterrupt:
        raise
    except _TooSlow:
        return Answer(case, None, f"took over {seconds} s on")
    except BaseException as error:
        # Also sys.exit() and pytest.skip(): neither may pass for success.
        cause = str(error) if isinstance(error, GatesError) else f"raised {describe(error)}"
        return Answer(case, None, f"{excerpt(cause, 200)}, on")


class _TooSlow(BaseException):
    """Ends a call at its deadline. An implementation might swallow an Exception."""


def _snapshot(result: GateResult) -> str:
    """Spell a result so that two can be compared: match objects and arrays have no useful `==`."""
    # A default repr holds an address, which differs from call to call.
    return re.sub(r" at 0x[0-9a-fA-F]+", "", repr(result))


@contextmanager
def _deadline(seconds: float | None) -> Iterator[None]:
    """Interrupt the block after `seconds`. Only a signal stops a regex that backtracks for ever."""
    if seconds is None or not _timer_is_free():
        yield
        return

    def expire(*_: object) -> None:
        raise _TooSlow

    previous_handler = signal.signal(signal.SIGALRM, expire)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous_handler or signal.SIG_DFL)


def _timer_is_free() -> bool:
    """Whether this thread can use the process's timer, and nobody else has set it."""
    if threading.current_thread() is not threading.main_thread():
        return False
    if not hasattr(signal, "setitimer"):
        return False
    seconds_left, _ = signal.getitimer(signal.ITIMER_REAL)
    return seconds_left == 0
