"""The score at each presence of a factor, and the best presence of one factor or several."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from emd.analysis.comparisons import SPREAD, TESTS, pairwise_tests, spread
from emd.analysis.jackknife import holm
from emd.analysis.sample import Array, Sample

_MOST_LEVELS = 15


def least_rows(sample: Sample) -> int:
    """How often a presence must be seen to count. The paper asked for 200."""
    return int(np.clip(len(sample.score) // 100, 5, 200))


def coarse(column: pd.Series) -> pd.Series:
    """Weights from a range seldom repeat, so they are rounded to about ten levels."""
    if (column % 1 == 0).all() or column.nunique() <= _MOST_LEVELS:
        return column
    tenth = float(column.max() - column.min()) / 10
    power = math.floor(math.log10(tenth))
    step = next(n * 10.0**power for n in (1, 2, 5, 10) if n * 10.0**power >= tenth)
    return ((column / step).round() * step).round(-power) + 0.0


def levels(sample: Sample, factor: str) -> dict[float, Array]:
    """The rows at each common presence, in rising order."""
    column = coarse(sample.presence[factor])
    counts = column.value_counts().iloc[:_MOST_LEVELS]
    common = sorted(counts.index[counts >= least_rows(sample)])
    return {level: np.flatnonzero(column == level) for level in common}


def presence_table(sample: Sample, factors: Sequence[str]) -> pd.DataFrame:
    rows = [
        [factor, level, *spread(sample, rows).values()]
        for factor in factors
        for level, rows in levels(sample, factor).items()
    ]
    return pd.DataFrame(rows, columns=["factor", "presence", *SPREAD])


def presence_tests(sample: Sample, factors: Sequence[str]) -> pd.DataFrame:
    rows = [
        [factor, *row]
        for factor in factors
        for row in pairwise_tests(sample, levels(sample, factor)).itertuples(index=False)
    ]
    table = pd.DataFrame(rows, columns=["factor", *TESTS])
    return table.assign(p=holm(table.p))


def best_presence(
    sample: Sample, factors: Sequence[str], *, all_present: bool
) -> tuple[dict[str, float], dict[str, float]] | None:
    """The factors' joint presence with the best median, and the spread of its scores.

    If no presence is common enough, it is the commonest.
    """
    presence = sample.presence[list(factors)].apply(coarse)
    if all_present:
        presence = presence[(presence != 0).all(axis=1)]
    if presence.empty:
        return None
    groups = pd.Series(sample.loss).loc[presence.index].groupby([presence[n] for n in factors])
    found = groups.agg(["size", "median"])
    common = found[found["size"] >= min(least_rows(sample), found["size"].max())]
    best = dict(zip(factors, np.atleast_1d(common["median"].idxmin()).tolist(), strict=True))
    rows = presence.index[(presence == pd.Series(best)).all(axis=1)]
    return best, spread(sample, rows.to_numpy())


def as_sum(presence: dict[str, float]) -> str:
    """Such as `6 soil_quality - dryness`."""
    terms = sorted(((n, w) for n, w in presence.items() if w), key=lambda term: -term[1])
    text = "".join(
        f" {'+' if weight > 0 else '-'} {f'{abs(weight):g} ' if abs(weight) != 1 else ''}{name}"
        for name, weight in terms
    )
    return text.removeprefix(" +").strip() or "0"
