"""The YAML file that describes a sweep."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pytest_gates.core.config.declaring import Parser, parsers, read_settings
from pytest_gates.core.config.tables import ReplayOptions
from pytest_gates.core.documents import values
from pytest_gates.core.documents.fields import Fields
from pytest_gates.core.documents.loading import load_document
from pytest_gates.core.documents.nodes import Node
from pytest_gates.replay.levers.base import MAX_SAMPLES, Lever
from pytest_gates.replay.levers.standard import CircuitBreaker, Decomposition, Ensemble, Friction

SCENARIO_VERSION = 1
MAX_EPISODES = 100_000
MAX_TIERS = 100

Parsers = Mapping[str, Parser]

FACTORS: Parsers = {"horizon": values.whole(1), "branching": values.whole(1), "noise": values.share}
_DEFAULT_BASE = {"horizon": 1, "branching": 2, "noise": 0.0}
# From the inside out, when they are combined.
LEVERS: Mapping[str, type[Lever]] = {
    "decomposition": Decomposition,
    "ensemble": Ensemble,
    "friction": Friction,
    "circuit_breaker": CircuitBreaker,
}
# Where a file differs from a lever's keywords. An ensemble of one would be the bare agent again.
_IN_FILES: Mapping[str, Parsers] = {
    "decomposition": {"verify": values.reference},
    "ensemble": {"samples": values.whole(2, MAX_SAMPLES)},
}
_FORECAST: Parsers = {
    "high_disagreement": values.positive_ratio,
    "early_steps": values.whole(0),
    "held_out": values.open_ratio,
}
_ABSENT = Node(None)
_KEYS = (
    "version",
    "name",
    "agent",
    "factory",
    "key",
    "episodes",
    "tiers",
    "base",
    "levers",
    "forecast",
)


class Scenario:
    """A sweep as its file describes it. All of the file's mistakes are reported at once.

    `settings` are keys of `[tool.gates.replay]`. `forecast` is None where none is asked for.
    """

    def __init__(self, path: Path) -> None:
        self.file = str(path)
        # Where the callables that it names are looked for.
        self.folder = path.resolve().parent
        reader = Fields(self.file)
        root = load_document(path, self.file)
        reader.version(root, SCENARIO_VERSION)
        known = [*_KEYS, *parsers(ReplayOptions)]
        found = reader.mapping(root, "a scenario", known, required=("agent", "factory", "tiers"))

        self.tiers = _tiers(found.get("tiers", _ABSENT), reader)
        self.name = path.stem
        if "name" in found:
            self.name = reader.parse(found["name"].as_prose, "name", str, "")
        self.agent = reader.get(found, "agent", values.reference, "")
        self.factory = reader.get(found, "factory", values.reference, "")
        self.key = reader.get(found, "key", values.reference, None)
        self.episodes = reader.get(found, "episodes", values.whole(1, MAX_EPISODES), 20)

        # The level that each factor keeps while another varies: as given, or else its first tier.
        first_tiers = {factor: levels[0] for factor, levels in self.tiers.items()}
        given = _keywords(found.get("base", _ABSENT), "base", FACTORS, reader)
        self.base = _DEFAULT_BASE | first_tiers | given

        self.levers = _levers(found.get("levers", _ABSENT), reader)
        self.forecast = _switch(found.get("forecast"), "forecast", _FORECAST, reader)
        self.settings = read_settings(ReplayOptions, found, reader)
        reader.finish()


def _tiers(node: Node, reader: Fields) -> dict[str, list[float]]:
    """The levels of each factor that varies."""
    found = reader.mapping(node, "tiers", FACTORS)
    tiers: dict[str, list[float]] = {}
    for factor, parse in FACTORS.items():
        if factor not in found:
            continue
        given = found[factor]
        items = given.value if isinstance(given.value, list) else [given]
        if not 1 <= len(items) <= MAX_TIERS:
            reader.complain(given.key_line, f"{factor} needs 1 to {MAX_TIERS} tiers")
            continue
        tiers[factor] = [reader.parse(item, factor, parse, 0) for item in items]
    if node.value == {}:
        reader.complain(node.line, f"tiers needs one of {', '.join(FACTORS)}")
    return tiers


def _levers(node: Node, reader: Fields) -> dict[str, dict[str, Any]]:
    """The keywords of each lever that is on. A list of names turns those on with their defaults."""
    if isinstance(node.value, list):
        node = Node({str(item.value): Node(None, item.line) for item in node.value}, node.line)
    found = reader.mapping(node, "levers", LEVERS)
    levers = {}
    for name, lever in LEVERS.items():
        known = {**parsers(lever), **_IN_FILES.get(name, {})}
        keywords = _switch(found.get(name), name, known, reader)
        if keywords is not None:
            levers[name] = keywords
    if "decomposition" in levers and "verify" not in levers["decomposition"]:
        reader.complain(
            found["decomposition"].key_line,
            "decomposition needs 'verify', such as checks.py:verify",
        )
    return levers


def _switch(node: Node | None, name: str, known: Parsers, reader: Fields) -> dict[str, Any] | None:
    """The keywords of something that can be off: None if absent or false, empty if true."""
    if node is None:
        return None
    if node.is_null or isinstance(node.value, dict):
        return _keywords(node, name, known, reader)
    return {} if reader.parse(node, name, values.flag, False) else None


def _keywords(node: Node, what: str, known: Parsers, reader: Fields) -> dict[str, Any]:
    found = reader.mapping(node, what, known)
    return {
        name: reader.get(found, name, known[name], None)
        for name in found
        if not found[name].is_null
    }
