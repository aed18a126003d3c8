"""Tuning a rule's numbers, and the model's parameters with them, by DEAP's CMA-ES.

Its centre moves by the evidence of a whole generation of similar rules. So it finds gains that are
far too small for any race of single rules to see through the noise.
"""

import math
from itertools import pairwise
from statistics import quantiles
from typing import Any

import numpy as np
from deap import cma
from scipy.stats import rankdata

from emd.rules.dials import Dials
from emd.rules.rule import Rule
from emd.search.plans import Plan, Trial, loss
from emd.search.polishing import polishing
from emd.seeds import derive_seed
from emd.store.database import Slot
from emd.study import Study

_LEAST_GENERATIONS = 3
_GENERATIONS = 6  # for each dial, if the scores are noisy; the rest of the budget widens them
_LARGEST = 128  # of a generation; a budget that would widen it further buys more of them
_BLOCK = 16  # rules that share a seed, and are ranked against each other
_LEAST_STEPS = 0.3  # the spread of a dial that has steps, which would else get stuck on one
_WIDEST = 1.3  # of the first spread, in any direction
_WIDENING = 0.1  # of the rate at which the covariance is learned
_COOLING, _COOLEST = (0.55, 0.8), 0.5  # shares of the generations; of the spread before them
_POLISHING_FROM = 2 * _LARGEST  # a budget that could fill generations so large polishes, not cools
_POLISHING_SPREAD = 0.7  # of the spread before it
_SETTLED = 1e-4
_PROBING_SHARE, _PROBES, _MOST_HALVINGS = 0.03, 4, 5  # of the budget; seeds; times


class _Point(list[float]):
    fitness: float


class _Bench:
    """Simulates the rules at the dials' values, none of them twice on a seed."""

    def __init__(self, study: Study, dials: Dials, stage: str, seed: int, run: int) -> None:
        self._study, self._dials, self._place = study, dials, (stage, run)
        self._seed, self._generation = seed, 0
        self.is_noisy = not study.search.deterministic
        self._known: dict[tuple[Rule, int], float] = {}
        self.spent = 0

    def rule_at(self, values: Any) -> Rule:
        return self._dials.rule_at(np.round(values, 9).tolist())

    def losses(self, values: Any, blocks: Any, bound: float | None) -> Plan[Any]:
        """The rows of a block share a seed, which in a noisy study is new in each generation."""
        is_noisy, generation = self.is_noisy, self._generation
        seeds = (derive_seed(self._seed, *self._place, generation * is_noisy, n) for n in blocks)
        keys = list(zip(map(self.rule_at, values), seeds, strict=True))
        known = {} if is_noisy else self._known
        new = [key for key in dict.fromkeys(keys) if key not in known]
        outcomes = yield [
            Trial(Slot(*self._place, generation, position), *key, bound)
            for position, key in enumerate(new)
        ]
        for key, outcome in zip(new, outcomes or [], strict=True):
            known[key] = loss(outcome, self._study.maximize)
        self._generation, self.spent = generation + 1, self.spent + len(new)
        return np.array([known[key] for key in keys])


