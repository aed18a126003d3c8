"""A mean with its 95% confidence interval."""

import math
from collections.abc import Sequence
from statistics import fmean, stdev
from typing import NamedTuple

from scipy.special import stdtrit

HEADING = f"{'mean':>10}  {'95% interval':<22}"


class Interval(NamedTuple):
    mean: float
    low: float
    high: float

    def __str__(self) -> str:
        mean = "-" if math.isnan(self.mean) else f"{self.mean:.5g}"
        bounds = "-" if math.isnan(self.low) else f"{self.low:.5g} to {self.high:.5g}"
        return f"{mean:>10}  {bounds:<22}"


def mean_interval(values: Sequence[float], level: float = 0.95) -> Interval:
    """Student's interval. What too few values cannot give is NaN."""
    mean = fmean(values) if values else math.nan
    if len(values) < 2:
        return Interval(mean, math.nan, math.nan)
    quantile = float(stdtrit(len(values) - 1, (1 + level) / 2))
    margin = quantile * stdev(values) / math.sqrt(len(values))
    return Interval(mean, mean - margin, mean + margin)


def is_within(losses: Sequence[float], reference: Sequence[float], margin: float) -> bool:
    """Whether a one-sided paired test at 5% shows that they are worse by at most this share."""
    if len(losses) < 2 or math.inf in losses or math.inf in reference:
        return False
    differences = [own - other for own, other in zip(losses, reference, strict=True)]
    return mean_interval(differences, 0.9).high <= margin * abs(fmean(reference))


def number(value: float) -> str:
    if math.isnan(value):
        return "-"
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e9 else f"{value:.4g}"


def with_interval(value: float, low: float, high: float) -> str:
    """With as many decimals as give the interval's width two digits."""
    if not high - low > 1e-9 * abs(value):
        return number(value)
    decimals = max(0, 1 - math.floor(math.log10(high - low)))
    style = f"z,.{decimals}f" if decimals < 9 and abs(value) < 1e9 else ".3g"
    return f"{value:{style}} ({low:{style}} to {high:{style}})"
