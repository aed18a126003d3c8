"""A study's stages in their order, from the first generation to the finalists' scores."""

import math
import time
from itertools import count
from typing import Any

from emd.orders import interleaved
from emd.progress import simulation_bar
from emd.rules.dials import Dials
from emd.rules.grammar import Grammar
from emd.rules.rule import Rule, rule_of, rule_with
from emd.rules.sums import height, outer_terms, scaled, simpler_forms
from emd.search.breeding import seeded
from emd.search.budget import CHOICE_PART, Budget
from emd.search.evolution import evolution
from emd.search.experiments import original_rule
from emd.search.failing import FailureWatch, MostlyFailingError
from emd.search.front import front_finalists, front_search
from emd.search.plans import Plan, Runner
from emd.search.racing import racing
from emd.search.ranking import (
    BEST,
    DETERMINISTIC_REPLICATES,
    Race,
    candidates,
    finalist_count,
    halving,
    measurement,
    on_shared_seeds,
    race,
)
from emd.search.stages import (
    BASELINE,
    CHOICE,
    EXPERIMENT,
    HEATS,
    MEASUREMENT,
    PLANTED,
    SCALING,
    SEARCH,
    TUNING,
)
from emd.search.tuning import tuning
from emd.store.database import Database
from emd.study import Study
from emd.study.search import PAPER, Sizes
from emd.workers import Workers

_LEAST_REPLICATES = 3
_LEAST_TO_MAGNIFY, _FINE_WEIGHTS = 100, 12
_TUNED_FRONT = 3  # rules of a deterministic study


def run_study(study: Study, seed: int, pool: Workers, database: Database) -> None:
    with simulation_bar(0) as bar:
        stages = Stages(study, seed, pool, database, bar)
        bar.total = int(stages.budget.expected() * (1 + bool(study.calibrated)))
        stages.measure(stages.finalists())
        bar.total = bar.n


