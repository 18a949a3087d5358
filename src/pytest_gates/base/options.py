"""The settings of each gate, with their defaults."""

from dataclasses import dataclass
from fractions import Fraction

from pytest_gates.base import values
from pytest_gates.base.settings import setting


@dataclass(frozen=True)
class OriginalityOptions:
    fail: Fraction = setting(Fraction("0.90"), values.positive_ratio)
    warn: Fraction = setting(Fraction("0.85"), values.positive_ratio)
    min_nodes: int = setting(15, values.whole(1))

    @property
    def warn_line(self) -> Fraction:
        """Lowering `fail` alone takes the warn line down with it."""
        return min(self.warn, self.fail)


@dataclass(frozen=True)
class ComplexityOptions:
    max: int = setting(10, values.whole(1))


@dataclass(frozen=True)
class RegistryOptions:
    path: str = setting("registry.yaml", values.path)


TABLES: dict[str, type] = {
    "originality": OriginalityOptions,
    "complexity": ComplexityOptions,
    "registry": RegistryOptions,
}