def tuning(
    study: Study, dials: Dials, budget: int, stage: str, seed: int, run: int
) -> Plan[list[Rule]]:
    """The rules at the centre: averaged over the last generations, and at the very end."""
    count = len(dials.all)
    usual = 4 + int(3 * math.log(count or 1))
    if not count or budget < _LEAST_GENERATIONS * usual:
        return []
    bench = _Bench(study, dials, stage, seed, run)
    is_noisy = bench.is_noisy
    start, spread = np.array([(dial.start, dial.spread) for dial in dials.all]).T
    if is_noisy:
        spread = yield from _narrowed(bench, start, spread, _PROBING_SHARE * budget)
        budget -= bench.spent
    ample = budget // (_GENERATIONS * count + 10)
    size = max(usual, min(ample, _LARGEST)) if is_noisy else 2 * usual
    blocks = np.arange(size) * max(1, size // _BLOCK if is_noisy else 1) // size
    limits = np.array([(d.range.low, d.range.high, d.range.step or 0) for d in dials.all]).T
    low, high = (limits[:2] - start) / spread
    least = _LEAST_STEPS * limits[2] / spread
    strategy = cma.Strategy(np.zeros(count), 1.0, lambda_=size, weights="linear")
    generator = np.random.default_rng(derive_seed(seed, stage, run))
    centres, bound = [], None
    cools = is_noisy and any(dial.has_ends for dial in dials.all)
    warmths = _warmths(budget // size, cools)
    polished = np.count_nonzero(warmths < 1) if ample >= _POLISHING_FROM else 0
    for before, warmth in pairwise(warmths[: len(warmths) - polished]):
        points = strategy.centroid + _steps(strategy, least, generator)
        losses = yield from bench.losses(start + spread * points, blocks.tolist(), bound)
        ranks = _ranks(losses if bound is None else np.minimum(losses, bound), blocks)
        _update(strategy, points, ranks + _penalties(points, low, high, warmth))
        _widen(strategy, _WIDENING * is_noisy, before, warmth)
        centres.append(strategy.centroid)
        if is_noisy and study.experiment.growth:
            bound = _next_bound(losses, bound)
        if not strategy.sigma * strategy.diagD.min() > _SETTLED:
            break
    else:
        strategy.sigma *= _POLISHING_SPREAD
        steps = (_steps(strategy, least, generator)[: size // 2] for _ in range(polished))
        centres += yield from polishing(
            strategy.centroid,
            steps,
            (low, high),
            lambda points, pairs: bench.losses(start + spread * points, pairs, None),
        )
    tails = (centres[-max(1, len(centres) // part) :] for part in (3, 8))
    means = [*(np.mean(tail, axis=0) for tail in tails), *centres[-1:]] if centres else []
    return list(dict.fromkeys(bench.rule_at(start + spread * x) for x in means))


def _narrowed(bench: _Bench, start: Any, spread: Any, budget: float) -> Plan[Any]:
    """A dial's spread is halved while a step either way loses to the start on every seed. Else one
    generous range would spoil most rules, and hide what all the other dials do."""
    spread, touchy = spread.copy(), np.arange(len(start))
    for _ in range(_MOST_HALVINGS):
        steps = np.diag(spread)[touchy]
        values = start + np.vstack([np.zeros(len(start)), steps, -steps])
        if not len(touchy) or bench.spent + _PROBES * len(values) > budget:
            break
        blocks = np.repeat(range(_PROBES), len(values)).tolist()
        losses = yield from bench.losses(np.tile(values, (_PROBES, 1)), blocks, None)
        own, up, down = np.split(losses.reshape(_PROBES, -1), [1, 1 + len(touchy)], axis=1)
        # At the end of a range, one of the steps stays where it is.
        loses = (np.minimum(up, down) >= own) & (np.maximum(up, down) > own)
        touchy = touchy[loses.all(axis=0)]
        spread[touchy] /= 2
    return spread


def _steps(strategy: Any, least: Any, generator: np.random.Generator) -> Any:
    """As `strategy.generate`, but without NumPy's global generator. The symmetric root of the
    covariance is the same on every processor, which its eigenvectors are not."""
    shape = strategy.lambda_, strategy.dim
    root = strategy.sigma * strategy.BD @ strategy.B.T
    lacking = np.sqrt(np.maximum(least**2 - (root**2).sum(axis=0), 0))
    return generator.standard_normal(shape) @ root + generator.standard_normal(shape) * lacking


def _ranks(losses: Any, blocks: Any) -> Any:
    """From 0 to 1 among the rules of each seed."""
    ranks = np.empty(len(losses))
    for block in np.unique(blocks):
        own = blocks == block
        ranks[own] = rankdata(losses[own]) / (own.sum() + 1)
    return ranks


def _penalties(points: Any, low: Any, high: Any, warmth: float) -> Any:
    """For leaving the ranges. In noise they outweigh the scores, and hold the centre off a best
    value at a range's end. So they set in further out as it cools, at last by one first spread."""
    slack = (1 - warmth) / (1 - _COOLEST)
    return ((points - points.clip(low - slack, high + slack)) ** 2).sum(axis=1) / 4


def _update(strategy: Any, points: Any, ranks: Any) -> None:
    population = [_Point(point) for point in points]
    for point, rank in zip(population, np.round(ranks, 9), strict=True):
        point.fitness = -rank
    strategy.update(population)


def _warmths(generations: int, cools: bool) -> Any:
    """Before and after each generation. A model often fits best near values at which it breaks
    down, as by dying out. Wide steps keep the centre well away from those, so they end narrower."""
    progress = np.linspace(0, 1, generations + 1)
    return np.interp(progress, _COOLING, (1, _COOLEST if cools else 1))


def _widen(strategy: Any, rate: float, before: float, warmth: float) -> None:
    """Left alone, the spread shrinks until noise hides all differences, and the centre stalls. With
    a steady push outwards it stays where selection can just be felt. A direction that makes no
    difference, as the weights' common scale does, would widen without end.

    The spread follows the warmth. Selection's pull falls with its square, and so must the push."""
    wider = strategy.diagD * (warmth / before) * math.exp(rate * warmth**2 * strategy.ccovmu)
    strategy.diagD = np.minimum(wider, _WIDEST * warmth / strategy.sigma)
    strategy.BD = strategy.B * strategy.diagD
    strategy.C = strategy.BD @ strategy.BD.T


def _next_bound(losses: Any, bound: float | None) -> float | None:
    """Only the better half of a generation counts, so its worst fifth may as well be stopped."""
    scored = losses[np.isfinite(losses)].tolist()
    if len(scored) < 5:
        return None
    found = float(quantiles(scored, n=5, method="inclusive")[-1])
    # A stopped run tells only that it passed the bound, so a bound that stops too many must rise.
    return found + 0.2 * abs(found) if bound is not None and found > bound else found