class Stages:
    def __init__(
        self, study: Study, seed: int, pool: Workers, database: Database, bar: Any
    ) -> None:
        self._study, self._seed, self._pool = study, seed, pool
        self._database = database
        self._grammar = Grammar(study.open_line)
        self._depth = self._grammar.depths(*study.search.depth)[-1]
        self._favourite: Rule | None = None
        self._runner = Runner(study, pool, database, bar)
        self.budget = Budget(study, self._runner, database, self._pace)

    def finalists(self) -> list[Rule]:
        """The recommended rule first. The database keeps the place of the best."""
        settings, sizes = self._study.search, self.budget.sizes()
        leaders = self._search(sizes)
        if settings.deterministic:
            return self._front()
        if TUNING in self.budget:
            return self._choose(self._with_tuned(leaders))
        if sizes.runs == 1 and settings.method != PAPER:
            self._favourite = leaders[0]  # with more evidence behind it than a short race adds
        return self._choose(leaders)

    def measure(self, finalists: list[Rule]) -> None:
        """With the planted rule and the calibrated original line, on seeds that decided nothing."""
        study, settings = self._study, self._study.search
        spent, simulations = self._runner.spent, self.budget.take(MEASUREMENT)
        measured = len(finalists) + bool(study.planted and settings.has_budget)
        replicates = max(_LEAST_REPLICATES, int(simulations / measured))
        replicates = DETERMINISTIC_REPLICATES if settings.deterministic else replicates
        self._run(measurement(finalists, MEASUREMENT, replicates, self._seed))
        if study.planted:
            self._run(measurement([study.planted.rule], PLANTED, replicates, self._seed))
        if EXPERIMENT in self.budget:
            self._database.decide(EXPERIMENT, int(self.budget.take(EXPERIMENT)))
        if study.calibrated and (original := original_rule(study)):
            self._run(
                measurement([self._calibrated(original, spent)], BASELINE, replicates, self._seed)
            )
        self._database.mark_finished()

    def _run[T](self, plan: Plan[T]) -> T:
        return self._runner.run([plan])[0]

    def _search(self, sizes: Sizes) -> list[Rule]:
        """The runs' leading rules, the most promising first."""
        study, settings = self._study, self._study.search
        search = front_search if settings.deterministic else racing
        search = evolution if settings.method == PAPER else search
        for name, size in sizes._asdict().items():
            self._database.decide(name, size)
        watch = FailureWatch(sizes.runs, study.most_failures)
        plans = (search(study, self._grammar, sizes, self._seed, n) for n in range(sizes.runs))
        leaders = interleaved(*self._runner.run([watch.watched(p, n) for n, p in enumerate(plans)]))
        if not (leaders := leaders or candidates(self._database.stage(SEARCH), study.maximize)):
            raise MostlyFailingError("Every rule failed")
        return leaders

    def _race(
        self, rules: list[Rule], stage: str, simulations: float, last: int, first: float
    ) -> Race:
        """Its field shrinks from about `first` rules to `last`."""
        is_paper = self._study.search.method == PAPER
        if not is_paper:
            last, first = min(last, len(rules)), min(first, 2 * len(rules) - 1)
        rounds = halving(simulations, last, first) if is_paper or simulations >= last > 1 else []
        keeps_front = stage == CHOICE and not is_paper
        return self._run(
            race(
                rules, rounds, stage, self._seed, self._study.maximize, keeps_front, self._favourite
            )
        )

    def _dials(self, rule: Rule) -> Dials:
        study = self._study
        ranges = {name: each.range for name, each in study.calibrated.items()}
        return Dials(rule, self._grammar, ranges, not study.search.deterministic, self._depth)

    def _with_tuned(self, leaders: list[Rule]) -> list[Rule]:
        """The winner of a short race is tuned, and what comes of it is simplified in many ways."""
        simulations = self.budget.take(HEATS)
        heats = self._race(leaders, HEATS, simulations, 3, math.sqrt(simulations)).standing()
        budget, before = int(self.budget.take(TUNING)), self._runner.spent
        start = self._magnified(heats[0]) if budget >= _LEAST_TO_MAGNIFY else heats[0]
        budget -= self._runner.spent - before
        tuned = self._run(tuning(self._study, self._dials(start), budget, TUNING, self._seed, 0))
        self._favourite, centre = next(iter(tuned), None), (tuned or heats)[0]
        assert centre.form is not None
        forms = simpler_forms(centre.form, self._grammar)
        simpler = [rule_with(form, self._grammar).calibrated_as(centre) for form in forms]
        others = list(dict.fromkeys([*heats, *leaders]))
        if self._study.calibrated and tuned:
            others = [rule.calibrated_as(centre) for rule in others] + heats[:1]
            others.insert(3, others.pop())
        return interleaved(tuned, simpler, others)

    def _magnified(self, rule: Rule) -> Rule:
        """Where only the ratios of whole weights count, larger ones can be tuned more finely. It
        is so if multiplying them changes no score, and a power of 2 rounds nothing."""
        assert rule.form is not None
        grammar, larger = self._grammar, rule.form
        while not grammar.has_weights and (terms := outer_terms(larger, grammar)):
            doubled = scaled(larger, grammar, 2)
            is_fine = sum(abs(weight) for weight, _ in terms) >= _FINE_WEIGHTS
            if is_fine or height(doubled, grammar) >= self._depth:
                break
            larger = doubled
        pair = [rule, rule_with(larger, grammar).calibrated_as(rule)]
        if larger == rule.form:
            return rule
        outcomes = self._run(on_shared_seeds(pair, SCALING, 0, 2, self._seed))
        return pair[1] if outcomes[rule] == outcomes[pair[1]] else rule

    def _choose(self, rules: list[Rule]) -> list[Rule]:
        """The recommended rule first, and then the others in the order of the race."""
        simulations = self.budget.take(CHOICE)
        ranking = simulations / CHOICE_PART
        count = finalist_count(ranking)
        if self._study.search.method == PAPER:
            finish = self._race(rules, CHOICE, simulations, 2 * count, 2 * math.sqrt(ranking))
            return finish.standing()[:count]
        finish = self._race(rules, CHOICE, simulations, count + 1, 2 * math.sqrt(simulations))
        first = finish.recommended(self._study.search.margin)
        finalists = list(dict.fromkeys([first, *finish.leading(count, keeps_front=True)]))[:count]
        self._database.decide(BEST, finalists.index(finish.standing()[0]))
        return finalists

    def _front(self) -> list[Rule]:
        study, database = self._study, self._database
        if TUNING in self.budget:
            front = front_finalists(database.stage(SEARCH), study)[:_TUNED_FRONT]
            each = int(self.budget.take(TUNING) / len(front))
            self._runner.run(
                [
                    tuning(study, self._dials(rule), each, TUNING, self._seed, n)
                    for n, rule in enumerate(front)
                ]
            )
        finalists = front_finalists([*database.stage(SEARCH), *database.stage(TUNING)], study)
        database.decide(BEST, finalists.index(max(finalists, key=lambda rule: rule.size)))
        return finalists

    def _calibrated(self, original: Rule, simulations: int) -> Rule:
        """The model's own line, after as many simulations as found and chose the finalists."""
        study, before, stage = self._study, self._runner.spent, f"{BASELINE} {TUNING}"
        start = study.uncalibrated(original)
        budget = simulations if study.search.deterministic else int(0.9 * simulations)
        tuned = self._run(tuning(study, self._dials(start), budget, stage, self._seed, 0))
        if study.search.deterministic:
            return next(iter(candidates(self._database.stage(stage), study.maximize)), start)
        self._favourite = next(iter(tuned), None)
        left, field = (
            simulations - (self._runner.spent - before),
            list(dict.fromkeys([*tuned, start])),
        )
        return self._race(field, f"{BASELINE} {CHOICE}", left, len(field), 0).standing()[0]

    def _pace(self, seconds: float) -> float:
        """Simulations in a second, on small random rules. The first batch warms the workers up."""
        study, grammar, size, pace = self._study, self._grammar, 4, 0.0
        end, numbers = time.monotonic() + seconds, count()
        while not pace or time.monotonic() < end:
            with seeded(size):
                trees = [
                    grammar.half_and_half(0, min(3, study.search.depth[1])) for _ in range(size)
                ]
            start = time.monotonic()
            for tree in trees:
                number = next(numbers)
                self._pool.submit(number, study.simulation(rule_of(tree, grammar).text, number))
            for _ in trees:
                self._pool.collect()
            pace, size = size / (time.monotonic() - start), 2 * size
        return pace
