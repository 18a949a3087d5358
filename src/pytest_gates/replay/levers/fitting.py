"""Training the forecaster on the episodes of a report."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from pytest_gates.core.errors import GatesError
from pytest_gates.core.extras import require_extra
from pytest_gates.core.words import some
from pytest_gates.replay.actions import digest
from pytest_gates.replay.levers.evaluation import Evaluation, evaluate
from pytest_gates.replay.metrics.decisions import episode_shares
from pytest_gates.replay.metrics.summary import ReplayReport
from pytest_gates.replay.metrics.tally import EpisodeResult

_FEWEST_OF_A_KIND = 4


class _Case(NamedTuple):
    """An episode to learn from, and whether its disagreement was high."""

    episode: str
    features: dict[str, float]
    is_high: bool


def fit_model(
    report: ReplayReport, high: Fraction, early: int, held_out: Fraction, seed: int
) -> tuple[dict[str, float], float, Evaluation]:
    """Fit a logistic model, and give its weights, its intercept and how well it does."""
    require_extra("sklearn", "fitting a forecaster")
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import StandardScaler

    cases = _shuffled_cases(report, high, early, seed)
    training, test = _split(cases, held_out, high)
    names = _feature_names(cases)

    inputs = _matrix(training, names)
    truths = [case.is_high for case in training]
    scaler = StandardScaler().fit(inputs)
    model = LogisticRegression(max_iter=1000).fit(scaler.transform(inputs), truths)

    test_inputs = scaler.transform(_matrix(test, names))
    risks = model.predict_proba(test_inputs)[:, 1].tolist()
    evaluation = evaluate(risks, [case.is_high for case in test], truths)

    # The scaling is folded into the weights, so that the saved model is only a sum.
    weights = model.coef_[0] / scaler.scale_
    intercept = float(model.intercept_[0] - weights @ scaler.mean_)
    return dict(zip(names, weights.tolist(), strict=True)), intercept, evaluation


def _shuffled_cases(report: ReplayReport, high: Fraction, early: int, seed: int) -> list[_Case]:
    if len(report.episodes) < report.episode_count:
        raise GatesError(
            "the report lists only its worst episodes; read the log with max_episodes=None"
        )
    cases = [_case(result, high, early) for result in report.episodes]
    return sorted(filter(None, cases), key=lambda case: digest(f"{seed} {case.episode}"))


def _case(result: EpisodeResult, high: Fraction, early: int) -> _Case | None:
    # The early steps are not forecast, or their feature would hold part of the answer.
    later = episode_shares(result._decisions[early:]).disagreement
    if later is None or result.replays < 2:
        return None
    features = {
        name: float(value)
        for name, value in result.features.items()
        if isinstance(value, int | float)
    }
    if early:
        opening = episode_shares(result._decisions[:early]).disagreement
        features["early_disagreement"] = float(opening or 0)
    return _Case(result.episode, features, later >= high)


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


def _split(
    cases: Sequence[_Case], held_out: Fraction, high: Fraction
) -> tuple[list[_Case], list[_Case]]:
    """Divide the cases into a training set and a test set.

    They go by episode, so that none is on both sides under two agent types.
    """
    hidden = _test_episodes(cases, held_out, high)
    training = [case for case in cases if case.episode not in hidden]
    test = [case for case in cases if case.episode in hidden]
    return training, test


def _test_episodes(cases: Sequence[_Case], held_out: Fraction, high: Fraction) -> set[str]:
    """The episodes to hold out, chosen so that both kinds are on each side."""
    is_high = {case.episode: case.is_high for case in cases}
    over = [episode for episode in is_high if is_high[episode]]
    under = [episode for episode in is_high if not is_high[episode]]
    if min(len(over), len(under)) < _FEWEST_OF_A_KIND:
        raise GatesError(
            f"a forecaster needs {_FEWEST_OF_A_KIND} episodes on each side of a disagreement of "
            f"{float(high):g}, and there are {len(over)} at or over it and {len(under)} under it"
        )
    return {*_first_share(over, held_out), *_first_share(under, held_out)}


def _first_share(episodes: list[str], share: Fraction) -> list[str]:
    """That share of the episodes, but at least one and never all."""
    wanted = max(1, round(share * len(episodes)))
    return episodes[: min(wanted, len(episodes) - 1)]


def _matrix(cases: Sequence[_Case], names: Sequence[str]) -> list[list[float]]:
    return [[case.features[name] for name in names] for case in cases]
