"""Tuning a rule's numbers, and the model's parameters with them, by DEAP's CMA-ES.

Its centre moves by the evidence of a whole generation of similar rules. So it finds gains that are
far too small for any race of single rules to see through the noise.
"""

import math
from statistics import quantiles
from typing import Any

import numpy as np
from deap import cma
from scipy.stats import rankdata

from emd.rules.dials import Dials
from emd.rules.rule import Rule
from emd.search.plans import Plan, Trial, loss
from emd.seeds import derive_seed
from emd.store.database import Slot
from emd.study import Study

_LEAST_GENERATIONS = 3
_GENERATIONS = 6  # for each dial, if the scores are noisy; the rest of the budget widens them
_BLOCK = 16  # rules that share a seed, and are ranked against each other
_LEAST_STEPS = 0.3  # the spread of a dial that has steps, which would else get stuck on one
_WIDEST = 1.0
_SETTLED = 1e-4


class _Point(list[float]):
    fitness: float


def tuning(
    study: Study, dials: Dials, budget: int, stage: str, seed: int, run: int
) -> Plan[list[Rule]]:
    """The rules at the centre: averaged over the last generations, and at the very end."""
    count = len(dials.all)
    usual = 4 + int(3 * math.log(count or 1))
    if not count or budget < _LEAST_GENERATIONS * usual:
        return []
    is_noisy = not study.search.deterministic
    size = max(usual, budget // (_GENERATIONS * count + 10)) if is_noisy else 2 * usual
    start, spread = np.array([(dial.start, dial.spread) for dial in dials.all]).T
    limits = np.array([(d.range.low, d.range.high, d.range.step or 0) for d in dials.all]).T
    low, high = (limits[:2] - start) / spread
    least = _LEAST_STEPS * limits[2] / spread
    strategy = cma.Strategy(np.zeros(count), 1.0, lambda_=size)
    generator = np.random.default_rng(derive_seed(seed, stage, run))
    known: dict[tuple[Rule, int], float] = {}
    centres, bound = [], None
    for generation in range(budget // size):
        points = _sample(strategy, least, generator)
        blocks = np.arange(size) * max(1, size // _BLOCK if is_noisy else 1) // size
        seeds = [derive_seed(seed, stage, run, generation * is_noisy, int(n)) for n in blocks]
        rules = map(dials.rule_at, np.round(start + spread * points, 9).tolist())
        keys = list(zip(rules, seeds, strict=True))
        new = [key for key in dict.fromkeys(keys) if key not in known]
        outcomes = yield [
            Trial(Slot(stage, run, generation, position), *key, bound)
            for position, key in enumerate(new)
        ]
        known |= {k: loss(o, study.maximize) for k, o in zip(new, outcomes or [], strict=True)}
        losses = np.array([known[key] for key in keys])
        ranks = _ranks(losses if bound is None else np.minimum(losses, bound), blocks)
        _update(strategy, points, ranks + ((points - points.clip(low, high)) ** 2).sum(axis=1) / 4)
        centres.append(strategy.centroid)
        if is_noisy:
            known.clear()
            bound = _next_bound(losses, bound) if study.experiment.growth else None
        if not strategy.sigma * strategy.diagD.min() > _SETTLED:
            break
    tails = (centres[-max(1, len(centres) // part) :] for part in (3, 8))
    means = [*(np.mean(tail, axis=0) for tail in tails), *centres[-1:]] if centres else []
    return list(
        dict.fromkeys(dials.rule_at(np.round(start + spread * x, 9).tolist()) for x in means)
    )


def _sample(strategy: Any, least: Any, generator: np.random.Generator) -> Any:
    """As `strategy.generate`, but without NumPy's global generator. The symmetric root of the
    covariance is the same on every processor, which its eigenvectors are not."""
    shape = strategy.lambda_, strategy.dim
    root = strategy.sigma * strategy.BD @ strategy.B.T
    lacking = np.sqrt(np.maximum(least**2 - (root**2).sum(axis=0), 0))
    steps = generator.standard_normal(shape) @ root + generator.standard_normal(shape) * lacking
    return strategy.centroid + steps


def _ranks(losses: Any, blocks: Any) -> Any:
    """From 0 to 1 among the rules of each seed."""
    ranks = np.empty(len(losses))
    for block in np.unique(blocks):
        own = blocks == block
        ranks[own] = rankdata(losses[own]) / (own.sum() + 1)
    return ranks


def _update(strategy: Any, points: Any, ranks: Any) -> None:
    population = [_Point(point) for point in points]
    for point, rank in zip(population, np.round(ranks, 9), strict=True):
        point.fitness = -rank
    strategy.update(population)
    # Noise lets the step wander upwards, and without end where only the weights' ratios count.
    strategy.sigma = min(strategy.sigma, _WIDEST / math.sqrt(np.mean(strategy.diagD**2)))


def _next_bound(losses: Any, bound: float | None) -> float | None:
    """Only the better half of a generation counts, so its worst fifth may as well be stopped."""
    scored = losses[np.isfinite(losses)].tolist()
    if len(scored) < 5:
        return None
    found = float(quantiles(scored, n=5, method="inclusive")[-1])
    # A stopped run tells only that it passed the bound, so a bound that stops too many must rise.
    return found + 0.2 * abs(found) if bound is not None and found > bound else found
