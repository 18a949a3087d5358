"""Confidence intervals for a share."""

from collections.abc import Sequence
from math import fsum, sqrt
from statistics import NormalDist


def normal_quantile(confidence: float) -> float:
    """How many standard deviations a two-sided interval reaches to each side."""
    return NormalDist().inv_cdf((1 + confidence) / 2)


def wilson(share: float, trials: float, confidence: float = 0.95) -> tuple[float, float]:
    """The Wilson score interval. `trials` may be an effective, fractional count."""
    if trials <= 0:
        return 0.0, 1.0
    weight = normal_quantile(confidence) ** 2 / trials
    centre = (share + weight / 2) / (1 + weight)
    margin = sqrt(weight * (share * (1 - share) + weight / 4)) / (1 + weight)
    # At the ends, float error would leave the interval just short of the share.
    low = 0.0 if share == 0 else max(0.0, centre - margin)
    high = 1.0 if share == 1 else min(1.0, centre + margin)
    return low, high


def ratio_interval(
    ratio: float | None, pairs: Sequence[tuple[float, float]], confidence: float = 0.95
) -> tuple[float, float] | None:
    """The interval around a sum of tops over a sum of bottoms, by the delta method.

    None where there is no spread to go by.
    """
    total = fsum(bottom for _, bottom in pairs)
    if ratio is None or len(pairs) < 2 or not total:
        return None
    squares = fsum((top - ratio * bottom) ** 2 for top, bottom in pairs)
    variance = squares * len(pairs) / (len(pairs) - 1)
    margin = normal_quantile(confidence) * sqrt(variance) / total
    return max(0.0, ratio - margin), min(1.0, ratio + margin)
