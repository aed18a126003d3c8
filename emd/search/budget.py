"""Sharing a study's simulations, or its minutes, among its stages."""

import math
import time
from collections.abc import Callable

from emd.errors import InputError
from emd.search.experiments import SHARE
from emd.search.plans import Runner
from emd.search.stages import CHOICE, EXPERIMENT, HEATS, MEASUREMENT, SEARCH, TUNING
from emd.store.database import Database
from emd.study import Study
from emd.study.search import LEAST_SIMULATIONS, PAPER, Sizes

RANKING_SHARE = 0.25  # of the search's simulations, when its sizes set them
CHOICE_PART = 0.6  # of the ranking; the rest measures the finalists
_LEAST_TO_TUNE_SUMS = 8000  # with fewer, whole weights are better left to evolution
_RACING_POPULATION, _MOST_RUNS, _ENOUGH_GENERATIONS = 20, 8, 20

type Shares = dict[str, float]


def shares_of(study: Study, budget: float | None) -> Shares:
    """Each stage's part, in their order. What one leaves goes to those that follow."""
    settings, line = study.search, study.open_line
    has_ranges = bool(study.calibrated) or any(f.weights or f.values for f in line.factors)
    if settings.deterministic:
        is_tuned = has_ranges and settings.method != PAPER
        shares = {SEARCH: 0.5, TUNING: 0.5} if is_tuned else {SEARCH: 1.0}
        return shares | {MEASUREMENT: 0.02} | ({EXPERIMENT: 0.08} if settings.has_budget else {})
    ranking = {CHOICE: CHOICE_PART * RANKING_SHARE, MEASUREMENT: (1 - CHOICE_PART) * RANKING_SHARE}
    tunes_sums = (budget or 0) >= _LEAST_TO_TUNE_SUMS and any(f.adds for f in line.factors)
    if settings.method == PAPER or not (has_ranges or tunes_sums):
        shares = {SEARCH: 1.0}
    elif study.calibrated:
        shares = {SEARCH: 0.15, HEATS: 0.03, TUNING: 0.82}
    else:
        shares = {SEARCH: 0.35, HEATS: 0.05, TUNING: 0.6}
    return shares | ranking | ({EXPERIMENT: 0.12} if settings.has_budget else {})


def total_of(study: Study) -> float:
    """The simulations that the stages share. Minutes set no limit to them."""
    settings = study.search
    by_sizes = math.prod(settings.sizes) * sum(shares_of(study, None).values())
    if not settings.has_budget:
        return by_sizes
    is_sized = settings.runs and settings.generations and settings.population
    return min(settings.simulations or math.inf, by_sizes if is_sized else math.inf)


def expected_simulations(study: Study, pace: float) -> int:
    """Of the whole study with its report, at so many a second."""
    settings, total = study.search, total_of(study)
    if settings.minutes:
        return int(min(total, 60 * settings.minutes * pace))
    has_extra = not settings.has_budget and not settings.deterministic
    return int(total * (1 + bool(study.calibrated)) + has_extra * SHARE * math.prod(settings.sizes))


class Budget:
    """Minutes become simulations at the start of each stage, at the pace of the last. The run
    folder keeps those numbers, so that a resumed study goes on as it began."""

    def __init__(
        self, study: Study, runner: Runner, database: Database, pilot: Callable[[float], float]
    ) -> None:
        """`pilot` gives the simulations that a second buys, from trying for so many seconds."""
        self._settings, self._runner, self._database = study.search, runner, database
        self._pilot, self._total = pilot, total_of(study)
        minutes = study.search.minutes
        # The original line's calibration takes as long again.
        self._seconds = minutes and 60 * minutes / (2 if study.calibrated else 1)
        self._mark = time.monotonic(), runner.simulated
        self._pace: float | None = None
        self._planned = self._decided("budget", self._total, 1, LEAST_SIMULATIONS)
        self._shares = shares_of(study, self._planned if study.search.has_budget else None)

    def __contains__(self, stage: str) -> bool:
        return stage in self._shares

    def expected(self) -> float:
        """The simulations up to the finalists' measurement."""
        return self._planned * (1 - self._part(SEARCH, EXPERIMENT))

    def sizes(self) -> Sizes:
        """Of the first stage. With a budget, the sizes that the study gives are upper limits."""
        settings = self._settings
        if not settings.has_budget:
            generations = math.ceil(settings.sizes.generations * self._shares[SEARCH] - 1e-9)
            return settings.sizes._replace(generations=generations)
        count = max(1, int(self._planned * self._part(SEARCH, SEARCH)))
        is_racing = settings.method != PAPER and not settings.deterministic
        least = _RACING_POPULATION if is_racing else Sizes().population
        usual = max(least, min(count // (2 * _MOST_RUNS * _ENOUGH_GENERATIONS), 100))
        population = min(settings.population or min(usual, count // 4 + 1), count)
        enough = min(count // (population * _ENOUGH_GENERATIONS), _MOST_RUNS) or 1
        runs = min(settings.runs or enough, count // population)
        generations = count // (runs * population)
        return Sizes(runs, min(generations, settings.generations or generations), population)

    def take(self, stage: str) -> float:
        """A later stage's simulations. Stages are taken in their order."""
        part = self._part(stage, stage)
        most = max(0.0, self._total - self._runner.spent) * part + 1e-6
        return self._decided(stage, most, part, 0)

    def _part(self, first: str, stage: str) -> float:
        """Of what the stages from `first` on have between them."""
        stages = list(self._shares)
        return self._shares.get(stage, 0) / sum(
            self._shares[s] for s in stages[stages.index(first) :]
        )

    def _decided(self, name: str, most: float, part: float, least: int) -> float:
        if self._seconds is None:
            return most
        if (stored := self._database.decision(name)) is not None:
            return stored
        count = int(min(most, self._affordable() * part))
        if count < least <= most:
            raise InputError(
                f"These minutes buy about {count} simulations, too few to find rules, rank them"
                f" and measure the best. That takes at least {least}."
            )
        self._database.decide(name, count)
        return count

    def _affordable(self) -> float:
        """What an earlier start has simulated counts as the time that it would take now."""
        assert self._seconds is not None
        runner, (then, done) = self._runner, self._mark
        if runner.simulated - done >= LEAST_SIMULATIONS // 2:
            self._pace = (runner.simulated - done) / (time.monotonic() - then)
        self._pace = self._pace or self._pilot(min(self._seconds / 30, 60))
        self._mark = time.monotonic(), runner.simulated
        self._seconds -= self._mark[0] - then
        return max(0.0, self._seconds * self._pace - (runner.spent - runner.simulated))
