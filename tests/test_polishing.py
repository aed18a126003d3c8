"""Polishing on made-up losses of one number, which lies between -5 and 5."""

import numpy as np
import pytest

from emd.search.polishing import polishing


def polished(loss, start):
    def losses_at(points, pairs):
        yield
        return np.array([loss(x) + 100 * pair for (x,), pair in zip(points, pairs, strict=True)])

    steps = np.random.default_rng(1).normal(0, 0.3, (60, 16, 1))
    plan = polishing(np.array([start]), steps, (-5, 5), losses_at)
    with pytest.raises(StopIteration) as end:
        while True:
            next(plan)
    return np.mean(end.value.value[-20:])


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_neither_the_scale_of_the_scores_nor_a_seeds_luck_matters(scale):
    assert polished(lambda x: scale * (x - 2) ** 2, 0.0) == pytest.approx(2, abs=0.05)


def test_the_centre_stops_at_the_end_of_its_range():
    assert polished(lambda x: -x, 0.0) == 5


def test_the_centre_keeps_away_from_failures():
    assert 0 < polished(lambda x: -100 * x if x < 2 else np.inf, 0.0) < 2


@pytest.mark.parametrize("loss", [7.0, np.inf])
def test_the_centre_stays_where_nothing_differs(loss):
    assert polished(lambda x: loss, 1.0) == 1
