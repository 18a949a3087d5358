"""From an episode's features to the risk that its replays disagree."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from math import fsum, tanh
from pathlib import Path

from pytest_gates.core.config.declaring import argument
from pytest_gates.core.documents import values
from pytest_gates.core.documents.fields import Fields
from pytest_gates.core.documents.loading import load_document
from pytest_gates.core.errors import GatesError
from pytest_gates.core.files.writing import write_file
from pytest_gates.core.words import some
from pytest_gates.replay.levers.evaluation import Evaluation
from pytest_gates.replay.levers.fitting import fit_model
from pytest_gates.replay.metrics.summary import ReplayReport

MODEL_VERSION = 1


@dataclass(frozen=True, kw_only=True)
class Forecaster:
    """A logistic model on the features as they are given. A loaded one has no `evaluation`."""

    weights: Mapping[str, float]
    intercept: float
    high_disagreement: float = 0.25
    early_steps: int = 0
    evaluation: Evaluation | None = None

    @classmethod
    def fit(
        cls,
        report: ReplayReport,
        *,
        high_disagreement: float = 0.25,
        early_steps: int = 0,
        held_out: float = 0.3,
        seed: int = 0,
    ) -> "Forecaster":
        """Train on the episodes of a report. Only this needs scikit-learn.

        With `early_steps`, their disagreement is the feature `early_disagreement`, and that of
        the later steps is forecast.
        """
        high = argument("high_disagreement", high_disagreement, values.positive_ratio)
        early = argument("early_steps", early_steps, values.whole(0))
        test_share = argument("held_out", held_out, values.open_ratio)
        weights, intercept, evaluation = fit_model(report, high, early, test_share, seed)
        return cls(
            weights=weights,
            intercept=intercept,
            high_disagreement=float(high),
            early_steps=early,
            evaluation=evaluation,
        )

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Forecaster":
        """Read a model that `save` wrote."""
        reader = Fields(os.fspath(path))
        root = load_document(Path(path), os.fspath(path))
        reader.version(root, MODEL_VERSION)
        known = ("version", "weights", "intercept", "high_disagreement", "early_steps")
        found = reader.mapping(root, "a forecaster", known, required=("weights", "intercept"))
        reader.finish()
        listed = found["weights"].value if isinstance(found["weights"].value, dict) else {}
        if not listed:
            reader.complain(found["weights"].line, "weights must map each feature to a number")
        weights = {
            name.strip(): reader.parse(node, name, _real, 0.0) for name, node in listed.items()
        }
        model = cls(
            weights=weights,
            intercept=reader.get(found, "intercept", _real, 0.0),
            high_disagreement=reader.get(found, "high_disagreement", values.share, 0.25),
            early_steps=reader.get(found, "early_steps", values.whole(0), 0),
        )
        reader.finish()
        return model

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as JSON, without its evaluation."""
        document = {
            "version": MODEL_VERSION,
            "weights": dict(self.weights),
            "intercept": self.intercept,
            "high_disagreement": self.high_disagreement,
            "early_steps": self.early_steps,
        }
        text = json.dumps(document, indent=2) + "\n"
        write_file(Path(path), text.encode(), os.fspath(path))

    def risk(self, features: Mapping[str, float]) -> float:
        """The chance that an episode with these features reaches `high_disagreement`."""
        missing = [name for name in self.weights if name not in features]
        if missing:
            raise GatesError(f"the forecaster needs the features {some(missing)}")
        terms = [
            weight * argument(name, features[name], _real) for name, weight in self.weights.items()
        ]
        # The logistic function, in a form that cannot overflow.
        return (1 + tanh(fsum([self.intercept, *terms]) / 2)) / 2


def _real(value: object) -> float:
    exact = values.number(int(value) if isinstance(value, bool) else value)
    if abs(exact) > 1e100:
        raise ValueError("expected a number within 1e100")
    return value if isinstance(value, float) else float(exact)
