"""From an episode's features to the risk that its replays disagree."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import groupby
from math import fsum, tanh
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from pytest_gates.core.config.declaring import argument
from pytest_gates.core.documents import values
from pytest_gates.core.documents.fields import Fields
from pytest_gates.core.documents.loading import load_document
from pytest_gates.core.errors import GatesError
from pytest_gates.core.extras import require_extra
from pytest_gates.core.files.writing import write_file
from pytest_gates.core.words import some
from pytest_gates.replay.metrics.episode import episode_shares
from pytest_gates.replay.metrics.summary import ReplayReport
from pytest_gates.replay.records import digest

MODEL_VERSION = 1
_FEWEST_OF_A_KIND = 4
_BINS = 5


@dataclass(frozen=True)
class CalibrationBin:
    """Episodes of similar risk: their mean forecast, and the share for which it came true."""

    predicted: float
    observed: float
    episodes: int


@dataclass(frozen=True)
class Evaluation:
    """A forecaster's scores on held-out episodes.

    `base_brier` is the score to beat: that of always giving the training set's rate.
    """

    auc: float
    brier: float
    base_brier: float
    calibration: tuple[CalibrationBin, ...]
    trained_on: int
    held_out: int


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
        require_extra("sklearn", "fitting a forecaster")
        cases = sorted(
            _cases(report, high, early), key=lambda case: digest(f"{seed} {case.episode}")
        )
        model = _fit(cases, _test_episodes(cases, test_share, high))
        return replace(model, high_disagreement=float(high), early_steps=early)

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
        document = {"version": MODEL_VERSION, **vars(self), "weights": dict(self.weights)}
        del document["evaluation"]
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


class _Case(NamedTuple):
    """An episode to learn from, and whether its disagreement was high."""

    episode: str
    features: dict[str, float]
    is_high: bool


def _cases(report: ReplayReport, high: Fraction, early: int) -> Iterator[_Case]:
    for result in report._all_episodes("a forecaster"):
        # The early steps are not forecast, or their feature would hold part of the answer.
        later = episode_shares(result._decisions[early:])["disagreement"]
        if later is None or result.replays < 2:
            continue
        features = {
            name: value for name, value in result.features.items() if isinstance(value, int | float)
        }
        if early:
            opening = episode_shares(result._decisions[:early])["disagreement"]
            features["early_disagreement"] = float(opening or 0)
        yield _Case(result.episode, features, later >= high)


def _test_episodes(cases: Sequence[_Case], held_out: Fraction, high: Fraction) -> set[str]:
    """The episodes to hold out, chosen so that both kinds are on each side.

    They go by episode, so that none is on both sides under two agent types.
    """
    is_high = {case.episode: case.is_high for case in cases}
    over = [episode for episode in is_high if is_high[episode]]
    under = [episode for episode in is_high if not is_high[episode]]
    if min(len(over), len(under)) < _FEWEST_OF_A_KIND:
        raise GatesError(
            f"a forecaster needs {_FEWEST_OF_A_KIND} episodes on each side of a disagreement of "
            f"{float(high):g}, and there are {len(over)} at or over it and {len(under)} under it"
        )
    hidden = set()
    for kind in (over, under):
        wanted = max(1, round(held_out * len(kind)))
        hidden.update(kind[: min(wanted, len(kind) - 1)])
    return hidden


def _fit(cases: Sequence[_Case], hidden: set[str]) -> Forecaster:
    """Fit a logistic model, and score it on the hidden episodes."""
    import numpy
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import brier_score_loss, roc_auc_score
    from sklearn.preprocessing import StandardScaler

    names = _feature_names(cases)
    inputs = numpy.array([[case.features[name] for name in names] for case in cases], float)
    truths = numpy.array([case.is_high for case in cases])
    is_test = numpy.array([case.episode in hidden for case in cases])
    training, tested = truths[~is_test], truths[is_test].tolist()

    scaler = StandardScaler().fit(inputs[~is_test])
    inputs = scaler.transform(inputs)
    model = LogisticRegression(max_iter=1000).fit(inputs[~is_test], training)
    risks = model.predict_proba(inputs[is_test])[:, 1].tolist()
    evaluation = Evaluation(
        auc=float(roc_auc_score(tested, risks)),
        brier=float(brier_score_loss(tested, risks)),
        base_brier=float(brier_score_loss(tested, [training.mean()] * len(tested))),
        calibration=tuple(_calibration(risks, tested)),
        trained_on=len(training),
        held_out=len(tested),
    )
    # The scaling is folded into the weights, so that the saved model is only a sum.
    weights = model.coef_[0] / scaler.scale_
    return Forecaster(
        weights=dict(zip(names, weights.tolist(), strict=True)),
        intercept=float(model.intercept_[0] - weights @ scaler.mean_),
        evaluation=evaluation,
    )


def _feature_names(cases: Sequence[_Case]) -> list[str]:
    names = sorted({name for case in cases for name in case.features})
    if not names:
        raise GatesError(
            "the episodes have no numeric features; give EpisodeSpec(features={'horizon': 5})"
        )
    for case in cases:
        missing = [name for name in names if name not in case.features]
        if missing:
            raise GatesError(
                f"episode '{case.episode}' lacks the features {some(missing)}, which others have"
            )
    return names


def _calibration(risks: list[float], truths: list[bool]) -> Iterator[CalibrationBin]:
    forecasts = sorted(zip(risks, truths, strict=True))
    for _, band in groupby(forecasts, lambda forecast: min(_BINS - 1, int(forecast[0] * _BINS))):
        predicted, observed = zip(*band, strict=True)
        yield CalibrationBin(fmean(predicted), fmean(observed), len(observed))


def _real(value: object) -> float:
    exact = values.number(int(value) if isinstance(value, bool) else value)
    if abs(exact) > 1e100:
        raise ValueError("expected a number within 1e100")
    return value if isinstance(value, float) else float(exact)
