"""The numbers that plugins offer to ratchet. Only a config with a table for one loads this."""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from pytest_gates.core.config.declaring import argument
from pytest_gates.core.config.tables import OwnMetric, RatchetOptions, Slack
from pytest_gates.core.documents import values
from pytest_gates.core.documents.fields import fold_key
from pytest_gates.core.errors import GatesError
from pytest_gates.core.hooks import call_hook, conftests_with
from pytest_gates.core.words import quoted

HOOK = "pytest_gates_metrics"

_KEYS = {"name", "score", "max"}
_NAME = re.compile(r"[a-z][a-z0-9_-]{0,39}")
# What commands and reports call things other than a table.
_OTHER_NAMES = ("code", "config")


def offered_metrics(
    root: Path, reserved: Collection[str], loaded: Sequence[object] = ()
) -> dict[str, OwnMetric]:
    """The metrics of a project and of installed packages, in the order of their names."""
    taken = {fold_key(name) for name in (*reserved, *_OTHER_NAMES)}
    metrics = {}
    for _, offers in call_hook(HOOK, conftests_with(HOOK, root, loaded)):
        for offer in offers:
            name, metric = _read_offer(offer)
            if fold_key(name) in taken:
                raise GatesError(f"{HOOK}: the name '{name}' is taken; choose another")
            taken.add(fold_key(name))
            metrics[name] = metric
    return dict(sorted(metrics.items()))


def _read_offer(offer: object) -> tuple[str, OwnMetric]:
    if not isinstance(offer, Mapping) or set(offer) != _KEYS:
        expected = "expected a list of dicts, each with just 'name', 'score' and 'max'"
        raise GatesError(f"{HOOK} gave {quoted(offer)}: {expected}")
    name = argument(f"{HOOK}: name", offer["name"], _parse_name)
    maximum = argument(f"{HOOK}: max of {name}", offer["max"], values.whole(1))
    if not callable(offer["score"]):
        raise GatesError(
            f"{HOOK}: score of {name} is {quoted(offer['score'])}: expected a function"
        )
    return name, OwnMetric(offer["score"], RatchetOptions(max=maximum, slack=Slack()))


def _parse_name(value: object) -> str:
    if not (isinstance(value, str) and _NAME.fullmatch(value)):
        raise ValueError("expected a lower-case letter, then up to 39 more, digits, - or _")
    return value
