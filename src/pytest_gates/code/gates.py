"""The table of code gates."""

from typing import Any

from pytest_gates.code.allowlist.entries import Section
from pytest_gates.code.gate import CodeGate
from pytest_gates.code.originality.gate import OriginalityGate
from pytest_gates.code.ratchet.gate import RatchetGate
from pytest_gates.code.ratchet.metric import COGNITIVE, COMPLEXITY
from pytest_gates.core.config.loading import Config

Gates = dict[str, CodeGate[Any]]


def code_gates(config: Config) -> Gates:
    """Every code gate by name, whether or not the config turns it on."""
    gates: list[CodeGate[Any]] = [
        OriginalityGate(config),
        RatchetGate(COMPLEXITY, config),
        RatchetGate(COGNITIVE, config),
    ]
    gates += [_own_gate(name, config) for name in config.own_metrics]
    return {gate.name: gate for gate in gates}


def sections_of(gates: Gates) -> list[Section]:
    return [gate.section for gate in gates.values()]


def _own_gate(name: str, config: Config) -> RatchetGate:
    # This loads the parser, which a cached run of our own gates does without.
    from pytest_gates.code.ratchet.own_scores import own_metric

    return RatchetGate(own_metric(name, config.own_metrics[name].score), config)
