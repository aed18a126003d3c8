"""Pooling the evidence of similar rules: a Gaussian process from presence to a score's rank.

A score is taken as the sum of four parts: one that changes smoothly with presence, one that is
the rule's own, one that is the seed's, and noise. So a rule is judged by its neighbours as well as
by its own few runs, and an easy seed flatters nobody.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular
from scipy.spatial.distance import cdist
from scipy.special import ndtri
from scipy.stats import rankdata

from emd.rules.features import Features
from emd.rules.rule import Rule

# The variances of the smooth part and of the noise, of which the likeliest pair is taken.
_VARIANCES = ((1.0, 0.15), (0.5, 0.4), (0.12, 0.6))
_OWN = 0.05  # of the smooth part's
_SEED = 0.5  # of the noise's
_REACH = 0.9  # the distance over which presence keeps its effect
_DIGITS = 6  # so that the last bits, which differ between processors, decide nothing


class Observation(NamedTuple):
    rule: Rule
    seed: int
    loss: float


class _Fit(NamedTuple):
    misfit: float  # the negative logarithm of its likelihood
    root: Any  # of the covariance
    weights: Any


def _fit(likeness: Any, chance: Any, y: Any, smooth: float, noise: float) -> _Fit:
    root = cholesky(likeness + noise / smooth * chance, lower=True, check_finite=False)
    scaled = y / math.sqrt(smooth)
    weights = cho_solve((root, True), scaled, check_finite=False)
    misfit = scaled @ weights / 2 + np.log(root.diagonal() * math.sqrt(smooth)).sum()
    return _Fit(round(misfit, _DIGITS), root, weights)


class Surrogate:
    def __init__(
        self, observations: Sequence[Observation], features_of: Callable[[Rule], Features]
    ) -> None:
        self._features_of = features_of
        rules, seeds, losses = zip(*observations, strict=True)
        self._numbers = {rule: number for number, rule in enumerate(dict.fromkeys(rules))}
        self._rows = np.array([self._numbers[rule] for rule in rules])
        self._features = [self._features_of(rule) for rule in self._numbers]
        y = ndtri(rankdata(losses) / (len(losses) + 1))
        likeness = self._likeness(list(self._numbers))[self._rows]
        chance = _SEED * np.equal.outer(seeds, seeds) + np.eye(len(y))
        fits = (_fit(likeness, chance, y, *variances) for variances in _VARIANCES)
        self._fit = min(fits, key=lambda fit: fit.misfit)

    def means(self, rules: Sequence[Rule]) -> list[float]:
        """In standard deviations of the smooth part; lower is better."""
        return list(np.round(self._likeness(rules) @ self._fit.weights, _DIGITS).tolist())

    def hopes(self, rules: Sequence[Rule], daring: float) -> list[float]:
        """The means, less this many standard errors."""
        likeness = self._likeness(rules)
        known = solve_triangular(self._fit.root, likeness.T, lower=True, check_finite=False)
        doubt = np.sqrt(np.maximum(1 + _OWN - (known**2).sum(axis=0), 0))
        return list(np.round(likeness @ self._fit.weights - daring * doubt, _DIGITS).tolist())

    def _likeness(self, rules: Sequence[Rule]) -> Any:
        """Of each rule to each observation."""
        features = [*map(self._features_of, rules), *self._features]
        columns: dict[object, int] = {}
        for each in features:
            for name in each:
                columns.setdefault(name, len(columns))
        points = np.zeros((len(features), len(columns) or 1))
        for row, each in zip(points, features, strict=True):
            row[[columns[name] for name in each]] = list(each.values())
        distance = cdist(points[: len(rules)], points[len(rules) :]) * (math.sqrt(3) / _REACH)
        likeness = (1 + distance) * np.exp(-distance)  # Matérn's
        numbers = [self._numbers.get(rule, -1) for rule in rules]
        return likeness[:, self._rows] + _OWN * np.equal.outer(numbers, self._rows)
