"""A registry of gates, each of which proves with cases that it can fire and can stay quiet."""

from pytest_gates.core.errors import GatesError
from pytest_gates.registry.entry import GateEntry
from pytest_gates.registry.gates import GateResult, Registry, Route
from pytest_gates.registry.loading import load_registry, standard_registry

__all__ = [
    "GateEntry",
    "GateResult",
    "GatesError",
    "Registry",
    "Route",
    "load_registry",
    "standard_registry",
]
